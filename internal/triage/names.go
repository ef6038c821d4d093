package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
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
	// saidToFail is said to fail.
	saidToFail
	namedInTitle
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
	// item is true for a name that heads one of a list's items or a table's rows.
	item bool
}

// certain reports whether the name is one test's by its own shape.
func (m mention) certain() bool { return !m.whole && !m.guessed }

// parse reads the name as a test. A file has no Name.
func (m mention) parse(runnerHint string) flake.Test {
	if file, line, _ := strings.Cut(m.text, ":"); m.whole && sourceFile(file) {
		line, _, _ = strings.Cut(line, ":")
		number, _ := strconv.Atoi(line)
		return flake.Test{File: strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "./"), Line: number}
	}
	m.text = withFileAsTitle(m.text)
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
	test := withJavaPackage(runner.Parse(m.text, m.runner), m.text)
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
	return withPythonModule(test, m.text)
}

// withFileAsTitle writes "cart.spec.ts: adds an item" as runners do.
func withFileAsTitle(name string) string {
	if file, title, found := strings.Cut(name, ": "); found && !strings.Contains(file, " ") && sourceFile(file) {
		return file + " > " + title
	}
	return name
}

func hasCapital(part string) bool { return part != strings.ToLower(part) }

// withJavaPackage takes what comes before the first class in "org.shop.Cart.adds" as the package.
func withJavaPackage(test flake.Test, text string) flake.Test {
	class := slices.IndexFunc(test.Suite, hasCapital)
	if class > 0 && test.Package == "" && test.File == "" &&
		strings.HasPrefix(text, strings.Join(test.Suite[:class+1], ".")) {
		test.Package, test.Suite = strings.Join(test.Suite[:class], "."), test.Suite[class:]
	}
	return test
}

// withPythonModule takes what is in lower case in "pkg.module.Class.test_a" as the module.
func withPythonModule(test flake.Test, text string) flake.Test {
	if strings.HasPrefix(test.Name, "test_") && test.Package == "" && !strings.ContainsAny(text, ":# ") {
		class := slices.IndexFunc(append(slices.Clone(test.Suite), "Class"), hasCapital)
		test.Package, test.Suite = strings.Join(test.Suite[:class], "."), append([]string(nil), test.Suite[class:]...)
	}
	return test
}

// mentions returns the tests that a sentence names.
func (s *sentence) mentions() []mention {
	var found []mention
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		m := mention{text: t.text, weight: s.weight(), extra: s.has(flakyWord|fails) && s.has(again)}
		if m.item = s.headsItem(i); m.item {
			m.weight = max(m.weight, listed)
		}
		switch {
		case t.text == "" || s.isBystander(i):
			continue
		case t.word == wordSuite:
			if member := s.memberOfSuite(i); member != "" {
				m.text = member
				i++
			} else {
				m.whole = true
			}
		case t.word == wordTest:
		case s.calledTest(i):
			m.guessed = true
		default:
			continue
		}
		if !s.saidToPass(i) {
			found = append(found, m)
		}
	}
	return found
}

// memberOfSuite returns the test that the suite at i and the token after it name together, or "".
func (s *sentence) memberOfSuite(i int) string {
	switch suite := s.tokens[i].text; {
	case !sourceFile(suite) && s.method(i+1) != "":
		return suite + "." + s.method(i+1)
	case s.word(i+1) == wordQuoted && plausibleTitle(s.tokens[i+1].text):
		return s.tokens[i+1].text
	}
	return ""
}

// headsItem reports whether the token at i opens an item of a list, a row of a table, or a line such as "name: link".
func (s *sentence) headsItem(i int) bool {
	afterFile := s.word(i-1) == "," && s.word(i-2) == wordSuite
	if s.place == inTable {
		return i == 1 || i == 3 && afterFile
	}
	return i == 0 && (s.place == inList || s.place == inUnticked || s.word(1) == ":" && s.word(2) == wordURL)
}

// soundsLikeTest is true of a name that is too long a phrase to be a product's function or message.
func soundsLikeTest(t token) bool {
	if t.word == wordQuoted {
		return strings.Count(t.text, " ") > testHumps && !statesFailure(t.text) && !strings.ContainsAny(t.text, "={}[…")
	}
	return strings.Count(t.text, "_")+humps(t.text) >= testHumps && !strings.ContainsAny(t.text, "/.")
}

// saidToPass reports whether all that the sentence says of the test at i is that it passes.
func (s *sentence) saidToPass(i int) bool {
	complains := s.has(claims|passedLater|howOften) || s.place == inTitle && (s.has(fails) || s.hasWord("not"))
	return !complains && s.outcome(i, func(t token) bool { return t.word == wordTest }) == passes
}

func (s *sentence) weight() weight {
	switch {
	case s.place == inTitle:
		return namedInTitle
	case s.has(fails | claims):
		return saidToFail
	case s.intro.has(aboutTest|fails|claims) && s.place != inHeading,
		s.place == inList || s.place == inUnticked || len(s.tokens) == 1:
		return listed
	}
	return mentioned
}

// isBystander reports whether the name at i is only a helper, a polluter or a comparison.
// Of two names in one phrase, such as "a passes if b runs first", the nearer is meant.
func (s *sentence) isBystander(i int) bool {
	return slices.ContainsFunc(s.matches, func(m match) bool {
		return m.Cue == bystander && m.Start <= i && i < m.End && !anyWord(s.tokens[i+1:m.End], wordTest)
	})
}

// method returns the name at i if it can be a method of the class before it.
func (s *sentence) method(i int) string {
	if !oneOf(s.word(i), "<test> <name>") {
		return ""
	}
	text := s.tokens[i].text
	if text != "" && !strings.ContainsAny(text, "./:") && (s.word(i) == wordTest || lowerCase(text[:1])) {
		return text
	}
	return ""
}

// calledTest reports whether the words around an identifier or a quotation say that it is a test.
func (s *sentence) calledTest(i int) bool {
	switch t := s.tokens[i]; {
	case !mayNameTest(t):
		return false
	case t.word == wordQuoted && s.quotesSpec(i), s.afterTestWord(i), s.headsItem(i) && soundsLikeTest(t):
		return true
	case oneOf(s.word(i+1), testNouns):
		return s.spelledOut(i)
	case oneOf(s.word(i-1), "and ,") && s.word(i-2) == t.word && s.tokens[i-2].text != "":
		return s.calledTest(i - 2)
	}
	return s.opensReport(i)
}

const testNouns = "test spec testcase example scenario unittest"

// mayNameTest rules out files, options, constants and error messages.
func mayNameTest(t token) bool {
	if t.word != wordName {
		return t.word == wordQuoted && plausibleTitle(t.text)
	}
	message := statesFailure(t.text) && !strings.Contains(t.text, "_")
	return !message && !sourceFile(t.text) && t.text[0] != '-' && strings.ToUpper(t.text) != t.text
}

// quotesSpec reports whether the quotation at i is a test's title, by its wording or by what stands beside it.
func (s *sentence) quotesSpec(i int) bool {
	text := s.tokens[i].text
	inSuite := s.word(i+1) == "in" && s.word(i+2) == wordSuite && s.has(fails|claims) && s.word(i-1) != "with"
	worded := list.AnyIn(" "+strings.ToLower(text), " should ", " › ", " > ", "[it] ")
	ofTest := len(s.tokens) == 1 && s.intro == nil || s.word(i-1) == "," && s.covers(i+2, fails|claims) && s.has(aboutTest)
	placed := inSuite && !statesFailure(text) || ofTest && soundsLikeTest(s.tokens[i])
	return placed || worded && s.failingOrBare()
}

// failingOrBare reports whether a sentence tells of a failure, or is nothing but a name.
func (s *sentence) failingOrBare() bool { return s.has(fails|claims) || len(s.tokens) == 1 }

// afterTestWord is true for the x of "the test named x", "tests: x", and a title's "flaky x" or "rare failure in x".
func (s *sentence) afterTestWord(i int) bool {
	before := i - 1
	for oneOf(s.word(before), ": , named called case") || s.word(before) == "is" && s.covers(before-2, fails|claims) {
		before--
	}
	introduced := oneOf(s.word(before), testNouns) || s.word(before) == "tests" && s.word(i-1) == ":"
	failureIn := oneOf(s.word(before), "in of") && s.covers(before-1, fails|flakyWord) && s.has(claims)
	return introduced || s.place == inTitle && (s.covers(before, flakyWord) || failureIn) && s.spelledOut(i)
}

// spelledOut reports whether the token at i is written as a test's own name. "The FooBar test" is more often
// about FooBar than named so.
func (s *sentence) spelledOut(i int) bool {
	t := s.tokens[i]
	opensTitle := i == 0 && s.place == inTitle && s.word(1) == "test" && s.covers(2, fails)
	marked := t.word == wordQuoted || t.code
	return opensTitle || marked || strings.Contains(t.text, "_") || humps(t.text) >= testHumps
}

// opensReport reports whether the token at i starts a line or a clause that reports it as a failing test.
func (s *sentence) opensReport(i int) bool {
	t := s.tokens[i]
	modulePath := t.word == wordName && strings.Contains(t.text, "::") && !hasCapital(t.text)
	switch {
	case i == 0 && modulePath:
		return s.failingOrBare()
	case len(s.tokens) == 1:
		return s.intro.has(aboutTest) && !s.intro.hasWord("error message output log")
	}
	return (i == 0 || s.word(i-1) == ":") && s.subjectOfClaim(i)
}

// subjectOfClaim is true for the x of "`x` is flaky" and "x fails now and then".
func (s *sentence) subjectOfClaim(i int) bool {
	const verbs = flakyWord | unstable | fails
	verbFollows := s.near(match{Start: i, End: i + 1}, verbs, 1) && !s.covers(i-1, verbs) && !s.covers(i-2, fails)
	named := s.spelledOut(i) || s.place == inTitle && s.has(flakyWord)
	return verbFollows && named && s.has(claims)
}
