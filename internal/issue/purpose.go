package issue

import (
	"regexp"
	"slices"
	"strings"
)

// issueList is one reference or several, as in "#1, #2 and #3".
const (
	oneIssue  = `(?:\S*/issues/|\S*#|gh-)\d+\b`
	issueList = `(` + oneIssue + `(?:(?:[ ,&]|\band\b)+` + oneIssue + `)*)`
)

var (
	hidingWords = regexp.MustCompile(`(?i)\b(?:disabl|skip|quarantin|mut(?:e|ing)\b|ignor|xfail|pin(?:s|ned|ning)?\b|` +
		`temporar|work-? ?around|revert\b.*\bfix|mark\w* .*\bflaky|(?:set|use|fix|freeze)\w* (?:a |the )?(?:\w+ ){0,2}seed)`)
	unhiding    = regexp.MustCompile(`(?i)\b(?:re-?enabl|un-?(?:skip|mute|quarantin|pin))`)
	fixingWords = regexp.MustCompile(
		`(?i)\b(?:fix(?:e[sd])?|de-?flak\w*|un-?flak\w*|stabili[sz]\w*|resolve[sd]?|repair\w*)\b`)
	closingWord   = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` + issueList)
	referringWord = regexp.MustCompile(
		`(?im)^\W*(?:refs?|references|updates|for|see|part of|related to|addresses|towards?|issue):?\s+` + issueList)
)

// Fixes judges a pull request or commit that mentions an issue. One that
// only gets the test out of the way is no fix, even if it says "Fixes #N".
func Fixes(title, body string, number int) bool {
	switch {
	case hidingWords.MatchString(title) && !unhiding.MatchString(title):
		return false
	case lists(closingWord, title+"\n"+body, number):
		return true
	case strings.Count(title, `Revert "`)%2 == 1:
		return false // A revert's title quotes the purpose of what it undoes.
	}
	// "Fix the parser; CI failed on #7, which is unrelated" mentions the issue without fixing it.
	aboutTests := strings.Contains(strings.ToLower(title), "flak") || strings.Contains(strings.ToLower(title), "test")
	forIssue := slices.Contains(References(title), number) || lists(referringWord, body, number)
	return fixingWords.MatchString(title) && (aboutTests || forIssue)
}

// lists reports whether the issue is among those that follow a word.
func lists(word *regexp.Regexp, text string, number int) bool {
	matches := word.FindAllStringSubmatch(text, maxReferences)
	return slices.ContainsFunc(matches, func(m []string) bool { return slices.Contains(References(m[1]), number) })
}
