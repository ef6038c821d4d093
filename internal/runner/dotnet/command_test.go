package dotnet_test

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

func solution(attribute, project, global string) kit.MapTree {
	return kit.MapTree{
		"src/global.json": global, "src/T/T.csproj": project,
		"src/T/CartTests.cs": "namespace Shop.Tests;\nclass CartTests { [" + attribute + "] public void Adds() {} }",
	}
}

func TestCommandsFollowTheModeAndTheFramework(t *testing.T) {
	const (
		test     = "Shop.Tests.CartTests.Adds"
		selected = `{"test": {"runner": "Microsoft.Testing.Platform"}}`
		bridged  = "<TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport>"
		native   = "(cd src && dotnet test --project T/T.csproj "
		older    = "dotnet test src/T/T.csproj "
		terms    = `--filter FullyQualifiedName='` + test + `|FullyQualifiedName~` + test + `\('`
		guarded  = older + terms + " -- RunConfiguration.TreatNoTestsAsError=true"
		tree     = "--treenode-filter '/*/Shop.Tests/CartTests/Adds'"
		listing  = " --output Detailed --no-ansi --no-progress"
	)
	other := flake.Test{Package: "Shop.Tests", Suite: []string{"CartTests", "Full"}, Name: "Spills"}
	cases := []runnertest.Command{
		{Name: "xUnit", Files: solution("Fact", "", selected), Want: native + "--filter-method " + test},
		{Name: "MSTest", Files: solution("TestMethod", "", selected), Want: native + terms},
		{Name: "NUnit", Files: solution("Test", `Include="NUnit"`, selected), Want: native + terms},
		{Name: "TUnit", Files: solution("Test", `Include="TUnit"`, selected), Want: native + tree},
		{Name: "bridge", Files: solution("Fact", bridged, ""), Want: older + "-- --filter-method " + test},
		{Name: "TUnit's bridge", Files: solution("Test", `Include="TUnit"`, ""), Want: older + "-- " + tree},
		{Name: "MSTest's SDK", Files: solution("TestMethod", `Sdk="MSTest.Sdk/3.9.0"`, ""), Want: older + "-- " + terms},
		{Name: "VSTest kept", Files: solution("TestMethod", `Sdk="MSTest.Sdk" <UseVSTest>true`, ""), Want: guarded},
		{Name: "comments", Files: solution("Fact", "<!-- "+bridged+" -->", "// "+selected), Want: guarded},
		{
			Name: "a class", Files: solution("Fact", "", selected), Spec: kit.Spec{Scope: flake.Suite},
			Want: native + "--filter-class Shop.Tests.CartTests",
		},
		{
			Name: "two tests", Files: solution("Test", `Include="TUnit"`, selected),
			Spec: kit.Spec{Scope: flake.Suite, With: []flake.Test{other}},
			Want: native + "--treenode-filter '/*/Shop.Tests/(CartTests+Full)|(CartTests)/(Spills)|(Adds)'",
		},
		{
			Name: "a sweep", Files: solution("Fact", "", selected), Spec: kit.Spec{Scratch: "/s"},
			Want: "(cd src && dotnet build T/T.csproj && DOTNET_CLI_UI_LANGUAGE=en dotnet test --project T/T.csproj " +
				"--no-build --filter-method " + test + listing,
		},
		{
			Name: "a configured sweep", Files: solution("Fact", bridged, ""), Spec: kit.Spec{Scratch: "/s"},
			Settings: kit.Settings{Command: strings.Fields("dotnet test -c Release -- --coverage")},
			Want: "DOTNET_CLI_UI_LANGUAGE=en dotnet test -c Release -p:TestingPlatformCaptureOutput=false -- --coverage " +
				"--filter-method " + test + " --ignore-exit-code 8" + listing,
		},
	}
	for i := range cases {
		if cases[i].Test = test; strings.HasPrefix(cases[i].Want, "(cd ") {
			cases[i].Want += ")"
		}
	}
	runnertest.Commands(t, "dotnet", cases)
}

// These follow the source of the platform's terminal reporter.
func TestPlatformLogs(t *testing.T) {
	const start = "Running tests from /s/T.dll (net10.0|x64)\n"
	runnertest.Logs(t, []runnertest.Log{
		{
			Name: "results", Text: start + `passed adds one item (1m 04s 567ms)
  from /s/T.dll (net10.0|x64)
failed (canceled) Weighs (1,"a") (30s 002ms)
  from /s/T.dll (net10.0|x64)
  Expected 1
skipped Shop.CartTests.Spills (0ms)
/s/T.dll (net10.0|x64) failed with 1 error(s) (3s 481ms)
Test run summary: Failed!
  total: 3
  failed: 1
  succeeded: 1
  skipped: 1`,
			Want: []string{"passed adds one item", `failed Weighs(1,"a") kind=assertion`, "skipped Shop.CartTests.Spills"},
		},
		{Name: "no match", Text: start + "Test run summary: Zero tests ran\n  total: 0\n  failed: 0", Problem: "no tests"},
		{
			// As the SDK prints it for a program that exits at once.
			Name: "a crash", Problem: "outside its tests",
			Text: "/s/T.dll (net10.0) Zero tests ran\nExit code: 3\nTest run summary: Zero tests ran\n  error: 1\n  failed: 0",
		},
	})
}
