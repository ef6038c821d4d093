package exunit

import (
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// lineWidth is that of mix format.
const lineWidth = 98

var (
	configuredWidth = kit.Lazy(`\bline_length:\s*(\d+)`)
	trailingDo      = kit.Lazy(`\s+do$`)
	escapes         = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `#{`, `\#{`)
)

// tag fits a line that the formatter would otherwise break.
func (d definition) tag(indent string, width int, note kit.Note) string {
	return indent + `@tag skip: "` + note.Within(width-kit.Columns(d.Indent(d.at)+indent+`@tag skip: ""`)) + `"`
}

func widthFor(p kit.Project, file string) int {
	config, _ := p.Nearest(file, ".formatter.exs")
	if width := kit.Number(kit.Group(configuredWidth(), p.Text(config))); width > 0 {
		return width
	}
	return lineWidth
}

func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	d, err := outline.Only(p, t)
	if err != nil {
		return nil, err
	}
	width := widthFor(p, d.Path)
	if d.Shared == "" {
		return d.Quarantine(note).Above(d.at, d.tag("", width, note)).Changes()
	}
	// The loop runs as the module compiles, so the tag can depend on the title that it is about to give.
	title, ok := d.fullTitle()
	wanted := strings.TrimPrefix(function(d.Test), d.kind+" ")
	switch {
	case !ok || d.kind == "doctest" || strings.ContainsFunc(wanted, unicode.IsControl):
		return nil, kit.Unshared(d)
	case !strings.Contains(title, "#{"):
		return d.Quarantine(note).Above(d.at, d.tag("", width, note)).Changes()
	}
	head := `if "` + title + `" == "` + escapes.Replace(wanted) + `" do`
	lines := []string{head}
	if kit.Columns(d.Indent(d.at)+strings.TrimSuffix(head, " do")) > width {
		lines = []string{`if "` + title + `" ==`, `     "` + escapes.Replace(wanted) + `" do`}
	}
	// The formatter sets a block apart from its neighbours.
	above := strings.TrimSpace(d.LineText(d.Line(d.From) - 1))
	if above != "" && !kit.HasSuffix(above, " do", "->") && !strings.HasPrefix(above, "#") {
		lines = append([]string{""}, lines...)
	}
	lines = append(lines, d.tag("  ", width, note), "end", "")
	return d.Quarantine(note).For(function(d.Test)).Above(d.From, lines...).Changes()
}

// fullTitle returns the inside of a string that gives the titles of the describe block and the test.
func (d definition) fullTitle() (string, bool) {
	title := d.interpolated(d.titleCode)
	if around := kit.Last(d.scopes); around.title != "" {
		title = d.interpolated(around.titleCode) + " " + title
	}
	return title, !strings.Contains(title, "\n")
}

func (d definition) interpolated(code kit.Span) string {
	text := trailingDo().ReplaceAllString(strings.TrimSpace(code.Of(d.Bare)), "")
	if _, end, ok := d.StringAt(code.From); ok && text[0] == '"' && end == code.From+len(text) && len(text) > 1 {
		return text[1 : len(text)-1]
	}
	return "#{" + text + "}"
}
