package python

import "github.com/flaketender/flaketender/internal/runner/kit"

// Pytest returns the pytest runner.
func Pytest() kit.Runner {
	return kit.Runner{Name: pytestName, ID: pytestID, Parse: parsePytest, FromCase: pytestCase, Log: pytestLog()}
}

// Unittest returns the runner of Python's standard library, which Django's builds on.
func Unittest() kit.Runner {
	return kit.Runner{Name: unittestName, ID: unittestID, Parse: parseUnittest, FromCase: unittestCase, Log: textLog(unittestName)}
}

// Nose returns the nose runner.
func Nose() kit.Runner {
	return kit.Runner{Name: noseName, ID: noseID, Parse: parseNose, FromCase: noseCase, Log: textLog(noseName)}
}
