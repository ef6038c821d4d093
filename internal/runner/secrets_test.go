package runner_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

func TestWhatIsReadHoldsNoSecret(t *testing.T) {
	const address = "postgres://ci:Leak@db"
	for _, text := range []string{
		`<testsuite><testcase name="a"><skipped message="no ` + address + `"/></testcase></testsuite>`,
		`<testsuite><testcase name="a"><failure message="no ` + address + `"/></testcase></testsuite>`,
		`<testsuite><testcase classname="` + address + `" name="[build failed]"><failure/></testcase></testsuite>`,
		"=== RUN   TestA\n    a_test.go:1: no " + address + "\n--- SKIP: TestA (0.00s)\nPASS\nok  \tm\t0.1s\n",
	} {
		var quoted []any
		reading, err := runner.Read(strings.NewReader(text), "", func(run flake.Run) {
			quoted = append(quoted, run.Reason, run.Failure)
		})
		got, _ := json.Marshal(append(quoted, reading))
		if err != nil || strings.Contains(string(got), "Leak") || !strings.Contains(string(got), "ci:***@db") {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
}
