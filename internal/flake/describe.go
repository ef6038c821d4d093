package flake

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/flaketender/flaketender/internal/redact"
)

const (
	maxLineBytes = 500
	maxMessage   = 240
	// statementLines is how many lines, from the message on, state a failure.
	statementLines = 12
)

// Describe works out a failure from a failed test's output.
func Describe(output string) Failure {
	if len(output) > 2*excerptEnd {
		output = ends(output)
	}
	// Before any line is cut, since half a secret has lost its shape.
	output = redact.Text(output)
	failure := describeLines(messageLines(output))
	failure.Place = placeOf(output, failure.Message)
	return failure
}

func describeLines(lines []string) Failure {
	if len(lines) == 0 {
		return newFailure(Assertion, "", nil)
	}
	if kind, phrase := firstCue(fatalCues, strings.ToLower(strings.Join(lines, "\n"))); kind != "" {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), phrase) })
		// A Go panic states its reason on the line before its signal.
		if at > 0 && strings.HasPrefix(lines[at-1], "panic: ") {
			at--
		}
		return newFailure(kind, withoutLocation(lines[at]), nil)
	}

	lines = lines[headline(lines):]
	stated := strings.Join(lines[:min(len(lines), statementLines)], "\n")
	kind, _ := firstCue(cues, strings.ToLower(stated+"\n"+rootCause(lines)))
	var miss *Miss
	if kind == "" || kind == Tolerance || kind == Crash {
		if miss = readMiss(stated); miss != nil || kind == "" && missesThreshold(stated) {
			kind = Tolerance
		}
	}
	return newFailure(cmp.Or(kind, Assertion), message(lines), miss)
}

// SameFailure reports whether two known failures are the same one.
func SameFailure(a, b *Failure) bool {
	return a != nil && b != nil && a.Signature != "" && a.Signature == b.Signature
}

// Without returns the failure with known secrets masked. Its signature is made anew, or it would be a hash of them.
func (f Failure) Without(secrets redact.Values) Failure {
	if message := secrets.Text(f.Message); message != f.Message {
		place := f.Place
		f = newFailure(f.Kind, message, f.Miss)
		f.Place = place
	}
	f.Place = secrets.Text(f.Place)
	return f
}

// ends returns the two ends of a long text. The second starts at a whole word, and so not inside a secret.
func ends(text string) string {
	last := strings.TrimLeftFunc(text[len(text)-excerptEnd:], func(r rune) bool { return !unicode.IsSpace(r) })
	return text[:excerptEnd] + "…\n" + last
}

func newFailure(kind Kind, message string, miss *Miss) Failure {
	// Lines that are joined can put a value next to its name.
	message = redact.Text(strings.Join(strings.Fields(strings.ToValidUTF8(message, "")), " "))
	if len(message) > maxMessage {
		message = cut(message, maxMessage) + "…"
	}
	// macOS writes an accent as a character of its own, and a browser may not.
	signature, generic := sign(norm.NFC.String(message))
	return Failure{Kind: kind, Message: message, Signature: signature, Generic: generic, Miss: miss}
}

func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// rootCause returns the last "Caused by" of a Java-style chain.
func rootCause(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "Caused by:") {
			return line
		}
	}
	return ""
}

// message is the first line, with those after it for as long as it is only a lead-in.
func message(lines []string) string {
	const maxJoined = 5
	text := ""
	for i, line := range lines[:min(len(lines), maxJoined)] {
		if i > 0 && (!leadsIn(text) && !continues(line) || hasPrefix(line, "Test:", "Messages:", "Diff:")) {
			break
		}
		text = strings.TrimSpace(text + " " + withoutLocation(line))
	}
	return cmp.Or(text, lines[0])
}

func leadsIn(text string) bool {
	return text == "" || text == "Expected" || text == "Failed" ||
		hasSuffix(text, ":", "Test Panicked", "AssertionError", " to equal")
}

// continues reports whether a line is the other half of a comparison.
func continues(line string) bool {
	return hasPrefix(strings.ToLower(line), "expected:", "actual:", "actual  ", "actual :", "got:", "received:",
		"but was:", "left:", "right:", "to equal", "to be ", "with expansion:", "which is:", "<")
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
