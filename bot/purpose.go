package bot

import (
	"regexp"
	"slices"
	"strings"
)

// purpose is why a pull request or commit mentions an issue.
type purpose int

const (
	toMention purpose = iota
	toFix
	toHide
)

// issueList is one reference or several, as in "#1, #2 and #3".
const (
	oneIssue  = `(?:\S*/issues/|\S*#|gh-)\d+\b`
	issueList = `(` + oneIssue + `(?:(?:[ ,&]|\band\b)+` + oneIssue + `)*)`
)

var (
	hidingWords = regexp.MustCompile(`(?i)\b(?:disabl|skip|quarantin|mut(?:e|ing)\b|ignor|xfail|pin(?:s|ned|ning)?\b|temporar|work-? ?around|revert\b.*\bfix|mark\w* .*\bflaky|(?:set|use|fix|freeze)\w* (?:a |the )?(?:\w+ ){0,2}seed)`)
	unhiding    = regexp.MustCompile(`(?i)\b(?:re-?enabl|un-?(?:skip|mute|quarantin|pin))`)
	fixingWords = regexp.MustCompile(`(?i)\b(?:fix(?:e[sd])?|de-?flak\w*|un-?flak\w*|stabili[sz]\w*|resolve[sd]?|repair\w*)\b`)
	closingWord = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` + issueList)
)

// purposeOf judges a pull request or commit that mentions an issue. One that
// only gets the test out of the way is no fix, even if it says "Fixes #N".
func purposeOf(title, body string, issue int) purpose {
	if hidingWords.MatchString(title) && !unhiding.MatchString(title) {
		return toHide
	}
	if lists(closingWord, title+"\n"+body, issue) {
		return toFix
	}
	// A revert's title quotes the purpose of what it undoes.
	if strings.Count(title, `Revert "`)%2 == 1 {
		return toMention
	}
	// "Fix the parser; CI failed on #7, which is unrelated" mentions the issue without fixing it.
	aboutTests := strings.Contains(strings.ToLower(title), "flak") || strings.Contains(strings.ToLower(title), "test")
	if fixingWords.MatchString(title) && (aboutTests || slices.Contains(referencedNumbers(title), issue) || lists(referringWord, body, issue)) {
		return toFix
	}
	return toMention
}

var referringWord = regexp.MustCompile(`(?im)^\W*(?:refs?|references|updates|for|see|part of|related to|addresses|towards?|issue):?\s+` + issueList)

// lists reports whether the issue is among those that follow a word.
func lists(word *regexp.Regexp, text string, issue int) bool {
	return slices.ContainsFunc(word.FindAllStringSubmatch(text, maxReferences), func(m []string) bool { return slices.Contains(referencedNumbers(m[1]), issue) })
}
