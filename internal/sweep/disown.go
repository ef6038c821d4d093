package sweep

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// So many trials must all have failed before the plain command is asked.
	suspiciousRuns = 3
	// plainRuns times running, it must pass and a trial fail. Chance does that less than once in 5,000 at any rate.
	plainRuns = 5
)

// disown turns into trials that did not run those whose failures are of the sweep's own making, and reports whether
// there were any. Such a failure must name no cause, and reopen no issue.
func (j *job) disown(ctx context.Context) bool {
	s := j.stage
	l, seen := s.failing()
	if !seen || j.checked {
		return false
	}
	u := setup{stage: s, level: l, seed: s.badSeed(l), under: j.task.Under, aside: true}
	failures, passes := len(s.at(l, flake.Failed)), len(s.at(l, flake.Passed))
	var why error
	if u.under.Provokes() {
		why = j.crowdFought(ctx, u, proof.Count{Runs: failures + passes, Failed: failures})
	} else if j.checked = passes == 0 && failures >= suspiciousRuns; j.checked {
		why = j.differsFromPlain(ctx, u)
	}
	if why == nil {
		return false
	}
	undo := func(run *flake.Run) {
		if failed(*run) && run.Commit == s.commit {
			run.Outcome, run.Failure, run.Reason = flake.NotRun, nil, why.Error()
		}
	}
	for i := range s.samples {
		undo(&s.samples[i].Run)
	}
	for i := range j.result.Trials {
		undo(&j.result.Trials[i])
	}
	j.result.Finding, j.result.Narrow, j.stopReason = flake.Finding{}, false, why.Error()
	return true
}

// differsFromPlain runs the command that a person would, in turn with trials that have all failed so far. It is an
// error if only the trials fail.
func (j *job) differsFromPlain(ctx context.Context, u setup) error {
	s := u.stage
	u.replay, u.copies = true, 1
	c, err := runner.Command(s.project, s.spec(u, ""))
	if err != nil {
		return nil //nolint:nilerr // There is no command to differ from.
	}
	var runs []flake.Run
	for range plainRuns {
		if !j.passesPlainly(ctx, u) {
			return nil
		}
		if runs = j.batch(ctx, u, 1, never); !slices.ContainsFunc(runs, failed) {
			return nil
		}
	}
	return fmt.Errorf("it fails only as a sweep starts it (%s), and `%s` passes; "+
		"set that runner's command under paths in the config", runs[0].KnownFailure().Message, runner.Line(c))
}

func (j *job) passesPlainly(ctx context.Context, u setup) bool {
	s := u.stage
	c, err := runner.Command(s.project, s.spec(u, ""))
	if err != nil {
		return false
	}
	// It builds by itself, so its limit is no trial's.
	ctx, cancel := context.WithTimeout(ctx, j.limit(u)+firstAloneLimit)
	defer cancel()
	c.Bin, c.Env = "", append(c.Env, "GOTMPDIR="+s.temp)
	for _, step := range append(c.Before, c.Args) {
		exit, err := runProcess(ctx, s.process(c, step), filepath.Join(s.temp, outputFile))
		if err != nil || exit.Code != 0 {
			return false
		}
	}
	return true
}
