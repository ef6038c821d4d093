package small

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const julia, juliaManifest = "julia", "Project.toml"

// Julia returns the runner of its Test library. A test is a test set.
func Julia() kit.Runner {
	return finish(kit.Runner{
		Name: julia, Facts: juliaFacts, Parse: parseFiled(juliaID),
		ID:      func(t flake.Test) string { return kit.Qualify(t.File, ": ", t.Name) },
		Command: juliaCommand,
		Log: kit.LogFormat{
			Literals: []string{"Test Failed at ", "Error During Test at ", "Test Summary:"},
			New:      func(sink kit.Sink) kit.LogReader { return &juliaReader{reading: newReading(sink, julia)} },
		},
	}, &juliaSource, juliaManifest)
}

var juliaFacts = kit.Declare(julia, kit.Facts{
	Naming:    flake.Naming{Family: julia, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Runtime:   kit.Runtime{Threads: []string{"JULIA_NUM_THREADS=%d"}},
	Sources:   []string{".jl"},
	Programs:  []kit.Program{{Name: julia, Verbs: []string{"test"}}},
	Setup: []kit.Setup{{
		Action: "julia-actions/setup-julia@v2", Script: "julia --project=. -e 'using Pkg; Pkg.build()'",
	}},
	Thread: kit.Thread{Extensions: []string{".jl"}},
})

var (
	juliaSet    = kit.Lazy(`(?m)^[ \t]*@(?:safe)?testset +(?:\w+ *= *\w+ +)*()`)
	juliaSource = source{
		files: &kit.FileSet{Holds: func(file string) bool {
			return strings.HasSuffix(file, ".jl") && strings.Contains("/"+file, "/test/")
		}},
		group: juliaSet, test: juliaSet, hole: dollarHole,
		// The log gives a test set's own title alone.
		means: func(declared, named flake.Test) bool { return kit.Fits(declared.Name, named.Name) },
	}

	juliaID      = kit.Lazy(`^(\S+\.jl): (.+)$`)
	juliaFailure = kit.Lazy(`^(?:(.+): )?(?:Test Failed|Error During Test) at (.+\.jl):\d+`)
	juliaSummary = kit.Lazy(`^Test Summary: *\|.* Total\b`)
)

// juliaCommand runs all of a package's tests, since Test cannot pick any out.
func juliaCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	// The test folder may have a manifest of its own, which is not the package's.
	beside, _, _ := strings.Cut("/"+spec.Test.File, "/test/")
	dir := p.NearestDir(strings.TrimPrefix(beside+"/test", "/"), juliaManifest)
	return p.Launch(spec, dir, julia, "--project=.", "-e", "using Pkg; Pkg.test()"), nil
}

type juliaReader struct{ reading }

func (r *juliaReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	switch m := kit.MatchIf(strings.Contains(line, " at "), juliaFailure, line); {
	case m != nil && m[1] == "":
		r.Problem("julia: a test failed outside any test set")
		r.follow(nil)
	case m != nil:
		r.fail(flake.Test{Runner: julia, File: kit.GuessPath(m[2]), Name: m[1]})
	case !juliaSummary().MatchString(line):
		r.Open.Write(line)
	case kit.Contains(line, "Fail", "Error"):
		r.Stop("a failed outermost test set ends the script", "give a JUnit report of a run that goes on")
		r.finish(kit.Counted(0, 1))
	default:
		r.finish(kit.Counted(1, 0))
	}
	return r.Busy()
}
