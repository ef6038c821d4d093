package script

import (
	"strconv"
	"strings"
)

const (
	// textPart is how much of each end of a long failure is kept.
	textPart = 16 << 10
	// maxLine is how much of one line is kept.
	maxLine = 2 << 10
)

// Text collects a failure's lines. Of a long one it keeps both ends, since the
// message comes first in some runners and last in others.
type Text struct{ head, tail []byte }

// Add appends a line.
func (t *Text) Add(line string) {
	if len(line) > maxLine {
		line = strings.ToValidUTF8(line[:maxLine], "")
	}
	if len(t.head) < textPart {
		t.head = append(append(t.head, line...), '\n')
		return
	}
	t.tail = append(append(t.tail, line...), '\n')
	if len(t.tail) > 2*textPart {
		_, rest, _ := strings.Cut(string(t.tail[textPart:]), "\n")
		t.tail = append(t.tail[:0], rest...)
	}
}

// Take returns the text and empties it.
func (t *Text) Take() string {
	text := string(t.head) + string(t.tail)
	t.head, t.tail = t.head[:0], t.tail[:0]
	return text
}

// Number reads digits that a pattern matched; anything else is 0.
func Number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return n
}

// Seconds reads a duration that a pattern matched; anything else is 0.
func Seconds(decimal string) float64 {
	n, err := strconv.ParseFloat(decimal, 64)
	if err != nil {
		return 0
	}
	return n
}

// Count adds up the numbers that come before any of the words in a summary
// such as "3 tests, 1 failure". A word also matches its plural.
func Count(summary string, words ...string) int {
	total := 0
	fields := strings.Fields(summary)
	for i := 1; i < len(fields); i++ {
		for _, word := range words {
			if strings.HasPrefix(fields[i], word) {
				total += Number(fields[i-1])
			}
		}
	}
	return total
}
