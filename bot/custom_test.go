package bot_test

import (
	"fmt"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestARunnerThatTheConfigDescribesIsTrackedAndSwept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{
		sweeps: true,
		files:  map[string]string{"shell/till.bats": "@test \"opens the drawer\" {\n}\n"},
		config: "paths:\n  - path: shell\n    runner: custom\n    command: run --junit {report} --name {test} {file}\n",
	})
	issue := w.open(triager, "The till's test is flaky", "It fails now and then.")
	w.say(issue, maintainer, `/flaky track test="till.bats.opens the drawer"`)
	for range 3 {
		for _, inside := range []string{"", `<failure message="it stuck"/>`} {
			w.commit()
			w.builds++
			const report = `<testsuite hostname="%d">` +
				`<testcase classname="till.bats" name="opens the drawer">%s</testcase></testsuite>`
			w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(fmt.Sprintf(report, w.builds, inside), sandbox.Job{}))
			w.step()
		}
	}
	w.contains(w.status(issue), "--name 'opens the drawer' shell/till.bats", "it stuck")
	if test := w.lastTask().Test; test.Runner != "custom" || test.File != "shell/till.bats" {
		t.Errorf("the sweep is of %+v", test)
	}
	if n := len(w.botPulls()); n > 0 {
		t.Errorf("%d pull requests for a runner with no skip", n)
	}
	w.contains(w.status(issue), "mode=gate")
	w.say(issue, maintainer, "/flaky quarantine mode=gate")
	w.merge(w.onlyOpenPull())
	w.contains(w.status(issue), "quarantined")
}
