// Package exunit is the runner of Elixir's ExUnit.
package exunit

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Runner returns the ExUnit runner.
func Runner() kit.Runner {
	return kit.Runner{
		Name: name, Facts: facts, ID: id, Parse: parse, FromCase: fromCase, Log: logFormat,
		Detect: detect, Locate: outline.LocateAmong(testFiles), List: outline.ListFile, Seeding: seeding, Command: command,
		Quarantine: quarantine, Pin: pin, Marks: outline.Marks(marks),
	}
}

var facts = kit.Declare(name, kit.Facts{
	Options:   options,
	Naming:    flake.Naming{Family: name, Titles: flake.LooselyJoined},
	Isolation: kit.OneProcess,
	Runtime:   kit.Runtime{Threads: []string{"ELIXIR_ERL_OPTIONS=+S %d:%d"}},
	Sources:   []string{".exs"},
	Programs:  []kit.Program{{Name: "mix", Verbs: []string{"test"}}},
	Setup: []kit.Setup{{
		Action: "erlef/setup-beam@v1", With: []string{"otp-version", "27", "elixir-version", "1.18"}, Script: "mix deps.get",
	}},
	Thread: kit.Thread{
		Words: []string{"exunit"}, Extensions: []string{".exs", ".ex"}, TestFiles: []string{"_test.exs"},
		Opens: kit.StartsWith("Running ExUnit"),
	},
})
