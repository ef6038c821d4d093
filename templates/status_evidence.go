package templates

import (
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

// evidence says what the runs show, and what closing still needs.
func (w writer) evidence(test issue.TestStatus) string {
	e := test.Evidence
	seen := when(e.Failures > 0, "Failed "+w.running(rate(e.Failures, e.Runs))+".")
	switch {
	case e.Needed == 0:
		return ""
	case e.Ending == policy.Gone:
		return "**Evidence:** " + sentences(seen, "The test is gone, not fixed.")
	case w.State == policy.Closed, e.Ending == policy.Fixed, e.Ending == policy.NoLongerFailing:
		return "**Evidence:** " + sentences(seen, "It has "+w.running(cleanRuns(e))+".")
	}
	needs := w.unmetNeeds(e)
	if len(needs) == 0 {
		return "**Evidence:** " + sentences(seen, "It has "+w.running(cleanRuns(e))+".")
	}
	return sentences(when(seen != "", "**Evidence:** "+seen), "**To close:** "+series(needs)+".")
}

// cleanRuns follows "has".
func cleanRuns(e policy.Evidence) string {
	if !slices.ContainsFunc(e.Streaks, func(s policy.Streak) bool { return s.Passes > 0 }) {
		return "had no clean runs that count"
	}
	return "passed " + streaks(e)
}

func rate(failures, runs int) string {
	// A percentage of a few runs would claim too much.
	const percent, enoughRuns = 100, 20
	share := " (" + number(percent*float64(failures)/float64(max(runs, 1))) + "%)"
	return fmt.Sprintf("%d of %s", failures, plural(runs, "run")) + when(runs >= enoughRuns, share)
}

func onPlatform(p flake.Platform) string { return when(p != "", " on "+platformName(p)) }

// streaks writes "412 times in a row on Linux and 377 on Windows".
func streaks(e policy.Evidence) string {
	if len(e.Streaks) == 0 {
		return "0 times"
	}
	parts := []string{plural(e.Streaks[0].Passes, "time") + " in a row" + onPlatform(e.Streaks[0].Platform)}
	for _, s := range e.Streaks[1:] {
		parts = append(parts, fmt.Sprint(s.Passes)+onPlatform(s.Platform))
	}
	return series(parts)
}
