package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	// A timeline has at least fewestPeriods and at most mostPeriods, which a phone can still tell apart.
	fewestPeriods = 14
	mostPeriods   = 90
)

// Timeline is a test's runs over time. It has Periods periods of Days days each, starting at From.
type Timeline struct {
	From    time.Time `json:"from,omitzero"`
	Days    int       `json:"days_per_period"`
	Periods int       `json:"periods"`
	Lanes   []Lane    `json:"platforms"`
	Marks   []Mark    `json:"marks"`
}

// Lane is the runs on one platform.
type Lane struct {
	Platform flake.Platform `json:"platform"`
	Total    Counts         `json:"total"`
	// Periods holds only those with runs, oldest first.
	Periods []Period `json:"periods"`
}

// Period is the runs from one time to the next period's.
type Period struct {
	From time.Time `json:"from"`
	Counts
}

// Counts sorts runs by verdict. Replays of chosen seeds are left out.
type Counts struct {
	Passed int `json:"passed"`
	// Failed is on the default branch. FailedElsewhere is on another, or in an outage.
	Failed          int `json:"failed"`
	FailedElsewhere int `json:"failed_elsewhere"`
	Skipped         int `json:"skipped"`
}

func (c *Counts) add(r policy.Run) {
	switch {
	case r.Passed():
		c.Passed += r.Count
	case r.Outcome == flake.Skipped:
		c.Skipped += r.Count
	case r.OnDefault && !r.Outage:
		c.Failed += r.Count
	default:
		c.FailedElsewhere += r.Count
	}
}

// Mark is a fix, or the start or end of a remedy.
type Mark struct {
	At time.Time `json:"at"`
	// Remedy is empty for the fix.
	Remedy flake.Remedy `json:"remedy,omitempty"`
	Lifted bool         `json:"lifted,omitempty"`
	PR     int          `json:"pr,omitempty"`
}

// To is when the last period ends.
func (t Timeline) To() time.Time { return t.From.Add(time.Duration(t.Periods) * t.Step()) }

// Step is the length of a period.
func (t Timeline) Step() time.Duration { return time.Duration(t.Days) * day }

// newTimeline covers every run and mark, and goes on to until unless that is zero.
func newTimeline(runs []policy.Run, marks []Mark, until time.Time) Timeline {
	runs = list.Filter(runs, func(r policy.Run) bool { return !r.Replay && r.Outcome != flake.NotRun && !r.At.IsZero() })
	t := Timeline{Days: 1, Lanes: []Lane{}, Marks: marks}
	if len(runs) == 0 {
		return t
	}
	var times []time.Time
	for _, r := range runs {
		times = append(times, r.At)
	}
	for _, m := range marks {
		times = append(times, m.At)
	}
	start := slices.MinFunc(times, time.Time.Compare).UTC().Truncate(day)
	end := slices.MaxFunc(append(times, until), time.Time.Compare).UTC().Truncate(day).Add(day)
	days := int(end.Sub(start) / day)
	t.Days = (days + mostPeriods - 1) / mostPeriods
	t.Periods = max(fewestPeriods, (days+t.Days-1)/t.Days)
	t.From = end.Add(-time.Duration(t.Periods) * t.Step())

	byPlatform := map[flake.Platform][]policy.Run{}
	for _, r := range runs {
		byPlatform[r.Platform] = append(byPlatform[r.Platform], r)
	}
	for _, platform := range slices.Sorted(maps.Keys(byPlatform)) {
		t.Lanes = append(t.Lanes, t.lane(platform, byPlatform[platform]))
	}
	slices.SortStableFunc(t.Lanes, func(a, b Lane) int { return cmp.Compare(b.Total.Failed, a.Total.Failed) })
	return t
}

func (t Timeline) lane(platform flake.Platform, runs []policy.Run) Lane {
	lane, counts := Lane{Platform: platform}, make([]Counts, t.Periods)
	for _, r := range runs {
		lane.Total.add(r)
		counts[max(0, min(t.Periods-1, int(r.At.Sub(t.From)/t.Step())))].add(r)
	}
	for n, c := range counts {
		if c != (Counts{}) {
			lane.Periods = append(lane.Periods, Period{t.From.Add(time.Duration(n) * t.Step()), c})
		}
	}
	return lane
}

// marksOf lists the fix and the remedies, oldest first.
func marksOf(fix policy.Fix, test issue.TestStatus) []Mark {
	marks := []Mark{{At: fix.At, PR: fix.PR}}
	for _, remedy := range test.Remedies {
		marks = append(marks, Mark{At: remedy.Since, Remedy: remedy.Kind, PR: remedy.PR})
	}
	for _, p := range test.Lifted {
		marks = append(marks, Mark{At: p.From, Remedy: p.Remedy}, Mark{At: p.To, Remedy: p.Remedy, Lifted: true})
	}
	// The source shows when a remedy came and went; only the bot's pull requests say by which.
	for n, m := range marks {
		for _, pr := range test.PRs {
			sameChange := pr.Remedy == m.Remedy && pr.Lift == m.Lifted && pr.At.Sub(m.At).Abs() < day
			if m.PR == 0 && pr.State == policy.PRMerged && sameChange {
				marks[n].PR = pr.Number
			}
		}
	}
	marks = slices.DeleteFunc(marks, func(m Mark) bool { return m.At.IsZero() })
	slices.SortStableFunc(marks, func(a, b Mark) int { return a.At.Compare(b.At) })
	return marks
}
