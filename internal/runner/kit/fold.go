package kit

import (
	"cmp"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
)

// Start begins a remedy's edit of a file. It is for edits that take more than one step.
type Start func(*Source) *Edit

// Skipping is the Start of a quarantine. A key that is not empty says which test it is For.
func Skipping(note Note, key string) Start {
	return func(s *Source) *Edit {
		if key == "" {
			return s.Quarantine(note)
		}
		return s.Quarantine(note).For(key)
	}
}

// Prepend is Body for a formatter that would spread a block of one line once it grows. A mark of its own records the
// first break, and Refold takes them all back. With gap, a blank line follows the new ones.
func (s *Source) Prepend(start Start, open int, gap bool, lines ...string) ([]Change, error) {
	if spread, first, ok := s.spread(open); ok {
		changes, err := start(spread).Replace(first.Span, first.Text).Changes()
		if err != nil {
			return nil, err
		}
		after := len(s.Text) - s.Close(open)
		s = NewSource(s.Path, changes[0].Content)
		open = s.Enclosing(len(s.Text) - after)
	}
	if at := open + len(helperCall().FindString(s.Code[open:])); at > open {
		lines = append([]string{""}, lines...)
		if next := strings.TrimSpace(s.Text[at:s.NextLine(at)]); next != "" && next[0] != '}' {
			lines = append(lines, "")
		}
		return start(s).Insert(at, s.Indent(at-1), lines...).Changes()
	}
	next := s.SkipSpace(open + 1)
	below := next >= s.NextLine(open)
	if below && strings.HasPrefix(s.Code[next:], "}") {
		return start(s).Insert(s.NextLine(open), s.Indent(next)+s.BodyIndent(), lines...).Changes()
	}
	if gap && below && strings.TrimSpace(s.LineText(s.Line(open)+1)) != "" {
		lines = append(lines[:len(lines):len(lines)], "")
	}
	return start(s).Body(open, lines...).Changes()
}

// helperCall is Go's t.Helper() at the top of a block, where thelper wants it to stay.
var helperCall = Lazy(`^\{\s*\n\s*\w+(?:\.T\(\))?\.Helper\(\)[ \t\r]*\n`)

var bodyStart = Lazy(`(?m)^(?:\S.*\)[ \w*]*)?\{[ \t]*\r?\n\s*?^([ \t]+)\w+\b[^:]`)

// BodyIndent is one level of indentation as a function has it. IndentUnit could take that of a label such as public.
func (s *Source) BodyIndent() string { return cmp.Or(Group(bodyStart(), s.Code), s.IndentUnit()) }

// terminator ends a statement that has a line of its own.
func (s *Source) terminator() string {
	if path.Ext(s.Path) == ".go" {
		return ""
	}
	return ";"
}

// spread puts in all but the first break of a block that is laid out on one line in the usual way.
func (s *Source) spread(open int) (spread *Source, first Splice, ok bool) {
	end := s.Close(open)
	if end < 0 || end > s.LineEnd(open) {
		return s, first, false
	}
	outer := "\n" + s.Indent(open)
	if end == open+1 {
		return s, Splice{Span{open, end}, "{" + outer}, true
	}
	kept := s.terminator()
	parts := list.Map(s.Split(Span{open + 1, end}, ';'), func(part Span) string { return part.Of(s.Text) })
	if len(parts) == 0 || s.Text[open:end] != "{ "+strings.Join(parts, "; ")+kept+" " {
		return s, first, false
	}
	inner := outer + s.BodyIndent()
	text := strings.ReplaceAll(strings.Join(parts, kept+inner)+kept+outer, "\n", s.newline(open))
	head := Span{open, open + len("{ ")}
	return s.spliced([]Splice{{Span{head.To, end}, text}}), Splice{head, "{" + inner}, true
}

// Refold makes our marks in a block put it back on one line, if Prepend spread it and they are the last to go.
// It leaves out the mark of the spreading itself.
func (s *Source) Refold(open int, marks []Mark) (kept []Mark) {
	// A mark at a brace that code follows is one that Body wrote.
	if len(s.Marks(Span{open, open + 1})) == 0 || s.SkipSpace(open+1) < s.NextLine(open) {
		return marks
	}
	for _, m := range marks {
		if m.Line != s.Line(open) {
			m.Undo = NewSource(s.Path, m.Undo[0].Content).folded(open)
			kept = append(kept, m)
		}
	}
	return kept
}

func (s *Source) folded(open int) []Change {
	end := s.Close(open)
	if end < 0 || len(s.Marks(Span{open, end})) != 1 {
		return s.change()
	}
	// Comments and blocks that people have added since stay on their own lines.
	body, folded := s.Trim(open+1, end), s
	if text := body.Of(s.Text); text != "" && s.Text[open:end] == s.Bare[open:end] {
		lines := strings.Split(text, s.newline(open)+s.Indent(body.From))
		balanced := !Contains(body.Of(s.Code), "{\n", "(\n", ",\n", "{\r", "(\r", ",\r")
		if joined := strings.Join(lines, "; "[len(s.terminator()):]); balanced && !strings.Contains(joined, "\n") {
			folded = s.spliced([]Splice{{Span{body.From, end}, joined + " "}})
		}
	}
	if own := folded.Marks(Span{open, open + 1}); len(own) > 0 {
		return own[0].Undo
	}
	return s.change()
}
