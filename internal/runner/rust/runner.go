// Package rust is the runner of Rust: cargo test, and nextest.
package rust

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Cargo is `cargo test`. It reads the output and reports of nextest too.
func Cargo() kit.Runner {
	return kit.Runner{
		Name: cargoName, Facts: facts, ID: id, Parse: parse, FromCase: fromCase, Log: logFormat,
		Detect: detect, Locate: locate, List: listTests, Seeding: seeding, Command: command,
		Quarantine: outline.Quarantine(quarantine, quarantineCase), Pin: outline.Pin(pin), Marks: outline.Marks(marks),
	}
}

var facts = kit.Declare(cargoName, kit.Facts{
	Options:   options,
	Naming:    flake.Naming{Family: cargoName, Titles: flake.Whole},
	Isolation: kit.PerUnit,
	Runtime:   kit.Runtime{Threads: []string{"RUST_TEST_THREADS=%d", "TOKIO_WORKER_THREADS=%d", "RAYON_NUM_THREADS=%d"}},
	Sources:   []string{".rs"},
	Programs:  []kit.Program{{Name: "cargo", Verbs: []string{"test"}, BareNames: true}},
	Setup:     []kit.Setup{{Script: "cargo test --no-run"}},
	Seeds:     kit.Seeds{OnlyShuffles: true, PinsValues: true},
	Bazel:     kit.UnderBazel{Select: bazelArguments},
	Thread: kit.Thread{
		Words: []string{"cargo", "nextest"}, Extensions: []string{".rs"}, LanguageSigns: []string{".rs:"}, Keyword: "fn",
		Opens: kit.StartsWith("Compiling "),
		Frames: []kit.Frame{
			{Sign: " has been running", Pattern: kit.Lazy(`^test (\S+) has been running for over`)},
			{
				Sign:    "thread '",
				Pattern: kit.Lazy(`^thread '([\w:]+)' (?:\(\d+\) )?panicked at .*test|^thread '([\w:]*test[\w:]*)'`),
			},
		},
	},
})

func bazelArguments(tests []flake.Test) []string {
	return list.Map(tests, func(t flake.Test) string { return "--test_arg=" + strings.TrimLeft(testPath(t), "-") })
}
