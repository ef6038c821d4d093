package cli_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/testenv"
)

func TestGateRunsTheTests(t *testing.T) {
	testenv.Program(t, "sh")
	diceCheckout(t)
	const (
		failure = "--- FAIL: TestRoll (0.00s)\nFAIL\nFAIL\texample.com/dice\t0.1s\n"
		report  = `<testsuite name="example.com/dice"><testcase classname="example.com/dice" name="TestRoll"><failure/>` +
			`</testcase></testsuite>`
	)
	saveFile(t, "failed.log", failure)
	saveFile(t, "kept/report.txt", report)
	operate(t, 0, "wrote", "quarantine", "--test", "TestRoll", "--mode", "gate")
	for _, c := range []struct {
		reports, script string
		code            int
		want            string
	}{
		{"", `printf 'ok  \texample.com/dice\t0.1s\n'`, 0, "ok  \texample.com/dice"},
		{"", "cat failed.log >&2; exit 1", 0, "quarantined example.com/dice.TestRoll"},
		{"", "cat failed.log; exit 3", 1, "ended with exit 3"},
		{"", "cat failed.log; kill -9 $$", 1, "signal: killed"},
		{"", "echo no such module; exit 1", 1, "names no test that failed"},
		{"", "echo nothing to do", 2, "names no test"},
		{"out/**/*.xml", "mkdir -p out/a; cp kept/report.txt out/a/r.xml; cat failed.log; exit 1", 0,
			"1 read: 0 failed, 1 more"},
		{"out/**/*.xml", "exit 1", 2, "did not write it"},
		{"b.xml", "cp kept/report.txt b.xml; sed s/Roll/Other/ failed.log; exit 1", 1, "FAILED example.com/dice.TestOther"},
		{"c.xml", "cp kept/report.txt c.xml; head -n 1 failed.log; exit 1", 0, "quarantined"},
		{"d.xml", "cp kept/report.txt d.xml; grep -vx FAIL failed.log; exit 1", 1, "ended the process"},
	} {
		args := []string{"gate"}
		if c.reports != "" {
			args = append(args, c.reports)
		}
		operate(t, c.code, c.want, append(args, "--", "sh", "-c", c.script)...)
	}
	operate(t, 2, "no quotes around them all", "gate", "--", "go test ./...")
}

func TestAnEditByAComputedNameSaysSo(t *testing.T) {
	diceCheckout(t)
	saveFile(t, "f_test.go", "package dice\n\nimport (\n\t\"fmt\"\n\t\"testing\"\n)\n\nfunc TestF(t *testing.T) {\n"+
		"\tfor n := range 3 {\n\t\tt.Run(fmt.Sprintf(\"n%d\", n), func(t *testing.T) {\n\t\t\tt.Log(n)\n\t\t})\n\t}\n}\n")
	const only = " that applies only if a test runs as example.com/dice.TestF/n9"
	operate(t, 0, "Added a skip"+only, "quarantine", "--test", "TestF/n9")
	operate(t, 0, "Added a pin to seed 3"+only, "pin", "--test", "TestF/n9", "--seed", "DICE_SEED=3")
	operate(t, 0, "TestRoll is now skipped", "quarantine", "--test", "TestRoll")
}
