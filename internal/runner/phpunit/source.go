package phpunit

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	namespaceLine = kit.Lazy(`(?m)^(?:<\?php)?[ \t]*namespace\s+([\w\\]+)`)
	classStart    = kit.Lazy(`(?:^|\s)(abstract\s+|final\s+)?(class|trait)\s+(\w+)(?:\s+extends\s+[\w\\]*?(\w+))?` +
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
	final    bool
	at       int
	methods  []method
}

// method is a test method. Its Span runs from the end of the member before it, and at is its keyword.
type method struct {
	*kit.Source
	kit.Decl
	name string
	at   int
	// final is true if the class that runs it can have no heir.
	final bool
}

func classesIn(src *kit.Source) []class { return kit.Once(src, readClasses) }

func readClasses(src *kit.Source) (classes []class) {
	namespaces := kit.Matches(namespaceLine(), src.Code)
	for _, m := range kit.Matches(classStart(), src.Code) {
		open := m.To - 1
		end := src.Close(open)
		if end < 0 {
			continue
		}
		c := class{name: m.Text(3), final: strings.HasPrefix(m.Text(1), "final"), at: m.Group(2).From}
		c.abstract = strings.HasPrefix(m.Text(1), "abstract") || m.Text(2) == "trait"
		c.inherits = strings.Fields(m.Text(4))
		for _, n := range namespaces {
			if n.From < open {
				c.namespace = n.Text(1)
			}
		}
		for _, use := range traitUse().FindAllStringSubmatch(src.Code[open:end], -1) {
			for trait := range strings.SplitSeq(use[1], ",") {
				c.inherits = append(c.inherits, strings.TrimSpace(trait[strings.LastIndexByte(trait, '\\')+1:]))
			}
		}
		c.methods = methodsIn(src, open+1, end)
		classes = append(classes, c)
	}
	return classes
}

// methodsIn jumps over each body, so that closures and anonymous classes are passed over.
func methodsIn(src *kit.Source, from, to int) []method {
	var methods []method
	for from < to {
		m, ok := kit.Span{From: from, To: to}.Match(methodStart(), src.Code)
		if !ok {
			break
		}
		name, at := m.Text(1), m.From
		parameters := src.Close(m.To - 1)
		body := strings.IndexAny(src.Code[max(parameters, 0):], "{;")
		if parameters < 0 || body < 0 {
			break
		}
		open := parameters + body
		head := from + strings.LastIndexByte(src.Code[from:at], ';') + 1
		from = max(src.Close(open), open) + 1
		if src.Code[open] == '{' && (strings.HasPrefix(name, "test") || testAttribute().MatchString(src.Text[head:at])) {
			decl := kit.Decl{Span: kit.Span{From: head, To: from}, Body: open}
			methods = append(methods, method{Source: src, Decl: decl, name: name, at: at})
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

// find returns the method that a class in src has or inherits under a name.
func (c class) find(p kit.Project, src *kit.Source, name string, budget *int) (method, bool) {
	if m, ok := kit.First(c.methods, func(m method) bool { return m.isCalled(name) }); ok {
		return m, true
	}
	for _, parentName := range c.inherits {
		if *budget--; *budget < 0 {
			break
		}
		if parent, in, ok := c.parent(p, src, parentName); ok {
			if m, ok := parent.find(p, in, name, budget); ok {
				m.Shared = kit.Inherited
				return m, true
			}
		}
	}
	return method{}, false
}

// parent finds a class or trait in src, or else in the nearest file of its name.
func (c class) parent(p kit.Project, src *kit.Source, name string) (parent class, in *kit.Source, ok bool) {
	isIt := func(c class) bool { return c.name == name }
	if parent, ok = kit.First(classesIn(src), isIt); ok {
		return parent, src, true
	}
	if files, _ := p.Files(kit.Own(kit.Named(name + ".php"))); len(files) > 0 {
		if in, ok = p.Follow(kit.Rank(files, flake.Test{Package: c.namespace})[0]); ok {
			parent, ok = kit.First(classesIn(in), isIt)
		}
	}
	return parent, in, ok
}

func isTestFile(file string) bool {
	prefixed := strings.HasPrefix(strings.ToLower(path.Base(file)), "test") && !strings.HasSuffix(file, "Case.php")
	return strings.HasSuffix(file, "Test.php") || prefixed && strings.HasSuffix(file, ".php")
}

var (
	testFiles = &kit.FileSet{Holds: kit.Own(isTestFile)}
	outline   = kit.Outline[method]{All: testsIn, Meant: testsNamed}
)

// runs names a method as a test of a class in src. An inherited one is placed at the class.
func (c class) runs(src *kit.Source, m method) method {
	m.Test, m.final = named(c.namespace+`\`+c.name, m.name, nil), c.final
	if m.Test.Line = src.Line(m.at); m.Shared != "" {
		m.Test.Line = src.Line(c.at)
	}
	if slices.ContainsFunc(classesIn(src), func(heir class) bool { return slices.Contains(heir.inherits, c.name) }) {
		m.Shared = kit.Inherited
	}
	return m
}

func testsIn(_ kit.Project, src *kit.Source, _ flake.Test) (found []method) {
	for _, c := range classesIn(src) {
		if !c.abstract {
			found = append(found, list.Map(c.methods, func(m method) method { return c.runs(src, m) })...)
		}
	}
	return found
}

func testsNamed(p kit.Project, src *kit.Source, t flake.Test) (found []method) {
	for _, c := range classesIn(src) {
		if c.abstract || !c.isCalled(t) {
			continue
		}
		budget := maxAncestors * min(len(t.Suite), 1) // Parents are read only for a class that was named.
		if m, ok := c.find(p, src, t.Name, &budget); ok {
			found = append(found, c.runs(src, m))
		}
	}
	return kit.Prefer(found, func(m method) bool { return t.Resolved && m.Test.Package == t.Package })
}
