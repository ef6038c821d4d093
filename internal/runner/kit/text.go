package kit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Lazy compiles a pattern when it is first used, so that start-up stays quick.
func Lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Group returns the first group of a pattern's first match, or "".
func Group(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// MatchIf returns a pattern's groups in text, or nil. Readers see every line of
// a log, so a slow pattern is tried only if a quick check found it likely.
func MatchIf(likely bool, pattern func() *regexp.Regexp, text string) []string {
	if !likely {
		return nil
	}
	return pattern().FindStringSubmatch(text)
}

// Contains reports whether text holds any of the parts.
func Contains(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// HasPrefix reports whether text starts with any of the prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// HasSuffix reports whether text ends with any of the suffixes.
func HasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// StartsWithDigit is a quick check before a pattern that needs one.
func StartsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

// Qualify puts a prefix and a separator before a name, unless the prefix is empty.
func Qualify(prefix, separator, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + separator + name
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
func Count(summary string, words ...string) (total int) {
	fields := strings.Fields(summary)
	for i := 1; i < len(fields); i++ {
		if HasPrefix(fields[i], words...) {
			total += Number(fields[i-1])
		}
	}
	return total
}
