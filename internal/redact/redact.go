// Package redact takes secrets out of text. It knows them by their shape, by what they are assigned to, or by value.
// Seeds, commit ids and other hashes have no such shape, and stay.
package redact

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
)

// mask is what Actions puts in a log, so a failure reads the same from a log and from a report.
const mask = "***"

// span is where a secret is. The zero span is none.
type span struct{ start, end int }

// Text masks everything that looks like a secret.
func Text(text string) string {
	// One mask can change where the value around it ends. The bound keeps the time linear.
	const rounds = 4
	for range rounds {
		masked := replace(text, anySecret, func(string) string { return mask })
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

// Name is for text that names a test, or may. It masks only what is surely a secret, since a test of "password=abc"
// must still be found. Four digits follow the mask, so that cases that differ in a secret stay apart.
func Name(text string) string {
	return replace(text, sureSecret, func(secret string) string {
		sum := sha256.Sum256([]byte(secret))
		return fmt.Sprintf("%s%04d", mask, binary.BigEndian.Uint32(sum[:])%10000)
	})
}

func replace(text string, find func(text string, at int) span, with func(secret string) string) string {
	var out strings.Builder
	done := 0
	for at := 0; at+1 < len(text); at++ {
		if !starts[text[at]][text[at+1]] {
			continue
		}
		if s := find(text, at); s.start >= done && s.end > s.start {
			out.WriteString(text[done:s.start])
			out.WriteString(with(text[s.start:s.end]))
			done, at = s.end, max(at, s.end-1)
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// starts holds the pairs of bytes at which a rule can apply, so that most text meets none.
var starts = func() (pairs *[256][256]bool) {
	pairs = new([256][256]bool)
	for _, shape := range shapes {
		pairs[shape.prefix[0]][shape.prefix[1]] = true
	}
	for _, pair := range []string{"--", "@t", "Be", "be"} {
		pairs[pair[0]][pair[1]] = true
	}
	for next := range pairs {
		pairs[':'][next], pairs['='][next] = true, true
	}
	return pairs
}()

func sureSecret(text string, at int) span {
	switch text[at] {
	case ':', '@':
		if s := addressPassword(text, at); generated(text[s.start:s.end], shortPassword) || s.end-s.start >= longWord {
			return s
		}
		return span{}
	case '-':
		return privateKey(text, at)
	case '=':
		return span{}
	}
	return token(text, at)
}

func anySecret(text string, at int) (s span) {
	switch text[at] {
	case ':', '@':
		s = addressPassword(text, at)
	case '-':
		s = privateKey(text, at)
	case '=':
	default:
		s = token(text, at)
	}
	if s.end == 0 {
		return assigned(text, at)
	}
	return s
}
