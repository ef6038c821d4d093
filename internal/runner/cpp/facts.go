package cpp

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// declare adds the facts that the three have in common.
func declare(name string, f kit.Facts) kit.Facts {
	f.Naming.Family, f.Naming.Titles, f.Isolation = "cpp", flake.Whole, kit.PerUnit
	f.Setup = []kit.Setup{{Script: "if [ -f CMakeLists.txt ]; then cmake -B build && cmake --build build --parallel; fi"}}
	f.Thread.Words = append(f.Thread.Words, name)
	return kit.Declare(name, f)
}

var gtestFacts = declare(gtestName, kit.Facts{
	Sources: []string{".cc", ".cpp", ".cxx", ".cu"},
	Seeds:   kit.Seeds{OnlyShuffles: true},
	Bazel:   kit.UnderBazel{OwnCommand: true},
	Thread: kit.Thread{
		Words: []string{"googletest"}, TestWords: []string{gtestName}, Options: []string{"--gtest_filter"},
		FrameworkSigns: []string{"::TestBody"}, Opens: kit.StartsWith("[====", "Running main()", "Note: "),
		TakesLookalikes: true,
	},
})

var catch2Facts = declare(catch2Name, kit.Facts{
	Bazel:  kit.UnderBazel{OwnCommand: true},
	Thread: kit.Thread{FrameworkSigns: []string{"--rng-seed"}, Opens: kit.StartsWith("Randomness seeded")},
})

var ctestFacts = declare(ctestName, kit.Facts{
	Naming:   flake.Naming{Entries: true},
	Programs: []kit.Program{{Name: ctestName, Wrapper: ctestName, TargetOption: "-R"}},
	Thread:   kit.Thread{TestWords: []string{ctestName}, Opens: kit.StartsWith("Test project ")},
})
