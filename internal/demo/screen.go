package demo

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	defaultWidth = 100
	minWidth     = 40
	margin       = "  │ "
)

// Screen shows events to a person. A failed write is not worth stopping for.
type Screen struct {
	palette
	out   io.Writer
	width int
	// Brief cuts each post to a line and leaves out the status comment's text, which Issue shows at the end.
	Brief bool
	today time.Time
}

// NewScreen returns a screen of a width in columns, or of a default one for 0.
func NewScreen(out io.Writer, width int, colour bool) *Screen {
	width = min(max(cmp.Or(width, defaultWidth), minWidth), defaultWidth)
	return &Screen{palette: palette{colour}, out: out, width: width}
}

// Say shows the narrator's Markdown.
func (s *Screen) Say(markdown string) {
	for _, line := range s.lines(s.blocks(markdown), s.width) {
		fmt.Fprintln(s.out, line)
	}
}

// Show shows an event. Of an edit it shows only what is new.
func (s *Screen) Show(e Event) {
	if e.Kind == Chapter {
		fmt.Fprintf(s.out, "\n%s\n", s.paint(bold, "══ "+inert(e.Text)))
		return
	}
	if date := e.Time.Truncate(day); !date.Equal(s.today) && !s.Brief {
		s.today = date
		fmt.Fprintf(s.out, "\n%s\n", s.paint(faint, "── "+date.Format("Monday 2006-01-02")))
	}
	body := s.blocks(e.Body)
	switch {
	case s.Brief && isStatus(e.Body):
		body = nil
	case e.Kind == Edited:
		if body = news(s.blocks(e.Before), body); len(body) == 0 {
			return
		}
	}
	lines := s.lines(body, s.width-ansi.StringWidth(margin))
	if !s.Brief && e.Kind != Reacted && e.Kind != Labelled && e.Kind != Closed {
		fmt.Fprintln(s.out)
	}
	if s.Brief && len(lines) > 1 && !isBot(e.By) {
		joined := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
		lines = []string{ansi.Truncate(joined, s.width-ansi.StringWidth(margin), "…")}
	}
	fmt.Fprintln(s.out, s.headline(e))
	s.quote(append(lines, s.diff(e.Diff)...))
}

// Issue shows how an issue ended up.
func (s *Screen) Issue(issue Issue) {
	fmt.Fprintf(s.out, "\n%s %s\n", s.paint(bold, "Labels:"), cmp.Or(inert(strings.Join(issue.Labels, ", ")), "none"))
	if issue.Comment == "" {
		fmt.Fprintln(s.out, "No status comment: the bot does not take this for a flaky-test report.")
		return
	}
	fmt.Fprintln(s.out, s.paint(bold, "The status comment, at the end:"))
	s.quote(s.lines(s.blocks(issue.Comment), s.width-ansi.StringWidth(margin)))
}

func (s *Screen) quote(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(s.out, strings.TrimRight(s.paint(faint, margin)+line, " "))
	}
}

func isBot(login string) bool { return strings.HasPrefix(login, "flaketender") }

func (s *Screen) headline(e Event) string {
	who, text := s.paint(yellow, inert(e.By)), strings.Join(strings.Fields(inert(e.Text)), " ")
	if isBot(e.By) {
		who = s.paint(purple, inert(e.By))
	}
	switch e.Kind {
	case Opened:
		return fmt.Sprintf("%s opened issue #%d: %s", who, e.Number, s.paint(bold, text))
	case PullOpened:
		return fmt.Sprintf("%s opened pull request #%d: %s", who, e.Number, s.paint(bold, text))
	case Labelled:
		return fmt.Sprintf("%s labelled #%d: %s", who, e.Number, text)
	case Unlabelled:
		return fmt.Sprintf("%s took labels off #%d: %s", who, e.Number, text)
	case Edited:
		return fmt.Sprintf("%s edited its status comment on #%d", who, e.Number)
	case Reacted:
		return fmt.Sprintf("%s reacted with %s", who, text)
	case Commented:
		return fmt.Sprintf("%s commented on #%d", who, e.Number)
	case Closed:
		closed := fmt.Sprintf("closed #%d as %s", e.Number, strings.ReplaceAll(text, "_", " "))
		return fmt.Sprintf("%s %s", who, s.paint(green, strings.TrimSuffix(closed, " as ")))
	case Built:
		return s.paint(green, "CI") + " built the default branch again and again: " + text
	case Searched:
		return who + " ran flaketender reproduce --test " + text
	case Swept:
		return s.paint(green, "CI") + " ran the bot's sweep of " + text
	default:
		return fmt.Sprintf("%s %s #%d", who, e.Kind, e.Number)
	}
}

// diff shows the changed lines of a unified diff, under their files' names.
func (s *Screen) diff(unified string) (lines []string) {
	for line := range strings.Lines(inert(unified)) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\n"), "\t", "  ")
		name, header := strings.CutPrefix(line, "+++ b/")
		switch {
		case header:
			lines = append(lines, s.paint(faint, name+":"))
		case strings.HasPrefix(line, "+"):
			lines = append(lines, "  "+s.paint(green, line))
		case strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- a/"):
			lines = append(lines, "  "+s.paint(red, line))
		}
	}
	return lines
}
