package kit

import (
	"strconv"
	"strings"
)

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
