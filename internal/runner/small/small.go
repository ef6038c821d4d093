// Package small holds the runners that have a log reader and a command, and no edits to their source.
package small

import (
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxFollowed is how many lines a reader follows without seeing one of its own.
const maxFollowed = 200

// finish gives a runner what follows from its source. manifest is the file that marks a project's folder.
func finish(r kit.Runner, s *source, manifest ...string) kit.Runner {
	r.Locate, r.List = s.locate, s.outline().ListFile
	one := r.Command
	r.Command = func(p kit.Project, spec kit.Spec) (kit.Command, error) {
		if len(spec.With) > 0 {
			return kit.Command{}, kit.Refusal("flaketender cannot pick out several tests for " + r.Name)
		}
		return one(p, spec)
	}
	r.Detect = func(p kit.Project) ([]string, error) {
		own := func(file string) bool { return s.files.Holds(file) && p.HasNear(file, manifest...) }
		dirs, _, err := p.Folders(own, manifest...)
		return dirs, err
	}
	// Their JUnit reporters are third parties', and sign nothing.
	r.FromCase = func(c junit.Case) (flake.Test, bool) {
		t := flake.Test{File: kit.GuessPath(c.File), Name: c.Name}
		if r.Naming.Titles == flake.Whole && c.ClassName != "" {
			t.Suite = []string{c.ClassName}
		}
		return t, false
	}
	return r
}

func title(t flake.Test) string { return strings.Join(kit.Titles(t), " ") }

// parseFiled reads "file: title", given a pattern with those two groups.
func parseFiled(pattern func() *regexp.Regexp) func(string) (flake.Test, bool) {
	return func(text string) (flake.Test, bool) {
		m := pattern().FindStringSubmatch(text)
		if m == nil {
			return flake.Test{}, false
		}
		return flake.Test{File: kit.GuessPath(m[1]), Name: m[2]}, true
	}
}

// unsure refuses a command that might not run the test.
func unsure(what string) (kit.Command, error) {
	return kit.Command{}, kit.Refusal("nothing shows " + what)
}

// reading is the state that the readers share.
type reading struct{ kit.Follower }

func newReading(sink kit.Sink, runner string) reading {
	return reading{kit.Follower{Invocation: kit.NewInvocation(sink, runner)}}
}

// follow sends the next lines to e, which may be nil.
func (r *reading) follow(e *kit.Entry) { r.Open, r.Budget = e, maxFollowed }

// fail follows a failure of a test that the log may name again, for each of its checks.
func (r *reading) fail(t flake.Test) {
	r.follow(r.FindOrAdd(t, flake.Failed, func(e *kit.Entry) bool { return flake.Same(e.Test, t) }))
	r.Open.Outcome, r.Open.Test = flake.Failed, flake.Merge(r.Open.Test, t)
}

func (r *reading) finish(totals kit.Totals) {
	r.Open, r.Budget = nil, 0
	r.Finish(totals)
}
