package logscan

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxPrefixes is how many layers of CI, container and quoting a line may have.
const maxPrefixes = 8

// CleanLine returns a line as the test runner printed it, indentation included:
// without colours, timestamps, job prefixes, quote marks and trailing space.
func CleanLine(line string) string {
	var c cleaner
	return c.clean(line)
}

// cleaner cleans the lines of one log, in order.
type cleaner struct {
	// quotes is the depth of quoting of the line before.
	quotes int
}

func (c *cleaner) clean(line string) string {
	if !isPlain(line) {
		line = plainText(line)
	}
	if lostEscape(line) {
		line = brokenColour().ReplaceAllString(line, "")
	}
	line = c.unquote(line)
	for range maxPrefixes {
		rest := cutPrefix(line)
		if len(rest) == len(line) {
			break
		}
		line = rest
	}
	return strings.TrimRight(line, " \t")
}

// isPlain reports whether a line is all printable ASCII and tabs.
func isPlain(line string) bool {
	for i := range len(line) {
		if c := line[i]; c-' ' > '~'-' ' && c != '\t' {
			return false
		}
	}
	return true
}

// brokenColour is a colour code whose escape byte was lost or made visible in pasting.
var brokenColour = kit.Lazy(`(?:\x{FFFD}|␛|←|\^\[|\\e|\\033|\\x1[bB]|\\u001[bB])?\[(?:\d{1,3}(?:;\d{1,3})*m|[012]?K)`)

func withoutEscapes(line string) string {
	// Buildkite ends its timestamps with a bell, where the standard wants another terminator.
	for range maxPrefixes {
		before, rest, found := strings.Cut(line, "\x1b_bk;")
		if !found {
			break
		}
		_, rest, _ = strings.Cut(rest, "\a")
		line = before + rest
	}
	if strings.Contains(line, "\x1b") {
		line = ansi.Strip(line)
	}
	if strings.Contains(line, "\uFFFD[") || strings.Contains(line, "␛[") {
		line = brokenColour().ReplaceAllString(line, "")
	}
	return line
}

func plainText(line string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u00A0':
			return ' '
		case r < ' ' && r != '\t', r == '\x7f', r == '\uFEFF', r == '\u200B':
			return -1
		}
		return r
	}, withoutEscapes(line))
}

// unquote takes off Markdown and e-mail quote marks. Runners print ">" too:
// pytest and Jest before a line of source, and Gradle before a task.
func (c *cleaner) unquote(line string) string {
	depth := 0
	for ; strings.HasPrefix(line, ">"); depth++ {
		rest := strings.TrimPrefix(line[1:], " ")
		printed := strings.HasPrefix(rest, "Task :") || depth >= c.quotes && strings.HasPrefix(rest, "  ")
		if printed || len(line) > 1 && line[1] != ' ' && line[1] != '>' {
			break
		}
		line = rest
	}
	c.quotes = depth
	return line
}

// Uncolour takes the escape sequences out of pasted text, and what is left of those that lost their first byte.
func Uncolour(text string) string {
	if !strings.ContainsAny(text, "\x1b␛\uFFFD") && !lostEscape(text) {
		return text
	}
	var plain strings.Builder
	// Line by line, so that a sequence which never ends takes no more with it.
	for line := range strings.Lines(text) {
		plain.WriteString(CleanOutput(withoutEscapes(strings.TrimSuffix(line, "\n"))) + "\n")
	}
	return strings.TrimSuffix(plain.String(), "\n")
}

// CleanOutput takes the colours and no-break spaces out of a test's own output, which has no prefixes.
func CleanOutput(text string) string {
	text = strings.ReplaceAll(text, "\u00A0", " ")
	if !strings.Contains(text, "[") {
		return text
	}
	text = strings.ReplaceAll(text, "[NON-XML-CHAR-0x1B]", "␛")
	text = strings.ReplaceAll(text, "#x1B[", "␛[")
	if strings.Contains(text, "␛[") || strings.Contains(text, "\uFFFD[") || lostEscape(text) {
		return brokenColour().ReplaceAllString(text, "")
	}
	return text
}

// lostEscape reports whether text holds a code that ends a colour, and so others that start one.
func lostEscape(text string) bool {
	return strings.Contains(text, "[") && kit.Contains(text, "[0m", "[39m", "[22m")
}
