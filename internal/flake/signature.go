package flake

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/list"
)

const (
	signatureBytes = 8
	// signatureWords keeps a long message and its cut-off copy alike.
	signatureWords = 16
)

// commonWords say how a test failed, but not what went wrong in it.
const commonWords = " " +
	"a an and are as at be been but by for in is it its no not of on or the to was were with within which where than " +
	"abort aborted actual address after almost approx arrays assert assertion async atol between call callback called " +
	"close code comparison condition context core crashed data deadline decimals delta dereference detected did differ " +
	"difference done dumped during equal equality equals err error evaluates exceeded exceeds exception execution exit " +
	"exited expect expected fail failed failure false fatal fault function got identical invalid items left location " +
	"match maximum memory ms never nil none null object out panic pid places pointer process python race received " +
	"right rtol runtime satisfied sec seconds segfault segmentation should signal sigabrt sigsegv stack status test " +
	"tests that these thrown tid time timed timeout tobe toequal tolerance trace true undefined unexpected value " +
	"values waiting want warning asserting from b s "

// sign returns a message's signature, and whether any test could have said it.
func sign(message string) (signature string, generic bool) {
	words := stableWords(message)
	sum := sha256.Sum256([]byte(strings.Join(words, " ")))
	specific := func(word string) bool { return !isDigit(word[0]) && !strings.Contains(commonWords, " "+word+" ") }
	return hex.EncodeToString(sum[:signatureBytes]), !slices.ContainsFunc(words, specific)
}

// stableWords returns the words that stay the same from one failure to the next.
func stableWords(message string) []string {
	var words []string
	fields := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]{}<>,;=", r)
	})
	for _, field := range fields {
		if isLocation(field) {
			continue
		}
		// Reports and logs differ on whether they name the assertion's class.
		if list.AnyIn(field, "assertionerror", "assertionfailederror", "expectationfailedexception") || field == "error:" {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, notWord) {
			if !strings.ContainsAny(word, "0123456789") || isCode(words, word) {
				words = append(words, word)
			}
		}
	}
	return words[:min(len(words), signatureWords)]
}

// isLocation reports whether a field is a path, link, host and port, source line or generated id.
func isLocation(field string) bool {
	const uuidDashes = 4
	field = strings.TrimRight(field, ":.")
	i := strings.LastIndexByte(field, ':')
	if i > 0 && isDigit(field[i+1]) && (strings.Contains(field, ".") || field[:i] == "localhost") {
		return true
	}
	return field != "i/o" && strings.ContainsAny(field, `/\`) || strings.Count(field, "-") >= uuidDashes
}

// isCode reports whether a number names an error, as in "status 503", and so tells failures apart.
func isCode(before []string, word string) bool {
	const longestCode = 3
	return len(before) > 0 && len(word) <= longestCode &&
		slices.Contains([]string{"status", "code", "errno", "http", "signal"}, before[len(before)-1])
}
