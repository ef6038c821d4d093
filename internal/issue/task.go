package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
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
	// Job is the CI job that failed, on whose leg it is to run.
	Job string `json:"job,omitempty"`
	// Weight and Setup are those of its machine.
	Weight int `json:"weight,omitempty"`
	Setup  int `json:"setup,omitempty"`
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
	// Ran is the platform and the commit that its report gave.
	Ran policy.Swept `json:"ran,omitzero"`
	// Result has no trials, which are stored as runs.
	Result  *sweep.Result `json:"result,omitempty"`
	Problem string        `json:"problem,omitempty"`
	// TookTheDay is true of a lost one that left too few of the day's minutes to try again.
	TookTheDay bool `json:"took_the_day,omitempty"`
	// Overhead is its share of the seconds that the CI job took besides the trials.
	Overhead int `json:"overhead,omitempty"`
}

// Machine is the one that it was priced for.
func (t Task) Machine() policy.Machine {
	return policy.Machine{Platform: t.Platform, Weight: max(1, t.Weight), Setup: t.Setup}
}

// Took is the seconds that an ended task's trials took.
func (t Task) Took() int {
	if t.Result == nil {
		return 0
	}
	return int(t.Result.Seconds)
}

// Cost is the seconds that are billed for a task, or until that is known, may be.
func (t Task) Cost() int {
	if t.Unfinished() {
		return t.Machine().Price(t.Seconds)
	}
	return (t.Took() + t.Overhead) * t.Machine().Weight
}

// Unfinished is true until a task is done or lost.
func (t Task) Unfinished() bool { return t.State == TaskQueued || t.State == TaskRunning }

// IsEvidence is true of a task whose trials are kept as runs.
func (t Task) IsEvidence() bool { return t.PR == 0 && !t.Bisect }

// informs is true of a task whose answer the policy reads.
func (t Task) informs() bool { return t.IsEvidence() || t.Contrasts() }

// Tasks are an issue's, oldest first.
type Tasks []Task

// AskedBy returns those of the command with a key.
func (tasks Tasks) AskedBy(key string) Tasks {
	return list.Filter(tasks, func(t Task) bool { return t.Command == key })
}

// Diagnosis returns the latest sweep that found a cause, or failing that, a scope that fails.
func (tasks Tasks) Diagnosis(s Subject) (best sweep.Result) {
	for _, t := range tasks {
		if t.Result == nil || !t.IsEvidence() || !s.Is(t.Test) {
			continue
		}
		if t.Result.Cause != "" || best.Cause == "" && t.Result.FailsIn != "" {
			best = *t.Result
		}
	}
	return best
}

// FileOf returns the file in which a sweep of the default branch last found a test, or "".
func (tasks Tasks) FileOf(s Subject) (file string) {
	for _, t := range tasks {
		if t.Result != nil && t.Result.Test.Resolved && t.IsEvidence() && s.Is(t.Test) {
			file = t.Result.Test.File
		}
	}
	return file
}

// findings returns what the searches and the contrasts of a test found.
func (tasks Tasks) findings(s Subject) (searches []policy.Search, contrasts []policy.Contrast) {
	for _, t := range tasks {
		switch {
		case t.Result == nil || !s.Is(t.Test):
		case t.Result.Contrast != nil:
			contrasts = append(contrasts, policy.Contrast{Contrast: *t.Result.Contrast, Swept: t.Ran, Of: t.After, PR: t.PR})
		case t.Result.Reproduction != nil && t.IsEvidence():
			searches = append(searches, policy.Search{Reproduction: *t.Result.Reproduction, Swept: t.Ran})
		}
	}
	return searches, contrasts
}

// OfLatestCommit returns, of the ended contrasts of one pull request, one for each test and platform on the last
// commit that had any. Its counts are those of all attempts at that commit.
func (tasks Tasks) OfLatestCommit() (pooled Tasks) {
	for _, t := range tasks {
		if t.After != tasks[len(tasks)-1].After {
			continue
		}
		n := slices.IndexFunc(pooled, func(p Task) bool { return p.Test.ID == t.Test.ID && p.Platform == t.Platform })
		if n < 0 {
			pooled = append(pooled, t)
			continue
		}
		result := *t.Result
		result.Contrast = new(proof.Pool([]proof.Contrast{*pooled[n].Result.Contrast, *result.Contrast}))
		t.Result = &result
		pooled[n] = t
	}
	return pooled
}

// keepFailing returns the last lost task if sweeps keep giving no answer. One is just tried again, if it can be.
func (tasks Tasks) keepFailing() (Task, bool) {
	var answeredAt time.Time
	for _, t := range tasks {
		if t.State == TaskDone {
			answeredAt = clock.Latest(answeredAt, t.EndedAt)
		}
	}
	lost := list.Filter(tasks, func(t Task) bool {
		return t.State == TaskLost && t.informs() && t.EndedAt.After(answeredAt)
	})
	lost = slices.CompactFunc(lost, func(a, b Task) bool { return a.Sweep == b.Sweep && a.Sweep != "" })
	if len(lost) < lostInARow && !slices.ContainsFunc(lost, func(t Task) bool { return t.TookTheDay }) {
		return Task{}, false
	}
	return lost[len(lost)-1], true
}

// Machines is what the repository has for running sweeps.
type Machines struct {
	// Reach lists those that can be swept on, the plainest and cheapest first.
	Reach []policy.Machine
	// WorkflowUnread is true when GitHub did not say whether the sweep workflow is there.
	WorkflowUnread bool
	SecondsToday   int
	// TickedAt is when the sweep schedule last fired.
	TickedAt time.Time
	// Asking is the platform of a machine outside Actions that is asking for work now.
	Asking *flake.Platform
}

func (tasks Tasks) facts(m Machines, trackedAt, now time.Time) policy.Sweeps {
	f := policy.Sweeps{Machines: m.Reach, TodaySeconds: m.SecondsToday, Asking: m.Asking}
	for _, t := range tasks {
		f.IssueSeconds += t.Cost()
		if t.Unfinished() {
			f.Pending = f.Pending || t.informs()
			continue
		}
		if f.Ended++; t.State == TaskDone && t.IsEvidence() {
			f.LastAt = clock.Latest(f.LastAt, t.At)
		}
	}
	if last, failing := tasks.keepFailing(); failing && !m.TickedAt.After(last.EndedAt) {
		f.Pending = true
	}
	// A sweep that falls due between two rounds waits to share the next one's job. A machine that asks keeps a
	// schedule of its own.
	inRound := m.TickedAt.After(clock.Latest(f.LastAt, trackedAt, now.Add(-time.Hour)))
	f.Ticked = inRound || m.Asking != nil && !tasks.ranOn(*m.Asking, now)
	return f
}

func (tasks Tasks) ranOn(platform flake.Platform, now time.Time) bool {
	return slices.ContainsFunc(tasks, func(t Task) bool { return t.Platform == platform && now.Sub(t.At) < askingGap })
}
