// Package cpp is the runners of C++: GoogleTest, Catch2, and CTest around them or any program.
package cpp

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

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
		Command: gtestCommand, Quarantine: gtests.Quarantine(quarantineGtest, nil),
		Pin: pinWith(gtests, pinGtestSeed), Marks: gtests.Marks(gtestMarks),
	}
}

// Catch2 is Catch2, versions 2 and 3.
func Catch2() kit.Runner {
	return kit.Runner{
		Name: catch2Name, Facts: catch2Facts, ID: plainID, Parse: parseAs(catch2Name), FromCase: catchFromCase,
		Log: catchLog, Detect: detectWith("catch2", "catch_discover_tests"), Locate: locateCatch, List: listCatch,
		Seeding: catchSeeding, Command: catchCommand, Quarantine: cases.Quarantine(quarantineCatch, nil),
		Pin: pinWith(cases, pinCatchSeed), Marks: cases.Marks(catchMarks),
	}
}

// CTest is a test that CTest starts, taken as a whole.
func CTest() kit.Runner {
	return kit.Runner{
		Name: ctestName, Facts: ctestFacts, ID: plainID, Parse: parseAs(ctestName), FromCase: ctestFromCase,
		Log: ctestLog, Detect: detectWith("enable_testing", "include(ctest"), Locate: locateEntry,
		List: entries.ListFile, Seeding: ctestSeeding, Command: ctestCommand,
		Quarantine: quarantineEntry, Pin: pinEntry, Marks: entries.Marks(entryMarks),
	}
}

// declare adds the facts that the three have in common.
func declare(name string, f kit.Facts) kit.Facts {
	f.Naming.Family, f.Naming.Titles, f.Isolation = "cpp", flake.Whole, kit.PerUnit
	f.Setup = []kit.Setup{{Script: "if [ -f CMakeLists.txt ]; then cmake -B build && cmake --build build --parallel; fi"}}
	f.Thread.Words = append(f.Thread.Words, name)
	f.Runtime.Threads = []string{"OMP_NUM_THREADS=%d"}
	return kit.Declare(name, f)
}

var gtestFacts = declare(gtestName, kit.Facts{
	Sources: []string{".cc", ".cpp", ".cxx", ".cu"},
	Seeds:   kit.Seeds{OnlyShuffles: true},
	Bazel:   kit.UnderBazel{OwnCommand: true},
	Dialect: gtestDialect,
	Thread: kit.Thread{
		Words: []string{"googletest"}, TestWords: []string{gtestName}, Options: []string{"--gtest_filter"},
		FrameworkSigns: []string{"::TestBody"}, Opens: kit.StartsWith("[====", "Running main()", "Note: "),
		TakesLookalikes: true,
	},
})

var catch2Facts = declare(catch2Name, kit.Facts{
	Bazel:   kit.UnderBazel{OwnCommand: true},
	Dialect: catch2Dialect,
	Thread:  kit.Thread{FrameworkSigns: []string{"--rng-seed"}, Opens: kit.StartsWith("Randomness seeded")},
})

var ctestFacts = declare(ctestName, kit.Facts{
	Naming:   flake.Naming{Entries: true},
	Programs: []kit.Program{{Name: ctestName, Wrapper: ctestName, TargetOption: "-R"}},
	Dialect:  ctestDialect,
	Thread:   kit.Thread{TestWords: []string{ctestName}, Opens: kit.StartsWith("Test project ")},
})
