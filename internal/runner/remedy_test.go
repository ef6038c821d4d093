package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

var issue = kit.Note{IssueURL: "https://github.com/o/r/issues/7"}

func TestRemediesStackAndLiftOneAtATime(t *testing.T) {
	original := monorepo()
	p, test := original, mustFind(t, original, "test_write")
	step := func(changes []kit.Change, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		p = changed(p, changes)
	}
	wantMarks := func(want string) {
		t.Helper()
		marks, err := Marks(p, test)
		var got []string
		for _, m := range marks {
			got = append(got, fmt.Sprint(m.Remedy, ":", m.Gate, ":", m.Seed, ":", m.IssueURL == issue.IssueURL))
		}
		if slices.Sort(got); err != nil || strings.Join(got, " ") != want {
			t.Fatalf("the marks are %q, %v; want %s", got, err, want)
		}
	}
	step(Quarantine(p, test, ModeSkip, issue))
	step(Quarantine(p, test, ModeGate, issue))
	step(Pin(p, test, flake.Seed{Value: "5", By: "MY_SEED"}, issue))
	wantMarks("pin:false:5:true quarantine:false::true quarantine:true::true")
	for _, mode := range []string{ModeSkip, ModeGate} {
		if _, err := Quarantine(p, test, mode, issue); !errors.Is(err, ErrMarked) || !errors.As(err, new(kit.Refusal)) {
			t.Errorf("a second %s gave %v", mode, err)
		}
	}
	if marks, err := Marks(p, mustFind(t, p, "test_io.test_read")); err != nil || len(marks) > 0 {
		t.Errorf("the neighbour has %+v, %v", marks, err)
	}
	step(Lift(p, test, flake.Quarantine))
	wantMarks("pin:false:5:true")
	step(Lift(p, test, flake.Pin))
	before, _ := original.Files(nil)
	if after, _ := p.Files(nil); !slices.Equal(before, after) || p.Text(test.File) != original.Text(test.File) {
		t.Errorf("left behind: %q\n%s", after, p.Text(test.File))
	}
	if _, err := Lift(p, test, flake.Pin); !errors.As(err, new(kit.Refusal)) {
		t.Errorf("lifting nothing gave %v", err)
	}
}

func TestAnUnclearNameIsRefusedAndGateIsOffered(t *testing.T) {
	p := monorepo()
	for _, name := range []string{"test_read", "test_generated_3"} {
		_, err := Quarantine(p, Parse(name, "pytest"), ModeSkip, issue)
		if !errors.As(err, new(kit.Refusal)) || !strings.Contains(err.Error(), "gate") {
			t.Errorf("%s gave %v", name, err)
		}
	}
	generated := Parse("tests/test_io.py::test_generated_3", "pytest")
	changes, err := Quarantine(p, generated, ModeGate, issue)
	if err != nil {
		t.Fatal(err)
	}
	lifted, err := Lift(changed(p, changes), generated, flake.Quarantine)
	if err != nil || len(lifted) != 1 || lifted[0].Content != nil {
		t.Errorf("lifting gave %q, %v", lifted, err)
	}
}

func TestTheGateFileFormatIsStable(t *testing.T) {
	changes, err := Quarantine(monorepo(), Parse("tests/test_net.py::test_read", ""), ModeGate, issue)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "testdata/gatefile.golden", changes[0].Path+"\n"+string(changes[0].Content))
}

func TestGate(t *testing.T) {
	p := monorepo()
	for _, name := range []string{
		"tests/test_net.py::test_read", "tests/test_io.py::TestFile::test_write[a]", "TestAdd/small",
	} {
		changes, err := Quarantine(p, mustFind(t, p, name), ModeGate, issue)
		if err != nil {
			t.Fatal(err)
		}
		p = changed(p, changes)
	}
	pytest := func(class, name string) string {
		return `<testsuites><testsuite name="pytest"><testcase classname="` + class + `" name="` + name +
			`"><failure message="no"/></testcase></testsuite></testsuites>`
	}
	goLog := func(subtest string) string {
		return "--- FAIL: TestAdd (0.00s)\n    --- FAIL: TestAdd/" + subtest + " (0.00s)\n        a_test.go:7: no\nFAIL\n" +
			"FAIL\texample.com/api/a\t0.1s\n"
	}
	listed := pytest("tests.test_net", "test_read")
	for report, want := range map[string]string{
		listed:                               "ok",
		pytest("tests.test_io", "test_read"): "failed",
		pytest("tests.test_net.TestC", "test_read"):       "failed",
		pytest("tests.test_net", "test_read_more"):        "failed",
		pytest("tests.test_net", "test_read[1]"):          "ok",
		pytest("tests.test_io.TestFile", "test_write[a]"): "ok",
		pytest("tests.test_io.TestFile", "test_write[b]"): "failed",
		goLog("small"): "ok",
		goLog("large"): "failed",
		goLog("small") + "FAIL\texample.com/api/b [build failed]\n":                                               "failed",
		"--- FAIL: TestAdd (0.00s)\nFAIL\nFAIL\texample.com/api/a\t0.1s\n":                                        "failed",
		`<testsuite name="s" errors="1"><error message="set-up"/><testcase classname="c" name="n"/></testsuite>`:  "failed",
		strings.TrimSuffix(listed, "</testsuite></testsuites>"):                                                   "error",
		strings.Replace(goLog("small"), "FAIL\nFAIL", "panic: no [recovered]\n\ngoroutine 7 [running]:\nFAIL", 1): "failed",
		"<testsuites/>": "error",
		"":              "error",
	} {
		gate, err := NewGate(p)
		if err != nil {
			t.Fatal(err)
		}
		got := "failed"
		if _, err = gate.Read(strings.NewReader(report), "", Origin{}); err != nil {
			got = "error"
		} else if gate.Verdict(nil).OK {
			got = "ok"
		}
		if got != want {
			t.Errorf("%s\ngave %s (%+v, %v), want %s", report, got, gate.Verdict(nil), err, want)
		}
	}
}

func TestABadGateFileIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeff{\"format\": 1,\r\n\"test\": {\"name\": \"a\"}}": "", `{"format": 2}`: "upgrade", `{"format": 1}`: "a.json",
		`{`: "a.json",
	} {
		_, err := NewGate(kit.Project{Tree: kit.MapTree{GateDir + "/a.json": content}})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", content, err)
		}
	}
}

func TestOfTwinsInAFileTheResolvedOneIsQuarantined(t *testing.T) {
	const spec = "\tIt(\"adds\", func() {\n\t})\n"
	for _, c := range []struct{ runner, file, first, second string }{
		{"ginkgo", "a_test.go", "package a\nvar _ = Describe(\"cart\", func() {\n" + spec, spec + "})\n"},
		{"ctest", "CMakeLists.txt", "if(WIN32)\nadd_test(adds a)\nelse()\n", "add_test(adds b)\nendif()\n"},
	} {
		p := kit.Project{Tree: kit.MapTree{c.file: c.first + c.second}}
		twins, err := List(p, flake.Test{Runner: c.runner, File: c.file})
		if err != nil || len(twins) != 2 {
			t.Fatalf("%s lists %+v, %v", c.runner, twins, err)
		}
		changes, err := Quarantine(p, twins[1], ModeSkip, issue)
		if err != nil || !strings.HasPrefix(string(changes[0].Content), c.first) {
			t.Errorf("%s: got %s, %v; want the first twin left alone", c.runner, changes, err)
		}
	}
}

func TestARefusalPointsToModeGateWhateverThePath(t *testing.T) {
	p := kit.Project{Tree: kit.MapTree{"gateway.test.js": "it.each([1])('adds %i', () => {})\n"}}
	_, err := Quarantine(p, mustFind(t, p, "adds %i"), ModeSkip, issue)
	const want = "as the runner prints it (gateway.test.js line 1); mode gate needs no edit to the test"
	if !strings.HasSuffix(fmt.Sprint(err), want) {
		t.Errorf("got %v", err)
	}
}
