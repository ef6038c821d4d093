// Package cpp is the runners of C++: GoogleTest, Catch2, and CTest around them or any program.
package cpp

import "github.com/flaketender/flaketender/internal/runner/kit"

const (
	gtestName  = "gtest"
	catch2Name = "catch2"
	ctestName  = "ctest"
)

// GoogleTest is GoogleTest, on its own or under CTest or Bazel.
func GoogleTest() kit.Runner {
	return kit.Runner{
		Name: gtestName, Facts: gtestFacts, ID: gtestID, Parse: parseGtest, FromCase: gtestFromCase, Log: gtestLog,
		Detect: detectWith("gtest", "googletest"), Locate: locateGtest, List: listGtest, Seeding: gtestSeeding,
		Command: gtestCommand, Quarantine: quarantineGtest, Pin: pinGtest, Marks: gtestMarks,
	}
}

// Catch2 is Catch2, versions 2 and 3.
func Catch2() kit.Runner {
	return kit.Runner{
		Name: catch2Name, Facts: catch2Facts, ID: plainID, Parse: parseAs(catch2Name), FromCase: catchFromCase,
		Log: catchLog, Detect: detectWith("catch2", "catch_discover_tests"), Locate: locateCatch, List: listCatch,
		Seeding: catchSeeding, Command: catchCommand, Quarantine: quarantineCatch, Pin: pinCatch, Marks: catchMarks,
	}
}

// CTest is a test that CTest starts, taken as a whole.
func CTest() kit.Runner {
	return kit.Runner{
		Name: ctestName, Facts: ctestFacts, ID: plainID, Parse: parseAs(ctestName), FromCase: ctestFromCase,
		Log: ctestLog, Detect: detectWith("enable_testing", "include(ctest"), Locate: locateEntry, List: listEntries,
		Seeding: ctestSeeding, Command: ctestCommand, Quarantine: quarantineEntry, Pin: pinEntry, Marks: entryMarks,
	}
}
