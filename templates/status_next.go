package templates

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
)

// next gives the one next step: the first of these that applies.
func (w writer) next() string {
	if w.State == policy.Closed {
		watched := !w.StaysClosed && w.Ending != policy.Accepted && w.Ending != policy.Duplicate && len(w.Tests) > 0
		return sentences(
			w.perTest(w.reportedAgain)(), when(w.perTest(reviewPR)() != "", "**Next:** "+w.perTest(reviewPR)()),
			when(watched, "A new failure in CI on a later commit reopens this issue."),
		)
	}
	steps := []func() string{
		w.nameTheTest, w.perTest(reviewPR), w.perTest(w.unseenRemedy), w.perTest(w.unasked), w.perTest(blocked),
		w.perTest(w.uncounted), w.sweepTrouble, w.perTest(w.unreachable), w.onward,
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

func (w writer) reportedAgain(test issue.TestStatus) string {
	last := test.Evidence.LastSighting
	return when(!w.ClosedAt.IsZero() && last.After(w.ClosedAt), "It was seen to fail again on "+w.runningDate(last)+
		", but not by anybody whose word reopens it; `trusted_reporters` in the config adds people and bots.")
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

// unasked names the sweep that a close waits for, where none starts by itself.
func (w writer) unasked(test issue.TestStatus) string {
	e := test.Evidence
	switch {
	case w.Sweeps != issue.SweepsOff || w.Preview || e.Way == nil:
		return ""
	case lacks(e, policy.NeedHead):
		return "`/flaky verify` checks the present head, as `automatic.sweep` is off."
	}
	return when(test.Fix.Commit != "" && !test.Fix.Reverted && !e.FailedAfterFix && len(e.Proofs) == 0,
		"`/flaky verify` contrasts the fix with the code before it, as `automatic.sweep` is off.")
}

func blocked(test issue.TestStatus) string {
	e := test.Evidence
	switch {
	case test.SameAs != 0:
		return fmt.Sprintf("`/flaky duplicate #%d` moves this report there.", test.SameAs)
	case e.State == policy.Lifting && lacks(e, policy.NeedHead):
		return "nothing yet; a sweep first checks the present head."
	case e.State == policy.Lifting:
		return "take the pin or skip out of the source, and this issue closes."
	case lacks(e, policy.NeedNoRetry):
		return "take the retry out of the test. It hides failures, so no pass counts while it is there."
	case e.Skipped && len(test.Remedies) == 0:
		return "have CI run the test again. The latest build skipped it, and this issue stays open while builds do."
	case e.SetupBroken != "":
		return "mend the sweep's set-up, then `/flaky reproduce`. Sweeps are paused: " + code(e.SetupBroken)
	case e.OutOfBudget:
		return "sweeps have stopped, as their minutes cannot buy what is needed. " + minutesNeeded(e) +
			"Raise `sweep.minutes_per_issue` or `sweep.minutes_per_day`, or run `flaketender verify` yourself."
	case test.Refusal != "" && len(test.Remedies) == 0:
		return "`/flaky quarantine mode=gate` keeps CI green without an edit to the test, " +
			"which is not safe here: " + code(test.Refusal)
	default:
		return ""
	}
}

func lacks(e policy.Evidence, kind policy.NeedKind) bool {
	return slices.ContainsFunc(e.Needs, func(n policy.Need) bool { return n.Kind == kind && !n.Met })
}

func minutesNeeded(e policy.Evidence) string {
	if e.Way == nil {
		return ""
	}
	took := time.Duration(e.Way.ContrastSeconds(proof.LeastFailures)) * time.Second
	return "A contrast takes about " + plural(int(took.Minutes())+1, "minute") + " of trials. "
}

func (w writer) sweepTrouble() string {
	switch {
	case w.Sweeps == issue.SweepsMissing:
		return "add the sweep workflow, so that this can be reproduced and its fix proved. `/flaky setup` prints it."
	case w.SweepProblem != "":
		return "check the sweep workflow, then `/flaky reproduce`. The last sweep gave no answer: " + code(w.SweepProblem)
	default:
		return ""
	}
}

// uncounted says why a job where the test failed gives no passes.
func (w writer) uncounted(test issue.TestStatus) string {
	e := test.Evidence
	if e.Way != nil || len(test.Remedies) > 0 || w.Preview {
		return ""
	}
	for _, k := range e.Streaks {
		if k.Unreachable && k.Passes == 0 {
			return "no passes have come" + strings.Replace(inJob(k.Job, k.Platform), " in ", " from ", 1) +
				", and only those of a job that failed count. If it still runs the test, have it name the tests that pass, " +
				"with `-v` or a JUnit artifact, and not take results from a cache."
		}
	}
	return when(e.Retried && hasFix(test.Fix) && lacks(e, policy.NeedPasses), "have CI name the tests that pass, "+
		"with `-v` or a JUnit artifact. This one has a retry, so a green job shows nothing.")
}

func (w writer) unreachable(test issue.TestStatus) string {
	for _, need := range test.Evidence.Needs {
		if need.Kind == policy.NeedWitness && need.Unreachable && need.Platform != "" && !test.Missing && !w.Preview &&
			w.Sweeps == issue.SweepsReady {
			return "no sweep can run on " + platformName(need.Platform) +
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
		return fmt.Sprintf("review that fix. If it has no contrast yet, `/flaky verify pr=%d` runs one.", w.ProposedFix)
	case hasFix(w.Fix) && !stillFails && w.Fix.Commit == "" && w.Fix.PR == 0:
		return "name the fix with `/flaky fixed-by #N`, so that it can be contrasted with the code before it."
	case hasFix(w.Fix) && w.State != policy.Failing && w.anyTest(neverRuns):
		return "give the test's full id with `/flaky test ID`, so that runs can verify the fix."
	case w.allFixed() && !stillFails, w.State == policy.Verifying:
		return w.whileProving()
	case w.anyTest(func(t issue.TestStatus) bool { return t.Missing }):
		return "give the test's full id with `/flaky test ID`, so that it can be swept."
	default:
		return "fix the test, and name this issue in the pull request."
	}
}

func (w writer) whileProving() string {
	lacking := func(kind policy.NeedKind) bool {
		return w.anyTest(func(t issue.TestStatus) bool { return lacks(t.Evidence, kind) })
	}
	switch {
	case w.anyTest(cannotReplay):
		return "set `seed_variable` in the config, so that sweeps can replay the failing seed. " +
			"If you have seen it pass, say `/flaky seed N good`."
	case w.ManualClose:
		return "close this issue once the runs are in, as `automatic.close` is off."
	case lacking(policy.NeedNewFix):
		return "close this issue yourself if it is done. Otherwise only a new fix closes it."
	case lacking(policy.NeedWitness):
		return "nothing. Passes cannot prove this fix, as no sweep makes the test fail and no job has failed it " +
			"often enough to measure a rate." + when(!w.StaleAt.IsZero() && !w.Preview,
			" If nobody sees it fail, the issue closes unverified on "+w.runningDate(w.StaleAt)+".")
	}
	return "nothing; this issue closes by itself once the runs are in."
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
