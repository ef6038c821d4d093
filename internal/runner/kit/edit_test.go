package kit

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/testenv"
)

var (
	note = Note{IssueURL: "https://github.com/o/r/issues/7"}
	seed = flake.Seed{Value: "0"}
)

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func apply(t fataler, e *Edit) *Source {
	t.Helper()
	changes, err := e.Changes()
	if err != nil {
		t.Fatalf("editing %q: %v", e.source.Text, err)
	}
	return NewSource(changes[0].Path, changes[0].Content)
}

// lift undoes the nth of our marks.
func lift(t fataler, s *Source, n int) *Source {
	t.Helper()
	marks := s.Marks(s.Whole())
	if n >= len(marks) {
		t.Fatalf("%d marks in\n%s", len(marks), s.Text)
	}
	return NewSource(s.Path, marks[n].Undo[0].Content)
}

func skipPython(s *Source, name string) *Edit {
	e := s.Quarantine(note).Above(strings.Index(s.Code, "def "+name+"("), "@pytest.mark.skip(reason="+note.Quoted()+")")
	if !strings.Contains(s.Code, "import pytest") {
		e.Import(0, "pytest", "import pytest")
	}
	return e
}

func replaceText(s *Source, pairs ...string) *Source {
	return NewSource(s.Path, []byte(strings.NewReplacer(pairs...).Replace(s.Text)))
}

func wantText(t *testing.T, s *Source, want string) {
	t.Helper()
	if s.Text != want {
		t.Errorf("got\n%s\nwant\n%s", s.Text, want)
	}
}

const twoTests = "def test_a():\n    pass\n\ndef test_b():\n    pass\n"

// Files in users' repositories hold these exact texts, so they must stay readable.
func TestMarkFormatIsStable(t *testing.T) {
	python := apply(t, skipPython(NewSource("a.py", []byte("def test_a(): pass\n")), "test_a"))
	wantText(t, python, `import pytest  # flaketender:v1 import name=pytest sum=d074cc
# flaketender:v1 quarantine sum=60a72d https://github.com/o/r/issues/7
@pytest.mark.skip(reason="Flaky: https://github.com/o/r/issues/7")
def test_a(): pass
`)
	const script = "  // flaketender:v1 quarantine was=it now=it.skip https://github.com/o/r/issues/7\n  it.skip('a', f)\n"
	plain := lift(t, NewSource("a.js", []byte(script)), 0)
	wantText(t, plain, "  it('a', f)\n")
	wantText(t, apply(t, plain.Quarantine(note).Within(100).Replace(Span{2, 4}, "it.skip")), script)
}

func TestASharedImportGoesWithItsLastUser(t *testing.T) {
	both := apply(t, skipPython(apply(t, skipPython(NewSource("a.py", []byte(twoTests)), "test_a")), "test_b"))
	for first := range 2 {
		one := lift(t, both, first)
		if !strings.Contains(one.Code, "import pytest") {
			t.Errorf("the import went too early:\n%s", one.Text)
		}
		wantText(t, lift(t, one, 0), twoTests)
	}
}

func TestAnImportThatPeopleNowUseStays(t *testing.T) {
	s := apply(t, skipPython(NewSource("a.py", []byte(twoTests)), "test_a"))
	wantText(t, lift(t, replaceText(s, "pass", "pytest.fail()"), 0),
		"import pytest\n"+strings.ReplaceAll(twoTests, "pass", "pytest.fail()"))
}

func TestUndoOutlastsAFormatter(t *testing.T) {
	python := apply(t, skipPython(NewSource("a.py", []byte(twoTests)), "test_b"))
	wantText(t, lift(t, replaceText(python, `(reason="`, "(\n    reason='now ", `7")`, "7',\n)"), 0), twoTests)

	table := NewSource("a.js", []byte("it.each(xs)('a', f)\n"))
	script := apply(t, table.Quarantine(note).Replace(Span{0, 7}, "it.skip.each"))
	wantText(t, lift(t, replaceText(script, "\nit.skip.each", "\nit\n  .skip\n  .each"), 0), "it.each(xs)('a', f)\n")
}

func TestAMarkLeftBehindUndoesNothing(t *testing.T) {
	python := apply(t, skipPython(NewSource("a.py", []byte(twoTests)), "test_a"))
	script := NewSource("a.js", []byte("it('a', f)\nit.skip('b', f)\n"))
	script = apply(t, script.Quarantine(note).Replace(Span{0, 2}, "it.skip"))
	for _, s := range []*Source{
		replaceText(python, "@pytest.mark.skip(reason="+note.Quoted()+")\n", ""),
		replaceText(script, "it.skip('a'", "it('a'"),
		NewSource("a.py", []byte("'''\n"+python.Text+"'''\n")),
	} {
		if marks := s.Marks(s.Whole()); len(marks) > 0 {
			t.Errorf("found %+v in\n%s", marks, s.Text)
		}
	}
}

func TestMarksBelongToOneSpan(t *testing.T) {
	s := apply(t, skipPython(NewSource("a.py", []byte(twoTests)), "test_b"))
	first, decorator := strings.Index(s.Code, "def test_a"), strings.Index(s.Code, "@")
	if marks := s.Marks(Span{first, s.blockEnd(first)}); len(marks) != 0 || s.Ours(Span{first, first}) {
		t.Errorf("the neighbour has %+v", marks)
	}
	marks := s.Marks(Span{decorator, len(s.Text)})
	if len(marks) != 1 || marks[0].IssueURL != note.IssueURL || !s.Ours(Span{decorator, decorator}) {
		t.Errorf("the test has %+v", marks)
	}
}

func TestBodyAndCut(t *testing.T) {
	for text, want := range map[string]string{
		"func T() { // c\n\tf()\n}\n": "\n\tskip()\n\tf()\n}\n",
		"func T() {\n}\n":             "\n\tskip()\n}\n",
		"func T() { f() }":            "\nfunc T() { skip(); f() }",
	} {
		s := apply(t, NewSource("a.go", []byte(text)).Quarantine(note).Body(strings.Index(text, "{"), "skip()"))
		if !strings.HasSuffix(s.Text, want) {
			t.Errorf("%q became %q", text, s.Text)
		}
		wantText(t, lift(t, s, 0), text)
	}
	s := NewSource("a.go", []byte("a()\n\tskip(); // why\nb(); skip()\n"))
	theirs := s.Theirs(flake.Quarantine, 5, s.Cut(Span{5, 11}), s.Cut(Span{25, 31}))
	if got := string(theirs.Undo[0].Content); got != "a()\nb(); \n" || theirs.Line != 2 || theirs.Ours {
		t.Errorf("got %q from %+v", got, theirs)
	}
}

func TestUnsafePlacesAreRefused(t *testing.T) {
	s := NewSource("a.py", []byte("x = '''\ntext''' + \\\n  y\n"))
	for _, e := range []*Edit{
		s.Pin(seed, note).Above(s.Offset(2), "f()"), s.Pin(seed, note).Above(s.Offset(3), "f()"),
		s.Pin(seed, note).Insert(1, "", "f()"), s.Pin(seed, note).Above(0, "f("),
	} {
		if changes, err := e.Changes(); !errors.As(err, new(Refusal)) {
			t.Errorf("got %q, %v", changes, err)
		}
	}
}

func TestACreatedFileIsDeleted(t *testing.T) {
	p := Project{Tree: MapTree{}}
	rspec, _ := p.OpenOrNew(".rspec")
	config, _ := p.OpenOrNew("jasmine.json")
	lines, _ := rspec.Pin(seed, note).Insert(0, "", "--seed 0").Changes()
	object, _ := config.Pin(seed, note).SetJSON("0", "env", "seed")
	for _, change := range []Change{lines[0], object[0]} {
		s := NewSource(change.Path, change.Content)
		if marks := s.Marks(s.Whole()); len(marks) != 1 || marks[0].Seed != "0" || marks[0].Undo[0].Content != nil {
			t.Errorf("%s has %+v", s.Text, marks)
		}
	}
}

func TestSetJSON(t *testing.T) {
	for _, text := range []string{
		`{}`, "{\n}\n", `{"a":[1,{"env":2}],"env":{}}`, "{\r\n\t\"env\": {\r\n\t\t\"random\": true\r\n\t}\r\n}",
		`{ "env": { "seed": null }, "b": "}," }`, `{"env": {"x": 1, "seed": "a \" b" }}`,
	} {
		changes, err := NewSource("a.json", []byte(text)).Pin(seed, note).SetJSON(`"03"`, "env", "seed")
		if err != nil {
			t.Fatal(text, err)
		}
		var got struct{ Env struct{ Seed string } }
		if err := json.Unmarshal(changes[0].Content, &got); err != nil || got.Env.Seed != "03" {
			t.Errorf("%s became %s: %v", text, changes[0].Content, err)
		}
		wantText(t, lift(t, NewSource("a.json", changes[0].Content), 0), text)
	}
	for _, text := range []string{``, `[]`, `{"a":`, `{"env": 1}`} {
		_, err := NewSource("a.json", []byte(text)).Pin(seed, note).SetJSON("1", "env", "seed")
		if !errors.As(err, new(Refusal)) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestEditsUndoInAnyOrder(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a.py", "a.js", "a.rb", "A.java", "a.php", "a.xml"}).Draw(t, "file")
		line := rapid.SampledFrom([]string{"", "\tit(b, it)", "  it('é') it.skip", "it(random)"})
		lines := rapid.SliceOfN(line, 0, 5).Draw(t, "lines")
		text := strings.Join(append(lines, "it()"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "break")) +
			rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "end")
		saved := rapid.SampledFrom(append([]encoding{{}}, encodingsWithBOM...)).Draw(t, "encoding")
		s := NewSource(name, saved.encode(text))
		edits := rapid.IntRange(1, 4).Draw(t, "edits")
		for range edits {
			var calls []int
			for at := range s.Code {
				if strings.HasPrefix(s.Code[at:], "it(") {
					calls = append(calls, at)
				}
			}
			at, e := rapid.SampledFrom(append(calls, len(s.Text))).Draw(t, "at"), s.Pin(seed, note)
			switch {
			case at == len(s.Text):
				e.Insert(at, "", "last(", ")")
			case rapid.Bool().Draw(t, "replace"):
				e.Replace(Span{at, at + 2}, "it.skip")
			case strings.Contains(s.Code, "import random"):
				e.Above(at, "random.seed(0)")
			default:
				e.Above(at, "random.seed(0)").Import(0, "random", "import random")
			}
			s = apply(t, e)
		}
		for ; edits > 0; edits-- {
			s = lift(t, s, rapid.IntRange(0, edits-1).Draw(t, "undo"))
		}
		if !bytes.Equal(s.change()[0].Content, saved.encode(text)) {
			t.Fatalf("%q came back as %q", text, s.Text)
		}
	})
}

// FuzzEdit checks that no note escapes its string or comment, and that an edit is refused or exactly reversible.
func FuzzEdit(f *testing.F) {
	names := slices.Sorted(maps.Keys(maskSamples))
	for i, name := range names {
		f.Add(uint8(i), "f(x)\n"+maskSamples[name], uint16(0), uint8(1), "\"\n*/ ?> --> #{x} ${x} \\u000a", "https://a/b--c")
		f.Add(uint8(i), maskSamples[name], uint16(7), uint8(0), "why", "https://a/\n*/")
	}
	f.Fuzz(func(t *testing.T, file uint8, text string, at uint16, width uint8, reason, url string) {
		s, note := NewSource(names[int(file)%len(names)], []byte(text)), Note{url, reason}
		if len(s.Marks(s.Whole())) > 0 || strings.Contains(s.Text, markPrefix) {
			return
		}
		if strings.ContainsAny(note.Text(), "\"'`\\\n\r$#{}%@*<>?\u2028") {
			t.Fatalf("the note reads %q", note.Text())
		}
		from := min(int(at), len(s.Text))
		s.blockEnd(from)
		for _, e := range []*Edit{
			s.Quarantine(note).Above(from, "skip("+note.Quoted()+")"),
			s.Quarantine(note).Replace(Span{from, min(from+int(width), len(s.Text))}, "x.skip"),
		} {
			if changes, err := e.Changes(); err == nil {
				if back := lift(t, NewSource(s.Path, changes[0].Content), 0); string(back.change()[0].Content) != text {
					t.Fatalf("%q became %q and came back as %q", text, changes[0].Content, back.Text)
				}
			}
		}
	})
}

func TestAnImportIsNotKeptByAnotherOfOurs(t *testing.T) {
	const text = "def test_a(): pass\n"
	s := NewSource("a.py", []byte(text))
	s = apply(t, s.Quarantine(note).Import(0, "unittest", "import unittest").Above(0, "@unittest.skip"))
	pin := s.Pin(flake.Seed{Value: "1"}, note).Import(0, "mock", "from unittest import mock")
	s = apply(t, pin.Above(strings.Index(s.Text, "def "), "@mock.patch"))
	wantText(t, lift(t, lift(t, s, 0), 0), text)
}
