package phpunit

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	namespaceLine = kit.Lazy(`(?m)^(?:<\?php)?[ \t]*namespace\s+([\w\\]+)`)
	classStart    = kit.Lazy(`(?:^|\s)(abstract\s+)?(class|trait)\s+(\w+)(?:\s+extends\s+[\w\\]*?(\w+))?` +
		`(?:\s+implements\s[\w\\,\s]+)?\s*\{`)
	methodStart   = kit.Lazy(`\bfunction\s+&?(\w+)\s*\(`)
	testAttribute = kit.Lazy(`@test\b|#\[(?:[^\]]*[\s\\,])?Test\s*[\],(]`)
	traitUse      = kit.Lazy(`\buse\s+([\w\\,\s]+);`)
)

// class is a class or trait.
type class struct {
	namespace, name string
	// inherits names its parent and its traits.
	inherits []string
	// abstract is true for one whose tests run only through others.
	abstract bool
	at       int
	methods  []method
}

// method is a test method. Its span runs from the end of the member before it, and open is its "{".
type method struct {
	name     string
	span     kit.Span
	at, open int
}

type file struct {
	*kit.Source
	classes []class
}

func outline(src *kit.Source) file { return kit.Once(src, readOutline) }

func readOutline(src *kit.Source) file {
	f := file{Source: src}
	namespaces := namespaceLine().FindAllStringSubmatchIndex(src.Code, -1)
	for _, m := range classStart().FindAllStringSubmatchIndex(src.Code, -1) {
		open := m[1] - 1
		end := src.Close(open)
		if end < 0 {
			continue
		}
		c := class{name: src.Code[m[6]:m[7]], abstract: m[2] >= 0 || src.Code[m[4]] == 't', at: m[4]}
		for _, n := range namespaces {
			if n[0] < open {
				c.namespace = src.Code[n[2]:n[3]]
			}
		}
		if m[8] >= 0 {
			c.inherits = append(c.inherits, src.Code[m[8]:m[9]])
		}
		for _, use := range traitUse().FindAllStringSubmatch(src.Code[open:end], -1) {
			for trait := range strings.SplitSeq(use[1], ",") {
				c.inherits = append(c.inherits, strings.TrimSpace(trait[strings.LastIndexByte(trait, '\\')+1:]))
			}
		}
		c.methods = methodsIn(src, open+1, end)
		f.classes = append(f.classes, c)
	}
	return f
}

// methodsIn jumps over each body, so that closures and anonymous classes are passed over.
func methodsIn(src *kit.Source, from, to int) []method {
	var methods []method
	for from < to {
		m := methodStart().FindStringSubmatchIndex(src.Code[from:to])
		if m == nil {
			break
		}
		name, at := src.Code[from+m[2]:from+m[3]], from+m[0]
		parameters := src.Close(from + m[1] - 1)
		body := strings.IndexAny(src.Code[max(parameters, 0):], "{;")
		if parameters < 0 || body < 0 {
			break
		}
		open := parameters + body
		head := from + strings.LastIndexByte(src.Code[from:at], ';') + 1
		from = max(src.Close(open), open) + 1
		if src.Code[open] == '{' && (strings.HasPrefix(name, "test") || testAttribute().MatchString(src.Text[head:at])) {
			methods = append(methods, method{name: name, span: kit.Span{From: head, To: from}, at: at, open: open})
		}
	}
	return methods
}

// isCalled also takes the sentence that --testdox and Laravel make of a method's name.
func (m method) isCalled(name string) bool {
	prettified := strings.Contains(name, " ") || name != "" && unicode.IsUpper(rune(name[0]))
	return m.name == name || prettified && squashed(m.name) == squashed(name)
}

func (c class) isCalled(t flake.Test) bool {
	inNamespace := strings.HasSuffix(`\`+c.namespace, strings.TrimSuffix(`\`+t.Package, `\`))
	return len(t.Suite) == 0 || c.name == kit.Last(t.Suite) && inNamespace
}

// maxAncestors is how many parents and traits are read to find an inherited method.
const maxAncestors = 6

// site is where a test's code is. It is inherited if other classes may run it too.
type site struct {
	file
	method
	inherited bool
}

// find returns the method that a class has or inherits under a name.
func (f file) find(p kit.Project, c class, name string, budget *int) (site, bool, error) {
	if m, ok := kit.First(c.methods, func(m method) bool { return m.isCalled(name) }); ok {
		return site{file: f, method: m}, true, nil
	}
	for _, parent := range c.inherits {
		if *budget--; *budget < 0 {
			break
		}
		in := f
		if !slices.ContainsFunc(f.classes, func(c class) bool { return c.name == parent }) {
			files, _ := p.Files(kit.Own(kit.Named(parent + ".php")))
			if len(files) == 0 {
				continue
			}
			src, err := p.Open(kit.Rank(files, flake.Test{Package: c.namespace})[0])
			if err != nil {
				return site{}, false, err
			}
			in = outline(src)
		}
		if i := slices.IndexFunc(in.classes, func(c class) bool { return c.name == parent }); i >= 0 {
			if s, ok, err := in.find(p, in.classes[i], name, budget); ok || err != nil {
				s.inherited = true
				return s, ok, err
			}
		}
	}
	return site{}, false, nil
}

func isTestFile(file string) bool {
	prefixed := strings.HasPrefix(strings.ToLower(path.Base(file)), "test") && !strings.HasSuffix(file, "Case.php")
	return strings.HasSuffix(file, "Test.php") || prefixed && strings.HasSuffix(file, ".php")
}

var testFiles = &kit.FileSet{Holds: kit.Own(isTestFile)}

func (f file) test(c class, name string, at int) flake.Test {
	t := named(c.namespace+`\`+c.name, name, nil)
	t.Line = f.Line(at)
	return t
}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	var failed error
	found, err := p.Find(t, kit.Search{Among: testFiles, FileIsSure: true, In: func(src *kit.Source) []flake.Test {
		f := outline(src)
		var found []flake.Test
		for _, c := range f.classes {
			if c.abstract || !c.isCalled(t) {
				continue
			}
			budget := maxAncestors * min(len(t.Suite), 1) // Parents are read only for a class that was named.
			s, ok, err := f.find(p, c, t.Name, &budget)
			if failed = cmp.Or(failed, err); ok && s.inherited {
				found = append(found, f.test(c, s.name, c.at))
			} else if ok {
				found = append(found, f.test(c, s.name, s.at))
			}
		}
		return found
	}})
	return found, cmp.Or(err, failed)
}

func list(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return p.ListIn(kit.Is(t.File), func(src *kit.Source) (tests []flake.Test) {
		f := outline(src)
		for _, c := range kit.Filter(f.classes, func(c class) bool { return !c.abstract }) {
			tests = append(tests, kit.Map(c.methods, func(m method) flake.Test { return f.test(c, m.name, m.at) })...)
		}
		return tests
	})
}

// siteOf finds a resolved test again, by its name.
func siteOf(p kit.Project, t flake.Test) (site, error) {
	src, err := p.Open(t.File)
	if err != nil {
		return site{}, err
	}
	f := outline(src)
	for _, c := range f.classes {
		if !c.isCalled(t) {
			continue
		}
		budget := maxAncestors
		if s, ok, err := f.find(p, c, t.Name, &budget); ok || err != nil {
			isHeir := func(heir class) bool { return slices.Contains(heir.inherits, c.name) }
			s.inherited = s.inherited || slices.ContainsFunc(f.classes, isHeir)
			return s, err
		}
	}
	return site{}, kit.Refusal(t.File + " does not define " + t.Name)
}
