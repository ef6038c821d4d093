package junit

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

// Known holds the runners' dialects. TestMain fills it in from outside the package, which the runners import.
var Known []*Dialect

func summarise(r io.Reader) (lines []string, err error) {
	problems, err := Read(r, Known, func(r Result) {
		line := fmt.Sprint(r.Name, " ", r.Outcome, " ", r.Failure, r.Reason)
		if r.Flaky {
			line += " flaky"
		}
		lines = append(lines, strings.TrimSpace(line))
	})
	return append(lines, texts(problems)...), err
}

func texts(problems []Problem) (all []string) {
	for _, p := range problems {
		all = append(all, p.Text)
	}
	return all
}

var reports = map[string][]string{
	`<testsuite tests="1" failures="0"><testcase name="a"/><testcase name="b"><skipped/>` +
		`<error message="no"/></testcase></testsuite>`: {"a passed",
		"b failed no"},
	`<TestSuite><TestCase Name="a" status="notrun"/><testcase name="b" result="skipped"/>` +
		`<testcase name="c" status="failed"/></TestSuite>`: {"a skipped notrun",
		"b skipped skipped", "c failed"},
	`<testsuite><testcase name="a"><flakyFailure><stackTrace>no</stackTrace></flakyFailure></testcase>` +
		`</testsuite>`: {"a passed no flaky"},
	`<testsuite><testcase name="a"><failure>1</failure>` +
		`</testcase><testcase name="a"><failure>2</failure></testcase><testcase name="a"/></testsuite>`: {"a failed 1",
		"a failed 2", "a passed"},
	`<testsuite><testcase name="a" classname="X">` +
		`<failure/></testcase><testcase name="a" classname="Y"/></testsuite>`: {"a passed",
		"a failed"},
	`<testsuites><testsuite><testcase name="a"><failure/></testcase></testsuite><testsuite>` +
		`<testcase name="a"/></testsuite></testsuites>`: {"a failed",
		"a passed"},
	"<?xml version=\"1.1\" encoding=\"UTF-16\"?><testcase name=\"café & " +
		"co\"><failure>a\x00&#0;\x1b&#x1B;&#233;</failure></testcase>": {"café & co failed a␛␛é"},
	`<testsuite name="S"><error type="E" message="no"/>` +
		`</testsuite>`: {
		`the suite "S" failed outside its tests: E no`,
	},
	`<testsuite tests="2"/>`: {
		`the suite "" counts 2 tests but lists none; check that the run finished`,
	},
	`<testsuite errors="1"><testcase name="a"/></testsuite>`: {"a passed",
		`the suite "" counts 1 failures but lists none; look for them in the runner's log`},
	`<testcase name="a"><rerunFailure message="x"/></testcase>`: {"a passed x flaky",
		`"a" is given as a pass, but has reruns that failed`},
}

func TestRead(t *testing.T) {
	for report, want := range reports {
		got, err := summarise(iotest.OneByteReader(strings.NewReader(report)))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", report, err, diff)
		}
	}
}

func TestCaseInheritsFromItsSuites(t *testing.T) {
	var got []Case
	_, err := Read(strings.NewReader(
		`<testsuites name="root"><testsuite name="A" file="a.rb"><properties><property name="p" value="1"/></properties>
		<testsuite name="B"><testcase name="x" classname="C" line="3"/></testsuite>
		<testcase name="y"/></testsuite></testsuites>`),
		nil, func(r Result) { got = append(got, r.Case) })
	want := []Case{
		{Name: "x", ClassName: "C", File: "a.rb", Line: 3, Suites: []string{"A", "B"}, Root: "root",
			Properties: map[string]string{"p": "1", "@file": "a.rb", "@line": "3"}},
		{Name: "y", File: "a.rb", Suites: []string{"A"}, Root: "root",
			Properties: map[string]string{"p": "1", "@file": "a.rb"}},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestNoCutLooksWhole(t *testing.T) {
	const whole = `<?xml version="1.0"?><testsuite><!-- c --><testcase name="a"/><testcase name="b"><failure>` +
		`<![CDATA[no &amp;]]></failure></testcase></testsuite>`
	for size := range len(whole) {
		got, err := summarise(strings.NewReader(whole[:size]))
		if !errors.As(err, new(DamageError)) || strings.Contains(fmt.Sprint(got), "b passed") {
			t.Errorf("%s: got %q, %v", whole[:size], got, err)
		}
	}
}

func TestDamage(t *testing.T) {
	for want, report := range map[string]string{
		"not a JUnit report": "<html><body>Sign in</body></html>",
		"closes nothing":     "<testsuite><testcase></testsuite>",
		"100 deep":           strings.Repeat("<testsuite>", maxDepth+1),
		"over 32 MB":         "<testsuite>" + strings.Repeat("x", maxToken+1),
	} {
		_, err := summarise(strings.NewReader(report))
		if !errors.As(err, new(DamageError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestSeconds(t *testing.T) {
	for text, want := range map[string]float64{
		"1.5": 1.5, "1,5": 1.5, "2,503.1": 2503.1, "1.7e-05": 1.7e-05, "0.2s": 0.2, "-3": 0, "NaN": 0, "": 0,
	} {
		if got := seconds(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for report := range reports {
		f.Add(report)
	}
	f.Add(`<testsuite/><?xml version="1.1"?>`)
	f.Fuzz(func(t *testing.T, report string) {
		got, err := summarise(strings.NewReader(report))
		slowly, _ := summarise(iotest.OneByteReader(strings.NewReader(report)))
		if err != nil && !errors.As(err, new(DamageError)) || !cmp.Equal(got, slowly) {
			t.Errorf("got %q, %v, and a byte at a time %q", got, err, slowly)
		}
	})
}
