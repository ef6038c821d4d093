package runner

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Matcher owns the rule for "same test". flake.Same only says that two names
// could be one test, as any two that end alike could: the repository says
// whether they are. A Matcher looks each name up once, and may be shared.
type Matcher struct {
	project kit.Project
	mu      sync.Mutex
	defined map[string][]flake.Test
	// guessed marks the names of defined that may have more definitions.
	guessed map[string]bool
}

// NewMatcher returns a Matcher for a project, which need not have a tree.
func NewMatcher(p kit.Project) *Matcher {
	return &Matcher{project: p, defined: map[string][]flake.Test{}, guessed: map[string]bool{}}
}

// Match says whether a name from a report or log means a known test.
func (m *Matcher) Match(known, reported flake.Test) flake.Match {
	switch {
	case !flake.Same(known, reported):
		return flake.Different
	case known.Resolved && (reported.Resolved || spellsOut(reported, known)):
		return flake.Identical
	}
	// A package may say which of several files a path means.
	return m.byRepository(known, m.Place(reported, Origin{}))
}

// byRepository compares two names that could be one test, by their files and definitions.
func (m *Matcher) byRepository(known, reported flake.Test) flake.Match {
	own := m.files(known, nil)
	theirs := m.files(reported, own)
	isOwn := func(file string) bool { return slices.Contains(own, file) }
	if len(own) > 0 && len(theirs) > 0 && !slices.ContainsFunc(theirs, isOwn) {
		return flake.Different
	}
	meant, guessed := m.definitions(known)
	found := m.Definitions(reported)
	if len(meant) > 0 && len(found) > 0 && !guessed {
		return m.byDefinition(meant, found, reported)
	}
	// A test that is made at run time has no definition, so only its file or package can tell.
	inSeveralFiles := len(meant) == 0 && len(own) > 1 || len(found) == 0 && len(theirs) > 1
	if several(meant) || several(found) || inSeveralFiles || m.packagesCompete(known, reported) {
		return flake.Unsure
	}
	return flake.Identical
}

// Covers says whether a run of inner is a run of outer, of one of its cases, or of a subtest inside it.
func (m *Matcher) Covers(outer, inner flake.Test) flake.Match {
	if around, ok := enclosing(outer, inner); ok {
		return m.Match(outer, around)
	}
	return flake.Different
}

// MayCover is Covers by the names alone, as flake.Same is Match. It is sure only of two resolved tests.
func MayCover(outer, inner flake.Test) bool {
	_, ok := enclosing(outer, inner)
	return ok
}

// enclosing returns inner, or the test around it, that could be outer.
func enclosing(outer, inner flake.Test) (flake.Test, bool) {
	for !flake.Same(outer, inner) {
		last := len(inner.Suite) - 1
		if !flake.NamingOf(inner.Runner).Subtests || last < 0 {
			return inner, false
		}
		inner.Suite, inner.Name = inner.Suite[:last], inner.Suite[last]
	}
	return inner, outer.Params == "" || outer.Params == inner.Params
}

// spellsOut reports whether a name gives a resolved test's very file and titles.
func spellsOut(name, resolved flake.Test) bool {
	inFile := name.File != "" && name.File == resolved.File
	return inFile && (name.Package == "" || name.Package == resolved.Package) && slices.Equal(name.Suite, resolved.Suite)
}

// files returns the files that a test's path could mean, among the repository's and some more.
func (m *Matcher) files(t flake.Test, more []string) []string {
	if t.File == "" {
		return nil
	}
	if t.Resolved || m.project.Holds(t.File) {
		return []string{kit.CleanPath(t.File)}
	}
	all, _ := m.project.Files(nil) // A tree that cannot answer leaves the names to speak.
	some := slices.Concat(kit.MatchPaths(all, t.File), more)
	slices.Sort(some)
	return kit.MatchPaths(slices.Compact(some), t.File)
}

// Definitions returns those that a name could mean.
func (m *Matcher) Definitions(t flake.Test) []flake.Test {
	found, _ := m.definitions(t)
	return found
}

func (m *Matcher) definitions(t flake.Test) (_ []flake.Test, guessed bool) {
	if t.Resolved {
		return []flake.Test{t}, false
	}
	// The cases of a test share its definition.
	t.Params = ""
	key := fmt.Sprintf("%q", slices.Concat([]string{t.Runner, t.File, t.Package, t.Target, t.Name}, t.Suite))
	m.mu.Lock()
	defer m.mu.Unlock()
	found, known := m.defined[key]
	if known {
		return found, m.guessed[key]
	}
	test, err := Resolve(m.project, t)
	if ambiguous, ok := errors.AsType[*Ambiguous](err); ok {
		found = ambiguous.Tests
	} else if likely, ok := errors.AsType[*Likely](err); ok {
		found, m.guessed[key] = []flake.Test{likely.Test}, true
	} else if err == nil {
		found = []flake.Test{test}
	}
	m.defined[key] = found
	return found, m.guessed[key]
}

// byDefinition compares what the known test means with what the reported name was found to.
func (m *Matcher) byDefinition(meant, found []flake.Test, reported flake.Test) flake.Match {
	isMeant := func(d flake.Test) bool {
		return slices.ContainsFunc(meant, func(k flake.Test) bool {
			// An entry is defined apart from the test that it starts.
			entry := flake.NamingOf(k.Runner).Entries != flake.NamingOf(d.Runner).Entries
			return oneTest(k, d) || len(found) == 1 && (k.File == d.File || entry)
		})
	}
	// Where reads cost, a search for a bare name may not have got to the end.
	stoppedEarly := reported.File == "" && reported.Package == "" && !kit.ReadsAreFree(m.project.Tree)
	switch {
	case !slices.ContainsFunc(found, isMeant) && !stoppedEarly:
		return flake.Different
	case several(meant), slices.ContainsFunc(found, func(d flake.Test) bool { return !isMeant(d) }):
		return flake.Unsure
	}
	return flake.Identical
}

// oneTest reports whether two definitions are one test, which may be written once for each system.
func oneTest(a, b flake.Test) bool {
	if a.Package != "" && a.Package == b.Package && path.Dir(a.File) == path.Dir(b.File) {
		b.File = a.File
	}
	return flake.Same(a, b)
}

func several(definitions []flake.Test) bool {
	return slices.ContainsFunc(definitions, func(d flake.Test) bool { return !oneTest(definitions[0], d) })
}

// packagesCompete reports whether two packages that end alike may both be the repository's.
func (m *Matcher) packagesCompete(known, reported flake.Test) bool {
	a, b := packagePath(known), packagePath(reported)
	switch {
	case a == "" || b == "" || a == b:
		return false
	case known.Resolved && len(b) > len(a):
		return true
	case len(b) < len(a):
		a = b
	}
	homes := map[string]bool{}
	all, _ := m.project.Files(nil) // As in files.
	for _, file := range all {
		for _, home := range []string{path.Dir(file), strings.TrimSuffix(file, path.Ext(file))} {
			if endsWith(home, a) {
				homes[home] = true
			}
		}
	}
	return len(homes) > 1
}

func packagePath(t flake.Test) string { return strings.Join(flake.Qualifiers(t.Package), "/") }

// endsWith reports whether a path's last segments are another path.
func endsWith(long, short string) bool {
	before, ok := strings.CutSuffix(long, short)
	return ok && (before == "" || strings.HasSuffix(before, "/"))
}
