// Package dotnet is the runner for `dotnet test`: xUnit, NUnit, MSTest and TUnit. A
// test's Package is its namespace, and its Suite its class and any nested ones.
package dotnet

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Runner is `dotnet test`.
func Runner() kit.Runner {
	return kit.Runner{
		Name: name, Facts: facts, ID: id, Parse: parse, FromCase: fromCase, Log: logFormat,
		Detect: detect, Locate: locate, List: listTests, Command: command,
		Quarantine: quarantine, Pin: outline.Pin(pin), Marks: outline.Marks(marks),
	}
}

var facts = kit.Declare(name, kit.Facts{
	Options:   options,
	Naming:    flake.Naming{Family: name, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Runtime:   kit.Runtime{Threads: []string{"DOTNET_PROCESSOR_COUNT=%d"}},
	Sources:   []string{".cs"},
	Programs:  []kit.Program{{Name: "dotnet", Verbs: []string{"test"}, Selectors: []string{"--filter"}}},
	Setup:     []kit.Setup{{Action: "actions/setup-dotnet@v5", With: []string{"dotnet-version", "10.x"}}},
	Thread: kit.Thread{
		Words: []string{"dotnet", "xunit", "nunit", "mstest"}, Extensions: []string{".cs", ".fs"}, Keyword: "Task",
		LanguageSigns: []string{".cs:", ".cs ", ".vb:", "Assert.Equal() Failure"},
		Opens:         kit.StartsWith("Test run for "),
	},
})
