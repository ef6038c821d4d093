package python

import "github.com/flaketender/flaketender/internal/runner/kit"

// family adds what follows from the language, whichever runner is in use.
func family(r kit.Runner) kit.Runner {
	r.Detect, r.Locate, r.List, r.Seeding = detector(r.Name), locate, list, seeding
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, marks
	return r
}

// Pytest returns the pytest runner.
func Pytest() kit.Runner {
	return family(kit.Runner{
		Name: pytestName, Facts: pytestFacts, ID: pytestID, Parse: parsePytest, FromCase: pytestCase,
		Log: pytestLog, Command: pytestCommand,
	})
}

// Unittest returns the runner of Python's standard library, which Django's builds on.
func Unittest() kit.Runner {
	return family(kit.Runner{
		Name: unittestName, Facts: unittestFacts, ID: unittestID, Parse: parseUnittest, FromCase: unittestCase,
		Log: textLog(unittestName), Command: unittestCommand,
	})
}

// Nose returns the nose runner.
func Nose() kit.Runner {
	return family(kit.Runner{
		Name: noseName, Facts: noseFacts, ID: noseID, Parse: parseNose, FromCase: noseCase,
		Log: textLog(noseName), Command: noseCommand,
	})
}
