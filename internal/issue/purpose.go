package issue

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// issueList is one reference or several, as in "#1, #2 and #3".
const (
	oneIssue  = `(?:\S*/issues/|\S*#|gh-)\d+\b`
	issueList = `(` + oneIssue + `(?:(?:[ ,&]|\band\b)+` + oneIssue + `)*)`
)

var (
	hidingWords = regexp.MustCompile(`(?i)\b(?:disabl|skip|quarantin|mut(?:e|ing)\b|xfail|pin(?:s|ned|ning)?\b|` +
		`ignor\w* (?:\w+ )?\W?(?:flak|test|failing)|temporarily|temporary (?:fix|hack)|work-? ?around|revert\b.*\bfix|` +
		`mark\w* .*\bflaky|(?:set|use|fix|freeze)\w* (?:a |the )?(?:\w+ ){0,2}seed)`)
	unhiding = regexp.MustCompile(`(?i)\b(?:re-?enabl|un-?(?:skip|mute|quarantin|pin))`)
	// probingWords are those of a change that only helps to find the cause.
	probingWords = regexp.MustCompile(`(?i)\b(?:debug|diagnos|investigat|instrument|reproduc|log(?:s|ging)?\b)`)
	// disowningWords say of an issue that it only got in the change's way.
	disowningWords = regexp.MustCompile(`(?i)\bunrelated|\bnot (?:related|caused|due)|\bknown flak|\bpre-?existing`)
	fixingWords    = regexp.MustCompile(
		`(?i)\b(?:fix(?:e[sd])?|de-?flak\w*|un-?flak\w*|stabili[sz]\w*|resolve[sd]?|repair\w*)\b`)
	testWords     = regexp.MustCompile(`(?i)flak|\btests?\b`)
	closingWord   = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` + issueList)
	referringWord = regexp.MustCompile(
		`(?im)^\W*(?:refs?|references|updates|for|part of|related to|addresses|towards?|issue):?\s+` + issueList)
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n`)
)

// Purpose is what a pull request or a commit says, and the paths that it changes if those are known.
type Purpose struct {
	Title, Body string
	Paths       []string
}

func (p Purpose) text() string { return p.Title + "\n" + p.Body }

// disowns is true of a change that names an issue only to say that the failure is not its doing.
func (p Purpose) disowns(number int) bool {
	mentions := list.Filter(sentenceEnd.Split(p.text(), -1), func(sentence string) bool {
		return slices.Contains(References(sentence), number)
	})
	owning := func(sentence string) bool {
		return !disowningWords.MatchString(sentence) || lists(closingWord, sentence, number)
	}
	return len(mentions) > 0 && !slices.ContainsFunc(mentions, owning)
}

// hides is true of a change that only gets a test out of the way. That is no fix, even if it says "Fixes #N".
func (p Purpose) hides() bool {
	return hidingWords.MatchString(p.Title) && !unhiding.MatchString(p.Title)
}

// Fixes judges a change that mentions an issue about some tests.
func (p Purpose) Fixes(number int, tests []flake.Test) bool {
	switch {
	case p.hides() || p.disowns(number):
		return false
	case lists(closingWord, p.text(), number):
		return true
	// A revert's title quotes the purpose of what it undoes.
	case strings.Count(p.Title, `Revert "`)%2 == 1, len(p.Paths) > 0 && !slices.ContainsFunc(p.Paths, mayBeCode):
		return false
	case probingWords.MatchString(p.Title) && !fixingWords.MatchString(p.Title):
		return false
	}
	forIssue := slices.Contains(References(p.Title), number) || lists(referringWord, p.Body, number)
	ofTest := slices.ContainsFunc(tests, func(t flake.Test) bool { return names(p.Title, t) })
	ofTests := testWords.MatchString(p.Title) || slices.ContainsFunc(tests, p.touches)
	return forIssue || ofTest || ofTests && fixingWords.MatchString(p.Title)
}

// concerns picks the tests that a fix is for: those that it names, or else whose files it changes, or else all.
func (p Purpose) concerns(subjects []Subject) []Subject {
	for _, picks := range []func(flake.Test) bool{
		func(t flake.Test) bool { return names(p.Title, t) }, func(t flake.Test) bool { return names(p.Body, t) }, p.touches,
	} {
		if picked := list.Filter(subjects, func(s Subject) bool { return picks(s.Test) }); len(picked) > 0 {
			return picked
		}
	}
	return subjects
}

func (p Purpose) touches(t flake.Test) bool { return t.File != "" && slices.Contains(p.Paths, t.File) }

func mayBeCode(file string) bool {
	return !slices.Contains([]string{".md", ".rst", ".adoc"}, strings.ToLower(path.Ext(file)))
}

// names reports whether a text has a test's whole name.
func names(text string, t flake.Test) bool {
	whole, err := regexp.Compile(`(?:^|\W)` + regexp.QuoteMeta(t.Name) + `(?:\W|$)`)
	return t.Name != "" && err == nil && whole.MatchString(text)
}

// lists reports whether the issue is among those that follow a word.
func lists(word *regexp.Regexp, text string, number int) bool {
	matches := word.FindAllStringSubmatch(text, maxReferences)
	return slices.ContainsFunc(matches, func(m []string) bool { return slices.Contains(References(m[1]), number) })
}
