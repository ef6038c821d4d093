package exunit_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/exunit"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

const failure = `
  1) test total adds (1) (Shop.CartTest)
     test/cart_test.exs:5
     Assertion with == failed
     stacktrace:
       test/support/help.exs:7: (test)
`

var logs = []runnertest.Log{
	{
		Name: "seed last",
		Text: "2 tests, 0 failures\n\nRandomized with seed 1\n" + failure + "\n.\n2 tests, 1 failure\n\n" +
			"Randomized with seed 2",
		Want: []string{"failed test total adds (1) (Shop.CartTest) kind=assertion seed=2"},
	},
	{
		Name: "seed first",
		Text: "Running ExUnit with seed: 1, max_cases: 8\n" + failure + "1 doctest, 2 tests, 1 failure\n" +
			"Running ExUnit with seed: 2, max_cases: 8",
		Want: []string{"failed test total adds (1) (Shop.CartTest) kind=assertion seed=1"},
	},
	{Name: "trace", Text: `
Shop.CartTest [test/cart_test.exs]
  * test skips (skipped) [L#11]
  * test other (excluded) [L#12]
  * test total adds (1) (8.2ms) [L#5]
` + failure + `
  * doctest Shop.Cart.new/0 (1) (0.00ms) [L#3]

3 tests, 1 failure, 1 excluded, 1 skipped`, Want: []string{
		"skipped test skips (Shop.CartTest)", "failed test total adds (1) (Shop.CartTest) kind=assertion",
		"passed doctest Shop.Cart.new/0 (1) (Shop.CartTest)",
	}},
	{Name: "a cut-off trace shows no pass", Text: "A [a_test.exs]\n  * test a (8.2ms) [L#5]"},
	{
		Name: "nothing selected", Text: `The --only option was given to "mix test" but no test was executed`,
		Problem: "no test",
	},
}

func TestLogs(t *testing.T) { runnertest.Logs(t, logs) }

func FuzzLogs(f *testing.F) { runnertest.FuzzLogs(f, logs, exunit.Runner()) }

const source = `defmodule Shop.CartTest do
    use ExUnit.Case
    doctest Shop.Cart
    @doc """
    test "adds" do
    """
    test "adds", do: :ok
    describe "total" do
        setup do
            on_exit(fn -> :ok end)
        end
        @tag :slow
        test "adds (1)",
            %{cart: cart} do
            assert Enum.random(cart)
        end
    end
    for n <- 1..2 do
        test "takes #{n}" do
        end
    end
end
`

var project = kit.MapTree{
	"shop/mix.exs": "", "shop/test/cart_test.exs": source, "shop/test/test_helper.exs": "ExUnit.start()\n",
}

func TestEdits(t *testing.T) {
	const tag = `@tag skip: "Flaky: https://example.org/1"`
	seven := flake.Seed{Value: "7"}
	runnertest.Edits(t, "exunit", project, []runnertest.Edit{
		{Name: "keyword form", Test: "adds", Want: tag + "\n    test \"adds\", do:"},
		{
			Name: "in a describe block", Test: "test total adds (1) (Shop.CartTest)",
			Want: "@tag :slow\n        " + tag + "\n        test",
		},
		{Name: "by line", Test: "test/cart_test.exs:13", Want: ":slow\n        " + tag},
		{Name: "loop", Test: "test takes 2 (Shop.CartTest)", Want: `if "takes #{n}" == "takes 2" do`},
		{Name: "doctest", Test: "doctest Shop.Cart.new/0 (1) (Shop.CartTest)", Refused: "generated"},
		{Name: "value seed", Test: "adds (1)", Seed: seven, Want: "cart} do\n            :rand.seed("},
		{Name: "order seed", Test: "adds", Seed: seven, Want: "ExUnit.start()\nExUnit.configure(seed: 7)\n"},
	})
}

func TestPeoplesMarks(t *testing.T) {
	in := func(body string) kit.MapTree {
		return kit.MapTree{"test/a_test.exs": "defmodule ATest do\n" + body + "\ntest \"a\" do\nend\nend"}
	}
	runnertest.Marks(t, "exunit", []runnertest.Theirs{
		{
			Name: "tag", Test: "a", Files: in("@tag :skip\n@tag timeout: 1"), Want: []string{"quarantine"},
			Undone: "do\n@tag timeout",
		},
		{Name: "neighbour", Test: "a", Files: in("@tag :skip\ntest \"ab\", do: :ok")},
		{Name: "module", Test: "a", Files: in("@moduletag skip: \"x\""), Want: []string{"quarantine stays"}},
		{
			Name: "seed", Test: "adds", Want: []string{"pin 0 suite-wide"},
			Files: kit.MapTree{"test/a_test.exs": source, "test/test_helper.exs": "ExUnit.start(seed: 0)"},
		},
	})
}

func TestCommands(t *testing.T) {
	runnertest.Commands(t, "exunit", []runnertest.Command{
		{
			Name: "a logged line may be stale", Log: failure,
			Want: "mix test test/cart_test.exs --only 'test:test total adds (1)'",
		},
		{
			Name: "the present line", Log: failure + "Randomized with seed 2", Files: project,
			Want: "(cd shop && mix test test/cart_test.exs:13 --seed 2)",
		},
		{
			Name: "one of a loop", Test: "takes 2", Files: project,
			Want: "(cd shop && mix test test/cart_test.exs --only 'test:test takes 2')",
		},
	})
}

func FuzzQuarantine(f *testing.F) {
	runnertest.FuzzEdits(f, exunit.Runner(), "test/cart_test.exs", source)
}
