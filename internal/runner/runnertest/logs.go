// Package runnertest is what runners are tested with: logs through the real engine, and tables of edits and commands.
package runnertest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/logscan"
	"github.com/flaketender/flaketender/internal/testenv"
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

// ReadPaste is Read for a part of a log, so that being cut off is no problem.
func ReadPaste(log string, runners ...kit.Runner) Result {
	result := Read(log, runners...)
	result.Problems = slices.DeleteFunc(result.Problems, func(p string) bool { return strings.Contains(p, "is cut off") })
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

// Golden reads each file that a pattern matches, and compares what it gives with the
// file of the same name and the extension .want. The same log behind CI's
// timestamps, with CRLF line ends, must give the same.
func Golden(t *testing.T, pattern string, runners ...kit.Runner) {
	t.Helper()
	for file, log := range Samples(t, pattern) {
		got := Read(log, runners...).String()
		testenv.Golden(t, strings.TrimSuffix(file, filepath.Ext(file))+".want", got)
		const stamp = "2026-01-02T03:04:05.678Z "
		if dressed := Read(stamp+strings.ReplaceAll(log, "\n", "\r\n"+stamp), runners...).String(); dressed != got {
			t.Errorf("%s behind timestamps gives\n%s", file, dressed)
		}
	}
}

// Samples returns the files that a pattern matches, by path. There must be some.
func Samples(t testing.TB, pattern string) map[string]string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	samples := map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		samples[file] = string(data)
	}
	return samples
}

// String gives Lines with each run's details, and then the seeds and problems.
func (r Result) String() string {
	var text strings.Builder
	for i, line := range r.Lines() {
		run := r.Runs[i]
		if run.Test.Target != "" {
			line += " in " + strings.TrimSpace(run.Test.Wrapper+" "+run.Test.Target)
		}
		if run.Failure != nil {
			run.Reason = run.Failure.Message
		}
		text.WriteString(strings.TrimSuffix(line+"\n    "+run.Reason, "\n    ") + "\n")
	}
	for _, seen := range r.Seeds {
		fmt.Fprintln(&text, "seed:", seen.Runner, seen.Seed.Value, seen.Outcome)
	}
	for _, problem := range r.Problems {
		fmt.Fprintln(&text, "problem:", problem)
	}
	return text.String()
}

// Fuzz checks that readers give only whole runs, and names only tests with an id, whatever they are fed.
func Fuzz(f *testing.F, runners ...kit.Runner) {
	f.Fuzz(func(t *testing.T, text string) {
		for _, run := range Read(text, runners...).Runs {
			unexplained := run.Outcome == flake.Failed && run.Failure == nil
			unnamed := run.Test.ID == "" || run.Test.Runner == ""
			undecided := run.Outcome == "" || run.Flaky && run.Outcome != flake.Passed
			if unnamed || undecided || unexplained {
				t.Errorf("an incomplete run: %+v", run)
			}
		}
		for _, r := range runners {
			if test, ok := r.Parse(text); r.ID(test) == "" && ok {
				t.Errorf("%s read %q as a test with no id", r.Name, text)
			}
		}
	})
}
