package bot

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// askedRuns is the size of a sweep whose command gives none.
	askedRuns = 100
	// askedReplays is how often a seed that a command names is replayed.
	askedReplays = 10
	// minAskedTime is the least budget that a commanded sweep is worth starting with.
	minAskedTime = time.Minute
)

// sweepOnCommand queues the tasks of /flaky sweep or bisect, or of a pin that needs a seed.
func (i *issue) sweepOnCommand(ctx context.Context, o order, tests []int) (outcome, error) {
	if slices.ContainsFunc(i.tasks, func(t store.Task) bool { return t.Order == o.key() }) {
		return outcome{}, nil
	}
	known := filter(tests, func(n int) bool { return i.facts.Tests[n].Known })
	left := time.Duration((float64(i.cfg.Sweep.MinutesPerDay) - i.facts.Sweeps.TodayMinutes) * float64(time.Minute))
	switch {
	case !i.rec.Thread.Open:
		return refuse(message.Closed)
	case len(known) == 0:
		return refuse(message.NotFound{Test: i.rec.Subjects[tests[0]].Test})
	case left < minAskedTime && i.facts.Sweeps.Available:
		return refuse(message.NoBudget)
	}
	commit, problem, err := i.pullToSweep(ctx, o.PR)
	if problem != nil || err != nil {
		return outcome{answer: problem, state: store.CommandRefused}, err
	}
	var tasks []store.Task
	for _, n := range known {
		for _, platform := range i.platformsFor(n, o.Name == command.Sweep) {
			task := i.askedTask(o, n)
			task.Platform, task.Commit = platform, commit
			if commit == "" || i.runsOn(platform) != "" {
				tasks = append(tasks, task)
			}
		}
	}
	if len(tasks) == 0 {
		return refuse(message.NoSweeps)
	}
	for n, task := range tasks {
		record := o.action(i.rec.Number, string(policy.Sweep))
		record.Key, task.Seconds = record.Key+"-"+strconv.Itoa(n), int(left.Seconds())/len(tasks)
		i.visit.batched = n < len(tasks)-1
		if err := i.queue(ctx, record, task); err != nil {
			return outcome{}, err
		}
	}
	return outcome{}, i.assess(ctx)
}

func (i *issue) askedTask(o order, test int) store.Task {
	task, evidence := i.task(test), i.decision.Tests[test]
	task.Order, task.PR, task.Scope = o.key(), o.PR, evidence.Scope
	// The seeds that a close still waits for go first, so that sweeps on command can get through them all.
	task.Replay = first(distinctValues(slices.Concat(evidence.Unreplayed, evidence.Seeds)), shownSeeds)
	task.Runs, task.Diagnose = cmp.Or(o.Runs, askedRuns), o.PR == 0 && (i.facts.Tests[test].Finding.Cause == "" || o.Name == command.Pin)
	if o.PR != 0 {
		task.Runs = cmp.Or(o.Runs, evidence.Needed+len(task.Replay))
	}
	if o.Seed != "" {
		task.Runs, task.Diagnose = cmp.Or(o.Runs, askedReplays), false
		task.Replay = slices.Repeat([]flake.Seed{i.seedFor(test, o.Seed)}, min(task.Runs, askedRuns))
	}
	if o.Name == command.Bisect {
		task.Bisect, task.Good, task.Diagnose, task.Runs = true, o.Text, false, askedRuns
		task.Replay = first(distinctValues(slices.Concat(task.Replay, i.rec.Status.Tests[test].Seeds)), 1)
	}
	return task
}

// platformsFor picks a machine for each platform where the test failed, or for the first.
func (i *issue) platformsFor(test int, all bool) []flake.Platform {
	var machines []flake.Platform
	for _, streak := range i.decision.Tests[test].Streaks {
		if n := slices.IndexFunc(i.facts.Sweeps.Reach, func(p flake.Platform) bool { return p.Covers(streak.Platform) }); n >= 0 {
			machines = append(machines, i.facts.Sweeps.Reach[n])
		}
	}
	if !all {
		return first(machines, 1)
	}
	return distinct(machines)
}

// pullToSweep returns the commit of a pull request whose code may be run, or says why it may not.
func (i *issue) pullToSweep(ctx context.Context, number int) (commit string, problem message.Message, err error) {
	if number == 0 {
		return "", nil, nil
	}
	var pull github.Pull
	switch pull, err = i.gh.Pull(ctx, number); {
	case absent(err):
		return "", message.NoSuchPull{Number: number}, nil
	case err == nil && pull.HeadRepoID != i.ID:
		return "", message.ForkPR, nil
	default:
		return pull.HeadSHA, nil, err
	}
}

// answerSweeps tells whoever asked what came of a sweep that the status comment does not show.
func (i *issue) answerSweeps(ctx context.Context) error {
	for _, order := range ordersOf(i.tasks) {
		tasks := filter(i.tasks, func(t store.Task) bool { return t.Order == order })
		key := order + "-answer"
		if slices.ContainsFunc(tasks, unfinished) || i.facts.Said[key] {
			continue
		}
		var answers message.Several
		for _, t := range tasks {
			answers = append(answers, i.sweepAnswer(t))
		}
		action := store.Action{Number: i.rec.Number, Key: key, Kind: "reply", Reason: "A sweep that somebody asked for has ended."}
		if err := i.putUpWith(i.say(ctx, action, answers)); err != nil {
			return err
		}
	}
	return nil
}

func ordersOf(tasks []store.Task) []string {
	var orders []string
	for _, t := range tasks {
		orders = append(orders, t.Order)
	}
	return nonEmpty(orders)
}

func (i *issue) sweepAnswer(t store.Task) message.Message {
	switch {
	case t.State == store.TaskLost:
		return message.SweepLost{Problem: t.Problem}
	case t.Bisect:
		return message.Bisected{Result: *t.Result}
	case t.PR != 0:
		needed := i.cfg.Close.MinPasses
		if n := slices.IndexFunc(i.rec.Subjects, func(s store.Subject) bool { return flake.Same(s.Test, t.Test) }); n >= 0 {
			needed = i.decision.Tests[n].Needed
		}
		return message.SweptPR{Number: t.PR, Result: *t.Result, Needed: needed}
	default:
		return nil
	}
}
