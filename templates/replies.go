package templates

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/sweep"
)

// The replies with nothing to fill in. Untracked replaces the status comment.
const (
	Untracked    = "This issue is no longer tracked as a flaky test. `/flaky` tracks it again."
	NotTracked   = "This issue is not tracked as a flaky test. Somebody with triage rights can track it with `/flaky`."
	OnlyOnIssues = "That command works on a flaky test's issue. " +
		"On a pull request, `/flaky rerun` re-runs the failed jobs, and `/flaky verify` tests a fix."
	noTest   = "No test is named yet. Paste its failure, or name it with `/flaky test ID`."
	NoSweeps = "This repository has no workflow in which the bot can repeat the test on that platform. " +
		"`/flaky setup` prints one, and `sweep.runs_on` in the config adds platforms."
	NamesNoIssue = "This pull request names no tracked flaky test. Put `Refs #N` in its description."
	ForkPR       = "The bot never runs code from a fork. Push it to a branch of this repository first."
	NeedSeed     = "No seed is known to pass. Give one with `/flaky pin SEED`."
	FindingSeed  = "No seed is known to pass yet. The bot is running the test to find one, " +
		"and the pull request will follow."
	FailingSeed = "That seed is known to fail. `/flaky pin` alone picks one that passed."
	NoFailedRun = "No finished GitHub Actions run with failed jobs was found here. " +
		"Give its address: `/flaky rerun URL`."
	RerunCap = "This pull request has had all the re-runs that its author may ask for today. " +
		"Somebody with write access can ask for more."
	ownDuplicate  = "An issue cannot be a duplicate of itself, of its own duplicate, or of a pull request."
	NoBudget      = "Today's CI minutes for repeated runs are spent. Try tomorrow, or raise `sweep.minutes_per_day`."
	EditedCommand = "Nothing was run, as that comment has been edited. Post the command in a new comment."
	NothingToLift = "Nothing to do: there is no such pin or skip on the default branch."
	LiftNoted     = "No such pin or skip was found in the source, so there is nothing to edit. " +
		"From now on the test counts as running without one."
	InPlace = "Nothing to do: that is already in place on the default branch."
)

// Reply joins the answers that share a comment, as far as they fit. One that is empty or repeated is left out.
func Reply(answers ...string) string { return fitting(list.NonEmpty(answers)) }

// fitting joins as many whole blocks as fit in a comment.
func fitting(blocks []string) string {
	for len(paragraphs(blocks...)) > maxBody {
		blocks = blocks[:len(blocks)-1]
	}
	return paragraphs(blocks...)
}

// Help answers /flaky help.
func Help() string {
	return command.HelpTable() + "\nPut each at the start of a line. `test=ID` picks one of an issue's tests."
}

// Refusal answers a command that was not admitted. It is empty for one that is ignored.
func Refusal(c issue.Command) string {
	switch c.Refusal {
	case issue.Mistyped:
		return c.Problem
	case issue.Denied:
		name := command.Prefix + when(c.Name != command.Track, " "+string(c.Name))
		return fmt.Sprintf("%s needs %s access to this repository.", code(name), c.Needs)
	case issue.NoSuchPull:
		return NoSuchPull(c.Number)
	case issue.NoSuchIssue:
		return quoted(c.Number) + " is no issue of this repository."
	case issue.OwnDuplicate:
		return ownDuplicate
	default:
		return ""
	}
}

// NoSuchPull answers a command that names a pull request that is not there.
func NoSuchPull(number int) string { return quoted(number) + " is no pull request of this repository." }

// WhichTest answers a test=ID that picks none of an issue's tests, or more than one.
func WhichTest(tests []issue.TestStatus) string {
	if len(tests) == 0 {
		return noTest
	}
	ids := some(tests, maxTests, func(t issue.TestStatus) string { return code(t.Test.ID) })
	return "Pick one of this issue's tests with `test=ID`: " + series(ids) + "."
}

// NotFound answers a command about a test that is not in the repository.
func NotFound(test flake.Test) string {
	return code(test.ID) + " was not found on the default branch, or its name fits several tests. " +
		"Give its full id with `/flaky test ID`."
}

// NoSafeEdit says why no pull request was opened.
func NoSafeEdit(test flake.Test, remedy flake.Remedy, reason string) string {
	offer := "`/flaky quarantine` skips it instead."
	if remedy == flake.Quarantine {
		offer = "`/flaky quarantine mode=gate` needs no edit to the test."
	}
	return fmt.Sprintf("The bot cannot safely %s %s: %s. %s", remedy, code(test.ID), code(reason), offer)
}

// CannotLift says why a pin or skip has to be taken out by hand.
func CannotLift(test flake.Test, reason string) string {
	return code(test.ID) + " has to be restored by hand: " + code(reason) + "."
}

// AlreadyOpen answers a command whose pull request is open.
func AlreadyOpen(number int) string { return fmt.Sprintf("#%d is already open for that.", number) }

// GitHubRefused passes on why GitHub refused what a command needed.
func GitHubRefused(err error) string {
	if missing, ok := errors.AsType[*github.MissingPermission](err); ok && missing.Name != "" {
		return "The App lacks the " + code(missing.Name) + " permission here. " +
			"An owner can grant it in the installation's settings."
	}
	return "GitHub refused that: " + code(err.Error())
}

// SomeRunsStarted goes before TooFewMinutes, where only some of a command's runs are left out.
const SomeRunsStarted = "Not all of the runs were started. "

// TooFewMinutes answers a command whose share of the day, in billed seconds, does not buy a job on a machine.
func TooFewMinutes(m policy.Machine, share int) string {
	return fmt.Sprintf("The shortest job%s takes %d of the day's CI minutes%s, and it can have only %d. "+
		"Raise `sweep.minutes_per_day`, or try on a day when fewer are spent.",
		when(m.Platform != "", " on "+platformName(m.Platform)), m.LeastPrice()/60,
		when(m.Weight > 1, fmt.Sprintf(", as each of its own is billed as %d", m.Weight)), share/60)
}

// SweepLost answers a command whose sweep gave no result.
func SweepLost(problem string) string { return "The runs in Actions gave no answer: " + code(problem) }

// StatusReply answers /flaky status.
func StatusReply(view issue.Status) string {
	w := writer{Status: view}
	tests := some(view.Tests, maxTests, func(t issue.TestStatus) string { return paragraphs(w.summary(t), w.evidence(t)) })
	return fitting(append([]string{w.verdict(), w.history(), w.next()}, tests...))
}

// ReproReply answers /flaky repro.
func ReproReply(tests []issue.TestStatus, hasLog bool) string {
	w := writer{Status: issue.Status{HasLog: hasLog}}
	return fitting(some(tests, maxTests, func(t issue.TestStatus) string {
		later := t.Repro.Replay[min(len(t.Repro.Replay), maxReplays):]
		return paragraphs(testHeading(t), w.howToSee(t), otherCommands(t), captioned("More seeds:", fence("sh", later...)))
	}))
}

// SetupReply answers /flaky setup.
func SetupReply(path string, options WorkflowOptions) string {
	rules := options.Rules()
	return paragraphs(
		"This is the sweep workflow, in which the bot repeats a test to make it fail and to verify a fix. "+
			"Commit it as "+code(path)+" on the default branch, with the steps that your tests need. "+
			"`flaketender init` in a checkout copies them from your test job.",
		block("yaml", Workflow(options)),
		when(options.Source == "", release.HowToSet),
		when(len(rules) > 0, paragraphs("With this in "+code(config.Path)+", commands start the tests as that job does.",
			block("yaml", PathRules(rules)))),
	)
}

// NothingToVerify answers /flaky verify of a pull request that was closed, or merged elsewhere.
func NothingToVerify(number int) string {
	return quoted(number) + " is neither open nor on the default branch."
}

// SweptPR tells how plain runs of a pull request went.
func SweptPR(pr int, result sweep.Result) string {
	ran := result.Passed + result.Failed
	name := code(result.Test.ID)
	switch {
	case ran == 0:
		return fmt.Sprintf("%s did not run on #%d: %s", name, pr, code(whyNotRun(result)))
	case result.Failed > 0:
		seeds := when(len(result.FailingSeeds) > 0, " Failing seeds: "+series(some(result.FailingSeeds, maxListed, code))+".")
		return fmt.Sprintf("**The fix does not hold.** On #%d, %s failed %s.%s", pr, name, rate(result.Failed, ran), seeds)
	default:
		return fmt.Sprintf("**No failure so far.** On #%d, %s passed %s. The old code might have too: "+
			"`/flaky verify pr=%[1]d` runs it before and after the change.", pr, name, everyTime(ran))
	}
}

// Searched answers /flaky reproduce.
func Searched(result sweep.Result) string {
	found, name := result.Reproduction, code(result.Test.ID)
	switch {
	case found.Reproduced:
		return paragraphs(name, reproduced(found))
	case found.Runs == 0:
		return name + " could not be run: " + code(found.Reason)
	}
	var searched policy.Searched
	searched.Add(*found)
	return name + " " + tried(searched) + "."
}

// Contrasted answers /flaky verify.
func Contrasted(result sweep.Result, url string) string {
	c := *result.Contrast
	verdict := cmp.Or(map[proof.Verdict]string{
		proof.Fixed: "Fixed", proof.Rarer: "Rarer", proof.NotFixed: "Not fixed",
	}[c.Verdict], "Cannot tell")
	return "**" + verdict + ":** " + code(result.Test.ID) + " " + compared(c, "", url) + "." + whyNot(c) +
		when(!c.Compared && c.Before.Failed > 0, " No log shows whether that is the failure that was reported.")
}

// PullContrast is an issue's part of the one comment on a pull request that is meant to fix it.
func PullContrast(number int, tasks issue.Tasks) string {
	lines := some(tasks, maxTests, func(t issue.Task) string {
		return Contrasted(*t.Result, t.URL) + when(len(tasks) > 1 && t.Platform != "", " ("+platformName(t.Platform)+")")
	})
	commit := fixName(policy.Fix{Commit: tasks[0].After})
	return paragraphs(fitting(lines), fmt.Sprintf(
		"<sub>A bot ran this for the flaky test in #%d, at %s · `/flaky verify` runs it again</sub>", number, commit))
}

func whyNotRun(result sweep.Result) string {
	for _, trial := range result.Trials {
		if trial.Reason != "" {
			return trial.Reason
		}
	}
	return join("", result.Stopped, when(result.Stopped == "", "no run was made"))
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
