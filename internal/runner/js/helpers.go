package js

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxHelpers bounds the imports that are read for one file.
const maxHelpers = 8

var (
	localImport = kit.Lazy(`(?:\bfrom|\brequire\(|\bimport\(?)\s*['"](\.\.?/[^'"\n]*)['"]`)
	exporting   = kit.Lazy(`\bexports?\b`)
	// borrowers finds only the tests that a file has from its helpers.
	borrowers = kit.Outline[*call]{Meant: borrowed}
)

// file is the one that the runner loads for a test.
func (c *call) file() *kit.Source {
	if c.host != nil {
		return c.host
	}
	return c.Source
}

// borrowed returns the tests that fit a name in the shared functions of the files that a file imports.
func borrowed(p kit.Project, src *kit.Source, t flake.Test) (found []*call) {
	for _, m := range list.First(helperImports(p, src), maxHelpers) {
		helper, ok := p.Follow(m.file)
		if !ok {
			continue
		}
		fits := list.Filter(bestFits(helper, t), func(c *call) bool {
			_, shared := c.chain()[0].surroundings()
			return shared && c.unsaid == 0 && (!c.between || groupAround(src, c.Test) != nil || !declaresGroup(src))
		})
		for _, c := range claimed(p, src, t, fits) {
			c.host, c.Test.File, c.Test.Line = src, src.Path, src.Line(m.at)
			found = append(found, c)
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

type helperImport struct {
	file string
	at   int
}

// helperImports returns the repository's scripts that a file imports, those among the tests first.
func helperImports(p kit.Project, src *kit.Source) (found []helperImport) {
	var others []helperImport
	for _, m := range kit.Matches(localImport(), src.Bare) {
		name := path.Join(path.Dir(src.Path), m.Text(1))
		const extensions = "js ts mjs cjs mts jsx tsx"
		names := slices.Concat([]string{name}, withExtensions(strings.TrimSuffix(name, ".js"), extensions),
			withExtensions(name+"/index", extensions))
		switch file, ok := kit.First(names, p.Has); {
		case !ok || !scriptPath().MatchString(file):
		case isTestFile(file):
			found = append(found, helperImport{file, m.From})
		default:
			others = append(others, helperImport{file, m.From})
		}
	}
	return append(found, others...)
}

func declaresGroup(src *kit.Source) bool { return len(outermost(src)) > 0 }

func outermost(src *kit.Source) []*call { return groupsIn(src, src.Whole()) }

// groupsIn returns the groups of a span that no other there holds.
func groupsIn(src *kit.Source, span kit.Span) (groups []*call) {
	for _, m := range span.Matches(declarer(), src.Code) {
		if len(groups) > 0 && kit.Last(groups).Holds(m.From) {
			continue
		}
		if c := callAt(src, m.From); c != nil && c.group {
			groups = append(groups, c)
		}
	}
	return groups
}

// groupAround returns the outermost group with whose title a test's starts, or nil.
func groupAround(src *kit.Source, t flake.Test) *call {
	group, _ := kit.First(outermost(src), func(c *call) bool {
		return submatches(c.pattern(t.Runner, false)+" .*", fullTitle(t)) != nil
	})
	return group
}

// orBorrowers gives, for a test that a helper exports, the files that run it. If none was found, it tries the
// helpers of the files that have the title's first word.
func orBorrowers(p kit.Project, t flake.Test, found []flake.Test) ([]flake.Test, error) {
	t.File, t.Line = "", 0
	if len(found) == 0 {
		if !kit.ReadsAreFree(p.Tree) || !strings.Contains(fullTitle(t), " ") {
			return nil, nil
		}
		return search(p, t, borrowers, list.NonEmpty([]string{kit.Last(needles(t))})...)
	}
	file := found[0].File
	if testPath().MatchString(path.Base(file)) {
		return found, nil
	}
	c, err := calls.Open(p, found[0])
	if err != nil {
		return found, nil //nolint:nilerr // what was found stands
	}
	if _, shared := c.chain()[0].surroundings(); !shared || !exporting().MatchString(c.Code) {
		return found, nil
	}
	name := kit.Stem(file)
	if name == "index" {
		name = path.Base(path.Dir(file))
	}
	if users, _ := search(p, t, borrowers, name); len(users) > 0 { // Without an answer, what was found stands.
		return users, nil
	}
	return found, nil
}
