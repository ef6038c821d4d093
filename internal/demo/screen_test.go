package demo

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func shownAs(e Event, width int, colour bool) string {
	var out strings.Builder
	NewScreen(&out, width, colour).Show(e)
	_, text, _ := strings.Cut(out.String(), "\n") // The first line is blank.
	return text
}

func TestACommentReadsAsGitHubShowsIt(t *testing.T) {
	body := "<!-- flaketender:v1 status -->\n**Flaky.** See [the log](https://ci.example/1) of `a<b>. c` and a\\_b.\n\n" +
		"- one two three four five six seven --an-option-that-stays-whole\n\n" +
		"<details><summary>More</summary>\n\n```sh\nfor i in 1 2 3; do go test -count=1 ./... || exit; done\n" +
		"```\n\n</details>\n\n<sub>Edited</sub>"
	want := `bot commented on #1
  │ Flaky. See the log of ` + "`a<b>. c`" + ` and a_b.
  │ - one two three four five six seven
  │   --an-option-that-stays-whole
  │ More
  │     for i in 1 2 3; do go test -count=1 ./... || exit; done
  │ Edited
`
	e := Event{Kind: Commented, By: "bot", Number: 1, Body: body}
	if got := shownAs(e, 50, false); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	got := shownAs(e, 50, true)
	if !strings.Contains(got, "\x1b[1mFlaky.") || ansi.Strip(got) != strings.ReplaceAll(want, "`", "") {
		t.Errorf("in colour: %q", got)
	}
}

func TestAnEditShowsOnlyWhatIsNew(t *testing.T) {
	e := Event{
		Kind: Edited, By: "bot", Number: 1, Before: "Same. Old.\n\n```\na\n```\n\nKept.",
		Body: "Same. New.\n\n```\na\nb\n```\n\nKept.",
	}
	want := "bot edited its status comment on #1\n  │ New.\n  │     b\n"
	for _, colour := range []bool{false, true} {
		if got := ansi.Strip(shownAs(e, 0, colour)); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestAThreadCannotDriveTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2Jb\x1b]0;title\a\r\u009b\u202e &#27;[2J"
	body := hostile + "\n```\n" + hostile + "\n```"
	got := shownAs(Event{Kind: Opened, By: hostile, Text: hostile, Body: body, Diff: "+" + hostile}, 0, false)
	if strings.ContainsAny(got, "\x1b\a\r\u009b\u202e") || !strings.Contains(got, "ab") {
		t.Errorf("got %q", got)
	}
}
