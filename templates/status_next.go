package templates

import (
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

// next gives the one next step: the first of these that applies.
func (w writer) next() string {
	if w.State == policy.Closed {
		watched := !w.StaysClosed && w.Ending != policy.Accepted && w.Ending != policy.Duplicate && len(w.Tests) > 0
		return when(watched, "A new failure in CI on a later commit reopens this issue.")
	}
	steps := []func() string{
		w.nameTheTest, w.perTest(reviewPR), w.perTest(w.unseenRemedy), w.perTest(blocked),
		w.sweepTrouble, w.perTest(w.unreachable), w.onward,
	}
	for _, step := range steps {
		if text := step(); text != "" {
			return "**Next:** " + text
		}
	}
	return ""
}

func (w writer) perTest(step func(issue.TestStatus) string) func() string {
	return func() string {
		for _, test := range w.Tests {
			if text := step(test); text != "" {
				return text
			}
		}
		return ""
	}
}

func (w writer) nameTheTest() string {
	switch {
	case len(w.Tests) > 0:
		return ""
	case len(w.linksIn(issue.LinkPending)) > 0:
		return "nothing yet; the linked log is being read."
	default:
		return sentences(
			"paste the failing test's output here, with its name and any seed, or name it with `/flaky test ID`.",
			when(len(w.linksIn(issue.LinkUnreadable)) > 0, "The linked log cannot be read from here."),
			when(len(w.linksIn(issue.LinkRead)) > 0, "The linked log names no failed test."),
		)
	}
}

func reviewPR(test issue.TestStatus) string {
	i := slices.IndexFunc(test.PRs, func(pr policy.PR) bool { return pr.State == policy.PROpen })
	switch {
	case i < 0:
		return ""
	case test.PRs[i].Lift:
		return fmt.Sprintf("merge #%d, which lifts the %s.", test.PRs[i].Number, test.PRs[i].Remedy)
	default:
		return fmt.Sprintf("review #%d, a %s that keeps CI green until there is a fix.",
			test.PRs[i].Number, test.PRs[i].Remedy)
	}
}

// unseenRemedy applies once there is a reason to take a remedy out that the bot would not see go.
func (w writer) unseenRemedy(test issue.TestStatus) string {
	i := slices.IndexFunc(test.Remedies, func(s policy.Remedy) bool { return s.Unseen })
	if i < 0 || !hasFix(w.Fix) && test.Evidence.State != policy.Lifting {
		return ""
	}
	return fmt.Sprintf("once the %[1]s is out, say so with `/flaky un%[1]s`, as the source does not show it.",
		test.Remedies[i].Kind)
}

func blocked(test issue.TestStatus) string {
	e := test.Evidence
	switch {
	case test.SameAs != 0:
		return fmt.Sprintf("`/flaky duplicate #%d` moves this report there.", test.SameAs)
	case e.State == policy.Lifting:
		return "take the pin or skip out of the source, and this issue closes."
	case e.Skipped && len(test.Remedies) == 0:
		return "have CI run the test again. The latest build skipped it, and this issue stays open while builds do."
	case e.SetupBroken != "":
		return "mend the sweep's set-up, then `/flaky sweep`. Sweeps are paused: " + code(e.SetupBroken)
	case e.OutOfBudget:
		return "sweeps have stopped, as their budget cannot buy the passes needed. " +
			"Raise `sweep.minutes_per_issue`, or let ordinary builds add up."
	case test.Refusal != "" && len(test.Remedies) == 0:
		return "`/flaky quarantine mode=gate` keeps CI green without an edit to the test, " +
			"which is not safe here: " + code(test.Refusal)
	default:
		return ""
	}
}

func (w writer) sweepTrouble() string {
	switch {
	case w.Sweeps == issue.SweepsMissing:
		return "add the sweep workflow, so that runs can show when this is fixed. `/flaky setup` prints it."
	case w.SweepProblem != "":
		return "check the sweep workflow, then `/flaky sweep`. The last sweep gave no answer: " + code(w.SweepProblem)
	default:
		return ""
	}
}

func (w writer) unreachable(test issue.TestStatus) string {
	for _, need := range test.Evidence.Needs {
		if need.Unreachable && !need.Met && !w.Preview {
			return "no runs come from " + platformName(need.Platform) +
				". Add it to `sweep.runs_on`, upload its results, or list it in `platforms.waive`."
		}
	}
	return ""
}

func (w writer) onward() string {
	stillFails := w.anyTest(func(t issue.TestStatus) bool {
		return t.Evidence.FailedAfterFix && t.Evidence.State != policy.Verifying
	})
	switch {
	case w.ProposedFix != 0:
		return fmt.Sprintf("`/flaky sweep pr=%d` shows whether that fix holds.", w.ProposedFix)
	case hasFix(w.Fix) && !stillFails && w.Fix.Commit == "" && w.Fix.PR == 0:
		return "name the fix with `/flaky fixed-by #N`, so that passes are counted from it."
	case hasFix(w.Fix) && w.State != policy.Failing && w.anyTest(neverRuns):
		return "give the test's full id with `/flaky test ID`, so that runs can verify the fix."
	case hasFix(w.Fix) && !stillFails, w.State == policy.Verifying:
		if w.anyTest(cannotReplay) {
			return "set `seed_variable` in the config, so that sweeps can replay the failing seed. " +
				"If you have seen it pass, say `/flaky seed N good`."
		}
		if w.ManualClose {
			return "close this issue once the runs are in, as `automatic.close` is off."
		}
		return "nothing; this issue closes by itself once the runs are in."
	case w.anyTest(func(t issue.TestStatus) bool { return t.Missing }):
		return "give the test's full id with `/flaky test ID`, so that it can be swept."
	default:
		return "fix the test, and name this issue in the pull request."
	}
}

// cannotReplay is true of a test whose close waits for a seed that no command can set.
func cannotReplay(t issue.TestStatus) bool {
	return len(t.Evidence.Unreplayed) > 0 && len(t.Seeds) > 0 && len(t.Repro.Replay) == 0
}

// neverRuns is true of a test that neither the source nor any counted run shows.
func neverRuns(t issue.TestStatus) bool {
	hasPasses := func(s policy.Streak) bool { return s.Passes > 0 }
	return t.Missing && t.Evidence.Runs == 0 && !slices.ContainsFunc(t.Evidence.Streaks, hasPasses)
}
