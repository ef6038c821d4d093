package dotnet

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var facts = kit.Declare(name, kit.Facts{
	Naming:    flake.Naming{Family: name, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Sources:   []string{".cs"},
	Programs:  []kit.Program{{Name: "dotnet", Verbs: []string{"test"}, Selectors: []string{"--filter"}}},
	Setup:     []kit.Setup{{Action: "actions/setup-dotnet@v5", With: []string{"dotnet-version", "10.x"}}},
	Thread: kit.Thread{
		Words: []string{"dotnet", "xunit", "nunit", "mstest"}, Extensions: []string{".cs", ".fs"}, Keyword: "Task",
		LanguageSigns: []string{".cs:", ".cs ", ".vb:", "Assert.Equal() Failure"}, OutputSigns: []string{"Xunit.", "NUnit."},
		Opens: kit.StartsWith("Test run for "),
	},
})
