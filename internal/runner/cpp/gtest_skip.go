package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// lineWidth is the least that clang-format's styles allow. No statement is longer, so no style reflows one.
	lineWidth = 80
	// currentInfo describes the running test.
	currentInfo               = "::testing::UnitTest::GetInstance()->current_test_info()"
	runningSuite, runningName = "std::string(info->test_suite_name())", "std::string(info->name())"
)

var braceBelow = kit.Lazy(`\b(?:if|for|while) ?\(.*\)\r?\n\s*\{`)

// instance is what a name picks of a parametrised or typed test: its suite with the prefix or type, and its name with
// the parameter. Either is empty if the name leaves it open.
type instance struct{ suite, name string }

func instanceOf(t flake.Test) (i instance) {
	suite, name, _ := strings.Cut(gtestID(t), ".")
	if strings.Contains(suite, "/") {
		i.suite = suite
	}
	if strings.Contains(name, "/") {
		i.name = name
	}
	return i
}

func (i instance) key() string { return strings.Trim(i.suite+"."+i.name, ".") }

func (i instance) running() string {
	switch {
	case i.name == "":
		return runningSuite
	case i.suite == "":
		return runningName
	}
	return runningSuite + ` + "." + info->name()`
}

// quarantineGtest prefers GTEST_SKIP to DISABLED_, since it keeps the name and shows the reason.
func quarantineGtest(d definition, t flake.Test, note kit.Note) ([]kit.Change, error) {
	typed, i := strings.HasPrefix(t.Params, "<"), instanceOf(t)
	switch {
	case !gtestFilter().MatchString(gtestID(t)) || strings.Contains(gtestID(t), "*"):
		return nil, kit.Refusal("name the instance as --gtest_list_tests does, or name the test without it")
	case typed && len(t.Suite) == 1 && strings.HasSuffix(d.macro, "_P"):
		return nil, kit.Refusal("name the type with the prefix that instantiates it")
	case i.key() == "":
		return d.Prepend(kit.Skipping(note, ""), d.Body, false, d.skipLine(0, note))
	}
	return d.Prepend(kit.Skipping(note, i.key()), d.Body, false, d.guarded(i, note)...)
}

// room is how many columns are left beside some text, so many levels inside the body.
func (d definition) room(depth int, text string) int {
	return lineWidth - kit.Columns(d.Indent(d.Body)+strings.Repeat(d.unit(), depth+1)+text)
}

// unit is one level of indentation, as the body has it.
func (d definition) unit() string {
	first := d.SkipSpace(d.Body + 1)
	if unit := strings.TrimPrefix(d.Indent(first), d.Indent(d.Body)); unit != "" {
		return unit
	}
	return d.BodyIndent()
}

func (d definition) skipLine(depth int, note kit.Note) string {
	return strings.Repeat(d.unit(), depth) + `GTEST_SKIP() << "` + note.Within(d.room(depth, `GTEST_SKIP() << "";`)) + `";`
}

// guarded is a block of its own, so that its names hide none of the test's.
func (d definition) guarded(i instance, note kit.Note) []string {
	lines := []string{"auto info = " + currentInfo + ";", "auto id = " + i.running() + ";"}
	for n, piece := range kit.QuotedPieces(i.key(), d.room(1, "std::string flaky = ;"), strconv.Quote) {
		if n == 0 {
			lines = append(lines, "std::string flaky = "+piece+";")
		} else {
			lines = append(lines, "flaky += "+piece+";")
		}
	}
	if braceBelow().MatchString(d.Code) || d.SkipSpace(d.LineStart(d.Body)) == d.Body && !strings.Contains(d.Code, ") {") {
		lines = append(lines, "if (id == flaky)", "{")
	} else {
		lines = append(lines, "if (id == flaky) {")
	}
	for n := range lines {
		lines[n] = d.unit() + lines[n]
	}
	return slices.Concat([]string{"{"}, lines, []string{d.skipLine(2, note), d.unit() + "}", "}"})
}

func gtestMarks(p kit.Project, d definition, t flake.Test) ([]kit.Mark, error) {
	i := instanceOf(t)
	// A guard with no key in its mark has its instance's name on its one line.
	marks := slices.DeleteFunc(d.MarksFor(d.Block(), ""), func(m kit.Mark) bool {
		line := d.LineText(m.Line)
		return strings.Contains(line, currentInfo) && (i.name == "" || !strings.Contains(line, strconv.Quote(i.name)))
	})
	for _, key := range slices.Compact([]string{i.suite, i.key(), i.name}) {
		if key != "" {
			marks = append(marks, d.MarksFor(d.Block(), key)...)
		}
	}
	marks = d.Refold(d.Body, marks)
	if at := strings.LastIndex(d.args.Of(d.Code), disabled); at >= 0 {
		prefix := kit.Splice{Span: kit.Span{From: d.args.From + at, To: d.args.From + at + len(disabled)}}
		// A fixture has the prefix in its class's name too.
		if strings.Contains(d.Code[d.args.From:prefix.From], ",") || d.macro == "TEST" {
			marks = append(marks, d.Theirs(flake.Quarantine, prefix.From, prefix))
		} else {
			marks = append(marks, d.Theirs(flake.Quarantine, prefix.From))
		}
	}
	return slices.Concat(marks, d.theirSkip("GTEST_SKIP"), programMarks(p, t)), nil
}
