package triage

import (
	"slices"
	"strings"
)

// oneOf reports whether word is in a list of words separated by spaces.
func oneOf(word, list string) bool {
	for word != "" {
		i := strings.Index(list, word)
		if i < 0 {
			break
		}
		end := i + len(word)
		if (i == 0 || list[i-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		_, list, _ = strings.Cut(list[i:], " ")
	}
	return false
}

// indexWord returns the index of the first token whose word is in the list, or -1.
func indexWord(tokens []token, list string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return oneOf(t.word, list) })
}

func anyWord(tokens []token, list string) bool { return indexWord(tokens, list) >= 0 }

// fieldsBy splits text at each run of the separators.
func fieldsBy(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// firstN returns at most n items from the start of a list.
func firstN[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// head returns at most n bytes from the start of text.
func head(text string, n int) string { return text[:min(len(text), n)] }
