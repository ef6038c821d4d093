package golang

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Go is `go test`.
func Go() kit.Runner {
	return kit.Runner{
		Name: goName, Facts: goFacts, ID: goID, Parse: parseGo, FromCase: goFromCase, Log: goLog,
		Detect: detectGo, Locate: locateGo, List: listGo, Seeding: goSeeding, Command: goCommand,
		Provoke: withRaceDetector, Quarantine: tests.Quarantine(quarantineGo, quarantineSubtest), Pin: pinGo,
		Marks: tests.Marks(goMarks),
	}
}

// Ginkgo is Ginkgo, run through `go test`.
func Ginkgo() kit.Runner {
	return kit.Runner{
		Name: ginkgoName, Facts: ginkgoFacts, ID: specID, Parse: parseSpec, FromCase: specFromCase, Log: ginkgoLog,
		Detect: detectGinkgo, Locate: locateSpec, List: listSpecs, Seeding: ginkgoSeeding, Command: ginkgoCommand,
		Provoke: withRaceDetector, Quarantine: quarantineSpec, Pin: pinSpec, Marks: specs.Marks(specMarks),
	}
}

var (
	setup = []kit.Setup{{
		Action: "actions/setup-go@v6", With: []string{"go-version", "stable"}, Script: "go mod download",
	}}
	goRuntime = kit.Runtime{Threads: []string{"GOMAXPROCS=%d"}, OwnClock: true}
)

var goFacts = kit.Declare(goName, kit.Facts{
	Options:   goOptions,
	Naming:    flake.Naming{Family: goName, Titles: flake.Whole, Subtests: true},
	Isolation: kit.PerUnit,
	Sources:   []string{".go"},

	Programs: []kit.Program{
		{Name: "go", Verbs: []string{"test"}, Selectors: []string{"-run", "--run", "-test.run"}},
		{Name: "gotestsum", Selectors: []string{"-run"}},
	},
	Setup: setup,
	Seeds: kit.Seeds{OnlyShuffles: true, PinsValues: true, Generators: map[string]func(string) []string{
		flake.ByRapid: func(seed string) []string { return []string{"-rapid.seed=" + seed} },
	}},
	Bazel: kit.UnderBazel{
		Select: bazel.Filter("|", func(t flake.Test) string { return "^" + strings.Join(bazel.Quoted(t), "$/^") + "$" }),
		Seed:   func(seed flake.Seed) []string { return []string{"-test.shuffle=" + seed.Value} }, Verbose: "-test.v",
	},
	Dialect: goDialect, Runtime: goRuntime,
	Thread: kit.Thread{
		Extensions: []string{".go"}, TestFiles: []string{"_test.go"},
		Opens: kit.StartsWith("-test.shuffle", "?  "),
		Frames: []kit.Frame{
			{Sign: "func Test", Pattern: kit.Lazy(`^func (Test\w+)\(`)},
			{Sign: "Test:", Pattern: kit.Lazy(`^Test:\s+(Test\S+)`)},
			{Sign: ".Test", Pattern: kit.Lazy(`^\S+\.(Test[A-Z_]\w*)(?:\.func[\d.]+)?\(`)},
		},
		Doubt: func(t flake.Test, hint string) bool {
			return t.Package != strings.ToLower(t.Package) || hint != "" && hint != goName && hint != ginkgoName
		},
	},
})

var ginkgoFacts = kit.Declare(ginkgoName, kit.Facts{
	Options:   ginkgoOptions,
	Naming:    flake.Naming{Family: ginkgoName, Titles: flake.LooselyJoined},
	Isolation: kit.PerUnit,
	StartedBy: goName,
	Programs:  []kit.Program{{Name: "ginkgo", Selectors: []string{"-focus", "--focus"}}},
	Setup:     setup,
	Bazel:     kit.UnderBazel{Seed: func(seed flake.Seed) []string { return []string{"-ginkgo.seed=" + seed.Value} }},
	Dialect:   ginkgoDialect,
	Runtime:   goRuntime,
	Thread: kit.Thread{
		Words: []string{"ginkgo"}, Options: []string{"-ginkgo.focus", "--ginkgo.focus"},
		Opens: kit.StartsWith("Running Suite: ", "Random Seed: "),
		// Its JUnit report puts the suite's own name first.
		Title: func(name string) (string, bool) {
			before, title, found := strings.Cut(name, "[It] ")
			return title, found && strings.HasSuffix(before, ".")
		},
	},
})
