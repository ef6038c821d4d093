package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner"
)

// gatedProject is a case with its folder "gate", in which some tests are quarantined in that mode.
func gatedProject(t *testing.T, name string, tests ...string) *project {
	t.Helper()
	t.Parallel()
	p := newProject(t, name, descriptions(t)[name], "gate")
	for _, test := range tests {
		p.flaketender(0, "", nil, "quarantine", "--mode", "gate", "--test", test)
	}
	return p
}

// gateSays runs gate, which must be red for the reason given, or green if there is none.
func (p *project) gateSays(reason string, args ...string) {
	p.t.Helper()
	var v runner.Verdict
	p.flaketender(min(1, len(reason)), "", &v, append([]string{"gate"}, args...)...)
	if !strings.Contains(strings.Join(append(v.Blocking, v.Problems...), "\n"), reason) {
		p.t.Errorf("gate %q gave %+v, want %q", args, v, reason)
	}
}

func (p *project) save(name, text string) {
	p.t.Helper()
	p.must(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func TestAGoSubtestExcusesNoFailureOfItsParents(t *testing.T) {
	p := gatedProject(t, "go", "TestTower/floor/creaks", "TestSilent/creaks", "TestQuits/creaks")
	const own = " may have failed apart from its quarantined subtest: it printed at tower_test.go:"
	for _, format := range []string{"-v=false", "-v", "-json"} {
		for where, reason := range map[string]string{
			"nowhere": "", "before": "TestTower" + own + "18", "cleanup": "TestTower" + own + "19",
			"between": "TestTower/floor" + own + "22", "after": "TestTower" + own + "25",
		} {
			p.gateSays(reason, "--", "env", "OWN="+where, "go", "test", "-vet=off", format, "-run=Tower", "./tower")
		}
	}
	p.gateSays("tower_test.go:45 can fail or end it", "--", "go", "test", "-vet=off", "-run=Quits", "./tower")
	silent := []string{"--", "go", "test", "-vet=off", "-run=Silent", "./tower"}
	p.gateSays("tower/tower_test.go:32 can fail or end it with no message", silent...)
	p.flaketender(0, "", nil, "quarantine", "--mode", "gate", "--test", "TestSilent")
	p.gateSays("", silent...)

	for line, reason := range map[string]string{"17": "", "25": "TestTower" + own + "25"} {
		const start = `<testcase classname="example.com/dice/tower" name="TestTower`
		p.save("report.xml", `<testsuite><properties><property name="go.version" value="go1"/></properties>`+
			start+`/floor/creaks"><failure/></testcase>`+start+`"><failure message="Failed">=== RUN   TestTower
    tower_test.go:`+line+`: words
--- FAIL: TestTower (0.00s)</failure></testcase></testsuite>`)
		p.gateSays(reason, "report.xml")

		// gotestsum's format testname ends each test before it prints the next.
		p.save("log", "=== RUN   TestTower/floor/creaks\n--- FAIL: TestTower/floor/creaks (0.00s)\n"+
			"FAIL tower.TestTower/floor/creaks (0.00s)\n=== RUN   TestTower\n    tower_test.go:"+line+": words\n"+
			"--- FAIL: TestTower (0.00s)\nFAIL tower.TestTower (0.00s)\nFAIL tower\n\nDONE 2 tests, 2 failures in 0.1s\n")
		p.gateSays(reason, "log")

		// Its format standard-verbose does not say that the parent goes on.
		p.save("log", "=== RUN   TestTower\n=== RUN   TestTower/floor\n=== RUN   TestTower/floor/creaks\n"+
			"--- FAIL: TestTower/floor/creaks (0.00s)\n--- FAIL: TestTower/floor (0.00s)\n    tower_test.go:"+line+
			": words\n--- FAIL: TestTower (0.00s)\nFAIL\nFAIL\texample.com/dice/tower\t0.1s\n")
		p.gateSays(reason, "log")
	}
}

func TestNodesReportAloneExcusesNothing(t *testing.T) {
	p := gatedProject(t, "node", "tower > creaks")
	const (
		report = "--test-reporter=junit --test-reporter-destination=report.xml "
		both   = report + "--test-reporter=spec --test-reporter-destination=stdout "
		hidden = "JUnit report leaves out the failure of a suite"
	)
	for _, c := range []struct{ where, options, reason string }{
		{"nowhere", both, ""},
		{"nowhere", report + "--test-name-pattern=stairs ", ""},
		{"beside", both, "tower failed apart"},
		{"apart", both, "stairs"},
		{"hook", both, "roof"},
		{"beside", report, hidden},
		{"apart", report, hidden},
		{"hook", report, hidden},
	} {
		command := "env OWN=" + c.where + " node --test " + c.options + "test/tower.test.js"
		p.gateSays(c.reason, append([]string{"report.xml", "--"}, strings.Fields(command)...)...)
	}
	p.gateSays(hidden, "report.xml")
}

func TestGateIsRedIfAScriptHasMoreToDo(t *testing.T) {
	p := gatedProject(t, "node", "bell > rings")
	const tests, later = "node --test test/bell.test.js", "`node lint.js` follows `node --test test/bell.test.js`"
	p.save("lint.js", "process.exit(1)\n")
	p.save("ci.sh", "set -e\n"+tests+"\nnode lint.js\n")
	p.save("package.json", `{"scripts": {"test": "`+tests+` && node lint.js", "last": "node -v && `+tests+`",
		"unit": "`+tests+`", "postunit": "node lint.js"}}`)
	for script, reason := range map[string]string{
		tests + " && node lint.js": later,
		tests + "; node lint.js":   later,
		"sh ci.sh":                 later,
		"npm test":                 later,
		"npm run unit":             later,
		"npm run last":             "",

		"for n in 1 2; do " + tests + " || exit 1; done":       "is in a loop",
		"cd . && " + tests + " || { node -v; exit 1; }":        "",
		tests + " > log; code=$?; cat log; rm log; exit $code": "",
	} {
		p.gateSays(reason, "--", "sh", "-c", script)
	}
}

func TestAnEditByAComputedNameIsNotCalledDone(t *testing.T) {
	for name, cases := range map[string]map[string]bool{
		"go":   {"TestSteps/n9": true, "TestSteps/topmost": false, "TestTower/floor": false},
		"node": {"test/tower.test.js > step n9": true, "roof > is dry": false},
	} {
		t.Run(name, func(t *testing.T) {
			p := gatedProject(t, name)
			for test, want := range cases {
				var got struct{ Unconfirmed bool }
				if p.flaketender(0, "", &got, "quarantine", "--test", test); got.Unconfirmed != want {
					t.Errorf("%s gave %+v", test, got)
				}
			}
		})
	}
}
