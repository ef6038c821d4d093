# Writes a JUnit report, since RSpec's own output does not name the examples that passed.
require "rspec/core"
require "rspec/core/formatters"

class FlaketenderFormatter
  RSpec::Core::Formatters.register self, :stop

  #: (IO) -> void
  def initialize(output)
    @output = output
  end

  #: (RSpec::Core::Notifications::ExamplesNotification) -> void
  def stop(notification)
    @output.puts '<testsuite name="rspec">'
    notification.notifications.each { |each| write(each) }
    @output.puts "</testsuite>"
  end

  private

  #: (RSpec::Core::Notifications::ExampleNotification) -> void
  def write(notification)
    example = notification.example
    result = example.execution_result
    return unless result.status

    file = example.metadata[:rerun_file_path]
    @output.print %(<testcase name="#{escape(name_of(example))}" file="#{escape(file)}" time="#{result.run_time}">)
    @output.print %(<properties><property name="rspec-position" value="[#{example.metadata[:scoped_id]}]"/></properties>)
    case result.status
    when :failed then @output.print "<failure>#{escape(notification.message_lines.join("\n"))}</failure>"
    when :pending then @output.print %(<skipped message="#{escape(result.pending_message)}"/>)
    end
    @output.puts "</testcase>"
  end

  # An example that was picked by its place, because its description is made at run time, keeps that name.
  #: (RSpec::Core::Example) -> String
  def name_of(example)
    place, name = ENV.values_at("FLAKETENDER_PLACE", "FLAKETENDER_NAME")
    place && [example.location, example.id].include?("./#{place}") ? name : example.full_description
  end

  #: (untyped) -> String
  def escape(text)
    text.to_s.encode("UTF-8", invalid: :replace, undef: :replace).scrub
        .gsub(/[\x00-\x08\x0b-\x1f]/, " ").gsub(/[&<>"]/) { |sign| "&##{sign.ord};" }
  end
end
