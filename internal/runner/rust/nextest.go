package rust

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var nextestLine = kit.Lazy(`^(?:TRY (\d+) )?([A-Z][A-Z+-]+|FLAKY \d+/\d+) \[ *(?:([\d.]+)s)?\] ` +
	`(?:[(\[][ \d/─-]*[)\]] )*(\S+) +(\S+)$`)

var partlyRun = kit.Lazy(`\] +(\d+)/(\d+) tests? run`)

// nextestStatus reads "FAIL [ 0.1s] binary path". The summary repeats the failures.
func (r *reader) nextestStatus(line string) bool {
	if r.nextest && strings.HasPrefix(line, "Summary [") {
		r.current, r.recapping, r.open = nil, true, false
		r.summary = new(kit.Counted(1, kit.Count(line, "failed", "timed", "exec")))
		if m := partlyRun().FindStringSubmatch(line); m != nil {
			r.summary.Ran, r.summary.Planned, r.summary.Mend = kit.Number(m[1]), kit.Number(m[2]), runEveryTest
		}
		return true
	}
	if strings.HasPrefix(line, "Nextest run ID") {
		r.end(r.summary)
		r.nextest, r.open = true, true
		r.run.Start()
		return true
	}
	m := kit.MatchIf(strings.Contains(line, " ["), nextestLine, line)
	if m == nil {
		return false
	}
	noResult := slices.Contains([]string{"START", "SLOW", "DELAY", "RETRY", "SETUP"}, m[2])
	if noResult || !r.nextest && !strings.Contains(line, "s] ") {
		return r.nextest
	}
	r.nextest, r.current, r.open = true, nil, !r.recapping
	r.nextestResult(newTest(m[4], m[5]), m[2], m[1] != "", kit.Seconds(m[3]))
	return true
}

func (r *reader) nextestResult(test flake.Test, status string, retried bool, took float64) {
	switch {
	case strings.HasPrefix(status, "FLAKY") && r.recapping:
	case strings.HasPrefix(status, "FLAKY"):
		r.run.Add(test, flake.Passed).Flaky = true
	case status == "SKIP":
		r.run.Add(test, flake.Skipped)
	case status == "PASS" || status == "LEAK":
		if earlier := r.find(test); earlier != nil && retried {
			earlier.Recover()
		} else {
			r.run.Add(test, flake.Passed).Seconds = took
		}
	default:
		r.current = r.failure(test)
		r.current.Seconds = took
		r.current.Write(meaning(status))
	}
}

// meaning spells out a failing status of nextest, which shortens it on a retry.
func meaning(status string) string {
	switch {
	case kit.Contains(status, "FAIL", "FL"):
		return ""
	case status == "TIMEOUT" || status == "TMT":
		return "nextest: timed out"
	}
	return "fatal error: ended by SIG" + strings.TrimPrefix(status, "SIG")
}
