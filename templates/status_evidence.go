package templates

import (
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/status"
)

// evidence says what the runs show, and what closing still needs.
func (w writer) evidence(test status.Test) string {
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
	needs := slices.DeleteFunc([]string{
		w.passesNeeded(e),
		when(len(e.Unreplayed) > 0, "a passing replay of "+w.running(plural(len(e.Unreplayed), "failing seed"))),
		when(!e.QuietUntil.IsZero(), "no failure before "+w.runningDate(e.QuietUntil)),
		when(e.AwaitsSweep, "a sweep after the latest report"),
		when(len(test.Stopgaps) > 0, "the stopgap lifted"),
	}, func(need string) bool { return need == "" })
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

func (w writer) passesNeeded(e policy.Evidence) string {
	if !slices.ContainsFunc(e.Streaks, func(s policy.Streak) bool { return s.Passes < e.Needed }) && len(e.Streaks) > 0 {
		return ""
	}
	var so []string
	for _, s := range e.Streaks {
		so = append(so, w.running(fmt.Sprint(s.Passes))+onPlatform(s.Platform))
	}
	return w.running(fmt.Sprint(e.Needed)) + " passes in a row" + when(len(so) > 1, " on each platform") +
		when(e.Scope == flake.Suite, " with its suite") + when(len(so) > 0, " (so far "+join(", ", so...)+")")
}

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
