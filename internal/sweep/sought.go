package sweep

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
)

// maxOthers keeps a result small when every failure reads differently.
const maxOthers = 10

// sought holds the reported failures. With none, any failure is the one.
type sought []flake.Failure

// soughtIn takes from reported failures the places that are of another version of the test.
func (s *stage) soughtIn(reported []flake.Failure) sought {
	lines := strings.Split(s.project.Text(s.test.File), "\n")
	said := list.Filter(reported, func(f flake.Failure) bool { return f.Message != "" || f.Place != "" })
	return list.Map(said, func(f flake.Failure) flake.Failure {
		n, _ := strconv.Atoi(s.lineOf(&f)) // A place in another file has no line here.
		if n > len(lines) || n > 0 && !runner.MayFail(lines[n-1]) && f.Generic {
			f.Place = ""
		}
		return f
	})
}

// lineOf returns the line of the test's file at which it failed, or "".
func (s *stage) lineOf(f *flake.Failure) string {
	if line, ok := strings.CutPrefix(f.Place, path.Base(s.test.File)+":"); ok {
		return line
	}
	return ""
}

// shownBy reports whether a run failed as was reported.
func (like sought) shownBy(run flake.Run) bool {
	alike := func(reported flake.Failure) bool { return flake.Alike(*run.KnownFailure(), reported) }
	return failed(run) && (len(like) == 0 || slices.ContainsFunc(like, alike))
}

// withOther counts a failure among others.
func withOther(others []proof.Other, r recipe.Recipe, f flake.Failure) []proof.Other {
	if i := slices.IndexFunc(others, func(o proof.Other) bool { return flake.Alike(f, o.Failure) }); i >= 0 {
		others[i].Times++
		return others
	}
	return list.First(append(others, proof.Other{Recipe: r, Failure: f, Times: 1}), maxOthers)
}
