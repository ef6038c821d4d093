package js

import (
	"cmp"
	"path"
	"regexp"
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

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	found, err := search(p, t)
	// Mocha's and Jasmine's logs give a file only in a frame, which may be a helper's.
	fromFrame := t.File != "" && !t.Resolved && sharesProcess(t.Runner)
	if len(found) == 0 && err == nil && fromFrame {
		t.File = ""
		found, err = search(p, t)
	}
	return found, err
}

// search looks in the files that hold the title's last word, and if that was
// generated, in those that hold its first.
func search(p kit.Project, t flake.Test) ([]flake.Test, error) {
	long := func(word string) bool { return len(word) >= shortestNeedle }
	words := list.Filter(plainWords().FindAllString(fullTitle(t), -1), long)
	needles := []string{""}
	if t.File == "" && len(words) > 0 {
		needles = slices.Compact([]string{kit.Last(words), words[0]})
	}
	search := kit.Search{Among: filesFor(p, kit.CleanPath(t.File))}
	for _, search.Needle = range needles {
		if found, err := calls.Locate(p, t, search); len(found) > 0 || err != nil {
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

const (
	doubtPartial = 1 << iota
	doubtGenerated
)

// meant returns the definitions in a file that fit a name best, under the runner that owns them.
func meant(p kit.Project, src *kit.Source, t flake.Test) (found []*call) {
	for _, c := range bestFits(src, t) {
		test, ok := owned(p, src, c.Test)
		if !ok {
			continue
		}
		// How a title reads depends on the runner, which is only now known.
		c.Test, t.Runner, t.Wrapper = test, test.Runner, test.Wrapper
		if c = cmp.Or(c.fit(t), c); c.makesSeveral() {
			c.Shared = kit.Generated
		}
		found = append(found, c)
	}
	return found
}

func bestFits(src *kit.Source, t flake.Test) (best []*call) {
	for _, c := range tests(src) {
		switch c = c.fit(t); {
		case c == nil, len(best) > 0 && c.doubt > best[0].doubt:
		case len(best) > 0 && c.doubt < best[0].doubt:
			best = []*call{c}
		default:
			best = append(best, c)
		}
	}
	return best
}

// fit returns the call as a test names it, or nil if the name does not fit. It compares titles as filters do, joined
// by spaces, since logs differ in where they part them.
func (c *call) fit(t flake.Test) *call {
	named := c.fitJoined(t, " ")
	if named == nil && len(t.Suite) > 0 {
		// Vitest's separator may also stand inside a title, as in "count > 0".
		return c.fitJoined(t, angle)
	}
	return named
}

func (c *call) fitJoined(t flake.Test, separator string) *call {
	want := strings.Join(kit.Titles(t), separator)
	if !strings.HasSuffix(want, c.pieces(t.Runner)[len(c.title)-1]) {
		return nil
	}
	chain := c.chain()
	_, shared := chain[0].surroundings()
	for first := range chain {
		pattern, literal := "^()", ""
		if first == 0 && shared {
			// Other files may call that function inside groups of their own.
			pattern = "^(?:(.+?)" + separator + ")?"
		}
		var parts []string
		for _, link := range chain[first:] {
			parts = append(parts, link.pattern(t.Runner))
			literal += strings.Join(link.title, "")
		}
		re, err := regexp.Compile(pattern + strings.Join(parts, separator) + "$")
		if err != nil || strings.TrimSpace(literal) == "" && (t.File == "" || first > 0) {
			continue
		}
		// A test that was found before has all its titles, and is not its namesake in a group.
		if said := re.FindStringSubmatch(want); said != nil && (first == 0 || !t.Resolved) {
			return c.called(first, said[1:], t)
		}
	}
	return nil
}

// called copies a call, and names it from the titles that were said and the source's for the groups outside them.
func (c *call) called(first int, said []string, t flake.Test) *call {
	m, chain := *c, c.chain()
	var all []string
	if said[0] != "" {
		all = append(all, said[0])
	}
	if first > 0 || said[0] != "" {
		m.doubt = doubtPartial
	}
	for _, link := range chain[:first] {
		all = append(all, strings.Join(link.pieces(t.Runner), anyVariant))
	}
	if len(m.title) > 1 {
		m.doubt += doubtGenerated
	}
	m.Test = titled(t.Runner, c.Path, append(all, said[1:]...))
	m.Test.Line, m.Test.Wrapper = c.Line(m.From), t.Wrapper
	if t.Runner == jasmine && slices.ContainsFunc(chain, (*call).wrapped) && (first > 0 || t.Params == anyVariant) {
		m.Test.Params = anyVariant
	}
	return &m
}

func (c *call) pieces(runner string) []string {
	if runner != playwright {
		return c.title
	}
	pieces := slices.Clone(c.title)
	untagged(pieces[len(pieces)-1:])
	return pieces
}

// pattern captures a call's title.
func (c *call) pattern(runner string) string {
	pattern := strings.Join(list.Map(c.pieces(runner), regexp.QuoteMeta), ".*")
	if c.wrapped() {
		pattern += "(?: .*?)??"
	}
	return "(" + pattern + ")"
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
	return list.Map(tests(src), func(c *call) *call {
		if same := c.fit(t); same != nil && src.Path == t.File && same.doubt == 0 {
			same.Test = t
			return same
		}
		return c.called(len(c.chain()), []string{""}, t)
	})
}
