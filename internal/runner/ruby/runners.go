package ruby

import "github.com/flaketender/flaketender/internal/runner/kit"

// RSpec returns the RSpec runner.
func RSpec() kit.Runner {
	return kit.Runner{
		Name: rspecName, Facts: rspecFacts, ID: rspecID, Parse: parseRSpec, FromCase: rspecCase, Log: rspecLog,
		Detect: detector(rspecName), Locate: locateExample, List: listExamples, Seeding: rspecSeeding,
		Command: rspecCommand, Quarantine: quarantineExample, Pin: pinExample, Marks: exampleMarks,
	}
}

// Minitest returns the minitest runner, which Rails' builds on.
func Minitest() kit.Runner {
	return kit.Runner{
		Name: minitestName, Facts: minitestFacts, ID: minitestID, Parse: parseMinitest, FromCase: minitestCase,
		Log: minitestLog, Detect: detector(minitestName), Locate: locateMethod, List: listMethods,
		Seeding: minitestSeeding, Command: minitestCommand,
		Quarantine: quarantineMethod, Pin: pinMethod, Marks: methodMarks,
	}
}
