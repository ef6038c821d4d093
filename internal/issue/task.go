package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	// lostInARow is how many lost sweeps make the bot wait for the schedule before it tries again.
	lostInARow = 2
	// askingGap keeps a machine that asks very often from spending an issue's budget in a day.
	askingGap = time.Hour
)

// TaskState is how far a sweep task has got.
type TaskState string

// The states of a task.
const (
	TaskQueued  TaskState = "queued"
	TaskRunning TaskState = "running"
	TaskDone    TaskState = "done"
	TaskLost    TaskState = "lost"
)

// Task is the sweeping of one test, from the request to the answer.
type Task struct {
	sweep.Task
	Key      string         `json:"key"`
	Platform flake.Platform `json:"platform,omitempty"`
	// PR and Commit are set for a sweep of a pull request, which is not evidence.
	PR     int    `json:"pr,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Command is the key of the command that asked for it, if one did.
	Command string `json:"order,omitempty"`

	State TaskState `json:"state"`
	Sweep string    `json:"sweep,omitempty"`
	// At is when it was queued, and later when it started.
	At      time.Time `json:"at"`
	EndedAt time.Time `json:"ended_at,omitzero"`
	URL     string    `json:"url,omitempty"`
	// Result has no trials, which are stored as runs.
	Result  *sweep.Result `json:"result,omitempty"`
	Problem string        `json:"problem,omitempty"`
	// Overhead is its share of the seconds that the CI job took besides the trials.
	Overhead int `json:"overhead,omitempty"`
}

// Cost is the seconds that a task took, or until that is known, may take.
func (t Task) Cost() int {
	switch {
	case t.Result != nil:
		return int(t.Result.Seconds) + t.Overhead
	case t.State == TaskLost:
		return t.Overhead
	default:
		return t.Seconds
	}
}

// Unfinished is true until a task is done or lost.
func (t Task) Unfinished() bool { return t.State == TaskQueued || t.State == TaskRunning }

// IsEvidence is true of a task whose trials are kept as runs.
func (t Task) IsEvidence() bool { return t.PR == 0 && !t.Bisect }

// Tasks are an issue's, oldest first.
type Tasks []Task

// AskedBy returns those of the command with a key.
func (tasks Tasks) AskedBy(key string) Tasks {
	return list.Filter(tasks, func(t Task) bool { return t.Command == key })
}

// Diagnosis returns the latest sweep that found a cause, or failing that, a scope that fails.
func (tasks Tasks) Diagnosis(test flake.Test) (best sweep.Result) {
	for _, t := range tasks {
		if t.Result == nil || !t.IsEvidence() || !flake.Same(t.Test, test) {
			continue
		}
		if t.Result.Cause != "" || best.Cause == "" && t.Result.FailsIn != "" {
			best = *t.Result
		}
	}
	return best
}

// keepFailing returns the last lost task if sweeps keep giving no answer. One lost sweep is just tried again.
func (tasks Tasks) keepFailing() (Task, bool) {
	var answeredAt time.Time
	for _, t := range tasks {
		if t.State == TaskDone {
			answeredAt = clock.Latest(answeredAt, t.EndedAt)
		}
	}
	lost := list.Filter(tasks, func(t Task) bool {
		return t.State == TaskLost && t.IsEvidence() && t.EndedAt.After(answeredAt)
	})
	lost = slices.CompactFunc(lost, func(a, b Task) bool { return a.Sweep == b.Sweep && a.Sweep != "" })
	if len(lost) < lostInARow {
		return Task{}, false
	}
	return lost[len(lost)-1], true
}

// Machines is what the repository has for running sweeps.
type Machines struct {
	// Reach lists the platforms that can be swept, the plainest and cheapest first.
	Reach []flake.Platform
	// WorkflowUnread is true when GitHub did not say whether the sweep workflow is there.
	WorkflowUnread bool
	SecondsToday   int
	// TickedAt is when the sweep schedule last fired.
	TickedAt time.Time
	// Asking is the platform of a machine outside Actions that is asking for work now.
	Asking *flake.Platform
}

func (tasks Tasks) facts(m Machines, trackedAt, now time.Time) policy.Sweeps {
	const minute = 60.0
	f := policy.Sweeps{
		Available: len(m.Reach) > 0, Reach: m.Reach, TodayMinutes: float64(m.SecondsToday) / minute, Asking: m.Asking,
	}
	for _, t := range tasks {
		f.IssueMinutes += float64(t.Cost()) / minute
		f.Pending = f.Pending || t.IsEvidence() && t.Unfinished()
		switch {
		case t.State == TaskLost:
			f.Lost++
		case t.State == TaskDone && t.IsEvidence():
			f.LastAt = clock.Latest(f.LastAt, t.At)
		}
	}
	if last, failing := tasks.keepFailing(); failing && !m.TickedAt.After(last.EndedAt) {
		f.Pending = true
	}
	// A machine that asks keeps a schedule of its own.
	f.Ticked = m.TickedAt.After(clock.Latest(f.LastAt, trackedAt)) || m.Asking != nil && !tasks.ranOn(*m.Asking, now)
	return f
}

func (tasks Tasks) ranOn(platform flake.Platform, now time.Time) bool {
	return slices.ContainsFunc(tasks, func(t Task) bool { return t.Platform == platform && now.Sub(t.At) < askingGap })
}
