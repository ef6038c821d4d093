package ruby

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// rubocopWidth is RuboCop's default, and guardWidth what our own lines keep to, since a shared config may be stricter.
const rubocopWidth, guardWidth = 120, 80

var (
	lineLength     = kit.Lazy(`(?m)^(?:\w+/)?LineLength:[^\n]*\n((?:[ \t#][^\n]*\n?)*)`)
	stringLiterals = kit.Lazy(`(?m)^Style/StringLiterals:.*\n(?:[ \t#].*\n)*?[ \t]+EnforcedStyle:\W*(single|double)`)
	maxSetting     = kit.Lazy(`(?m)^[ \t]+Max:[ \t]*(\d+)`)
	// plainString is a string that could have either quotes.
	plainString = kit.Lazy(`"[^"'\\#\n]*"|'[^"'\\#\n]*'`)
)

// style is how a project wants a file to be written.
type style struct {
	width int
	quote string
	// wantsReasons is true under rubocop-rspec, which objects to xit.
	wantsReasons bool
}

func styleOf(p kit.Project, src *kit.Source) style {
	s := style{width: rubocopWidth, quote: usualQuote(src)}
	for _, name := range []string{".rubocop_todo.yml", ".rubocop.yml"} {
		file, _ := p.Nearest(src.Path, name)
		s.wantsReasons = s.wantsReasons || p.Contains(file, "rubocop-rspec", "RSpec/")
		if enforced := kit.Group(stringLiterals(), p.Text(file)); enforced != "" {
			s.quote = map[string]string{"single": "'", "double": `"`}[enforced]
		}
		settings := kit.Group(lineLength(), p.Text(file))
		if strings.Contains(settings, "Enabled: false") {
			s.width = math.MaxInt32
		} else if width := kit.Number(kit.Group(maxSetting(), settings)); width > 0 {
			s.width = width
		}
	}
	return s
}

func usualQuote(src *kit.Source) string {
	singles := 0
	for _, m := range kit.Matches(plainString(), src.Bare) {
		if _, end, ok := src.StringAt(m.From); ok && end == m.To {
			singles += strings.Count(m.Text(0), "'") - strings.Count(m.Text(0), `"`)
		}
	}
	if singles > 0 {
		return "'"
	}
	return `"`
}

// quoted writes a string in the file's quotes, unless what it holds calls for the others.
func (s style) quoted(text string) string {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	needsDouble := kit.Contains(text, "'", "#{", "#$", "#@") || strings.ContainsFunc(text, unprintable)
	if !needsDouble && (s.quote == "'" || strings.Contains(text, `"`)) {
		return "'" + strings.ReplaceAll(text, `\`, `\\`) + "'"
	}
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '"', r == '\\', kit.HasPrefix(text[i:], "#{", "#$", "#@"):
			out.WriteString(`\` + string(r))
		case unprintable(r):
			fmt.Fprintf(&out, `\u{%X}`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

// message quotes as much of a note as fits beside the rest of its line.
func (s style) message(rest string, note kit.Note) string {
	return s.quoted(note.Within(s.width - kit.Columns(rest+`""`)))
}

// assign gives a variable a text, over several lines if it is long.
func (s style) assign(indent, name, text string) []string {
	start := indent + name + " = "
	lines := kit.QuotedPieces(text, min(s.width, guardWidth)-kit.Columns(start+` \`), s.quoted)
	for i := range lines {
		if lines[i] = start + lines[i]; i < len(lines)-1 {
			lines[i] += ` \`
		}
		start = indent + strings.Repeat(" ", len(name+" = "))
	}
	return lines
}

// fits reports whether a line may grow by a text. One that is too long already has been excused.
func (s style) fits(src *kit.Source, at int, text string) bool {
	line := src.Text[src.LineStart(at):src.LineEnd(at)]
	return kit.Columns(line+text) <= s.width || kit.Columns(line) > s.width
}

// appendGuard ends a file with code that skips the test with that key. No line of a test moves.
func appendGuard(f file, look style, key string, note kit.Note, lines []string) ([]kit.Change, error) {
	at := len(f.Text)
	if end := strings.Index(f.Text, "\n__END__"); end >= 0 {
		at = f.NextLine(len(f.Before(end)))
	}
	for i, line := range lines {
		code := strings.TrimLeft(line, "\t")
		lines[i] = strings.Repeat(f.IndentUnit(), len(line)-len(code)) + code
	}
	return f.Quarantine(note).Within(min(look.width, guardWidth)).For(key).
		Insert(at, "", append([]string{""}, lines...)...).Changes()
}
