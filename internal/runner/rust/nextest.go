package rust

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var nextestLine = kit.Lazy(`^(?:TRY (\d+) )?([A-Z][A-Z+-]+|FLAKY \d+/\d+) \[ *(?:([\d.]+)s)?\] (?:[(\[][ \d/─-]*[)\]] )*(\S+) +(\S+)$`)

// nextestStatus reads "FAIL [ 0.1s] binary path". The summary repeats the failures.
func (r *reader) nextestStatus(line string) bool {
	if r.nextest && strings.HasPrefix(line, "Summary [") {
		r.current, r.recapping, r.open = nil, true, false
		return true
	}
	if strings.HasPrefix(line, "Nextest run ID") {
		r.Close()
		r.nextest, r.open = true, true
		return true
	}
	if !strings.Contains(line, " [") || !nextestLine().MatchString(line) {
		return false
	}
	m := nextestLine().FindStringSubmatch(line)
	if slices.Contains([]string{"START", "SLOW", "DELAY", "RETRY", "SETUP"}, m[2]) || !r.nextest && !strings.Contains(line, "s] ") {
		return r.nextest
	}
	run := flake.Run{Test: newTest(m[4], m[5]), Outcome: flake.Passed}
	run.Seconds, _ = strconv.ParseFloat(m[3], 64) // A skip has none.
	r.nextest, r.current, r.open = true, nil, !r.recapping
	switch status := m[2]; {
	case strings.HasPrefix(status, "FLAKY") && r.recapping:
	case strings.HasPrefix(status, "FLAKY"):
		run.Flaky = true
		r.sink.Run(run, "")
	case status == "SKIP":
		run.Outcome = flake.Skipped
		r.sink.Run(run, "")
	case status == "PASS" || status == "LEAK":
		if earlier := r.find(run.Test); earlier != nil && m[1] != "" {
			earlier.run.Outcome, earlier.run.Flaky = flake.Passed, true
		} else {
			r.sink.Run(run, "")
		}
	default:
		r.current = r.failure(run.Test)
		r.current.run.Seconds = run.Seconds
		r.current.output.Add(meaning(status))
	}
	return true
}

// meaning spells out a failing status of nextest, which shortens it on a retry.
func meaning(status string) string {
	switch {
	case strings.Contains(status, "FAIL") || strings.Contains(status, "FL"):
		return ""
	case status == "TIMEOUT" || status == "TMT":
		return "nextest: timed out"
	}
	return "fatal error: ended by SIG" + strings.TrimPrefix(status, "SIG")
}
