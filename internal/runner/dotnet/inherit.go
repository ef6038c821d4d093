package dotnet

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxBases is how many classes are followed up to an inherited test, and maxParts how many files of each are read.
	maxBases, maxParts = 8, 6
)

var (
	// The first name of a base list, once type arguments and a constructor's are gone.
	baseClass = kit.Lazy(`^\w+\s+\S+\s*:\s*(?:\w+\.)*(` + identifier + `)`)
	brackets  = kit.Lazy(`<[^<>]*>|\([^()]*\)`)
)

// part is a class, or one part of a partial class.
type part struct {
	*kit.Source
	kit.Block
}

// inheritance is where a class gets a test from.
type inheritance struct {
	// origin has the test's attribute, and nearest is the code that runs: origin, or an override with none.
	origin, nearest method
}

// inherited follows a class's bases to a test.
func inherited(p kit.Project, heir part, name string) (found inheritance, ok bool) {
	parts := []part{heir}
	for depth := 0; depth <= maxBases && len(parts) > 0; depth++ {
		var bases []part
		for _, c := range parts {
			m, declares := c.method(name)
			if declares && found.nearest.Source == nil {
				found.nearest = m
			}
			if found.origin = m; declares && depth > 0 && m.isTest() {
				return found, true
			}
		}
		for _, c := range parts {
			bases = append(bases, c.base(p)...)
		}
		parts = bases
	}
	return inheritance{}, false
}

func (c part) method(name string) (method, bool) {
	head := regexp.MustCompile(`((?:\bpublic|\boverride)\s+(?:[\w.<>?]+\s+)+)(` + regexp.QuoteMeta(name) + `)` + opening)
	found := list.Map(c.Body.Matches(head, c.Code), func(at kit.Match) method { return methodAt(c.Source, at) })
	return kit.First(found, func(m method) bool { return kit.Last(m.classes) == c.Block && m.To > 0 })
}

// base returns the parts of a class's base, from its own file or else from the nearest that are named for it.
func (c part) base(p kit.Project) []part {
	head := c.Head.Of(c.Code)
	for brackets().MatchString(head) {
		head = brackets().ReplaceAllString(head, "")
	}
	name := kit.Group(baseClass(), head)
	in := func(src *kit.Source) (parts []part) {
		for _, block := range classesOf(src) {
			if block.Name == name && (src != c.Source || block != c.Block) {
				parts = append(parts, part{src, block})
			}
		}
		return parts
	}
	parts := in(c.Source)
	if len(parts) > 0 || name == "" {
		return parts
	}
	files, _ := p.Files(kit.Named(name+".cs", name+"[.`_{]*.cs", name+"OfT.cs"))
	for dir := range kit.Upwards(c.Path) {
		near := list.Filter(files, func(file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") })
		near = kit.Prefer(near, func(file string) bool { return path.Dir(file) == dir })
		for _, file := range near[:min(len(near), maxParts)] {
			if src, ok := p.Follow(file); ok && file != c.Path {
				parts = append(parts, in(src)...)
			}
		}
		if len(parts) > 0 {
			break
		}
	}
	return parts
}

// extended reports whether another class may inherit the tests of a method's class.
func (m method) extended(p kit.Project) bool {
	own := kit.Last(m.classes)
	closed := slices.ContainsFunc(strings.Fields(modifiersOf(m.Source, own)), func(word string) bool {
		return word == "sealed" || word == "static"
	})
	return !closed && p.Extended(m.Source, own.Name, testFiles)
}
