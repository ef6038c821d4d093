package small

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/js"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const cypress = "cypress"

var cypressConfigs = []string{"cypress.config.*", "cypress.json"}

// Cypress returns its runner. It prints Mocha's log for each file, so its reader stands around Mocha's.
func Cypress() kit.Runner {
	inner := js.Mocha()
	return finish(kit.Runner{
		Name: cypress, Facts: cypressFacts, Parse: parseCypress,
		ID:      func(t flake.Test) string { return kit.Qualify(t.File, " > ", strings.Join(kit.Titles(t), " > ")) },
		Command: cypressCommand,
		Log: kit.LogFormat{
			Literals:   append([]string{"Running: ", "(Results)", "(Run Finished)"}, inner.Log.Literals...),
			Covers:     []string{inner.Name},
			FailedExit: inner.Log.FailedExit,
			New: func(sink kit.Sink) kit.LogReader {
				r := &cypressReader{Sink: sink, format: inner.Log}
				r.inner = r.format.New(r)
				return r
			},
		},
	}, &cypressSource, cypressConfigs...)
}

var cypressFacts = kit.Declare(cypress, kit.Facts{
	Naming: js.Mocha().Naming, Isolation: kit.PerUnit, Setup: js.Mocha().Setup,
	Sources: []string{".cy.js", ".cy.jsx", ".cy.ts", ".cy.tsx"},
	Thread:  kit.Thread{Words: []string{cypress}},
})

var cypressFile = kit.Lazy(`(?:\.cy|(?:^|/)cypress/(?:e2e|integration|component)/.+)\.[jt]sx?$`)

var cypressSource = source{
	files: &kit.FileSet{Holds: kit.Own(func(file string) bool {
		return strings.Contains(file, "cy") && cypressFile().MatchString(file)
	})},
	group: kit.Lazy(`(?m)^[ \t]*(?:describe|context)(?:\.\w+)?\(\s*()`), hole: kit.Lazy(`\$\{[^}]*\}`),
	test: kit.Lazy(`(?m)^[ \t]*(?:it|specify)(?:\.\w+)?\(\s*()`),
}

func parseCypress(text string) (flake.Test, bool) {
	parts := strings.Split(text, " > ")
	if len(parts) < 2 || kit.Last(parts) == "" || !cypressFile().MatchString(parts[0]) {
		return flake.Test{}, false
	}
	t := flake.Test{File: kit.GuessPath(parts[0]), Name: kit.Last(parts)}
	t.Suite = append(t.Suite, parts[1:len(parts)-1]...)
	return t, true
}

// cypressCommand runs the test's file, since only a plugin can pick out one test.
func cypressCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	file := spec.Test.File
	if file == "" {
		return unsure("which file the test is in")
	}
	c := p.Launch(spec, p.NearestDir(file, cypressConfigs...), "npx", cypress, "run")
	endToEnd := kit.Contains("/"+file, "/e2e/", "/integration/")
	namedSo := kit.HasSuffix(file, ".jsx", ".tsx") || strings.Contains(file, "component")
	mounts := p.Contains(file, "mount(") || !p.Has(file) && namedSo
	if mounts && !endToEnd && !p.HasCommand(file) {
		c.Add("--component")
	}
	switch {
	case spec.Whole:
	case p.Has(file):
		c.Add("--spec", kit.OperandFrom(c.Dir, file))
	default:
		c.Add("--spec", path.Join("**", file)) // The log leaves out the folders that all files share.
	}
	return c, nil
}

var (
	cypressRunning = kit.Lazy(`^\s*Running: +(\S+\.(?:[cm]?[jt]sx?|feature|coffee))(?:\.\.\.)? +\((\d+) of (\d+)\)`)
	cypressFrame   = kit.Lazy(`(?:webpack://[^/\s]*/(?:\./)?|tests\?p=)([^\s:()]+(?:\.cy|[._-]spec)\.[jt]sx?):\d`)
)

// cypressReader is also the Sink of Mocha's reader, and renames what shows itself to be Cypress's.
type cypressReader struct {
	kit.Sink
	format kit.LogFormat
	inner  kit.LogReader
	// file is the one being run. resting is true between files, and owed while any has yet to end.
	file          string
	resting, owed bool
	last          bool
}

func (r *cypressReader) Line(line string) bool {
	m := kit.MatchIf(strings.Contains(line, "Running: "), cypressRunning, line)
	switch text := strings.TrimSpace(line); {
	case m != nil:
		r.restart()
		r.file, r.resting, r.owed, r.last = kit.GuessPath(m[1]), false, true, m[2] == m[3]
		r.inner.Line(js.Mocha().Name) // Its reader keeps the headings of a listing only once it has seen its command.
	case r.file != "" && text == "(Results)":
		r.restart()
		r.resting, r.owed = true, !r.last
	case text == "(Run Finished)":
		r.resting, r.owed = true, false
	case r.resting && (strings.HasPrefix(text, "✔  All specs passed") || strings.HasPrefix(text, "✖  ")):
		r.file, r.resting = "", false
		return false
	case !r.resting:
		return r.inner.Line(line) || r.file != ""
	}
	return true
}

func (r *cypressReader) restart() {
	r.inner.Close()
	r.inner = r.format.New(r)
}

func (r *cypressReader) Close() {
	if r.inner.Close(); r.owed {
		r.Gap("the output of cypress is cut off before its totals")
	}
}

// Run implements kit.Sink.
func (r *cypressReader) Run(run flake.Run, output string) {
	signed := kit.Contains(output, "CypressError", "Timed out retrying", "/__cypress/", "cypress_runner.js")
	if t := &run.Test; r.file != "" || signed || cypressFile().MatchString(t.File) {
		framed := kit.GuessPath(kit.Group(cypressFrame(), output))
		switch t.Runner = cypress; {
		case framed != "" && strings.HasSuffix(framed, r.file):
			t.File = framed
		case r.file != "" || !cypressFile().MatchString(t.File):
			t.File = r.file
		}
	}
	r.Sink.Run(run, output)
}
