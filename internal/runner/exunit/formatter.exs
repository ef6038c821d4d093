# Writes a JUnit report. ExUnit names passed tests only under --trace, which also
# turns off timeouts and concurrency, and with them many flaky failures.
defmodule Flaketender.Formatter do
  use GenServer

  @spec init(keyword()) :: {:ok, [iodata()]}
  def init(_options), do: {:ok, []}

  @spec handle_cast(term(), [iodata()]) :: {:noreply, [iodata()]}
  def handle_cast({:test_finished, %{state: {:excluded, _}}}, cases), do: {:noreply, cases}
  def handle_cast({:test_finished, test}, cases), do: {:noreply, [test_case(test) | cases]}

  def handle_cast(event, cases) when elem(event, 0) == :suite_finished do
    # An umbrella project finishes once for each application.
    path = "#{System.fetch_env!("FLAKETENDER_REPORT")}-#{System.unique_integer([:positive])}.xml"
    File.write!(path, ["<testsuite>", Enum.reverse(cases), "</testsuite>"])
    {:noreply, []}
  end

  def handle_cast(_event, cases), do: {:noreply, cases}

  @spec test_case(ExUnit.Test.t()) :: iodata()
  defp test_case(test) do
    file = Path.relative_to_cwd(test.tags.file)

    ~s(<testcase classname="#{escape(test.module)}" name="#{escape(test.name)}" ) <>
      ~s(file="#{escape(file)}" time="#{test.time / 1_000_000}">#{outcome(test)}</testcase>)
  end

  @spec outcome(ExUnit.Test.t()) :: String.t()
  defp outcome(%{state: nil}), do: ""
  defp outcome(%{state: {:skipped, why}}), do: ~s(<skipped message="#{escape(why)}"/>)

  defp outcome(%{state: {:failed, failures}} = test) do
    text = ExUnit.Formatter.format_test_failure(test, failures, 1, 80, fn _, plain -> plain end)
    "<failure>#{text |> String.split("\n") |> Enum.drop(2) |> Enum.join("\n") |> escape()}</failure>"
  end

  defp outcome(_invalid), do: "<error>setup_all failed</error>"

  @spec escape(String.Chars.t()) :: String.t()
  defp escape(text) do
    text
    |> to_string()
    |> String.replace(~r/[\x00-\x08\x0b-\x1f]/, " ")
    |> String.replace(["&", "<", ">", "\""], fn <<sign>> -> "&##{sign};" end)
  end
end
