package js

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// shortestNeedle is the length from which a word is worth searching for.
const shortestNeedle = 3

var plainWords = kit.Lazy(`[A-Za-z]+`)

var testFiles = &kit.FileSet{Holds: isTestFile}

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
	words := kit.Filter(plainWords().FindAllString(fullTitle(t), -1), long)
	needles := []string{""}
	if t.File == "" && len(words) > 0 {
		needles = slices.Compact([]string{kit.Last(words), words[0]})
	}
	search := kit.Search{Among: filesFor(p, kit.CleanPath(t.File))}
	search.In = func(src *kit.Source) (hits []flake.Test) {
		for _, m := range matches(src, t) {
			hit, ok := owned(p, src, m.test)
			// How a title reads depends on the runner, which is only now known.
			asked := t
			asked.Runner, asked.Wrapper = hit.Runner, hit.Wrapper
			if again, fits := fit(src, m.call, asked); fits {
				hit = again.test
			}
			if ok {
				hits = append(hits, hit)
			}
		}
		return hits
	}
	for _, search.Needle = range needles {
		if found, err := p.Find(t, search); len(found) > 0 || err != nil {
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

// match is a definition that a name fits, and the test as it would then be called.
type match struct {
	*call
	test flake.Test
	// doubt is 0 when the name is the whole chain of literal titles.
	doubt int
}

const (
	doubtPartial = 1 << iota
	doubtGenerated
)

// matches returns the definitions in a file that fit a name best.
func matches(src *kit.Source, t flake.Test) []match {
	var best []match
	for _, c := range tests(src) {
		m, ok := fit(src, c, t)
		switch {
		case !ok, len(best) > 0 && m.doubt > best[0].doubt:
		case len(best) > 0 && m.doubt < best[0].doubt:
			best = []match{m}
		default:
			best = append(best, m)
		}
	}
	return best
}

// fit compares titles as filters do, joined by spaces, since logs differ in where they part them.
func fit(src *kit.Source, c *call, t flake.Test) (match, bool) {
	m, ok := fitJoined(src, c, t, " ")
	if !ok && len(t.Suite) > 0 {
		// Vitest's separator may also stand inside a title, as in "count > 0".
		return fitJoined(src, c, t, angle)
	}
	return m, ok
}

func fitJoined(src *kit.Source, c *call, t flake.Test, separator string) (match, bool) {
	want := strings.Join(kit.Titles(t), separator)
	if !strings.HasSuffix(want, c.pieces(t.Runner)[len(c.title)-1]) {
		return match{}, false
	}
	chain := c.chain()
	_, shared := chain[0].surroundings(src)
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
			return matched(src, chain, first, said[1:], t), true
		}
	}
	return match{}, false
}

// matched names a definition from the titles that were said, and the source's for the groups outside them.
func matched(src *kit.Source, chain []*call, first int, said []string, t flake.Test) match {
	m := match{call: kit.Last(chain)}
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
	m.test = titled(t.Runner, src.Path, append(all, said[1:]...))
	m.test.Line, m.test.Wrapper = src.Line(m.From), t.Wrapper
	if t.Runner == jasmine && slices.ContainsFunc(chain, (*call).wrapped) && (first > 0 || t.Params == anyVariant) {
		m.test.Params = anyVariant
	}
	return m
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
	pattern := strings.Join(kit.Map(c.pieces(runner), regexp.QuoteMeta), ".*")
	if c.wrapped() {
		pattern += "(?: .*?)??"
	}
	return "(" + pattern + ")"
}

// definition finds a resolved test in its file again.
func definition(p kit.Project, t flake.Test) (*kit.Source, *call, error) {
	src, err := p.Open(t.File)
	if err != nil {
		return nil, nil, err
	}
	switch found := matches(src, t); len(found) {
	case 0:
		return nil, nil, kit.Refusal("the test is no longer in " + t.File)
	case 1:
		return src, found[0].call, nil
	}
	return nil, nil, kit.Refusal("several tests in " + t.File + " have this title")
}

// list returns the tests that can run before t: those of its file, or where
// files share a process, of its whole package.
func list(p kit.Project, t flake.Test) ([]flake.Test, error) {
	root := rootOf(p, t)
	alongside := func(file string) bool {
		return file == t.File || sharesProcess(t.Runner) && isTestFile(file) &&
			rootOf(p, flake.Test{Runner: t.Runner, Wrapper: t.Wrapper, File: file}) == root
	}
	return p.ListIn(alongside, func(src *kit.Source) (all []flake.Test) {
		if by := imported(src); by != "" && by != t.Runner {
			return nil
		}
		for _, c := range tests(src) {
			if m, ok := fit(src, c, t); ok && src.Path == t.File && m.doubt == 0 {
				all = append(all, t)
			} else {
				chain := c.chain()
				all = append(all, matched(src, chain, len(chain), []string{""}, t).test)
			}
		}
		return all
	})
}
