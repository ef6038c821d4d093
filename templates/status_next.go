package templates

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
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
	return when(!w.ClosedAt.IsZero() && last.After(w.ClosedAt), "It was seen to fail again on "+date(last)+
		", but only a maintainer's report reopens it. `trusted_reporters` in the config adds other people and bots.")
}

func (w writer) nameTheTest() string {
	switch {
	case len(w.Tests) > 0:
		return ""
	case len(w.linksIn(issue.LinkPending)) > 0:
		return "the bot reads the linked log, and names the test here."
	case w.HasLog:
		return "name the test with `/flaky test ID`. No test could be read from the output here, " +
			"as its test runner is unknown. " + setRunner
	}
	return sentences(
		"paste the failing test's output here, with its name and any seed, or name it with `/flaky test ID`.",
		when(len(w.linksIn(issue.LinkUnreadable)) > 0, "The bot cannot read the linked log."),
		when(len(w.linksIn(issue.LinkRead)) > 0, "The linked log names no failed test."),
	)
}

func reviewPR(test issue.TestStatus) string {
	i := slices.IndexFunc(test.PRs, func(pr policy.PR) bool { return pr.State == policy.PROpen })
	switch {
	case i < 0:
		return ""
	case test.PRs[i].Lift:
		return fmt.Sprintf("review #%d, which takes the %s out.", test.PRs[i].Number, mark(test.PRs[i].Remedy))
	default:
		return fmt.Sprintf("review #%d, which %s to keep CI green until there is a fix.",
			test.PRs[i].Number, either(test.PRs[i].Remedy == flake.Pin, "pins a seed", "quarantines the test"))
	}
}

// unseenRemedy applies once there is a reason to take a remedy out that the bot would not see go.
func (w writer) unseenRemedy(test issue.TestStatus) string {
	i := slices.IndexFunc(test.Remedies, func(s policy.Remedy) bool { return s.Unseen })
	if i < 0 || !hasFix(w.Fix) && test.Evidence.State != policy.Lifting {
		return ""
	}
	return fmt.Sprintf("once the %s is out, say so with `/flaky un%s`, as the bot cannot see it in the source.",
		mark(test.Remedies[i].Kind), test.Remedies[i].Kind)
}

// unasked names the sweep that a close waits for, where none starts by itself.
func (w writer) unasked(test issue.TestStatus) string {
	e := test.Evidence
	switch {
	case w.Sweeps != issue.SweepsOff || w.Preview || e.Way == nil:
		return ""
	case lacks(e, policy.NeedHead):
		return "say `/flaky verify` to run the test on the latest commit, as `automatic.sweep` is off."
	}
	return when(test.Fix.Commit != "" && !test.Fix.Reverted && !e.FailedAfterFix && len(e.Proofs) == 0,
		"say `/flaky verify` to run the test before and after the fix, as `automatic.sweep` is off.")
}

func blocked(test issue.TestStatus) string {
	e := test.Evidence
	switch {
	case test.SameAs != 0:
		return fmt.Sprintf("say `/flaky duplicate #%d` to move this report there.", test.SameAs)
	case test.Vague:
		return "give the test's full id with `/flaky test ID`, as its name may fit more than one test."
	case e.State == policy.Lifting && lacks(e, policy.NeedHead):
		return "the bot checks that the test passes on the latest commit too."
	case e.State == policy.Lifting:
		return takeOut(test)
	case lacks(e, policy.NeedNoRetry):
		return "take the retry out of the test. It hides failures, so no pass counts while it is there."
	case e.Skipped && len(test.Remedies) == 0:
		return "have CI run the test again. The latest build skipped it, and this issue stays open while builds do."
	case e.SetupBroken != "":
		return "mend the set-up in the sweep workflow, which repeats the test in Actions, then say `/flaky reproduce`. " +
			"It is paused, as it could not run the test: " + code(e.SetupBroken)
	case e.OutOfBudget:
		return "raise `sweep.minutes_per_issue` or `sweep.minutes_per_day`, or run `flaketender verify` yourself. " +
			"The bot has too few CI minutes left for the runs that it needs." + minutesNeeded(e)
	case test.Refusal != "" && len(test.Remedies) == 0:
		return "fix the test. Until then, `/flaky quarantine mode=gate` has CI ignore its failures. " +
			"The bot cannot safely skip it: " + code(test.Refusal)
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
	return " Those before and after a fix take about " + plural(int(took.Minutes())+1, "minute") + "."
}

func (w writer) sweepTrouble() string {
	return when(w.SweepProblem != "" && w.Sweeps != issue.SweepsMissing,
		"check the sweep workflow, which repeats the test in Actions, then say `/flaky reproduce`. "+
			"Its last run gave no answer: "+code(w.SweepProblem))
}

func takeOut(test issue.TestStatus) string {
	n := slices.IndexFunc(test.Remedies, func(r policy.Remedy) bool { return r.Liftable })
	if n < 0 {
		return "take the " + marks(test) + " out of the source, so that builds run the test as it is."
	}
	return fmt.Sprintf("say `/flaky un%s` for a pull request that takes the %s out, so that builds run the test as it is.",
		test.Remedies[n].Kind, mark(test.Remedies[n].Kind))
}

// uncounted says why a job where the test failed gives no passes.
func (w writer) uncounted(test issue.TestStatus) string {
	e := test.Evidence
	if e.Way != nil || len(test.Remedies) > 0 || w.Preview {
		return ""
	}
	for _, k := range e.Streaks {
		if k.Unreachable && k.Passes == 0 {
			return "have CI name the tests that pass, with `-v` or a JUnit artifact, and not take results from a cache. " +
				"No passes have been seen" + inJob(k.Job, k.Platform) + ", and only those of a job where it failed count."
		}
	}
	return when(e.Retried && hasFix(test.Fix) && lacks(e, policy.NeedPasses), "have CI name the tests that pass, "+
		"with `-v` or a JUnit artifact. This one has a retry, so a green job shows nothing.")
}

func (w writer) unreachable(test issue.TestStatus) string {
	for _, need := range test.Evidence.Needs {
		if need.Kind == policy.NeedWitness && need.Unreachable && need.Platform != "" && !test.Missing && !w.Preview &&
			w.Sweeps == issue.SweepsReady {
			return "add " + platformName(need.Platform) + " to `sweep.runs_on` in the config, so that the bot can repeat " +
				"the test where it failed. Or upload results from there, or list it in `platforms.waive`."
		}
	}
	return ""
}

func (w writer) onward() string {
	stillFails := w.anyTest(func(t issue.TestStatus) bool {
		return t.Evidence.FailedAfterFix && t.Evidence.State != policy.Verifying
	})
	var step string
	switch {
	case w.ProposedFix != 0:
		step = "review that fix." + when(w.Sweeps != issue.SweepsMissing,
			fmt.Sprintf(" `/flaky verify pr=%d` runs the test before and after it.", w.ProposedFix))
	case hasFix(w.Fix) && !stillFails && w.Fix.Commit == "" && w.Fix.PR == 0:
		step = "name the fix with `/flaky fixed-by #N`, so that the test can be run before and after it."
	case hasFix(w.Fix) && w.State != policy.Failing && w.anyTest(neverRuns):
		step = "give the test's full id with `/flaky test ID`, so that runs can verify the fix."
	case w.allFixed() && !stillFails, w.State == policy.Verifying:
		step = cmp.Or(w.perTest(w.restoring)(), w.whileProving())
	case w.anyTest(func(t issue.TestStatus) bool { return t.Missing }):
		step = "give the test's full id with `/flaky test ID`, as the bot has not found it in the source."
	default:
		step = w.fixIt()
	}
	return sentences(step, when(w.Sweeps == issue.SweepsMissing,
		"For the bot to reproduce the failure and test a fix, add the workflow that `/flaky setup` prints."))
}

func (w writer) fixIt() string {
	which := "the test"
	if len(w.Tests) > 1 {
		which = either(len(w.standings()) > 1, "the tests that still fail", "the tests")
	}
	link := either(w.Number > 0, fmt.Sprintf("put `Refs #%d`", w.Number), "mention this issue")
	return "fix " + which + ", and " + link + " in the pull request." +
		when(!w.ManualClose, " The bot closes this issue once runs verify the fix.")
}

// restoring says how a fixed test gets out from under its pin or skip.
func (w writer) restoring(test issue.TestStatus) string {
	switch {
	case len(test.Remedies) == 0 || cannotReplay(test):
		return ""
	case !test.Evidence.Restores:
		return takeOut(test)
	case lacks(test.Evidence, policy.NeedContrast) || slices.ContainsFunc(test.Remedies, isGate):
		return "the bot verifies the fix, then opens a pull request that takes the " + marks(test) + " out."
	}
	return "if the test stays quiet, the bot opens a pull request that takes the " + marks(test) + " out. " +
		"`/flaky un" + string(test.Remedies[0].Kind) + "` opens it now."
}

func isGate(r policy.Remedy) bool { return r.Gate }

func (w writer) whileProving() string {
	lacking := func(kind policy.NeedKind) bool {
		return w.anyTest(func(t issue.TestStatus) bool { return lacks(t.Evidence, kind) })
	}
	switch {
	case w.anyTest(cannotReplay):
		return "set `seed_variable` in the config, so that the bot can replay the failing seed. " +
			"If you have seen it pass, say `/flaky seed N good`."
	case w.ManualClose:
		return "close this issue yourself once runs verify it, as `automatic.close` is off."
	case lacking(policy.NeedNewFix):
		return "close this issue yourself if it is done. Otherwise only a new fix closes it."
	case lacking(policy.NeedWitness):
		return "say so here if it fails again. The bot has seen too few failures for passes to prove anything." +
			when(!w.StaleAt.IsZero() && !w.Preview, " If nobody sees it fail, this issue closes unverified on "+
				date(w.StaleAt)+".")
	case lacking(policy.NeedContrast):
		return "the bot runs the test before and after the fix, and closes this issue if it fails only before."
	case lacking(policy.NeedPasses), lacking(policy.NeedDays), lacking(policy.NeedSpan):
		return "the bot counts the test's passes in CI, and closes this issue once they rule out luck."
	}
	waits := w.perTest(func(t issue.TestStatus) string { return series(w.unmetNeeds(t.Evidence)) })()
	return "the bot closes this issue" + when(waits != "", ", after "+waits) + "."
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
