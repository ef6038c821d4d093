// Package spell finds the word that somebody probably meant.
package spell

import "strings"

// maxLength keeps the comparison quick; no word of ours is nearly as long.
const maxLength = 64

// Nearest returns the option closest to word, whatever the letter case. It is
// false when none is close enough to be a likely slip.
func Nearest(word string, options []string) (string, bool) {
	if len(word) > maxLength {
		return "", false
	}
	word = strings.ToLower(word)
	best, least := "", maxLength
	for _, option := range options {
		lower := strings.ToLower(option)
		edits := Distance(word, lower)
		partial := min(len(word), len(lower)) >= 3 && (strings.Contains(lower, word) || strings.Contains(word, lower))
		if edits < least && (partial || edits <= max(1, (len(lower)+1)/3)) {
			best, least = option, edits
		}
	}
	return best, best != ""
}

// Corrected returns the option of which a lower-case word is a misspelling, or
// else the word. It is far stricter than Nearest, since the word may be any word at all.
func Corrected(word string, options []string) string {
	const sameStart, lettersPerSlip = 2, 6
	for _, option := range options {
		slips := len(option) / lettersPerSlip
		lengthGap := max(len(word)-len(option), len(option)-len(word))
		if strings.HasPrefix(word, option[:sameStart]) && lengthGap <= slips && Distance(word, option) <= slips {
			return option
		}
	}
	return word
}

// Distance counts the insertions, deletions, changes and swaps of neighbours that turn one word into another.
func Distance(from, to string) int {
	a, b := []rune(from), []rune(to)
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := 1
			if a[i-1] == b[j-1] {
				change = 0
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
