package templates

import (
	"fmt"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/sweep"
)

// The replies to slash commands that need nothing filled in.
const (
	ReplyNotTracked    = "This issue is not tracked as a flaky test. Somebody with triage rights can track it with `/flaky`."
	ReplyOnlyOnIssues  = "That command works on a flaky test's issue. On a pull request, `/flaky rerun` re-runs the failed jobs."
	ReplyNoTest        = "No test is named yet. Paste its failure, or name it with `/flaky test ID`."
	ReplyNoSweeps      = "This repository has no sweep workflow for that platform. `/flaky setup` prints one, and `sweep.runs_on` in the config adds platforms."
	ReplyClosed        = "Closed issues are not swept. Reopen this one first."
	ReplyForkPR        = "Code from a fork is never swept. Push it to a branch of this repository first."
	ReplyNeedSeed      = "No seed is known to pass. Give one with `/flaky pin SEED`."
	ReplyFindingSeed   = "No seed is known to pass yet. A sweep is looking for one, and the pull request will follow."
	ReplyFailingSeed   = "That seed is known to fail. `/flaky pin` alone picks one that passed."
	ReplyNoFailedRun   = "No finished GitHub Actions run with failed jobs was found here. Give its address: `/flaky rerun URL`."
	ReplyRerunCap      = "This pull request has had all the re-runs that its author may ask for today. Somebody with write access can ask for more."
	ReplyOwnDuplicate  = "An issue cannot be a duplicate of itself, of its own duplicate, or of a pull request."
	ReplyNoBudget      = "Today's sweep budget is spent. Try tomorrow, or raise `sweep.minutes_per_day`."
	ReplyNothingToLift = "Nothing to do: there is no such pin or skip on the default branch."
	ReplyLiftNoted     = "No such pin or skip was found in the source, so there is nothing to edit. From now on the test counts as running without one."
	ReplyInPlace       = "Nothing to do: that is already in place on the default branch."
)

// Reply joins the answers to one comment's commands.
func Reply(answers []string) string { return Answers(answers) + "\n" }

// Answers joins as many whole blocks as fit in a comment.
func Answers(blocks []string) string {
	for len(paragraphs(blocks...)) > maxBody {
		blocks = blocks[:len(blocks)-1]
	}
	return paragraphs(blocks...)
}

// Help answers /flaky help.
func Help() string {
	return command.HelpTable() + "\nPut each at the start of a line. `test=ID` picks one of an issue's tests."
}

// Denied answers a command from somebody without the role.
func Denied(c command.Command) string {
	name := command.Prefix + when(c.Name != command.Track, " "+string(c.Name))
	return fmt.Sprintf("%s needs %s access to this repository.", code(name), c.Needs)
}

// UnknownTest answers a test=ID that picks none of an issue's tests, or more than one.
func UnknownTest(tests []flake.Test) string {
	return "Pick one of this issue's tests with `test=ID`: " + series(some(tests, maxTests, func(t flake.Test) string { return code(t.ID) })) + "."
}

// NotFound answers a command about a test that is not in the repository.
func NotFound(test flake.Test) string {
	return code(test.ID) + " was not found on the default branch, or its name fits several tests. Give its full id with `/flaky test ID`."
}

// NoSuchNumber answers a command that names an issue or pull request that is not there.
func NoSuchNumber(number int, noun string) string {
	return quoted(number) + " is no " + noun + " of this repository."
}

// Refused says why no pull request was opened.
func Refused(test flake.Test, remedy flake.Remedy, reason string) string {
	offer := "`/flaky quarantine` takes it out of the way instead."
	if remedy == flake.Quarantine {
		offer = "`/flaky quarantine mode=gate` needs no edit to the test."
	}
	return fmt.Sprintf("No safe %s for %s: %s. %s", remedy, code(test.ID), code(reason), offer)
}

// CannotLift says why a pin or skip has to be taken out by hand.
func CannotLift(test flake.Test, reason string) string {
	return fmt.Sprintf("%s has to be restored by hand: %s.", code(test.ID), code(reason))
}

// AlreadyOpen answers a command whose pull request is open.
func AlreadyOpen(number int) string { return fmt.Sprintf("#%d is already open for that.", number) }

// MissingPermission names the permission that the App needs.
func MissingPermission(name string) string {
	return "The App lacks the " + code(name) + " permission here. An owner can grant it in the installation's settings."
}

// GitHubRefused passes on GitHub's reason for refusing a write.
func GitHubRefused(reason string) string { return "GitHub refused that: " + code(reason) }

// StatusReply answers /flaky status.
func StatusReply(issue status.Issue) string {
	w := writer{Issue: issue}
	lines := some(issue.Tests, maxTests, func(t status.Test) string {
		return sentences(when(len(issue.Tests) > 1, code(t.Test.ID)), w.evidence(t))
	})
	return paragraphs(w.verdict(), paragraphs(lines...), w.history(), w.next())
}

// ReproReply answers /flaky repro.
func ReproReply(tests []status.Test) string {
	return Answers(some(tests, maxTests, func(t status.Test) string {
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

// SetupReply answers /flaky setup.
func SetupReply(path, workflow string) string {
	return paragraphs(
		"Commit this as "+code(path)+" on the default branch, with the steps that your tests need. `flaketender init` in a checkout copies them from your test job.",
		block("yaml", workflow),
	)
}

// SweptPR tells whether a pull request's fix holds.
func SweptPR(pr int, result sweep.Result, needed int) string {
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

// Bisected answers /flaky bisect.
func Bisected(result sweep.Result) string {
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

// SweepLost answers a command whose sweep gave no result.
func SweepLost(problem string) string { return "The sweep gave no answer: " + code(problem) }
