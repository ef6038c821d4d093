package dotnet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// guard skips a test whose code is shared, for one class or one case.
type guard struct {
	// method is the test in the class that runs it.
	method
	inheritance
	with   framework
	params string
	// byClass is true if other classes run the same code.
	byClass bool
	note    kit.Note
}

// guardKey tells the marks in shared code apart.
func guardKey(t flake.Test, params string) string { return qualified(t) + params }

func (g guard) edit(src *kit.Source) *kit.Edit {
	return src.Quarantine(g.note).For(guardKey(g.Test, g.params))
}

// skipCall returns what skips a running test, or "" in xUnit 2, which has no such thing of its own.
func (g guard) skipCall(p kit.Project) string {
	_, skippable := g.origin.attribute(func(name string) bool { return strings.HasPrefix(name, "Skippable") })
	switch {
	case g.with == nunit:
		return "NUnit.Framework.Assert.Ignore("
	case g.with == mstest:
		return "Microsoft.VisualStudio.TestTools.UnitTesting.Assert.Inconclusive("
	case g.with == tunit:
		return "TUnit.Core.Skip.Test("
	case xunitV3().MatchString(buildText(p, g.nearest.Path)):
		return "Xunit.Assert.Skip("
	case skippable:
		return "Xunit.Skip.If(true, "
	}
	return ""
}

func (g guard) write(p kit.Project) ([]kit.Change, error) {
	m, call := g.nearest, g.skipCall(p)
	first := m.SkipSpace(m.Body + 1)
	hasLines := m.Body > 0 && first >= m.NextLine(m.Body)
	switch {
	case g.with == xunit && g.params == "" && (call == "" || !hasLines):
		return g.override(p)
	case call == "":
		return nil, kit.Refusal("xUnit 2 can skip a case only by its own InlineData, in a class with no subclass; " +
			"name the method alone to skip them all")
	case !hasLines:
		return nil, kit.Refusal("the test is inherited or one case of several, and has no block of lines to put a skip in")
	}
	conditions, err := g.conditions()
	if err != nil {
		return nil, err
	}
	indent, unit := m.Indent(m.Body)+m.IndentUnit(), m.IndentUnit()
	lines := []string{"if (" + strings.Join(conditions, " && ") + ")"}
	if kit.Columns(indent+lines[0]) > usualWidth {
		lines = strings.Split(strings.ReplaceAll("if ("+strings.Join(conditions, "\n")+")", "\n", "\n"+unit+"&& "), "\n")
	}
	if startsLine(m.Source, m.Body) {
		lines = append(lines, "{")
	} else {
		lines[len(lines)-1] += " {"
	}
	lines = append(lines, unit+call+reason(g.note, indent+unit+call+");")+");", "}")
	if m.Code[first] != '}' {
		lines = append(lines, "")
	}
	return g.edit(m.Source).Body(m.Body, lines...).Changes()
}

func (g guard) conditions() (all []string, err error) {
	if g.byClass {
		if g.nearest.has("static") {
			return nil, kit.Refusal("the test is static, so it cannot tell which class runs it")
		}
		all = []string{`GetType().FullName == "` + class(g.Test) + `"`}
	}
	if g.params == "" {
		return all, nil
	}
	// NUnit tells a test its name, whatever the arguments are.
	if g.with == nunit && !strings.ContainsFunc(g.params, func(r rune) bool { return !strconv.IsPrint(r) }) {
		const running = "NUnit.Framework.TestContext.CurrentContext.Test.Name"
		return append(all, running+" == "+strconv.Quote(g.Test.Name+g.params)), nil
	}
	comparisons, ok := g.nearest.comparisons(g.params)
	if !ok {
		return nil, kit.Refusal("the running test cannot tell that it is the case " + g.params +
			"; name the method alone to skip them all")
	}
	return append(all, comparisons...), nil
}

// override gives the class a skipped method of its own, and if need be makes the inherited one virtual.
func (g guard) override(p kit.Project) ([]kit.Change, error) {
	base, own := g.nearest, kit.Last(g.classes)
	fact, _ := g.origin.attribute(isFact)
	skipped := "[" + prefixOf(g.origin, fact) + fact.name + `(Skip = "Flaky")]`
	first := g.SkipSpace(own.Body.From + 1)
	switch {
	case g.heritage == nil || g.extended(p):
		return nil, kit.Refusal("xUnit 2 cannot skip the test in " + own.Name + " without skipping it in any subclasses")
	case base.Source == g.Source && kit.Last(base.classes) == own:
		return g.edit(g.Source).Above(base.From, skipped).Changes()
	case first < g.NextLine(own.Body.From) || !base.canOverride():
		return nil, kit.Refusal("xUnit 2 can skip an inherited test only by an override, which cannot be written here")
	}
	lines := []string{skipped, base.overriding()}
	indent := g.Indent(own.Body.To-1) + g.IndentUnit()
	if first != own.Body.To-1 {
		lines = append(lines, "")
	}
	edit := g.edit(g.Source).Insert(g.NextLine(own.Body.From), indent, lines...)
	if base.has("virtual") || base.has("override") {
		return edit.Changes()
	}
	at := base.modifiers.From + len("public ")
	if base.Source == g.Source {
		return edit.Inline(at, "virtual ").Changes()
	}
	changes, err := edit.Changes()
	if err != nil {
		return nil, err
	}
	more, err := g.edit(base.Source).Inline(at, "virtual ").Changes()
	return append(changes, more...), err
}

// canOverride is false where the signature may need a using or a type argument, and where another test's quarantine
// made the method virtual and will take that back.
func (m method) canOverride() bool {
	simple := !slices.ContainsFunc(m.Split(m.parameters, ','), func(s kit.Span) bool {
		declared, ok := s.Match(parameter(), m.Code)
		_, numeric := suffixes[kit.Group(parameter(), s.Of(m.Code))]
		return !ok || declared.From != s.From || !numeric && declared.Text(1) != "string" && declared.Text(1) != "bool"
	})
	generic := strings.Contains(m.Code[m.modifiers.From:m.parameters.From], "<")
	plainHead := strings.HasPrefix(m.modifiers.Of(m.Text), "public ") && !m.has("sealed") && !m.has("static")
	return simple && plainHead && !generic && !m.Ours(m.modifiers)
}

func (m method) overriding() string {
	result := kit.Last(strings.Fields(m.modifiers.Of(m.Code)))
	if strings.HasSuffix(result, "Task") && !strings.Contains(result, ".") {
		result = "System.Threading.Tasks." + result
	}
	var parameters, names []string
	for _, s := range m.Split(m.parameters, ',') {
		parameters = append(parameters, s.Of(m.Bare))
		names = append(names, parameter().FindStringSubmatch(s.Of(m.Code))[2])
	}
	return "public override " + result + " " + m.Test.Name + "(" + strings.Join(parameters, ", ") + ") => base." +
		m.Test.Name + "(" + strings.Join(names, ", ") + ");"
}

// guardMarks finds the marks that were written for a test in the code that it shares.
func guardMarks(p kit.Project, m method, t flake.Test) (found []kit.Mark) {
	places := []method{m}
	if m.heritage != nil {
		places = []method{m.heritage.nearest}
	}
	// Our own override hides the method that we made virtual.
	if m.has("override") {
		if from, ok := inherited(p, part{m.Source, kit.Last(m.classes)}, t.Name); ok {
			places = append(places, from.origin)
		}
	}
	for _, place := range places {
		for _, params := range slices.Compact([]string{"", t.Params}) {
			found = append(found, place.MarksFor(place.Span, guardKey(m.Test, params))...)
		}
	}
	return found
}
