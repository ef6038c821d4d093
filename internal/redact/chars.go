package redact

import (
	"slices"
	"strings"
)

// class is a set of bytes.
type class [256]bool

func classOf(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

func allBut(members string) *class {
	c := classOf(members)
	for b := range c {
		c[b] = !c[b]
	}
	return c
}

const (
	digits  = "0123456789"
	uppers  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowers  = "abcdefghijklmnopqrstuvwxyz"
	letters = uppers + lowers
	spaces  = " \t\r\n"
	quotes  = "\"'`"
)

var (
	digit    = classOf(digits)
	lower    = classOf(lowers)
	capitals = classOf(uppers + digits)
	alnum    = classOf(letters + digits)
	dashed   = classOf(letters + digits + "_-")
	dotted   = classOf(letters + digits + "_-.")
	pathed   = classOf(letters + digits + "_-/")
	base64d  = classOf(letters + digits + "+/=")
	blank    = classOf(" \t")
	// inWord ends where a value that stands in a sentence or in quotes does.
	inWord = allBut(spaces + quotes + `<>\`)
)

// end returns where the run of members that starts at from ends.
func (c *class) end(text string, from int) int {
	for from < len(text) && c[text[from]] {
		from++
	}
	return from
}

// start returns where the run of members that ends at to starts.
func (c *class) start(text string, to int) int {
	for to > 0 && c[text[to-1]] {
		to--
	}
	return to
}

// upTo bounds how far a rule looks, which keeps the time linear.
func upTo(text string, end int) string { return text[:min(len(text), end)] }

// ellipsis returns the length of the mark of a cut with which text starts, or 0.
func ellipsis(text string) int {
	if strings.HasPrefix(text, "...") || strings.HasPrefix(text, "…") {
		return len("...")
	}
	return 0
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// The least lengths at which a value is taken for a secret: with digits or signs in it, and without.
const (
	shortPassword = 6
	shortToken    = 8
	longWord      = 16
)

// generated is true of a value that is no word and no number.
func generated(value string, least int) bool {
	const signs = "!#$%&*+=@^~"
	return len(value) >= least && strings.ContainsAny(value, letters) && strings.ContainsAny(value, digits+signs)
}

// isPlaceholder is true of what takes the place of a value: a mask, a variable, a format's verb or a word for nothing.
func isPlaceholder(value string) bool {
	isVariable := strings.HasPrefix(value, "$") && strings.Trim(value[1:], uppers+"_") == ""
	return isVariable || hasAnyPrefix(value, mask, "${", "$(", "#{", "{", "<") || slices.Contains(
		[]string{"", "none", "null", "nil", "undefined", "true", "false", "%s", "%v", "[filtered", "[redacted"},
		strings.ToLower(strings.TrimSuffix(value, "]")))
}

// isPath tells /home/me from base64 that starts with a slash.
func isPath(value string) bool {
	return strings.HasPrefix(value, "/") && strings.HasPrefix(value[lower.end(value, 1):], "/") ||
		hasAnyPrefix(value, "/Users/", "./", "~/")
}
