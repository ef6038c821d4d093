package jvm

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	packageLine = kit.Lazy(`(?m)^[ \t]*package\s+([\w.]+)`)
	importLine  = kit.Lazy(`(?m)^[ \t]*import\s+(static\s+)?([\w.]+\*?)`)
	classHead   = kit.Lazy(`(?:^|[^.:\w])(?:class|interface|object|enum|record)\s+(\p{Lu}[\pL\pN_$]*)`)
	// Kotlin may put a name in backticks, and Spock in quotes.
	methodHead = kit.Lazy(`\b(?:void|fun|def|\w+<[^(){};=]*Dynamic\w+>|Dynamic(?:Node|Test|Container)(?:\[\])?)\s+(` +
		identifier + "|`[^`\n]+`" + `|"[^"\n]+"|'[^'\n]+')\s*\(`)
	typeParameters = kit.Lazy(`<[\w\s,.&?<>]+>$`)
	lastWord       = kit.Lazy(`@?[\w.]+$`)
	modifiers      = strings.Fields("public protected private internal static final abstract open override suspend " +
		"default synchronized inner")
	testAnnotations = strings.Fields("Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property Theory")
	setUpAnnotation = kit.Lazy(`^(?:Before|After)|^(?:DataProvider|Parameters|Override)$`)
)

// declaration is a class or method with what stands before it.
type declaration struct {
	// from is where its first annotation or modifier starts.
	from        int
	annotations []annotation
	modifiers   []string
}

type annotation struct {
	kit.Span
	// name has no package, and arguments is empty if there are no brackets.
	name      string
	arguments kit.Span
}

// method is a method of a class in the source.
type method struct {
	*kit.Source
	kit.Decl
	declaration
	name string
	// at is the offset of the name.
	at         int
	parameters kit.Span
	classes    []kit.Block
	suite      []string
	// heritage is set for a test that the class inherits.
	heritage *inheritance
}

func (d declaration) annotation(names ...string) (annotation, bool) {
	return kit.First(d.annotations, func(a annotation) bool { return slices.Contains(names, a.name) })
}

// declarationAt reads backwards from a keyword.
func declarationAt(src *kit.Source, keyword int) declaration {
	d := declaration{from: keyword}
	for {
		before := src.Before(d.from)
		if generic := typeParameters().FindString(before[max(0, len(before)-128):]); generic != "" {
			d.from = len(before) - len(generic)
			continue
		}
		a := annotation{Span: kit.Span{To: len(before)}}
		if strings.HasSuffix(before, ")") {
			open := src.Enclosing(len(before) - 1)
			if open < 0 {
				return d
			}
			a.arguments, before = kit.Span{From: open + 1, To: len(before) - 1}, src.Before(open)
		}
		word := lastWord().FindString(before[max(0, len(before)-128):])
		a.From = len(before) - len(word)
		switch {
		case strings.HasPrefix(word, "@"):
			a.name = word[max(1, strings.LastIndexByte(word, '.')+1):]
			d.annotations = append(d.annotations, a)
		case slices.Contains(modifiers, word) && a.arguments.To == 0:
			d.modifiers = append(d.modifiers, word)
		default:
			return d
		}
		d.from = a.From
	}
}

func classDeclaration(src *kit.Source, class kit.Block) declaration {
	// The pattern takes in the character before the keyword.
	keyword := class.Head.From + strings.IndexAny(src.Code[class.Head.From:], "cioer")
	return declarationAt(src, keyword)
}

// testMethods returns the tests that stand directly in a class.
func testMethods(src *kit.Source) []method { return list.Filter(methods(src), method.isTest) }

func methods(src *kit.Source) []method { return kit.Once(src, readMethods) }

func readMethods(src *kit.Source) []method {
	classes := src.Blocks(classHead())
	var found []method
	for _, m := range kit.Matches(methodHead(), src.Bare) {
		around, suite := kit.Around(classes, m.From)
		end := src.Close(m.To - 1)
		if len(around) == 0 || end < 0 || src.InLiteral(m.From) {
			continue
		}
		if last := kit.Last(found); len(last.classes) == len(around) && last.Holds(m.From) {
			continue
		}
		one := method{
			Source: src, declaration: declarationAt(src, m.From), name: strings.Trim(m.Text(1), "`\"'"),
			at: m.Group(1).From, parameters: kit.Span{From: m.To, To: end}, classes: around, suite: suite,
		}
		one.Span = kit.Span{From: one.from, To: end + 1}
		if next := end + strings.IndexAny(src.Code[end:], "{;=}"); next > end && src.Code[next] == '{' {
			one.Body, one.To = next, max(end, src.Close(next))+1
		}
		if rest, ok := strings.CutPrefix(one.name, setAside); ok && src.Ours(m.Group(1)) {
			one.name = "test" + rest
		}
		found = append(found, one)
	}
	return found
}

// isTest also knows the tests that need no annotation: JUnit 3's and Lucene's by
// their names, Spock's by their quotes, and TestNG's by their class's.
func (m method) isTest() bool {
	if _, ok := m.annotation(testAnnotations...); ok {
		return true
	}
	if slices.ContainsFunc(m.annotations, func(a annotation) bool { return setUpAnnotation().MatchString(a.name) }) {
		return false
	}
	// A project's own annotation may be made from JUnit's.
	derived := slices.ContainsFunc(m.annotations, func(a annotation) bool { return strings.HasSuffix(a.name, "Test") })
	if derived || m.quoted() {
		return true
	}
	_, whole := classDeclaration(m.Source, kit.Last(m.classes)).annotation("Test")
	return whole && slices.Contains(m.modifiers, "public") || m.namedAsTest()
}

func (m method) quoted() bool { return strings.ContainsAny(m.Bare[m.at:m.at+1], `"'`) }

func (m method) namedAsTest() bool {
	takesNothing := strings.TrimSpace(m.parameters.Of(m.Code)) == ""
	return slices.Contains(m.modifiers, "public") && strings.HasPrefix(m.name, "test") && takesNothing
}

// displayName returns the name that JUnit shows for a declaration, or "".
func (d declaration) displayName(src *kit.Source) string {
	a, ok := d.annotation("DisplayName")
	if !ok {
		return ""
	}
	// It may be "value = ", and literals joined with "+".
	var name strings.Builder
	for at := a.arguments.From; at < a.arguments.To; at++ {
		if part, end, ok := src.StringAt(at); ok {
			name.WriteString(part)
			at = end - 1
		}
	}
	return strings.TrimSpace(name.String())
}

func packageOf(src *kit.Source) string { return kit.Group(packageLine(), src.Code) }

// importOf returns the full name under which a file imports a class, or "".
func importOf(src *kit.Source, class string) string {
	for _, m := range importLine().FindAllStringSubmatch(src.Code, -1) {
		if m[1] == "" && strings.HasSuffix(m[2], "."+class) {
			return m[2]
		}
	}
	return ""
}
