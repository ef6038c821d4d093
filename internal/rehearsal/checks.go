package rehearsal

import (
	"context"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/github"
)

// check is one assumption. The person acts once, and then the App looks until it holds or patience runs out.
type check struct {
	// after names the check that must have held.
	name, after     string
	assumes, breaks string
	act, look       func(context.Context) error
	patience        time.Duration
}

// checks is the play, in order.
func (p *play) checks() []check {
	bot := forBot + p.settings.PollInterval
	all := []check{
		{name: "role", look: p.seeRole, patience: forGitHub,
			assumes: "The App is told a person's role in the repository.",
			breaks:  "Commands from maintainers are refused."},
		{name: "report", act: p.openReport, look: p.seeAnswer, patience: bot,
			assumes: "A new issue reaches the server, and the App can comment on it under its own name.",
			breaks:  "Nothing works. Check that the server is running, and read its log and `flaketender doctor`."},
		{name: "marker", after: "report", look: p.seeMarker, patience: forGitHub,
			assumes: "A hidden marker survives in a comment.",
			breaks:  "The bot cannot find its own comments again, and repeats them."},
		{name: "label", after: "report", look: p.seeLabel, patience: bot,
			assumes: "Adding a label that the repository lacks creates it, and the timeline says who added it.",
			breaks:  "Reports go unlabelled, or the bot takes its own labels for a person's."},
		{name: "command", after: "marker", act: p.say("/flaky status"), look: p.seeReply, patience: bot,
			assumes: "A comment with a command reaches the server, and is answered.",
			breaks:  "Slash commands do nothing."},

		{name: "dispatch", after: "command", act: p.say("/flaky sweep 40"), look: p.seeSweep, patience: bot,
			assumes: "The App can start the sweep workflow, and is named as the run's actor.",
			breaks:  "No test is run in Actions, so no fix is proved. An Actions policy may bar the App."},
		{name: "run", after: "dispatch", look: p.seeRunEnd, patience: p.Wait,
			assumes: "A runner takes the run, and the App sees it end.",
			breaks:  "No test is run in Actions. Check --runs-on, and the account's Actions minutes."},
		{name: "workflow", after: "run", look: p.seeRunPass,
			assumes: "The workflow that init writes installs flaketender and runs to its end.",
			breaks:  "Test runs in Actions give no result. Check --source, and the run's page."},
		{name: "log", after: "workflow", look: p.seeLog, patience: forGitHub,
			assumes: "The App can download a job's log, whose lines start with the time.",
			breaks:  "Failures in ordinary builds go unseen."},
		{name: "artifact", after: "workflow", look: p.seeArtifact, patience: forGitHub,
			assumes: "The App can download the run's artifact, which shows the test both passing and failing.",
			breaks:  "Test runs in Actions are paid for, and give no result."},
		{name: "run-name", after: "artifact", look: p.seeRunName, patience: forGitHub,
			assumes: "A run's name holds the id that it was started with.",
			breaks:  "A run whose start gave no reply is lost, as is every run on an Enterprise Server."},
		{name: "edit", after: "artifact", look: p.seeEdit, patience: bot,
			assumes: "The run's end reaches the server, and the one status comment is edited in place.",
			breaks:  "Results show late or never."},

		{name: "push", after: "command", act: p.say("/flaky quarantine"), look: p.seePush, patience: bot,
			assumes: "The App can push a branch without the workflows permission, and is the commit's author.",
			breaks:  "No test is pinned or quarantined (skipped)."},
		{name: "pull", after: "push", look: p.seePull, patience: bot,
			assumes: "The App can open a pull request, and find it again by its branch and marker.",
			breaks:  "Pull requests are not opened, or are opened twice."},

		{name: "fix", after: "command", act: p.openFix, look: p.seeFix, patience: forGitHub,
			assumes: "The App can read a person's pull request, with its files and where it left the default branch.",
			breaks:  "No fix is found or tested."},
		{name: "timeline", after: "fix", look: p.seeCrossReference, patience: forGitHub,
			assumes: "An issue's timeline shows the App a pull request that names the issue.",
			breaks:  "A fix is missed if it is older than the installation, or the server did not hear of it."},
		{name: "linked", after: "fix", look: p.seeLinked, patience: forGitHub,
			assumes: "GraphQL tells the App which pull requests are set to close an issue.",
			breaks:  "A fix that is linked only from the sidebar is missed."},
		{name: "own-branch", after: "workflow", act: p.askToVerify, look: p.seeVerifyRun, patience: bot,
			assumes: "A pull request is tested by a run on its own branch.",
			breaks:  "A fix is not tested before it merges, or its code can write the default branch's caches."},
		{name: "verdict", after: "own-branch", look: p.seeVerdict, patience: p.Wait,
			assumes: "That run can test the code before and after the fix, and the App can comment on the pull request.",
			breaks:  "No fix is proved by running it."},
		{name: "merge", after: "fix", act: p.merge, look: p.seeMerge, patience: forGitHub,
			assumes: "A squashed pull request names its commit, which the default branch holds and whose title names it.",
			breaks:  "The bot cannot tell which builds hold a fix."},
		{name: "keyword", after: "merge", look: p.seeClosed(&p.issue, github.Completed), patience: forGitHub,
			assumes: `Merging "Fixes #N" closes the issue as completed, and the timeline says who did.`,
			breaks:  "A fixed issue is taken for one that was given up, or stays open."},

		{name: "duplicate", after: "command", act: p.openDouble, look: p.seeClosed(&p.double, github.Duplicate),
			patience: bot,
			assumes:  "The App can close an issue as a duplicate of another.",
			breaks:   "`/flaky duplicate` fails."},
		{name: "not-planned", after: "command", act: p.giveUp, look: p.seeClosed(&p.issue, github.NotPlanned),
			patience: bot,
			assumes:  "The App can close an issue as not planned.",
			breaks:   "An issue that was given up looks fixed, or stays open."},
	}
	if p.settings.PollInterval > 0 {
		return all
	}
	return append(all, check{name: "deliveries", look: p.seeDeliveries, patience: forGitHub,
		assumes: "The App can read GitHub's log of webhooks, and the server took each one.",
		breaks:  "Events are missed. Check the App's webhook URL and WEBHOOK_SECRET."})
}

func (p *play) openReport(ctx context.Context) (err error) {
	body := fmt.Sprintf("It fails now and then, and passes on a re-run.\n\n```\n--- FAIL: %s (0.00s)\n"+
		"    coin_test.go:7: got tails, want heads\nFAIL\nFAIL\texample.com/coin\t0.002s\n```", p.test)
	p.issue, err = p.person.CreateIssue(ctx, p.test+" is flaky", p.signed(body), nil)
	return err
}

func (p *play) say(command string) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		p.asked, err = p.person.CreateComment(ctx, p.issue.Number, command)
		return err
	}
}

func (p *play) openFix(ctx context.Context) error {
	title := "Fix " + p.test
	_, err := p.person.Push(ctx, p.name, p.head, title, []github.Change{{Path: sourceFile, Content: []byte(p.fixed)}})
	if err == nil {
		body := p.signed(fmt.Sprintf("Fixes #%d.", p.issue.Number))
		p.fix, err = p.person.CreatePull(ctx, p.name, p.repo.DefaultBranch, title, body)
	}
	return err
}

func (p *play) askToVerify(ctx context.Context) error {
	return p.say(fmt.Sprint("/flaky verify pr=", p.fix.Number))(ctx)
}

func (p *play) merge(ctx context.Context) (err error) {
	p.fix.MergeCommit, err = p.person.Squash(ctx, p.fix.Number)
	return err
}

func (p *play) openDouble(ctx context.Context) (err error) {
	if p.double, err = p.person.CreateIssue(ctx, p.test+" is flaky for me too", p.signed("The same."), nil); err == nil {
		_, err = p.person.CreateComment(ctx, p.double.Number, fmt.Sprint("/flaky duplicate #", p.issue.Number))
	}
	return err
}

func (p *play) giveUp(ctx context.Context) error {
	if err := p.person.ReopenIssue(ctx, p.issue.Number); err != nil {
		return err
	}
	return p.say("/flaky close wontfix")(ctx)
}
