package sweep

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// Unless a limit is given, the first trial of a level gets one of these, and
	// later ones hangFactor times the slowest so far, but at least minLimit.
	firstAloneLimit = 10 * time.Minute
	firstSuiteLimit = 2 * time.Hour
	hangFactor      = 10
	minLimit        = 2 * time.Minute
	// minHang is how long a trial that the budget cut short must have run to count as a hang.
	minHang = 20 * time.Second
	// giveUpAfter is how many trials in a row may fail to run the test before a level is left.
	giveUpAfter = 3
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
	mu         sync.Mutex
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
	j.spent += time.Since(began)
	if errors.Is(context.Cause(ctx), errBudget) {
		j.stopReason = errBudget.Error()
	} else if ctx.Err() != nil {
		j.stopReason = "interrupted"
	}
}

// never is the stopping rule of a batch that runs to its end.
func never(flake.Run) bool { return false }

func failed(run flake.Run) bool { return run.Failed() }

func passed(run flake.Run) bool { return run.Passed() }

// batch makes up to n trials, several at once if asked, and starts no more
// after one that enough accepts. It returns them in the order in which they ended.
func (j *job) batch(ctx context.Context, u setup, n int, enough func(flake.Run) bool) []flake.Run {
	var runs []flake.Run
	var workers sync.WaitGroup
	n, idle := min(n, j.left()), 0
	for worker := range min(n, max(1, j.Parallel)) {
		workers.Go(func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			for n > 0 && ctx.Err() == nil {
				n--
				run, _, ok := j.trial(ctx, u, worker)
				if !ok {
					return
				}
				if runs, idle = append(runs, run), idle+1; run.Outcome != flake.NotRun {
					idle = 0
				}
				if idle >= giveUpAfter {
					j.stopReason = run.Reason
				}
				if enough(run) || idle >= giveUpAfter {
					n = 0
				}
			}
		})
	}
	workers.Wait()
	return runs
}

// trial runs and records one trial. It is false if the trial was cut off and
// shows nothing. The caller holds mu, which is let go while the process runs.
func (j *job) trial(ctx context.Context, u setup, worker int) (flake.Run, *observation, bool) {
	s := j.stage
	if !u.replay {
		u.seed = j.freshSeed()
	}
	slowest, limit := s.slowest[u.level], j.limit(u.level)
	j.mu.Unlock()
	o := s.observe(ctx, u, worker, limit)
	j.mu.Lock()
	// A runner that is asked to stop may report anything, and exit with any code.
	if errors.Is(ctx.Err(), context.Canceled) || ctx.Err() != nil && (o.hung || o.err != nil) {
		// Dropping every trial that the budget ends would hide just the ones that hang.
		if !errors.Is(context.Cause(ctx), errBudget) || slowest == 0 || o.took < max(minHang, hangFactor*slowest) {
			return flake.Run{}, nil, false
		}
	}
	run := s.about(o).verdict(s.test)
	if passed(run) && !o.hung && u.with == nil {
		s.slowest[u.level] = max(s.slowest[u.level], o.took)
	}
	j.record(run, u.level)
	s.learn(run)
	for _, peer := range j.peers {
		peer.share(s.workspace, o)
	}
	return run, o, true
}

func (j *job) limit(l level) time.Duration {
	switch slowest := j.stage.slowest[l]; {
	case j.TrialLimit > 0:
		return j.TrialLimit
	case slowest > 0:
		return max(minLimit, hangFactor*slowest)
	case l == alone:
		return firstAloneLimit
	}
	return firstSuiteLimit
}

// freshSeed draws a seed that the job has not used, if there is one to be had.
func (j *job) freshSeed() flake.Seed {
	seeding := j.stage.seeding
	if !seeding.Supported {
		return flake.Seed{}
	}
	largest := cmp.Or(seeding.Max, math.MaxInt32)
	for {
		value := strconv.FormatInt(1+j.Draw(largest), 10)
		if !j.used[value] || int64(len(j.used)) >= largest {
			j.used[value] = true
			return flake.Seed{Value: value, By: seeding.By}
		}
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
	if j.task.Bisect || o.level == alone || o.replay || o.hung {
		return false
	}
	seeding := j.stage.seeding
	seededAlike := seeding.Supported == (o.seed.Value != "") && (!seeding.Supported || seeding.By == o.seed.By)
	return seededAlike && j.stage.drawn(o.level) < j.quota(o.level) && j.left() != 0
}

// recordUnstarted records a trial that could not even be started.
func (j *job) recordUnstarted(u setup, why error) {
	o := observation{setup: u, began: time.Now(), err: why}
	j.record(o.verdict(j.result.Test), u.level)
	j.stopReason = why.Error()
}

// tally fills in the result's counts.
func (j *job) tally() Result {
	r := j.result
	r.Runs, r.Seconds = len(r.Trials), j.spent.Round(time.Millisecond).Seconds()
	r.FailingSeeds, r.PassingSeeds = []string{}, []string{}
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
	// A seed that both failed and passed is a failing one.
	listed := map[string]bool{"": true}
	list := func(seeds *[]string, has func(flake.Run) bool) {
		for _, run := range r.Trials {
			if has(run) && !listed[run.Value] {
				*seeds, listed[run.Value] = append(*seeds, run.Value), true
			}
		}
	}
	list(&r.FailingSeeds, failed)
	// Seeds drawn before the test showed its own variable set something else.
	list(&r.PassingSeeds, func(run flake.Run) bool {
		return passed(run) && (run.Replay || j.stage.seeding.By == run.By || !flake.ValidSeedVariable(j.stage.seeding.By))
	})
	if r.Runs < j.task.Runs && !j.task.Bisect || j.stage == nil {
		r.Stopped = j.stopReason
	}
	if r.Trials == nil {
		r.Trials = []flake.Run{}
	}
	return r
}
