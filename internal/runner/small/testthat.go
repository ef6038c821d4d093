package small

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const testthat, rManifest, rFolder = "testthat", "DESCRIPTION", "tests/testthat"

// Testthat returns the runner of R's packages.
func Testthat() kit.Runner {
	return finish(kit.Runner{
		Name: testthat, Facts: rFacts, Parse: parseFiled(rID),
		ID:      func(t flake.Test) string { return kit.Qualify(t.File, ": ", rTitle(t)) },
		Command: rCommand,
		Log: kit.LogFormat{
			Literals: []string{"Failure (", "Error (", ". Failure: ", ". Error: ", "[ FAIL ", "Maximum number of"},
			New:      func(sink kit.Sink) kit.LogReader { return &rReader{reading: newReading(sink, testthat)} },
		},
	}, &rSource, rManifest)
}

var rFacts = kit.Declare(testthat, kit.Facts{
	Naming:    flake.Naming{Family: testthat, Titles: flake.Joined, Separator: " / "},
	Isolation: kit.OneProcess,
	Sources:   []string{".R"},
	Setup:     []kit.Setup{{Action: "r-lib/actions/setup-r@v2"}, {Action: "r-lib/actions/setup-r-dependencies@v2"}},
	Thread:    kit.Thread{Words: []string{testthat}, Extensions: []string{".R"}},
})

func rTitle(t flake.Test) string { return strings.Join(kit.Titles(t), " / ") }

var rSource = source{
	files: &kit.FileSet{Holds: func(file string) bool {
		return strings.HasSuffix(path.Dir(file), rFolder) && strings.HasPrefix(path.Base(file), "test")
	}},
	group: kit.Lazy(`(?m)^[ \t]*describe\(\s*()`), test: kit.Lazy(`(?m)^[ \t]*(?:testthat::)?(?:test_that|it)\(\s*()`),
	means: func(declared, named flake.Test) bool {
		return declared.Name == rTitle(named) || rTitle(declared) == rTitle(named)
	},
}

// The file and the title are arguments, and never part of the code.
const (
	rFile = "a <- commandArgs(TRUE); testthat::test_file(a[1], desc = if (length(a) > 1) a[2], " +
		"package = pkgload::pkg_name(), load_package = \"source\", stop_on_failure = TRUE)"
	rAll = "testthat::test_local()"
)

func rCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := p.Launch(spec, p.NearestDir(t.File, rManifest), "Rscript")
	switch {
	case !strings.Contains(kit.Last(c.Args), "Rscript"):
		// The config's command is whole in itself.
	case spec.Whole || t.File == "":
		c.Add("-e", rAll)
	case spec.Scope == flake.Suite || kit.Contains(rTitle(t), " / ", ": ") || len(t.Suite) > 0:
		c.Add("-e", rFile, kit.OperandFrom(c.Dir, t.File)) // It may be inside a describe, where desc does not look.
	default:
		c.Add("-e", rFile, kit.OperandFrom(c.Dir, t.File), t.Name)
	}
	return c, nil
}

var (
	rID = kit.Lazy(`^(\S+\.[Rr]): (.+)$`)
	// rFailure is the heading since version 3, and rOldFailure the one before.
	rFailure = kit.Lazy(`^(?:[─-]+ )?(?:\d+\. )?(?:Failure|Error) ` +
		`\(['‘]?([^\s:'’]+\.[Rr])[:\d]*['’]?\): (.+?)(?: [─-]+)?$`)
	rOldFailure = kit.Lazy(`^(?:[─-]+ )?\d+\. (?:Failure|Error): (.+?) \(@([^\s#]+\.[Rr])#\d+\)[ ─-]*$`)
	rTotals     = kit.Lazy(`^\[ FAIL (\d+) \| WARN \d+ \| SKIP \d+ \| PASS (\d+) \]$`)
)

type rReader struct {
	reading
	// totals are printed before the failures too, so they hold only if no failure follows. checks counts those.
	totals *kit.Totals
	checks int
}

func (r *rReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	failure, old := rFailure().FindStringSubmatch(line), rOldFailure().FindStringSubmatch(line)
	switch totals := rTotals().FindStringSubmatch(line); {
	case failure != nil:
		r.failure(failure[1], failure[2])
	case old != nil:
		r.failure(old[2], old[1])
	case totals != nil:
		r.totals = new(kit.Counted(kit.Number(totals[2]), kit.Number(totals[1])))
		r.follow(nil)
	case strings.HasPrefix(line, "Maximum number of") && strings.Contains(line, "failures") && r.Started():
		r.Stop("it reached its limit on failures", "set TESTTHAT_MAX_FAILS=Inf")
	case kit.HasPrefix(line, "══", "──"):
		r.Open = nil
	default:
		r.Open.Write(line)
	}
	return r.Busy()
}

func (r *rReader) failure(file, name string) {
	r.totals = nil
	r.checks++
	if strings.HasPrefix(name, "(code run outside of") {
		r.Problem("testthat: " + file + " failed outside any test")
		r.follow(nil)
		return
	}
	r.fail(flake.Test{Runner: testthat, File: path.Join(rFolder, path.Base(kit.CleanPath(file))), Name: name})
}

func (r *rReader) Close() {
	if r.totals != nil {
		r.totals.Named = r.checks
	}
	r.End(r.totals)
}
