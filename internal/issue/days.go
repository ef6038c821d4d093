package issue

import (
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

// RecentDays is how far back harm and the trend look, today included.
const RecentDays = 30

const day = 24 * time.Hour

// Day is one test's runs on one day, in UTC. Replays of chosen seeds are left out.
type Day struct {
	Date time.Time `json:"date"`
	// Passed is every clean pass; Failed, the failures that count.
	Passed int `json:"passed,omitempty"`
	Failed int `json:"failed,omitempty"`
	// Builds is the ordinary builds that it broke.
	Builds int `json:"builds,omitempty"`
}

// FirstRecentDay is the start of the RecentDays that end at now.
func FirstRecentDay(now time.Time) time.Time {
	return now.UTC().Truncate(day).Add(-(RecentDays - 1) * day)
}

// Days tallies a test's runs and its counted failures, which come oldest first.
// It gives the days that had runs among the RecentDays up to the last of them.
func Days(runs, counted []policy.Run) []Day {
	days := map[time.Time]Day{}
	var last time.Time
	add := func(r policy.Run, passed, failed, builds int) {
		date := r.At.UTC().Truncate(day)
		d := days[date]
		days[date] = Day{date, d.Passed + passed, d.Failed + failed, d.Builds + builds}
		if date.After(last) {
			last = date
		}
	}
	for _, r := range runs {
		if r.Passed() && !r.Replay {
			add(r, r.Count, 0, 0)
		}
	}
	broken := map[string]bool{}
	for _, r := range counted {
		switch {
		case r.Replay:
		case r.Source == flake.FromSweep || broken[r.Build]:
			add(r, 0, r.Count, 0)
		default:
			broken[r.Build] = true
			add(r, 0, r.Count, 1)
		}
	}
	first := FirstRecentDay(last)
	maps.DeleteFunc(days, func(date time.Time, _ Day) bool { return date.Before(first) })
	return inOrder(days)
}

// WithPasses gives days their passes from a later count.
func WithPasses(days, passes []Day) []Day {
	merged := map[time.Time]Day{}
	for _, d := range days {
		d.Passed = 0
		merged[d.Date.UTC()] = d
	}
	for _, p := range passes {
		d := merged[p.Date.UTC()]
		merged[p.Date.UTC()] = Day{p.Date, d.Passed + p.Passed, d.Failed, d.Builds}
	}
	return inOrder(merged)
}

func inOrder(days map[time.Time]Day) []Day {
	return slices.SortedFunc(maps.Values(days), func(a, b Day) int { return a.Date.Compare(b.Date) })
}
