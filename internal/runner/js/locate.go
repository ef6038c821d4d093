package js

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// shortestNeedle is the length from which a word is worth searching for.
const shortestNeedle = 3

var plainWords = kit.Lazy(`[A-Za-z]+`)

var (
	testFiles = &kit.FileSet{Holds: isTestFile}
	calls     = kit.Outline[*call]{All: listed, Meant: meant}
)

func isTestFile(file string) bool {
	// Most files can be turned away without a regular expression.
	if ext := path.Ext(file); !kit.Contains(ext, "js", "ts") {
		return false
	}
	return (testPath().MatchString(file) || testFolder().MatchString(file)) && !strings.HasSuffix(file, ".d.ts") &&
		!slices.ContainsFunc(strings.Split(file, "/"), kit.Installed)
}

var leadingFile = kit.Lazy(`^(` + scriptFile + `)(?::\d+)* [>›] `)

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	// Another reading of this name has the file as its file. Here a generated title would swallow it.
	if file := kit.Group(leadingFile(), fullTitle(t)); t.File == "" && isTestFile(file) && p.Has(p.RepoPath(file)) {
		return nil, nil
	}
	found, err := search(p, t, calls, needles(t)...)
	// These runners' logs give the file of a frame or a declaration, which may be a helper's.
	fromFrame := !t.Resolved && (sharesProcess(t.Runner) || t.Runner == node)
	if err != nil || t.File != "" && !fromFrame {
		return found, err
	}
	named := t.File
	if len(found) == 0 && named != "" {
		t.File = ""
		if found, err = search(p, t, calls, needles(t)...); err != nil {
			return nil, err
		}
	}
	found, err = orBorrowers(p, t, found)
	return unswallowed(p, t, ledTo(p, named, found)), err
}

// unswallowed drops the tests that fit only by taking a group's title into a generated one, if another has that group.
func unswallowed(p kit.Project, t flake.Test, found []flake.Test) []flake.Test {
	whole := func(hit flake.Test) bool { return len(hit.Suite) > 0 && fullTitle(hit) == fullTitle(t) }
	if !slices.ContainsFunc(found, whole) {
		return found
	}
	return list.Filter(found, func(hit flake.Test) bool {
		if fullTitle(hit) == fullTitle(t) {
			return true
		}
		c, err := calls.Open(p, hit)
		return err != nil || len(c.title) == 1
	})
}

// ledTo keeps the tests that a named file can stand for: its own, and those of files that use it as a helper. One that
// is gone, or is only set-up, says nothing.
func ledTo(p kit.Project, named string, found []flake.Test) []flake.Test {
	if named == "" || len(found) == 0 {
		return found
	}
	src, err := p.Open(p.RepoPath(named))
	if err != nil || !testPath().MatchString(src.Path) && len(tests(src)) == 0 {
		return found
	}
	isNamed := func(m helperImport) bool { return m.file == src.Path }
	return list.Filter(found, func(t flake.Test) bool {
		if len(kit.MatchPaths([]string{t.File}, named)) > 0 {
			return true
		}
		user, err := p.Open(t.File)
		return err == nil && slices.ContainsFunc(helperImports(p, user), isNamed)
	})
}

// needles returns the title's last word, and in case that was generated, its first.
func needles(t flake.Test) []string {
	long := func(word string) bool { return len(word) >= shortestNeedle }
	words := list.Filter(plainWords().FindAllString(fullTitle(t), -1), long)
	if t.File != "" || len(words) == 0 {
		return []string{""}
	}
	return list.Distinct([]string{kit.Last(words), words[0]})
}

// search looks in the files that hold a needle, trying each in turn.
func search(p kit.Project, t flake.Test, in kit.Outline[*call], needles ...string) ([]flake.Test, error) {
	search := kit.Search{Among: filesFor(p, kit.CleanPath(t.File))}
	for _, search.Needle = range needles {
		if found, err := in.Locate(p, t, search); len(found) > 0 || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// filesFor is the test files, and any script that a log names although it is not called as they are.
func filesFor(p kit.Project, logged string) *kit.FileSet {
	isLogged := func(file string) bool {
		return strings.HasSuffix("/"+logged, "/"+file) && scriptPath().MatchString(file)
	}
	if logged == "" {
		return testFiles
	}
	if scripts, _ := p.FilesCalled(logged, isLogged); len(scripts) == 0 { // The search itself reports a failure.
		return testFiles
	}
	return &kit.FileSet{Holds: func(file string) bool { return isLogged(file) || isTestFile(file) }}
}

// meant returns the definitions that fit a name best: a file's own, or else those that it has from its helpers.
func meant(p kit.Project, src *kit.Source, t flake.Test) []*call {
	// Only its file vouches for a title that is all generated, and a file that is gone does not.
	if t.File != "" && !strings.EqualFold(kit.Stem(kit.CleanPath(t.File)), kit.Stem(src.Path)) {
		t.File = ""
	}
	found := claimed(p, src, t, bestFits(src, t))
	if sure := len(found) > 0 && found[0].doubt < doubtPartial; sure || t.File == "" {
		return found
	}
	if lent := borrowed(p, src, t); len(found) == 0 || len(lent) > 0 && lent[0].literal() > found[0].literal() {
		return lent
	}
	return found
}

// claimed puts the calls that fit a name under the runner that owns a file.
func claimed(p kit.Project, src *kit.Source, t flake.Test, fits []*call) (found []*call) {
	for _, c := range fits {
		test, ok := owned(p, src, c.Test)
		if !ok || c.subtest && test.Runner != node {
			continue
		}
		// How a title reads depends on the runner, which is only now known.
		c.Test, t.Runner, t.Wrapper = test, test.Runner, test.Wrapper
		if c = cmp.Or(c.fit(t), c); c.makesSeveral() {
			c.Shared = kit.Generated
		}
		if !c.losesAngle(t) {
			found = append(found, c)
		}
	}
	return toldApart(found, t)
}

// losesAngle reports whether a name was parted at a ">" that belongs to a generated title, as in "sorts 2 > 1".
func (c *call) losesAngle(t flake.Test) bool {
	return t.Runner != vitest && t.Runner != node && t.File == "" && len(c.title) > 1 &&
		strings.Count(t.ID, angle) > strings.Count(fullTitle(c.Test), angle) &&
		!slices.Equal(kit.Titles(c.Test), kit.Titles(t))
}

// toldApart narrows the calls of one file that fit a name equally well.
func toldApart(found []*call, t flake.Test) []*call {
	if len(found) < 2 {
		return found
	}
	for _, c := range found {
		c.twin = slices.ContainsFunc(found, func(other *call) bool {
			return other != c && len(c.title) == 1 && c.doubt < doubtPartial && fullTitle(other.Test) == fullTitle(c.Test)
		})
	}
	if c, ok := onLine(found, t); ok {
		return []*call{c}
	}
	// Only a run could tell which of several tables or loops made a name, and a guard that goes by the name need not.
	apart := func(c *call) bool {
		sameGuard := !sharesProcess(c.Test.Runner) || c.chain()[0].From == found[0].chain()[0].From
		return c.Shared == "" || c.Test.Runner == node || !sameGuard || fullTitle(c.Test) != fullTitle(found[0].Test)
	}
	if slices.ContainsFunc(found, apart) {
		return found
	}
	found[0].twin = false
	return found[:1]
}

// onLine picks the call on a test's line. A mark that came or went since then may have moved it a little.
func onLine(found []*call, t flake.Test) (*call, bool) {
	const perMark = 12
	pushedDown := func(c *call) bool {
		return c.Test.Line > t.Line && c.Test.Line-t.Line <= perMark*len(c.Marks(kit.Span{To: c.To}))
	}
	distance := func(c *call) int { return max(c.Test.Line-t.Line, t.Line-c.Test.Line) }
	nearest := slices.MinFunc(found, func(a, b *call) int { return distance(a) - distance(b) })
	there := kit.Surest(found, func(c *call) bool { return distance(c) == 0 }, pushedDown, func(c *call) bool {
		return t.Resolved && c == nearest && distance(c) <= perMark
	})
	if t.Line == 0 || len(there) == 0 || len(there) > 1 && there[0].Test.Line == there[1].Test.Line {
		return nil, false
	}
	return there[0], true
}

// listTests returns the tests that can run before t: those of its file, or where
// files share a process, of its whole package.
func listTests(p kit.Project, t flake.Test) ([]flake.Test, error) {
	root := rootOf(p, t)
	alongside := func(file string) bool {
		return file == t.File || sharesProcess(t.Runner) && isTestFile(file) &&
			rootOf(p, flake.Test{Runner: t.Runner, Wrapper: t.Wrapper, File: file}) == root
	}
	return calls.List(p, t, alongside)
}

func listed(_ kit.Project, src *kit.Source, t flake.Test) []*call {
	if by := imported(src); by != "" && by != t.Runner {
		return nil
	}
	own := list.Filter(tests(src), func(c *call) bool { return !c.subtest || t.Runner == node })
	return list.Map(own, func(c *call) *call {
		if same := c.fit(t); same != nil && src.Path == t.File && same.doubt < doubtPartial {
			same.Test = t
			return same
		}
		return c.called(len(c.chain()), nil, t)
	})
}
