package logscan

import (
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxLabel is the longest name of a job, step or container that counts as a prefix.
const maxLabel = 200

// cutPrefix takes one prefix off a line. It runs on every line of a log, so
// the first byte picks the rule and a pattern sees only likely lines.
func cutPrefix(line string) string {
	if line == "" {
		return line
	}
	switch c := line[0]; {
	case c == ' ', c == '\t', c == '=', c == '-', c == '{':
		return line
	case isDigit(c):
		if rest, ok := cutTimestamp(line); ok {
			return afterTimestamp(rest)
		}
		// CTest numbers the lines of each test.
		if rest := skipDigits(line); len(line)-len(rest) <= len("99999") && (rest == ":" || hasShape(rest, ": ")) {
			return skipSpace(rest[1:])
		}
	case c == '[':
		if rest, ok := cutTimestamp(strings.TrimPrefix(line[1:], "task ")); ok && strings.HasPrefix(rest, "]") {
			return afterTimestamp(rest[1:])
		}
		return cutMatch(bracketed(), line)
	case c == '#':
		return cutMatch(hashed(), line)
	case c == '|':
		if strings.HasPrefix(line, "| ") {
			return strings.TrimSuffix(line[2:], " |")
		}
		return line
	}
	return cutLabel(line)
}

var (
	// bracketed is Maven's level, Ant's task or TeamCity's step.
	bracketed = kit.Lazy(`^\[(?:INFO|ERROR|WARNING|WARN|exec|junit|java|Step \d+/\d+)\](?: |$)`)
	// hashed is an annotation of Actions or Azure, or BuildKit's step and clock.
	hashed = kit.Lazy(`^(?:##\[(?:error|warning|group|debug|section)\]|#\d+ \d+\.\d+(?: |$))`)
	// stream follows a timestamp: TeamCity's level, a container's stream, GitLab's, or a table's first cell.
	stream = kit.Lazy(`^(?:[ WEiF]?:\t ?|\t \[Step \d+/\d+\] | std(?:out|err) [FP] | \d\d[OE][ +]|` +
		` [\w ]{1,30}\](?: \|)?(?: |$)| \|(?: |$))`)
	// container is Docker Compose's.
	container = kit.Lazy(`^[a-zA-Z][\w.-]*(?:[-_]\d+ +|  +)\|(?: |$)`)
	// workspace is a package and script, as Turborepo and pnpm write them.
	workspace = kit.Lazy(`^[@\w][\w./-]*(?::|/[\w.-]+ )test(?::[\w-]+)?:(?: |$)`)
)

func cutMatch(re *regexp.Regexp, line string) string {
	return line[len(re.FindString(line[:min(len(line), maxLabel)])):]
}

func afterTimestamp(rest string) string {
	const longestStream = 34
	head := rest[:min(len(rest), longestStream)]
	if strings.ContainsAny(head, "]|") || strings.Contains(head, ":\t") || kit.HasPrefix(head, " std", " 0") {
		if after := cutMatch(stream(), rest); len(after) < len(rest) {
			return after
		}
	}
	return skipSpace(rest)
}

// cutLabel takes off a prefix that starts with a name.
func cutLabel(line string) string {
	head := line[:min(len(line), maxLabel)]
	// `gh run view --log` writes the job, the step and a timestamp.
	if _, rest, ok := strings.Cut(head, "\t"); ok {
		if _, rest, ok = strings.Cut(rest, "\t"); ok && hasShape(rest, "0000-00-00T") {
			return line[len(head)-len(rest):]
		}
		return line
	}
	// Actions shows Maven's "[ERROR] " as "Error:  ".
	for _, level := range []string{"Error:  ", "Warning:  "} {
		if rest, ok := strings.CutPrefix(line, level); ok && !strings.HasPrefix(rest, "   ") {
			return rest
		}
	}
	switch {
	case strings.Contains(head, " |"):
		if rest := cutMatch(container(), line); len(rest) < len(line) {
			return rest
		}
		fallthrough
	case strings.Contains(head, "test:"):
		return cutMatch(workspace(), line)
	}
	return line
}

// cutTimestamp takes off a time of day, with any date, fraction and zone.
func cutTimestamp(line string) (string, bool) {
	if hasShape(line, "0000-00-00T") || hasShape(line, "0000-00-00 ") {
		line = line[len("0000-00-00T"):]
	}
	if !hasShape(line, "00:00:00") {
		return "", false
	}
	line = line[len("00:00:00"):]
	if hasShape(line, ".0") || hasShape(line, ",0") {
		line = skipDigits(line[1:])
	}
	for _, zone := range []string{"Z", "+00:00", "-00:00", "+0000", "-0000", " UTC", " GMT"} {
		if hasShape(line, zone) {
			line = line[len(zone):]
			break
		}
	}
	return line, line == "" || line[0] == ' ' || line[0] == '\t' || line[0] == ']'
}

// hasShape reports whether text starts like shape, in which 0 is any digit.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func skipDigits(text string) string { return strings.TrimLeft(text, "0123456789") }

// skipSpace takes off the one space or tab that ends a prefix.
func skipSpace(text string) string {
	if text != "" && (text[0] == ' ' || text[0] == '\t') {
		return text[1:]
	}
	return text
}
