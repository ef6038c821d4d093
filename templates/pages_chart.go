package templates

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/flake"
)

// The chart is placed in percent across and in pixels down, so that it fills
// any width while its text keeps its size.
const (
	markRow    = 20
	laneTitle  = 26
	tallestBar = 48
	// loneBar is the tallest where there is one platform.
	loneBar    = 88
	laneGap    = 8
	axisHeight = 26
	// shortestBar keeps one failure among thousands of runs in sight.
	shortestBar = 4
	barShare    = 0.72
	// labelLetter is the percent of a phone's chart that a letter of a label takes.
	labelLetter = 2.4
	mostMarks   = 10
	tickCount   = 4
)

// bar is a rectangle. X and Width are in the unit of its picture.
type bar struct {
	X, Width   float64
	Y, Height  int
	Class, Tip string
}

type chart struct {
	Height, AxisY int
	// Summary stands in for the picture.
	Summary string
	Lanes   []chartLane
	Marks   []chartLabel
	Ticks   []chartLabel
}

type chartLane struct {
	Name, Total string
	Y, Baseline int
	Bars        []bar
}

type chartLabel struct {
	X                   float64
	Y                   int
	Text, Anchor, Class string
}

func rounded(x float64) float64 { return math.Round(x*100) / 100 }

func newChart(t dashboard.Timeline) chart {
	across := func(at time.Time) float64 {
		return rounded(100 * at.Sub(t.From).Seconds() / t.To().Sub(t.From).Seconds())
	}
	var c chart
	c.Marks, c.AxisY = placeMarks(t.Marks, across)
	var most dashboard.Counts
	for _, lane := range t.Lanes {
		for _, p := range lane.Periods {
			most.Passed, most.Failed = max(most.Passed, p.Passed+p.Skipped), max(most.Failed, p.Failed+p.FailedElsewhere)
		}
	}
	tallest := tallestBar
	if len(t.Lanes) == 1 {
		tallest = loneBar
	}
	// Passes and failures share one scale, and each side gets only the room that it needs.
	height := func(runs int) int { return barHeight(float64(runs)/float64(max(most.Passed, most.Failed)), tallest) }
	above, below := height(most.Passed), height(most.Failed)
	c.Summary = "Runs from " + date(t.From) + " to " + date(t.To().Add(-time.Second)) + "."
	width := 100 / float64(t.Periods)
	for _, lane := range t.Lanes {
		l := chartLane{
			Name: platformLabel(lane.Platform), Total: tally(lane.Total),
			Y: c.AxisY + laneTitle, Baseline: c.AxisY + laneTitle + above,
		}
		for _, p := range lane.Periods {
			b := bar{
				X: rounded(across(p.From) + width*(1-barShare)/2), Width: rounded(width * barShare),
				Tip: periodName(t, p.From) + ": " + tally(p.Counts),
			}
			// Each whole is drawn first, and its first part over it.
			draw := func(class string, n int, up bool) {
				if n > 0 {
					b.Class, b.Y, b.Height = class, l.Baseline+1, height(n)
					if up {
						b.Y = l.Baseline - 1 - b.Height
					}
					l.Bars = append(l.Bars, b)
				}
			}
			draw("skipped", (p.Passed+p.Skipped)*min(1, p.Skipped), true)
			draw("passed", p.Passed, true)
			draw("elsewhere", (p.Failed+p.FailedElsewhere)*min(1, p.FailedElsewhere), false)
			draw("failed", p.Failed, false)
		}
		c.Lanes, c.AxisY = append(c.Lanes, l), l.Baseline+below+laneGap
		c.Summary += " " + l.Name + ": " + l.Total + "."
	}
	for _, m := range t.Marks {
		c.Summary += " " + markName(m) + " on " + date(m.At) + "."
	}
	c.Height, c.Ticks = c.AxisY+axisHeight, ticks(t, c.AxisY+axisHeight-shortestBar*2)
	return c
}

// barHeight grows with the square root, as a sweep has a hundred times the runs of a build.
func barHeight(share float64, room int) int {
	return max(shortestBar, int(math.Round(math.Sqrt(share)*float64(room))))
}

// placeMarks gives each label the first row in which it overlaps no other, and returns the rows' height.
func placeMarks(marks []dashboard.Mark, across func(time.Time) float64) (labels []chartLabel, height int) {
	var rowEnds []float64
	for _, m := range marks[max(0, len(marks)-mostMarks):] {
		label := chartLabel{X: across(m.At), Text: markName(m), Anchor: "start", Class: "remedy"}
		if m.Remedy == "" {
			label.Class = "fix"
		}
		width := labelLetter * float64(len(label.Text)+1)
		left := label.X
		if left+width > 100 {
			label.Anchor, left = "end", left-width
		}
		row := slices.IndexFunc(rowEnds, func(end float64) bool { return end < left })
		if row < 0 {
			row, rowEnds = len(rowEnds), append(rowEnds, 0)
		}
		rowEnds[row], label.Y = left+width, row*markRow
		labels = append(labels, label)
	}
	return labels, len(rowEnds) * markRow
}

func ticks(t dashboard.Timeline, y int) []chartLabel {
	layout := "2 Jan"
	if t.To().Sub(t.From) > 300*24*time.Hour {
		layout = "Jan 2006"
	}
	labels := make([]chartLabel, tickCount)
	for n := range labels {
		period := n * (t.Periods - 1) / (tickCount - 1)
		labels[n] = chartLabel{
			X: rounded(100 * (float64(period) + 0.5) / float64(t.Periods)), Y: y, Anchor: "middle",
			Text: t.From.Add(time.Duration(period) * t.Step()).Format(layout),
		}
	}
	first, last := &labels[0], &labels[tickCount-1]
	first.X, first.Anchor = 0, "start"
	last.X, last.Anchor, last.Text = 100, "end", t.To().Add(-time.Second).Format(layout)
	return labels
}

func periodName(t dashboard.Timeline, from time.Time) string {
	return date(from) + when(t.Days > 1, " to "+date(from.Add(t.Step()-time.Second)))
}

func tally(c dashboard.Counts) string {
	return join(", ", count(c.Passed)+" passed", count(c.Failed)+" failed",
		when(c.FailedElsewhere > 0, count(c.FailedElsewhere)+" elsewhere"), when(c.Skipped > 0, count(c.Skipped)+" skipped"))
}

func markName(m dashboard.Mark) string {
	name := remedied(m.Remedy)
	switch {
	case m.Remedy == "":
		name = "Fix"
	case m.Lifted && m.Remedy == flake.Pin:
		name = "Unpinned"
	case m.Lifted:
		name = "Re-enabled"
	}
	return name + when(m.PR != 0, " #"+strconv.Itoa(m.PR))
}
