package ruby

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// RSpec returns the RSpec runner.
func RSpec() kit.Runner {
	return kit.Runner{
		Name: rspecName, Facts: rspecFacts, ID: rspecID, Parse: parseRSpec, FromCase: rspecCase, Log: rspecLog,
		Detect: detector(rspecName), Locate: rspecs.LocateAmong(specFiles), List: rspecs.ListFile,
		Seeding: rspecSeeding, Command: rspecCommand,
		Quarantine: quarantineExample, Pin: pinExample, Marks: rspecs.Marks(exampleMarks),
	}
}

// Minitest returns the minitest runner, which Rails' builds on.
func Minitest() kit.Runner {
	return kit.Runner{
		Name: minitestName, Facts: minitestFacts, ID: minitestID, Parse: parseMinitest, FromCase: minitestCase,
		Log: minitestLog, Detect: detector(minitestName), Locate: minitests.LocateAmong(minitestFiles),
		List: minitests.ListFile, Seeding: minitestSeeding, Command: minitestCommand,
		Quarantine: quarantineMethod, Pin: pinMethod, Marks: minitests.Marks(methodMarks),
	}
}

var setup = []kit.Setup{{
	Action: "ruby/setup-ruby@v1", With: []string{"ruby-version", "ruby"},
	Script: "if [ -f Gemfile ]; then bundle install; fi",
}}

var rspecFacts = kit.Declare(rspecName, kit.Facts{
	Options:   rspecOptions,
	Naming:    flake.Naming{Family: rspecName, Titles: flake.Joined},
	Isolation: kit.OneProcess,
	Sources:   []string{"_spec.rb"}, RunsAnySource: true,
	Programs: []kit.Program{{Name: "rspec", Selectors: []string{"-e", "--example"}, Listing: "rspec ./"}},
	Setup:    setup,
	Thread: kit.Thread{
		Words: []string{"rspec"}, TestWords: []string{"rspec"}, TestFiles: []string{"_spec.rb"},
		FrameworkSigns: []string{"rspec-core"}, Opens: kit.StartsWith("Failures:"),
		Frames: []kit.Frame{{Sign: "it ", Pattern: kit.Lazy(`^it ['"]([^'"]+ [^'"]+)['"].* do$`)}},
	},
})

var minitestFacts = kit.Declare(minitestName, kit.Facts{
	Options:   minitestOptions,
	Naming:    flake.Naming{Family: minitestName, Titles: flake.Joined, Unnumbered: unnumbered},
	Isolation: kit.OneProcess,
	Sources:   []string{".rb"}, RunsAnySource: true,
	Programs: []kit.Program{{Name: "rails", Verbs: []string{"test"}, Selectors: []string{"-n", "--name"}}},
	Setup:    setup,
	Thread: kit.Thread{
		Words: []string{"minitest"}, TestWords: []string{"minitest"}, TestFiles: []string{"_test.rb"},
		Frames: []kit.Frame{{Sign: ".rb:", Pattern: kit.Lazy(
			"(?:_test|test_\\w+)\\.rb:\\d+:in [`'](?:\\w+#)?(test_\\w+)'|_test\\.rb:\\d+:in [`']block in (test_\\w+)'",
		)}},
	},
})
