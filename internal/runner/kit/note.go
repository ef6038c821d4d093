package kit

import (
	"strings"
	"unicode"
)

// maxReason keeps a skip to about one line.
const maxReason = 100

var plainURL = Lazy(`^https?://[A-Za-z0-9._:/~-]{1,300}$`)

// URL returns the issue's address, or "" if it holds anything but plain URL characters.
func (n Note) URL() string {
	if !plainURL().MatchString(n.IssueURL) {
		return ""
	}
	return n.IssueURL
}

// Text is the message for a skip. It holds only characters that mean
// nothing in a string of any language, whichever quotes go around it.
func (n Note) Text() string {
	reason := strings.Map(func(r rune) rune {
		switch {
		case r == '\'':
			return -1
		case unicode.IsLetter(r), unicode.IsDigit(r), strings.ContainsRune(".,:;()/_-+=!", r):
			return r
		}
		return ' '
	}, n.Reason)
	runes := []rune(strings.Join(strings.Fields(reason), " "))
	reason = string(runes[:min(len(runes), maxReason)])
	if detail := strings.TrimSpace(reason + " " + n.URL()); detail != "" {
		return "Flaky: " + detail
	}
	return "Flaky"
}

// Quoted is Text in double quotes.
func (n Note) Quoted() string { return `"` + n.Text() + `"` }

// Within is Text in at most so many columns. The address goes first, since the mark has it, and then the reason's end.
func (n Note) Within(columns int) string {
	if Columns(n.Text()) > columns {
		n.IssueURL = ""
	}
	text := []rune(n.Text())
	if len(text) <= columns {
		return string(text)
	}
	return strings.TrimRight(string(text[:max(columns, len("Flaky"))]), ": ")
}
