package python

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// The default line widths of flake8, and of black and ruff.
const flake8Width, blackWidth = 79, 88

var (
	widthSetting = kit.Lazy(`(?m)^[ \t]*(max[-_])?line[-_]length[ \t]*[=:][ \t]*(\d+)`)
	sortsByName  = kit.Lazy(`(?i)force.sort.within.sections\s*=\s*true|profile\s*=\s*"?(?:google|open_stack)`)
)

// style is how a project wants a file to be written.
type style struct {
	width int
	quote string
	// byName is true where "from" imports are sorted among the plain ones, and not after them.
	byName bool
}

// styleOf takes the narrowest width that a tool is given, since a line must suit them all.
func styleOf(p kit.Project, src *kit.Source) style {
	var config strings.Builder
	for _, name := range []string{"pyproject.toml", "*ruff.toml", ".flake8", ".isort.cfg", "setup.cfg", "tox.ini"} {
		if file, ok := p.Nearest(src.Path, name); ok {
			config.WriteString(p.Text(file) + "\n")
		}
	}
	s := style{quote: `"`, byName: sortsByName().MatchString(config.String())}
	for _, m := range kit.Matches(widthSetting(), config.String()) {
		width := kit.Number(m.Text(2))
		if m.Text(1) != "" {
			width = min(width, blackWidth) // A linter's leave says nothing of the formatter's.
		}
		if s.width == 0 || width < s.width {
			s.width = width
		}
	}
	if s.width == 0 {
		s.width = flake8Width
	}
	if strings.Count(src.Code, "'") > strings.Count(strings.ReplaceAll(src.Code, `"""`, ""), `"`) {
		s.quote = "'"
	}
	return s
}

// quoted writes a string as a formatter would: in the other quotes, if that saves escapes.
func (s style) quoted(text string) string {
	quote, other := s.quote, strings.Trim(`"'`, s.quote)
	if strings.Count(text, quote) > strings.Count(text, other) {
		quote = other
	}
	inner := strconv.QuoteToASCII(text)
	inner = strings.ReplaceAll(inner[1:len(inner)-1], `\"`, `"`)
	return quote + strings.ReplaceAll(inner, quote, `\`+quote) + quote
}

// code changes the double quotes of our own code to the file's.
func (s style) code(text string) string { return strings.ReplaceAll(text, `"`, s.quote) }

// skip ends a call with as much of the note as fits the line. Its indent is not written.
func (s style) skip(indent, call string, note kit.Note) string {
	return call + s.quote + note.Within(s.width-kit.Columns(indent+call+`"")`)) + s.quote + ")"
}

// assign gives a variable a text. A long one goes in a list, whose last comma keeps a formatter from joining its lines.
func (s style) assign(indent, unit, name, text string) []string {
	if line := name + " = " + s.quoted(text); kit.Columns(indent+line) <= s.width {
		return []string{line}
	}
	lines := []string{"flaky_parts = ["}
	for _, piece := range kit.QuotedPieces(text, s.width-kit.Columns(indent+unit+","), s.quoted) {
		lines = append(lines, unit+piece+",")
	}
	return append(lines, "]", name+s.code(` = "".join(flaky_parts)`))
}
