package templates

import (
	"fmt"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/sweep"
)

var stock = map[message.Stock]string{
	message.Help:          command.HelpTable() + "\nPut each at the start of a line. `test=ID` picks one of an issue's tests.",
	message.Untracked:     "This issue is no longer tracked as a flaky test. `/flaky` tracks it again.",
	message.NotTracked:    "This issue is not tracked as a flaky test. Somebody with triage rights can track it with `/flaky`.",
	message.OnlyOnIssues:  "That command works on a flaky test's issue. On a pull request, `/flaky rerun` re-runs the failed jobs.",
	message.NoTest:        "No test is named yet. Paste its failure, or name it with `/flaky test ID`.",
	message.NoSweeps:      "This repository has no sweep workflow for that platform. `/flaky setup` prints one, and `sweep.runs_on` in the config adds platforms.",
	message.Closed:        "Closed issues are not swept. Reopen this one first.",
	message.ForkPR:        "Code from a fork is never swept. Push it to a branch of this repository first.",
	message.NeedSeed:      "No seed is known to pass. Give one with `/flaky pin SEED`.",
	message.FindingSeed:   "No seed is known to pass yet. A sweep is looking for one, and the pull request will follow.",
	message.FailingSeed:   "That seed is known to fail. `/flaky pin` alone picks one that passed.",
	message.NoFailedRun:   "No finished GitHub Actions run with failed jobs was found here. Give its address: `/flaky rerun URL`.",
	message.RerunCap:      "This pull request has had all the re-runs that its author may ask for today. Somebody with write access can ask for more.",
	message.OwnDuplicate:  "An issue cannot be a duplicate of itself, of its own duplicate, or of a pull request.",
	message.NoBudget:      "Today's sweep budget is spent. Try tomorrow, or raise `sweep.minutes_per_day`.",
	message.NothingToLift: "Nothing to do: there is no such pin or skip on the default branch.",
	message.LiftNoted:     "No such pin or skip was found in the source, so there is nothing to edit. From now on the test counts as running without one.",
	message.InPlace:       "Nothing to do: that is already in place on the default branch.",
}

func denied(c command.Command) string {
	name := command.Prefix + when(c.Name != command.Track, " "+string(c.Name))
	return fmt.Sprintf("%s needs %s access to this repository.", code(name), c.Needs)
}

func whichTest(tests []flake.Test) string {
	return "Pick one of this issue's tests with `test=ID`: " + series(some(tests, maxTests, func(t flake.Test) string { return code(t.ID) })) + "."
}

func noSafeEdit(m message.NoSafeEdit) string {
	offer := "`/flaky quarantine` takes it out of the way instead."
	if m.Remedy == flake.Quarantine {
		offer = "`/flaky quarantine mode=gate` needs no edit to the test."
	}
	return fmt.Sprintf("No safe %s for %s: %s. %s", m.Remedy, code(m.Test.ID), code(m.Reason), offer)
}

func statusReply(issue status.Issue) string {
	w := writer{Issue: issue}
	lines := some(issue.Tests, maxTests, func(t status.Test) string {
		return sentences(when(len(issue.Tests) > 1, code(t.Test.ID)), w.evidence(t))
	})
	return paragraphs(w.verdict(), paragraphs(lines...), w.history(), w.next())
}

func reproReply(tests []status.Test) string {
	return fitting(some(tests, maxTests, func(t status.Test) string {
		return paragraphs(
			testHeading(t),
			fence("sh", t.Repro.Replay...),
			when(len(t.Repro.Replay) > 0 && t.Repro.Repeat != "", "Or repeat until it fails:"),
			fence("sh", t.Repro.Repeat),
			fence("powershell", t.Repro.PowerShell...),
			sentences(commandNote(t), plain(t.Repro.Caveat)),
		)
	}))
}

func setupReply(path, workflow string) string {
	return paragraphs(
		"Commit this as "+code(path)+" on the default branch, with the steps that your tests need. `flaketender init` in a checkout copies them from your test job.",
		block("yaml", workflow),
	)
}

func sweptPR(pr int, result sweep.Result, needed int) string {
	ran := result.Passed + result.Failed
	name := code(result.Test.ID)
	switch {
	case ran == 0:
		return fmt.Sprintf("%s did not run on #%d: %s", name, pr, code(whyNotRun(result)))
	case result.Failed > 0:
		seeds := when(len(result.FailingSeeds) > 0, " Failing seeds: "+series(some(result.FailingSeeds, maxListed, code))+".")
		return fmt.Sprintf("**The fix does not hold.** On #%d, %s failed %s.%s", pr, name, rate(result.Failed, ran), seeds)
	case result.Passed < needed:
		return fmt.Sprintf("**No failure so far.** On #%d, %s passed %s, and verifying a fix takes %d. Passes count toward closing once it merges.",
			pr, name, everyTime(ran), needed)
	default:
		return fmt.Sprintf("**The fix holds.** On #%d, %s passed %s. Passes count toward closing once it merges.", pr, name, everyTime(ran))
	}
}

func whyNotRun(result sweep.Result) string {
	for _, trial := range result.Trials {
		if trial.Reason != "" {
			return trial.Reason
		}
	}
	return join("", result.Stopped, when(result.Stopped == "", "no trial was made"))
}

func bisected(result sweep.Result) string {
	b, name := result.Bisection, code(result.Test.ID)
	switch {
	case b == nil:
		return "Bisecting " + name + " gave no answer: " + code(whyNotRun(result))
	case len(b.Polluters) > 0:
		return paragraphs(name+" fails after "+series(some(b.Polluters, maxListed, code))+".", fence("sh", b.Command))
	case len(b.Needs) > 0:
		return paragraphs(name+" passes only after "+series(some(b.Needs, maxListed, code))+".", fence("sh", b.Command))
	case b.FirstBadCommit != "":
		return paragraphs("The first commit on which "+name+" fails is "+code(b.FirstBadCommit)+".", fence("sh", b.Command))
	default:
		return "Bisecting " + name + " found nothing: " + code(b.Reason)
	}
}
