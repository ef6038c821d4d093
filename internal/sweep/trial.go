package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/process"
)

const (
	// Unless a limit is given, the first trial of a level gets one of these, and
	// later ones hangFactor times the slowest so far, but at least minLimit.
	firstAloneLimit = 10 * time.Minute
	firstSuiteLimit = 2 * time.Hour
	hangFactor      = 10
	minLimit        = 2 * time.Minute
	// minHang is how long a trial that the budget cut short must have run to count as a hang.
	// It is also the minLimit of a search, which has little time.
	minHang = 20 * time.Second
	// A recipe makes a trial less than slowdown times as slow, and adds less than hangPauses of its longest pause.
	slowdown, hangPauses = 50, 20
	// giveUpAfter is how many trials in a row may fail to run the test before a level is left.
	giveUpAfter = 3
)

// never is the stopping rule of a batch that runs to its end.
func never(flake.Run) bool { return false }

func failed(run flake.Run) bool { return run.Failed() }

func passed(run flake.Run) bool { return run.Passed() }

// batch is trials, for a caller that wants the runs. They come in the order in which they ended.
func (j *job) batch(ctx context.Context, u setup, n int, enough func(flake.Run) bool) (runs []flake.Run) {
	if !u.aside {
		n = min(n, j.left())
	}
	u.under = cmp.Or(u.under, j.task.Under)
	err := j.trials(ctx, u, n, func(o *observation) bool {
		runs = append(runs, o.run)
		return enough(o.run)
	})
	if err != nil && !u.aside {
		if j.stopReason = err.Error(); len(runs) == 0 {
			j.recordUnstarted(u, err)
		}
	}
	return runs
}

// trials makes up to n trials, several at once if asked, and starts no more after one that enough accepts.
// The error says why it gave up.
func (j *job) trials(ctx context.Context, u setup, n int, enough func(*observation) bool) (gaveUp error) {
	if n <= 0 {
		return nil
	}
	u.stage = cmp.Or(u.stage, j.stage)
	if u.copies, gaveUp = j.copiesFor(ctx, u); gaveUp != nil {
		return gaveUp
	}
	if u.under.Conditions().Load {
		defer process.Load(ctx, u.stage.guard)()
	}
	var workers sync.WaitGroup
	idle := 0
	for worker := range min(n, u.copies) {
		workers.Go(func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			for n > 0 && ctx.Err() == nil {
				n--
				o, ok := j.trial(ctx, u, worker)
				if !ok {
					return
				}
				if idle++; o.run.Outcome != flake.NotRun {
					idle = 0
				}
				if idle >= max(giveUpAfter, u.copies) {
					gaveUp = errors.New(o.run.Reason)
				}
				if enough(o) || gaveUp != nil {
					n = 0
				}
			}
		})
	}
	workers.Wait()
	return gaveUp
}

// trial runs and records one trial. It is false if the trial was cut off and
// shows nothing. The caller holds mu, which is let go while the process runs.
func (j *job) trial(ctx context.Context, u setup, worker int) (*observation, bool) {
	other := u.rival
	if other != nil && j.Draw(2) == 1 {
		u.stage, other = other, u.stage
	}
	s := u.stage
	if !slices.Contains(j.stages, s) {
		j.stages = append(j.stages, s)
	}
	for fork := j.mayFork(u); ; fork = false {
		if !u.replay {
			u.seed = j.freshSeed(s.seedingUnder(u.under))
		}
		how := j.launchOf(u, worker, fork)
		j.mu.Unlock()
		o := s.observe(ctx, u, worker, how)
		j.mu.Lock()
		o.judge()
		believed := s.forks.done(o, other)
		if wasCut(ctx, o) {
			s.cut++
			return nil, false
		}
		// What a recipe seeds is not how the project does.
		asked := u.under.Conditions()
		refused := !asked.Seed && !asked.Order && believed && s.learn(o.run) && !u.replay
		if believed && !refused {
			j.keep(o)
			return o, true
		}
	}
}

// judge gives the observation its verdict.
func (o *observation) judge() {
	s := o.stage
	o.run = s.about(o).verdict(s.test)
	if f := o.run.Failure; f != nil && o.under.Conditions().Crowd && saysTaken(f) {
		o.run.Outcome, o.run.Failure, o.run.Reason = flake.NotRun, nil, fight(f).Error()
		o.fought = true
	}
}

// wasCut reports whether a trial was stopped from outside before it showed anything.
func wasCut(ctx context.Context, o *observation) bool {
	// A runner that is asked to stop may report anything, and exit with any code.
	if !errors.Is(ctx.Err(), context.Canceled) && (ctx.Err() == nil || !o.hung && o.err == nil) {
		return false
	}
	// Dropping every trial that the budget ends would hide just the ones that hang.
	slowest := o.stage.slowest[o.pace()]
	return !errors.Is(context.Cause(ctx), errBudget) || slowest == 0 || o.took < max(minHang, hangFactor*slowest)
}

func (j *job) keep(o *observation) {
	s := o.stage
	if passed(o.run) && !o.hung && o.with == nil && o.repeat == 0 {
		s.slowest[o.pace()] = max(s.slowest[o.pace()], o.took)
	}
	s.noteCost(o)
	if o.aside {
		return
	}
	if j.record(o.run, o.level); o.parent != nil {
		j.result.Forked++
	}
	for _, peer := range j.peers {
		peer.share(s.workspace, o)
	}
}

// limit is when a trial counts as hung.
func (j *job) limit(u setup) time.Duration {
	least := minLimit
	if u.aside {
		least = minHang
	}
	least += hangPauses * u.under.Conditions().Waits()
	slowest, unprovoked := u.stage.slowest[u.pace()], u.stage.slowest[pace{level: u.level}]
	switch {
	case j.TrialLimit > 0:
		return j.TrialLimit
	case u.repeat > 0:
		return firstSuiteLimit
	case slowest > 0:
		return max(least, hangFactor*slowest)
	case u.level != alone:
		return firstSuiteLimit
	case unprovoked > 0:
		return max(least, slowdown*unprovoked)
	}
	return firstAloneLimit
}
