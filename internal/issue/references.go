package issue

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// maxReferences bounds the look-ups that one text can cause.
const maxReferences = 50

var (
	reference = regexp.MustCompile(`(?i)(?:#|\bgh-|/issues/)(\d{1,9})\b`)
	// A revert seldom names the issue, so it is known by what git and GitHub write in it.
	revertsCommit = regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{7,64})\b`)
	revertsPull   = regexp.MustCompile(`(?mi)^(?:.*\bThis )?reverts (?:PR )?([\w.-]+/[\w.-]+)?#(\d{1,9})\b`)
	// A title may be all that is left of those lines: it quotes a squash's number, or a trailer names the commit.
	revertsSquash = regexp.MustCompile(`\ARevert "[^"\n]*()\(#(\d{1,9})\)"`)
	revertsRefs   = regexp.MustCompile(`(?ism)\Arevert\b.*^Refs:? ([0-9a-f]{7,64})\b`)
)

// References returns the numbers of the issues and pull requests that a text names.
func References(text string) (numbers []int) {
	for _, match := range reference.FindAllStringSubmatch(text, maxReferences) {
		if number, err := strconv.Atoi(match[1]); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// ChangeNames lists the names under which a revert of a change is stored.
func ChangeNames(change policy.Fix) (names []string) {
	const shortCommit = 7
	if change.PR != 0 {
		names = append(names, "reverted/#"+strconv.Itoa(change.PR))
	}
	if len(change.Commit) >= shortCommit {
		names = append(names, "reverted/"+change.Commit[:shortCommit])
	}
	return names
}

// Reverted returns the ChangeNames of what a commit or pull request in a repository says that it undoes.
func Reverted(text, repo string) (names []string) {
	all := func(a, b *regexp.Regexp) [][]string {
		return append(a.FindAllStringSubmatch(text, maxReferences), b.FindAllStringSubmatch(text, 1)...)
	}
	for _, m := range all(revertsCommit, revertsRefs) {
		names = append(names, ChangeNames(policy.Fix{Commit: m[1]})...)
	}
	for _, m := range all(revertsPull, revertsSquash) {
		if number, err := strconv.Atoi(m[2]); err == nil && strings.EqualFold(cmp.Or(m[1], repo), repo) {
			names = append(names, ChangeNames(policy.Fix{PR: number})...)
		}
	}
	return list.Distinct(names)
}
