package jvm

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	isIndex = kit.Lazy(`^\[(\d+)\]$`)
	// The runners of JUnit 4 that name a case "method[case]".
	bracketsCases = kit.Lazy(`\b(?:Parameterized|TestParameterInjector)\b`)
	// What an object with no toString prints, which differs in each run.
	identityHash = kit.Lazy(`\w@[0-9a-f]{4,8}\b`)
)

// guard is code that skips a test at run time, if the class and the case that are running are the test's.
type guard struct {
	// method is the test in the class that runs it.
	method
	inheritance
	params string
	note   kit.Note
	width  int
}

// guardKey tells the guards of a class, and of code that classes share, apart.
func guardKey(m method, params string) string {
	return binaryName(m.Test) + "#" + m.name + params
}

// write prefers a member of the class that runs the test, since that also skips its set-up.
func (g guard) write() ([]kit.Change, error) {
	with := g.origin.framework()
	if with == randomized && g.params == "" {
		with = junit4
	}
	switch {
	case path.Ext(g.Path) == ".groovy", !slices.Contains([]framework{jupiter, junit4, testNG}, with):
		return nil, kit.Refusal("the test shares its code with others, and its framework cannot skip just one of them")
	case g.params != "" && !g.canTellCase(with):
		return nil, kit.Refusal("the running test cannot tell that it is the case " + g.params +
			"; name it without its case to skip them all")
	}
	own := kit.Last(g.classes)
	first := g.SkipSpace(own.Body.From + 1)
	if with != testNG && first >= g.NextLine(own.Body.From) {
		return g.asMember(with, own, first)
	}
	if with != testNG && g.params != "" {
		return nil, kit.Refusal("the class " + own.Name + " is written on one line, which leaves no place for a skip")
	}
	return g.inBody(with)
}

func (g guard) canTellCase(with framework) bool {
	if strings.ContainsFunc(g.params, func(r rune) bool { return !strconv.IsPrint(r) }) || g.params[0] != '[' {
		return false
	}
	switch a, annotated := g.origin.annotation(testAnnotations...); with {
	case jupiter:
		// A dynamic test has no callback before it, and the cases of a plain test are its class's.
		return isIndex().MatchString(g.params) && (!annotated || a.name != "Test" && a.name != "TestFactory")
	case junit4:
		return bracketsCases().MatchString(g.Code + g.origin.Code)
	}
	if g.Test.Runner == gradle {
		return isIndex().MatchString(g.params) && !strings.Contains(g.origin.Code, "parallel")
	}
	return g.Test.Runner == maven && !identityHash().MatchString(g.params)
}

func (g guard) asMember(with framework, own kit.Block, first int) ([]kit.Change, error) {
	code, name := snippetsFor(g.Source), guardKey(g.method, "")
	template, condition := code.extension, "test"+code.equals("flaky")
	switch {
	case with == junit4 && g.params != "":
		template, name = code.rule, name+g.params
	case with == junit4:
		// The class may run each test with several sets of parameters.
		template, condition = code.rule, condition+` || test.startsWith(flaky + "[")`
	case g.params != "":
		condition += ` && context.` + code.uniqueID + `.endsWith("#` + g.params[1:] + `")`
	}
	at := g.NextLine(own.Body.From)
	for strings.TrimSpace(g.Text[at:g.NextLine(at)]) == "" {
		at = g.NextLine(at)
	}
	indent := g.Indent(first)
	if first == own.Body.To-1 {
		indent += g.IndentUnit()
	} else {
		template += "\n"
	}
	lines := g.filled(g.Source, indent, template, map[string]string{"flaky": name}, "{condition}", condition)
	return g.edit(g.Source).Insert(at, indent, lines...).Changes()
}

func (g guard) inBody(with framework) ([]kit.Change, error) {
	m := g.nearest
	first := m.SkipSpace(m.Body + 1)
	if m.Body == 0 || first < m.NextLine(m.Body) || path.Ext(m.Path) == ".groovy" {
		return nil, kit.Refusal("the test is inherited or one case of several, and has no block of lines to put a skip in")
	}
	code := snippetsFor(m.Source)
	template := code.byClass
	switch {
	case g.params != "" && g.Test.Runner == gradle:
		template = code.byIndex
	case g.params != "":
		template = code.byArguments
	}
	exception := map[framework]string{
		jupiter: "org.opentest4j.TestAbortedException", junit4: "org.junit.AssumptionViolatedException",
		testNG: "org.testng.SkipException",
	}[with]
	texts := map[string]string{g.variable(): binaryName(g.Test), "flakyCase": g.params}
	indent := cmp.Or(m.Indent(first), m.IndentUnit())
	lines := g.filled(m.Source, indent, template, texts, "{exception}", exception, "{index}", strings.Trim(g.params, "[]"))
	return g.edit(m.Source).Body(m.Body, lines...).Changes()
}

func (g guard) edit(src *kit.Source) *kit.Edit {
	return src.Quarantine(g.note).Within(g.width).For(guardKey(g.method, g.params))
}

func (g guard) variable() string { return "flaky" + kit.Digest(guardKey(g.method, g.params)) }

// filled returns a snippet's lines. One that reads "let NAME" declares that one of the texts.
func (g guard) filled(src *kit.Source, indent, snippet string, texts map[string]string, pairs ...string) []string {
	var lines []string
	fill := strings.NewReplacer(append(pairs, "{name}", g.variable(), "{final}", finalIn(src), "\t", src.IndentUnit())...)
	for line := range strings.SplitSeq(fill.Replace(snippet), "\n") {
		room := g.width - kit.Columns(indent+line)
		if inner, name, declares := strings.Cut(line, "let "); declares {
			for _, statement := range declareText(src, name, texts[name], g.width-kit.Columns(indent+inner)) {
				lines = append(lines, inner+statement)
			}
			continue
		}
		lines = append(lines, strings.Replace(line, "{why}", g.note.Within(room+len("{why}")), 1))
	}
	return lines
}

// declareText writes a variable in statements of at most so many columns, which no formatter then has to break.
func declareText(src *kit.Source, name, text string, columns int) (statements []string) {
	const least = 16
	start, end := "String "+name+" = ", ";"
	quote := strconv.Quote
	if kit.Columns(finalIn(src)+start+quote(text)+end) <= columns {
		start = finalIn(src) + start
	} else if finalIn(src) != "" {
		columns -= len("final ") // So that it takes two statements, and cannot be final.
	}
	if isKotlin(src) {
		start, end = "val "+name+" = ", ""
		quote = func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "$", `\$`) }
		if kit.Columns(start+quote(text)) > columns {
			start = "var " + name + " = "
		}
	}
	for rest := []rune(text); len(rest) > 0; start = name + " += " {
		n := len(rest)
		for n > least && kit.Columns(start+quote(string(rest[:n]))+end) > columns {
			n--
		}
		statements, rest = append(statements, start+quote(string(rest[:n]))+end), rest[n:]
	}
	return statements
}

// guardMarks finds the guards that skip a test: its case's, and any for all of its cases in its class.
func guardMarks(m method, t flake.Test) (found []kit.Mark) {
	own := kit.Last(m.classes).Body
	for _, params := range slices.Compact([]string{"", cmp.Or(m.Test.Params, t.Params)}) {
		key := guardKey(m, params)
		found = append(found, m.MarksFor(own, key)...)
		if m.heritage != nil && (m.heritage.nearest.Path != m.Path || !own.Holds(m.heritage.nearest.at)) {
			found = append(found, m.heritage.nearest.MarksFor(m.heritage.nearest.Span, key)...)
		}
	}
	return found
}
