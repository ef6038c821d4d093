package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// maxTitleWords is the longest quotation that can be a test's title.
const maxTitleWords = 30

// weight is how surely a name in prose is the flaky test.
type weight int

const (
	mentioned weight = iota
	// listed is in a command or a list, or a form's answer.
	listed
	// accused is said to fail.
	accused
	titled
)

// mention is a name that may be the test's.
type mention struct {
	text   string
	weight weight
	// whole is true for a class or file, which a test inside it replaces.
	whole bool
	// guessed is true for a name that only its place in the sentence makes a test.
	guessed bool
	runner  string
	// extra is true where the sentence adds it to the tests already reported.
	extra bool
}

// parse reads the name as a test. A file has no Name.
func (m mention) parse(runnerHint string) flake.Test {
	if file, line, _ := strings.Cut(m.text, ":"); m.whole && sourceFile(file) {
		line, _, _ = strings.Cut(line, ":")
		number, _ := strconv.Atoi(line)
		return flake.Test{File: strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "./"), Line: number}
	}
	// A word elsewhere in the thread does not overrule the name's own notation.
	lookalike := ""
	for r := range runner.All() {
		if r.Thread.TakesLookalikes {
			lookalike = r.Name
		}
		if r.Thread.Title == nil {
			continue
		}
		if title, own := r.Thread.Title(m.text); own {
			return runner.Parse(title, r.Name)
		}
	}
	test := runner.Parse(m.text, m.runner)
	if class := slices.IndexFunc(test.Suite, func(part string) bool { return part != strings.ToLower(part) }); class > 0 && test.Package == "" &&
		test.File == "" && strings.HasPrefix(m.text, strings.Join(test.Suite[:class+1], ".")) {
		// In "org.shop.Cart.adds", what comes before the first class is the package.
		test.Package, test.Suite = strings.Join(test.Suite[:class], "."), test.Suite[class:]
	}
	if doubt := runner.FactsOf(test.Runner).Thread.Doubt; m.runner == "" && doubt != nil && doubt(test, runnerHint) {
		test = runner.Parse(m.text, cmp.Or(runnerHint, lookalike))
		test.Runner = ""
	}
	switch {
	case m.runner != "" || test.Runner != "" && test.Name != m.text:
		return test
	case runnerHint != "" && test.Runner == "":
		test = runner.Parse(m.text, runnerHint)
	}
	// Many runners have tests called TestA, so the rest of the thread decides.
	test.Runner = ""
	if strings.HasPrefix(test.Name, "test_") && test.Package == "" && !strings.ContainsAny(m.text, ":# ") {
		// In Python's "pkg.module.Class.test_a", what is in lower case is the module.
		modules := slices.IndexFunc(append(slices.Clone(test.Suite), "Class"), func(part string) bool { return part != strings.ToLower(part) })
		test.Package, test.Suite = strings.Join(test.Suite[:modules], "."), append([]string(nil), test.Suite[modules:]...)
	}
	return test
}

// mentions returns the tests that a sentence names.
func (s *sentence) mentions() []mention {
	var found []mention
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		m := mention{text: t.text, weight: s.weight(), whole: t.word == wordSuite, extra: s.has(flakyWord|fails) && s.has(again)}
		switch {
		case t.text == "" || s.standsBy(i) && !s.followsClaim(i):
			continue
		case t.word == wordSuite && !sourceFile(t.text) && s.method(i+1) != "":
			m.text, m.whole = t.text+"."+s.method(i+1), false
			i++
		case t.word == wordSuite && s.word(i+1) == wordQuoted && plausibleTitle(s.tokens[i+1].text):
			m.text, m.whole = s.tokens[i+1].text, false
			i++
		case t.word == wordTest && s.word(i-1) == wordTest && strings.HasPrefix(s.tokens[i-1].text, "test") && strings.Contains(t.text, ".Test"):
			// unittest writes "test_a (module.TestB)".
			continue
		case t.word == wordTest || t.word == wordSuite:
		case s.calledTest(i):
			m.guessed = true
		default:
			continue
		}
		if s.has(claims|strongSigns) || s.place == inTitle && (s.has(fails) || s.hasWord("not")) || s.outcome(i, func(t token) bool { return t.word == wordTest }) != passes {
			found = append(found, m)
		}
	}
	return found
}

func (s *sentence) weight() weight {
	switch {
	case s.place == inTitle:
		return titled
	case s.has(fails | claims):
		return accused
	case s.lead.has(aboutTest|fails|claims) && s.place != inHeading, s.place == inList || s.place == inUnticked || len(s.tokens) == 1:
		return listed
	}
	return mentioned
}

// standsBy reports whether the name at i is only a helper, a polluter or a comparison.
// Of two names in one phrase, such as "a passes if b runs first", the nearer is meant.
func (s *sentence) standsBy(i int) bool {
	return !s.runsSecond(i) && slices.ContainsFunc(s.matches, func(m match) bool {
		return m.Cue == bystander && m.Start <= i && i < m.End && !slices.ContainsFunc(s.tokens[i+1:m.End], func(t token) bool { return t.word == wordTest })
	})
}

// runsSecond is true for b in "if a runs before b", where a is the polluter.
func (s *sentence) runsSecond(i int) bool {
	if s.word(i-1) != "before" && (s.word(i-1) != "the" || s.word(i-2) != "before") {
		return false
	}
	clause := slices.IndexFunc(s.tokens[:i], func(t token) bool { return oneOf(t.word, "if when whenever") })
	return clause >= 0 && slices.ContainsFunc(s.tokens[clause:i], func(t token) bool { return oneOf(t.word, "<test> <suite> <name>") })
}

// followsClaim is true for the test in "flaky failures from TestA", which is no bystander.
func (s *sentence) followsClaim(i int) bool {
	return oneOf(s.word(i-1), "from like see") && (s.place == inTitle || s.near(match{Start: i, End: i}, flakyWord|fails, 2))
}

// method returns the name at i if it can be a method of the class before it.
func (s *sentence) method(i int) string {
	if !oneOf(s.word(i), "<test> <name>") {
		return ""
	}
	if text := s.tokens[i].text; text != "" && !strings.ContainsAny(text, "./:") && (s.word(i) == wordTest || lowerCase(text[:1])) {
		return text
	}
	return ""
}

// calledTest reports whether the words around an identifier or a quotation say that it is a test.
func (s *sentence) calledTest(i int) bool {
	t := s.tokens[i]
	switch {
	case t.word == wordQuoted:
		if !plausibleTitle(t.text) {
			return false
		}
		if s.word(i+1) == "in" && s.word(i+2) == wordSuite && s.has(fails|claims) && !statesFailure(t.text) && s.word(i-1) != "with" {
			return true
		}
		if s.place == inTitle && s.has(claims) && (s.word(i-1) == "e2e" || s.word(i+1) == "e2e") && !statesFailure(t.text) {
			return true
		}
		if (s.has(fails|claims) || len(s.tokens) == 1) && (strings.Contains(" "+t.text, " should ") || strings.Contains(t.text, " › ") || strings.Contains(t.text, " > ") || strings.Contains(t.text, "[It] ")) {
			return true
		}
	case t.word != wordName || sourceFile(t.text) || t.text[0] == '-' || strings.ToUpper(t.text) == t.text || statesFailure(t.text) && !strings.Contains(t.text, "_"):
		return false
	}
	before := i - 1
	for oneOf(s.word(before), ": , named called case") && s.word(before) != "" {
		before--
	}
	const singular = "test spec testcase example scenario unittest"
	// "The FooBar test" is more often about FooBar than named so.
	spelledOut := t.word == wordQuoted || strings.Contains(t.text, "_") || t.code || humps(t.text) >= testHumps || i == 0 && s.place == inTitle && s.word(1) == "test" && s.covers(2, fails)
	switch {
	case oneOf(s.word(before), singular), s.word(before) == "tests" && s.word(i-1) == ":", s.covers(before, flakyWord) && s.place == inTitle && spelledOut:
		return true
	case oneOf(s.word(i+1), singular):
		return spelledOut
	case oneOf(s.word(i-1), "and ,") && oneOf(s.word(i-2), "<quoted> <name>") && s.word(i-2) == t.word && s.tokens[i-2].text != "":
		return s.calledTest(i - 2)
	case t.word == wordName && strings.Contains(t.text, "::") && t.text == strings.ToLower(t.text) && i == 0:
		return s.has(fails|claims) || len(s.tokens) == 1
	case i == 0 && s.place == inList && s.covers(2, fails) && s.word(1) == "," && s.hasWord("times"):
		// "- name - failed 5 times".
		return true
	case len(s.tokens) == 1:
		return s.lead.has(aboutTest) && !s.lead.hasWord("error message output log")
	}
	// "`x` is flaky", "x fails now and then".
	verb := s.near(match{Start: i, End: i + 1}, flakyWord|unstable|fails, 1) && !s.covers(i-1, flakyWord|unstable|fails) && !s.covers(i-2, fails)
	return verb && s.has(claims) && (i == 0 || s.word(i-1) == ":") && (spelledOut || s.place == inTitle && s.has(flakyWord))
}
