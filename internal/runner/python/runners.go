package python

import "github.com/flaketender/flaketender/internal/runner/kit"

// shared is what follows from the language, whichever runner is in use.
func shared(name string, facts kit.Facts) kit.Runner {
	return kit.Runner{
		Name: name, Facts: facts, Detect: detector(name), Locate: locate, List: list,
		Seeding: seeding, Quarantine: quarantine, Pin: pin, Marks: marks,
	}
}

// Pytest returns the pytest runner.
func Pytest() kit.Runner {
	r := shared(pytestName, pytestFacts)
	r.ID, r.Parse, r.FromCase, r.Log, r.Command = pytestID, parsePytest, pytestCase, pytestLog(), pytestCommand
	return r
}

// Unittest returns the runner of Python's standard library, which Django's builds on.
func Unittest() kit.Runner {
	r := shared(unittestName, unittestFacts)
	r.ID, r.Parse, r.FromCase, r.Log, r.Command = unittestID, parseUnittest, unittestCase, textLog(unittestName), unittestCommand
	return r
}

// Nose returns the nose runner.
func Nose() kit.Runner {
	r := shared(noseName, noseFacts)
	r.ID, r.Parse, r.FromCase, r.Log, r.Command = noseID, parseNose, noseCase, textLog(noseName), noseCommand
	return r
}
