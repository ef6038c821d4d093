package sweep

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

var errBudget = errors.New("the time budget ran out")

// job is the work on one Task.
type job struct {
	*Sweeper
	task Task
	// stage is nil if the test cannot be run.
	stage  *stage
	result Result
	// peers are the jobs still to come, which a suite run may serve.
	peers []*job
	spent time.Duration
	// stopReason is the last reason for making fewer trials than were wanted.
	stopReason string
	used       map[string]bool
	// stages are those with a parent process that may still be running.
	stages []*stage
	// checked is true once trials that all failed have been compared with the plain command.
	checked bool
	mu      sync.Mutex
}

// left is how many more trials the task allows.
func (j *job) left() int { return cmp.Or(j.task.Runs, maxRuns) - len(j.result.Trials) }

// timed does some of the job's work against what remains of its budget.
func (j *job) timed(ctx context.Context, work func(context.Context)) {
	began := time.Now()
	if j.task.Seconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(j.task.Seconds)*time.Second-j.spent, errBudget)
		defer cancel()
	}
	work(ctx)
	for _, s := range j.stages {
		s.forks.retire(false)
	}
	j.spent += time.Since(began)
	if errors.Is(context.Cause(ctx), errBudget) {
		j.stopReason = errBudget.Error()
	} else if ctx.Err() != nil {
		j.stopReason = "interrupted"
	}
}

func (j *job) record(run flake.Run, l level) {
	run.Platform = j.Platform
	if s := j.stage; s != nil {
		run.Commit, run.Pinned = s.commit, s.pinned
		s.samples = append(s.samples, sample{run, l})
	}
	j.result.Trials = append(j.result.Trials, run)
	j.OnTrial(run)
}

// share counts another job's suite run, if this job would have made the very same one.
func (j *job) share(w *workspace, o *observation) {
	s := j.stage
	if s == nil || s.workspace != w || !j.wants(o) {
		return
	}
	own, err := runner.Command(w.project, s.spec(o.setup, o.scratch))
	if err != nil || runner.Line(own) != runner.Line(o.command) {
		return
	}
	// A crash is not laid on a test that merely ran alongside.
	o = s.about(o)
	if seen, _ := o.seen(s.test); seen.Passed() || seen.Failed() {
		j.record(o.verdict(s.test), o.level)
	}
}

// wants reports whether the job has room for a fresh suite run that is seeded as this one was.
func (j *job) wants(o *observation) bool {
	if !j.task.sweeps() || j.task.Under != o.under || o.level == alone || o.replay || o.hung {
		return false
	}
	seeding := j.stage.seeding
	seededAlike := seeding.Supported == (o.seed.Value != "") && (!seeding.Supported || seeding.By == o.seed.By)
	return seededAlike && j.stage.drawn(o.level) < j.quota(o.level) && j.left() != 0
}

// recordUnstarted records a trial that could not even be started.
func (j *job) recordUnstarted(u setup, why error) {
	u.under = j.task.Under
	o := observation{setup: u, began: time.Now(), err: why}
	j.record(o.verdict(j.result.Test), u.level)
	j.stopReason = why.Error()
}

// tally fills in the result's counts.
func (j *job) tally() Result {
	r := j.result
	if r.Forked > 0 {
		r.Starts = j.stage.forks.starts
	}
	r.Runs, r.Seconds = len(r.Trials), seconds(j.spent)
	for _, run := range r.Trials {
		switch run.Outcome {
		case flake.Passed:
			r.Passed++
		case flake.Failed:
			r.Failed++
		default:
			r.NotRun++
		}
	}
	r.FailingSeeds, r.PassingSeeds = j.seedsOf(r.Trials)
	if r.Runs < j.task.Runs && j.task.sweeps() || j.stage == nil && !j.task.Contrasts() {
		r.Stopped = j.stopReason
	}
	if r.Trials == nil {
		r.Trials = []flake.Run{}
	}
	return r
}

// seconds is a time as a result gives it.
func seconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
