package kit

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/testenv"
)

const longIssue = "https://github.com/some-organisation/some-project/issues/12345"

func TestMarksFitTheLine(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a.py", "a.js", "a.rb", "A.java", "a.php", "a.xml", "a.cc"}).Draw(t, "file")
		indent := strings.Repeat(" ", rapid.IntRange(0, 32).Draw(t, "indent"))
		text := indent + "it()" + rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "end")
		e := NewSource(name, []byte(text)).Quarantine(Note{IssueURL: longIssue})
		if rapid.Bool().Draw(t, "replace") {
			e.Inline(len(indent), rapid.StringMatching(`x[a-z é*+-]{0,90}x`).Draw(t, "text"))
		} else {
			e.Above(0, "", "skip()", "", "")
		}
		s := apply(t, e)
		for line := range strings.Lines(s.Text) {
			line = strings.TrimRight(line, "\r\n")
			if len(line) > narrowest && !strings.HasSuffix(line, "it()") && line != indent+"# "+longIssue {
				t.Fatalf("too long: %q", line)
			}
		}
		if got := s.Marks(s.Whole())[0].IssueURL; got != longIssue || lift(t, s, 0).Text != text {
			t.Fatalf("got %q and %q from\n%s", got, lift(t, s, 0).Text, s.Text)
		}
	})
}

func TestAWrappedMarkIsStable(t *testing.T) {
	e := NewSource("a.js", []byte("it()\n")).Quarantine(Note{IssueURL: longIssue}).For("a")
	s := apply(t, e.Above(0, "skip()", ""))
	wantText(t, s, "// flaketender:v1 quarantine sum="+checksum("skip")+" below=1 for=e8b7be >\n// "+longIssue+
		"\nskip()\n\nit()\n")
	for key, want := range map[string]int{"a": 1, "b": 0, "": 0} {
		if got := len(s.MarksFor(s.Whole(), key)); got != want {
			t.Errorf("%d marks are for %q", got, key)
		}
	}
}

func TestALongImportHasAShortMark(t *testing.T) {
	const text, statement = "class A {}\n", "import org.junit.jupiter.api.condition.DisabledIf;"
	s := apply(t, NewSource("A.java", []byte(text)).Quarantine(note).Import(0, "DisabledIf", statement+"\n").
		Above(0, "@DisabledIf"))
	if !strings.HasPrefix(s.Text, statement+" // flaketender:v1 import") || s.LineEnd(0) > 84 {
		t.Errorf("got\n%s", s.Text)
	}
	wantText(t, lift(t, s, 0), text)
}

func TestImportsShareTheBlankLinesOfTheirGroup(t *testing.T) {
	const text = "import os\n\n\ndef test_a(): pass\n"
	s := NewSource("a.py", []byte(text))
	s = apply(t, s.Quarantine(note).Import(s.Offset(2), "pytest", "\nimport pytest").Above(s.Offset(4), "@pytest.skip"))
	pin := s.Pin(seed, note).Import(s.Offset(3), "hypothesis", "import hypothesis")
	s = apply(t, pin.Above(strings.Index(s.Text, "def "), "@hypothesis.seed"))
	for first := range 2 {
		wantText(t, lift(t, lift(t, s, first), 0), text)
	}
}

func TestANoteIsCutToFit(t *testing.T) {
	n := Note{IssueURL: longIssue, Reason: "slow disk"}
	for columns, want := range map[int]string{79: n.Text(), 78: "Flaky: slow disk", 12: "Flaky: slow", 0: "Flaky"} {
		if got := n.Within(columns); got != want {
			t.Errorf("in %d columns it is %q, want %q", columns, got, want)
		}
	}
}
