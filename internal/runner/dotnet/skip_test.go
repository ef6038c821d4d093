package dotnet_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/dotnet"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/testenv"
)

var (
	victims = []string{
		"RedBoxTests.Opens", "RedBoxTests.Shuts", "GreenBoxTests.Shuts", "RedBoxTests.Empties(hour: 1, day: Monday)",
		`VanTests.Loads(sacks: 1, label: "a b")`, "ElectricVanTests.Loads(sacks: 1, label: null)",
		"RoundTests+Early.Starts", "RoundTests+Early.Calls(1)", "RoundTests+Late.Calls(2)", "RoundTests+Early.Yawns",
		"ScaleTests.Weighs (True,'g',Friday)", "SlotTests.Flaps", "SlotTests.Takes(card)",
	}
	survivors = []string{
		"Early.Calls(2)", "ElectricVanTests.Loads(1,a b)", "GreenBoxTests.Opens", "Late.Calls(1)", "Late.Starts",
		"RedBoxTests.Empties(2.5,Monday)", "ScaleTests.Weighs(False,g,Friday)", "ScaleTests.Weighs(True,g,Monday)",
		"SlotTests.Takes(parcel)", "VanTests.Loads(1,)",
	}
)

func shared(t testing.TB) kit.MapTree {
	t.Helper()
	p, tree := kit.Project{Tree: kit.DirTree("testdata/shared")}, kit.MapTree{}
	files, err := p.Files(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		tree[file] = p.Text(file)
	}
	return tree
}

// edited quarantines each victim in turn, or lifts that.
func edited(t *testing.T, tree kit.MapTree, ids []string, lift bool) kit.MapTree {
	t.Helper()
	note := kit.Note{IssueURL: "https://github.com/some-organisation/some-project/issues/12345"}
	for _, id := range ids {
		p := kit.Project{Tree: tree}
		test, err := runner.Find(p, "Post."+id, "")
		if again, _ := runner.Find(p, test.ID, ""); err != nil || again.ID != test.ID {
			t.Fatalf("%s is %s, and then %s: %v", id, test.ID, again.ID, err)
		}
		changes, err := runner.Quarantine(p, test, runner.ModeSkip, note)
		if lift {
			changes, err = runner.Lift(p, test, flake.Quarantine)
		}
		if err != nil {
			t.Fatal(id, ": ", err)
		}
		tree = maps.Clone(tree)
		for _, change := range changes {
			tree[change.Path] = string(change.Content)
		}
	}
	return tree
}

func TestSiblingsAreLiftedInEitherOrder(t *testing.T) {
	before, order := shared(t), slices.Clone(victims)
	all := edited(t, before, victims, false)
	for range 2 {
		if diff := cmp.Diff(before, edited(t, all, order, true)); diff != "" {
			t.Error(diff)
		}
		slices.Reverse(order)
	}
}

// The compiler and the formatter are real. The frameworks are stand-ins, since the SDK comes with none.
func TestOnlyTheQuarantinedTestsAreSkipped(t *testing.T) {
	sdk, dir := filepath.Join(testenv.Variable(t, "FLAKETENDER_TOOLS"), "dotnet", "lib"), t.TempDir()
	tree := edited(t, shared(t), victims, false)
	tree["nuget.config"] = "<configuration><packageSources><clear/></packageSources></configuration>"
	tree["Post.csproj"] = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
		<TargetFramework>net10.0</TargetFramework><ImplicitUsings>true</ImplicitUsings><Nullable>enable</Nullable>
		<TreatWarningsAsErrors>true</TreatWarningsAsErrors><UseAppHost>false</UseAppHost></PropertyGroup></Project>`
	for name, text := range tree {
		file := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(file), 0o700) != nil || os.WriteFile(file, []byte(text), 0o600) != nil {
			t.Fatal("cannot write ", file)
		}
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-ec", `PATH=$DOTNET_ROOT:$PATH
		dotnet format whitespace --folder --verify-no-changes
		dotnet build --disable-build-servers --output out
		dotnet out/Post.dll`)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "DOTNET_ROOT="+filepath.Join(sdk, "dotnet"), "DOTNET_NOLOGO=1",
		"DOTNET_CLI_HOME="+t.TempDir(), "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=0")
	output, err := cmd.CombinedOutput()
	var ran []string
	for line := range strings.SplitSeq(string(output), "\n") {
		if name, ok := strings.CutPrefix(line, "ran "); ok {
			ran = append(ran, name)
		}
	}
	if slices.Sort(ran); err != nil || !slices.Equal(ran, survivors) {
		t.Errorf("%v, %s\n%s", err, cmp.Diff(survivors, ran), output)
	}
}

func TestWhatCannotBeSkippedAloneIsRefused(t *testing.T) {
	const loads = "Post.ElectricVanTests.Loads"
	runnertest.Edits(t, "dotnet", shared(t), []runnertest.Edit{
		{Name: "xUnit 2's case with no row", Test: "Post.RedBoxTests.Empties(hour: 3, day: Monday)", Refused: "xUnit 2"},
		{Name: "a string that was cut short", Test: loads + `(sacks: 1, label: "a"···)`, Refused: "cannot tell"},
		{Name: "code for an argument", Test: loads + `(sacks: Exit(1), label: "a")`, Refused: "cannot tell"},
		{Name: "code after a string", Test: loads + `(sacks: 1, label: "a" + Exit("b"))`, Refused: "cannot tell"},
		{Name: "too few arguments", Test: loads + `(sacks: 1)`, Refused: "cannot tell"},
		{Name: "an abstract class's method", Test: "Post.BoxTests.Opens", Want: `[Fact(Skip = "Flaky")]`},
	})
}

func FuzzEdits(f *testing.F) {
	tree := shared(f)
	runnertest.FuzzEdits(f, dotnet.Runner(), "VanTests.cs", tree["three/VanTests.cs"], tree["RoundTests.cs"])
}
