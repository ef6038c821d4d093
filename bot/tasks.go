package bot

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

// lostInARow is how many lost sweeps make the bot wait for the schedule before it tries again.
const lostInARow = 2

func unfinished(t store.Task) bool {
	return t.State == store.TaskQueued || t.State == store.TaskRunning
}

func isEvidence(t store.Task) bool { return t.PR == 0 && !t.Bisect }

// lostLately returns the sweeps that were lost since the last one that answered.
func lostLately(tasks []store.Task) []store.Task {
	var answeredAt time.Time
	for _, t := range tasks {
		if t.State == store.TaskDone {
			answeredAt = clock.Latest(answeredAt, t.EndedAt)
		}
	}
	lost := filter(tasks, func(t store.Task) bool {
		return t.State == store.TaskLost && isEvidence(t) && t.EndedAt.After(answeredAt)
	})
	return slices.CompactFunc(lost, func(a, b store.Task) bool { return a.Sweep == b.Sweep && a.Sweep != "" })
}

// sweepProblem says why sweeps keep giving no answer. One lost sweep is just tried again.
func sweepProblem(tasks []store.Task) string {
	if lost := lostLately(tasks); len(lost) >= lostInARow {
		return lost[len(lost)-1].Problem
	}
	return ""
}

func (i *issue) sweepFacts(ctx context.Context) (facts policy.Sweeps, err error) {
	if facts.Reach, err = i.reach(ctx); err != nil {
		return facts, err
	}
	today, err := i.store.SweepSecondsToday(ctx, i.ID)
	if err != nil {
		return facts, err
	}
	facts.Available, facts.TodayMinutes = len(facts.Reach) > 0, minutes(today)
	for _, t := range i.tasks {
		facts.IssueMinutes += minutes(t.Cost())
		if isEvidence(t) {
			facts.Pending = facts.Pending || unfinished(t)
			if t.State == store.TaskDone {
				facts.LastAt = clock.Latest(facts.LastAt, t.At)
			}
		}
	}
	i.rec.SweptAt = facts.LastAt
	facts.Ticked = i.TickedAt.After(clock.Latest(facts.LastAt, i.rec.TrackedAt))
	if lost := lostLately(i.tasks); len(lost) >= lostInARow && !i.TickedAt.After(lost[len(lost)-1].EndedAt) {
		facts.Pending = true
	}
	if machine := i.visit.machine; machine != nil {
		// A planner keeps a schedule of its own.
		facts.Ticked = facts.Ticked || !slices.ContainsFunc(i.tasks, func(t store.Task) bool {
			return t.Platform == machine.platform && i.now().Sub(t.At) < plannerGap
		})
	}
	return facts, nil
}

// plannerGap keeps a machine that asks very often from spending an issue's budget in a day.
const plannerGap = time.Hour

func minutes(seconds int) float64 { return (time.Duration(seconds) * time.Second).Minutes() }

// queueOrder queues the sweep that the policy wants.
func (i *issue) queueOrder(ctx context.Context, record store.Action, action policy.Action) error {
	order := action.Order
	if machine := i.visit.machine; machine != nil && order.Platform != machine.platform {
		return nil
	}
	// The policy's key stays the same until a sweep answers, so a lost one needs a count beside it.
	record.Key += "-" + strconv.Itoa(len(filter(i.tasks, func(t store.Task) bool { return t.State == store.TaskLost })))
	task := i.task(action.Test)
	task.Runs, task.Seconds, task.Replay, task.Scope = order.Runs, order.Seconds, order.Replay, order.Scope
	task.FailedOn, task.Diagnose, task.Platform = order.FailedOn, order.Diagnose, order.Platform
	return i.queue(ctx, record, task)
}

func (i *issue) task(test int) store.Task {
	s := i.rec.Subjects[test]
	task := store.Task{Task: sweep.Task{Issue: i.rec.Number, Test: s.Test, SeedBy: i.seedFor(test, "").By, Narrow: i.rec.Status.Tests[test].Narrow}}
	// Once the failing seeds have been replayed, only this keeps the trials shuffled.
	task.Seeded = len(i.decision.Tests[test].Seeds) > 0
	if len(s.GoodSeeds) > 0 {
		task.Prove = s.GoodSeeds[0]
	}
	return task
}

func (i *issue) queue(ctx context.Context, record store.Action, task store.Task) error {
	if slices.ContainsFunc(i.tasks, func(t store.Task) bool { return t.Key == record.Key }) {
		return nil
	}
	task.Key = record.Key
	var then []store.Job
	if !i.visit.batched {
		then = append(then, i.job(jobDispatch, 0))
	}
	return i.repeatable(ctx, record, func() error {
		task.State = store.TaskQueued
		i.tasks = append(i.tasks, task)
		return i.store.QueueTask(ctx, i.ID, task, then...)
	})
}
