package templates

import (
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
)

// A sparkline is in pixels, with a slot for each day.
const (
	sparkSlot     = 4
	sparkHeight   = 24
	sparkShortest = 6
	// trendDays is the recent part that a trend compares with the days before.
	trendDays = 7
)

type sparkline struct {
	Width, Height int
	Summary       string
	Bars          []bar
}

// newSparkline shows the share of each day's runs that failed, against the worst day's.
// It has no bars if there were no runs.
func newSparkline(days []issue.Day, now time.Time) sparkline {
	s := sparkline{Width: issue.RecentDays * sparkSlot, Height: sparkHeight}
	var before, lately issue.Day
	share := func(d issue.Day) float64 { return float64(d.Failed) / float64(max(1, d.Failed+d.Passed)) }
	var worst float64
	for _, d := range days {
		worst = max(worst, share(d))
	}
	for _, d := range days {
		slot := int(d.Date.Sub(issue.FirstRecentDay(now)) / (24 * time.Hour))
		b := bar{X: float64(slot * sparkSlot), Width: sparkSlot - 1, Height: sparkSlot - 1, Class: "passed"}
		if d.Failed > 0 {
			b.Class, b.Height = "failed", sparkShortest+int(share(d)/worst*(sparkHeight-sparkShortest))
		}
		b.Y = sparkHeight - b.Height
		s.Bars = append(s.Bars, b)
		part := &before
		if slot >= issue.RecentDays-trendDays {
			part = &lately
		}
		part.Passed, part.Failed = part.Passed+d.Passed, part.Failed+d.Failed
	}
	s.Summary = fmt.Sprintf("Failed %d of %s in the last %d days, and %d of %d in the %d before.",
		lately.Failed, plural(lately.Failed+lately.Passed, "run"), trendDays,
		before.Failed, before.Failed+before.Passed, issue.RecentDays-trendDays)
	return s
}
