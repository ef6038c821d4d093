// Package logtest lets a runner's tests read logs through the real engine.
package logtest

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/logscan"
	"github.com/flaketender/flaketender/internal/textfile"
)

// Result is all that a log gave.
type Result struct {
	logscan.Reading
	Runs []flake.Run
}

// Read reads a log with these runners' readers.
func Read(log string, runners ...kit.Runner) Result {
	var result Result
	tally := logscan.NewTally(runners, func(run flake.Run) { result.Runs = append(result.Runs, run) })
	_ = logscan.New(runners...).Scan(textfile.NewReader(strings.NewReader(log)), tally) // A string cannot fail to read.
	result.Reading = tally.Reading("log")
	return result
}

// Lines gives each run as "OUTCOME ID", followed by " flaky", " inherited",
// " kind=KIND" and " seed=[BY:]SEED" where they apply.
func (r Result) Lines() []string {
	var lines []string
	for _, run := range r.Runs {
		line := string(run.Outcome) + " " + run.Test.ID
		if run.Flaky {
			line += " flaky"
		}
		if run.Inherited {
			line += " inherited"
		}
		if run.Failure != nil {
			line += " kind=" + string(run.Failure.Kind)
		}
		if run.Value != "" {
			line += " seed=" + strings.TrimPrefix(run.By+":"+run.Value, ":")
		}
		lines = append(lines, line)
	}
	return lines
}
