package runner

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxNamed is how many namesakes an error lists.
const maxNamed = 5

// ErrNotFound means that the repository was searched and does not define the test.
var ErrNotFound = errors.New("no such test was found in the repository")

// Ambiguous is the error for a name that fits several tests.
type Ambiguous struct{ Tests []flake.Test } //nolint:errname // an answer that callers act on, more than a failure

func (a *Ambiguous) Error() string {
	place := func(t flake.Test) string { return fmt.Sprintf("%s (%s:%d)", t.ID, t.File, t.Line) }
	names := strings.Join(list.Map(a.Tests[:min(len(a.Tests), maxNamed)], place), ", ")
	return fmt.Sprintf("the name fits %d tests, so give the id, or the file and line, of one: %s", len(a.Tests), names)
}

// Likely is the error for a bare name that fits one test among the files that could be read. It wraps kit.ErrLookup.
type Likely struct{ Test flake.Test } //nolint:errname // as for Ambiguous

func (l *Likely) Error() string { return kit.ErrPartial.Error() }

func (l *Likely) Unwrap() error { return kit.ErrPartial }

// Find resolves what a person typed, under every reading of it. If it fails,
// the test is the likeliest reading.
func Find(p kit.Project, name, runnerName string) (flake.Test, error) {
	name = strings.TrimSpace(name)
	if _, ok := Named(runnerName); !ok && runnerName != "" {
		return flake.Test{}, unknownRunner(runnerName)
	}
	return find(p.Ahead(func(p kit.Project) { _, _ = find(p, name, runnerName) }), name, runnerName)
}

func find(p kit.Project, name, runnerName string) (flake.Test, error) {
	ours, err := findDescribed(p, name, runnerName)
	if !errors.Is(err, ErrNotFound) {
		return ours, err
	}
	whole := flake.Test{ID: name, Runner: runnerName, Name: name}
	sure, possible := readings(name, runnerName)
	if !kit.ReadsAreFree(p.Tree) {
		possible = nil
	}
	for _, t := range slices.Concat(sure, []flake.Test{plainReading(name, runnerName), whole}, possible) {
		found, err := resolve(p, t)
		if err == nil && runnerName == "" {
			// The notation says less than the project does about which runner is in use.
			t.Runner = ""
			if usual, err := resolve(p, t); err == nil && samePlace(usual, found) {
				found = usual
			}
		}
		if !errors.Is(err, ErrNotFound) {
			return found, err
		}
	}
	if found, ok := atLine(p, name, runnerName); ok {
		return Resolve(p, found)
	}
	if ours.Name != "" {
		return ours, ErrNotFound
	}
	return Parse(name, runnerName), ErrNotFound
}

var fileAndLine = kit.Lazy(`^(.+\.\w+):(\d+)$`)

// atLine finds the test that "file:line" declares. A line inside a test is
// not enough, since a stale one would pick a neighbour.
func atLine(p kit.Project, name, runnerName string) (flake.Test, bool) {
	m := fileAndLine().FindStringSubmatch(name)
	if m == nil {
		return flake.Test{}, false
	}
	place := flake.Test{File: p.RepoPath(m[1])}
	place.Line = kit.Number(m[2])
	for _, r := range runners {
		if place.Runner = r.Name; !mayDeclare(r, place.File) {
			continue
		}
		tests, _ := List(p, place) // What cannot be listed is not found.
		i := slices.IndexFunc(tests, func(t flake.Test) bool { return t.File == place.File && t.Line >= place.Line })
		if i >= 0 && (tests[i].Line == place.Line || pushedDown(p, tests[i], place.Line)) {
			tests[i].Runner = runnerName
			return tests[i], true
		}
	}
	return flake.Test{}, false
}

// mayDeclare reports whether a file could hold a runner's tests. Entries are in a build file, which is no one's source.
func mayDeclare(r kit.Runner, file string) bool {
	usual := OfFile(file)
	if usual == "" {
		return r.Naming.Entries
	}
	return Kin(r.Name, usual) || r.StartedBy == usual
}

// pushedDown reports whether our own marks have moved a test from a line.
func pushedDown(p kit.Project, t flake.Test, from int) bool {
	const maxAdded = 6            // A wrapped mark, its code, and an import with its blank lines.
	marks, _ := sourceMarks(p, t) // Without them, the line must be exact.
	inFile := func(m kit.Mark) bool { return m.Ours && m.Path == t.File }
	return t.Line-from <= maxAdded && slices.ContainsFunc(marks, inFile)
}

// Expect returns a project in which these tests can be resolved with one reading of its files for all of them.
func Expect(p kit.Project, tests ...flake.Test) kit.Project {
	return p.Ahead(func(p kit.Project) {
		for _, t := range tests {
			_, _ = Resolve(p, t) // This only shows what will be searched for.
		}
	})
}

// Resolve finds a test's one definition in the repository, and its runner if
// that is unknown. It fails with ErrNotFound, an *Ambiguous or kit.ErrLookup,
// and then returns the test as it came, but for what the config says of it.
func Resolve(p kit.Project, t flake.Test) (flake.Test, error) {
	if t.Runner == "" {
		p = Expect(p, t)
	}
	found, err := resolve(p, t)
	onlyParsed := !t.Resolved && t.File == "" && t.Runner != "" && t.ID != ""
	if errors.Is(err, ErrNotFound) && onlyParsed {
		// Notations such as A.b belong to several runners, so the one that parsed it may be wrong.
		if other, otherErr := Find(p, t.ID, ""); otherErr == nil && flake.Key(other) == flake.Key(t) {
			return other, nil
		}
	}
	if errors.Is(err, ErrNotFound) {
		return asDescribed(p, found)
	}
	return found, err
}

func resolve(p kit.Project, t flake.Test) (flake.Test, error) {
	if p.Tree == nil {
		return t, fmt.Errorf("%w: there is no checkout", kit.ErrLookup)
	}
	if t.Name == "" && (t.File == "" || t.Line == 0) {
		return t, ErrNotFound
	}
	var hits []flake.Test
	var err error
	if r, ok := Named(t.Runner); ok {
		if hits, err = locate(p, r, t); len(hits) == 0 && err == nil && r.Name != described.Name {
			// A report of the runner that the config describes may look like another's.
			hits, err = locate(p, described, t)
		}
	} else {
		hits, err = locateAnywhere(p, t)
	}
	switch hits = closest(hits, t); {
	case len(hits) == 1 && errors.Is(err, kit.ErrPartial):
		return t, &Likely{hits[0]}
	case len(hits) == 1:
		return configured(p, hits[0]), nil
	case len(hits) > 1:
		return t, &Ambiguous{hits}
	case err != nil:
		return t, err
	}
	return t, ErrNotFound
}

func locate(p kit.Project, r kit.Runner, t flake.Test) ([]flake.Test, error) {
	t.Runner = r.Name
	found, err := r.Locate(p, t)
	var hits []flake.Test
	for _, hit := range found {
		if hit.Resolved = true; r.Name != described.Name && describes(p, hit.File) {
			continue
		}
		// A test that was found before is not replaced by a namesake elsewhere.
		// Nor is a path that the repository has replaced by one that ends like it.
		if hit.File != t.File && (t.Resolved || path.Base(hit.File) == path.Base(t.File) && p.Has(t.File)) {
			continue
		}
		hit = Identify(flake.Merge(hit, t))
		if !slices.ContainsFunc(hits, func(h flake.Test) bool { return samePlace(h, hit) }) {
			hits = append(hits, hit)
		}
	}
	return hits, err
}

func samePlace(a, b flake.Test) bool { return a.File == b.File && a.Line == b.Line }

// configured hands a test to the runner that the config names for its file.
func configured(p kit.Project, t flake.Test) flake.Test {
	r, ok := Named(p.Settings(t.File).Runner)
	if !ok || r.Name == t.Runner {
		return t
	}
	hits, _ := locate(p, r, t) // Without an answer, the first finding stands.
	if hit, ok := kit.First(hits, func(h flake.Test) bool { return samePlace(h, t) }); ok {
		hit.Runner = r.Name
		return Identify(hit)
	}
	return t
}

// closest narrows namesakes by what the name said exactly.
func closest(hits []flake.Test, t flake.Test) []flake.Test {
	hits = kit.Prefer(hits, func(h flake.Test) bool { return h.File == t.File })
	hits = kit.Prefer(hits, func(h flake.Test) bool { return t.Package != "" && h.Package == t.Package })
	sameTitles := func(h flake.Test) bool { return len(t.Suite) > 0 && slices.Equal(kit.Titles(h), kit.Titles(t)) }
	hits = kit.Prefer(hits, sameTitles)
	return kit.Prefer(hits, func(h flake.Test) bool { return t.File != "" && h.Line == t.Line })
}
