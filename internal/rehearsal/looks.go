package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/dispatch"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/templates"
)

func (p *play) isBot(user github.User) bool { return user.Bot && strings.EqualFold(user.Login, p.bot) }

// written lists the bot's comments whose marker has a key, or goes on from it.
func (p *play) written(ctx context.Context, number int, key string) ([]github.Comment, error) {
	comments, err := p.asApp.Comments(ctx, number)
	return list.Filter(comments, func(c github.Comment) bool {
		return p.isBot(c.Author) && (key == "" || strings.HasPrefix(templates.MarkerKey(c.Body)+"-", key+"-"))
	}), err
}

func (p *play) seeRole(ctx context.Context) error {
	role, err := p.asApp.Role(ctx, p.operator)
	return unless(role >= github.RoleWrite, err, "%s has just pushed, but is said to have the role %s", p.operator, role)
}

func (p *play) seeAnswer(ctx context.Context) error {
	comments, err := p.written(ctx, p.issue.Number, "")
	return unless(len(comments) > 0, err, "no comment by %s on %s", p.bot, p.issue.HTMLURL)
}

func (p *play) seeMarker(ctx context.Context) error {
	comments, err := p.written(ctx, p.issue.Number, templates.StatusKey)
	p.status = cmp.Or(comments...)
	return unless(len(comments) == 1, err, "%d comments with the status marker on %s", len(comments), p.issue.HTMLURL)
}

func (p *play) seeLabel(ctx context.Context) error {
	issue, err := p.asApp.Issue(ctx, p.issue.Number)
	if err := unless(issue.HasLabel(p.name), err, "the labels are %q, without %s", issue.Labels, p.name); err != nil {
		return err
	}
	return p.seeEvent(ctx, p.issue, github.EventLabeled, func(e github.TimelineEvent) bool {
		return e.Label == p.name && p.isBot(e.Actor)
	})
}

func (p *play) seeEvent(ctx context.Context, on github.Issue, kind string, fits func(github.TimelineEvent) bool) error {
	events, err := p.asApp.Timeline(ctx, on.Number)
	found := slices.ContainsFunc(events, func(e github.TimelineEvent) bool { return e.Kind == kind && fits(e) })
	shown := list.Map(events, func(e github.TimelineEvent) string { return e.Kind + " by " + e.Actor.Login })
	return unless(found, err, "no fitting %s event in the timeline of %s, only %q", kind, on.HTMLURL, shown)
}

func (p *play) seeReply(ctx context.Context) error {
	replies, err := p.written(ctx, p.issue.Number, fmt.Sprint("reply-", p.asked.ID))
	return unless(len(replies) == 1, err, "%d replies to %s on %s", len(replies), p.asked.Body, p.issue.HTMLURL)
}

// seeRunOn finds the run that the last command started.
func (p *play) seeRunOn(ctx context.Context, branch string) error {
	filter := github.RunFilter{Workflow: p.workflow, Event: "workflow_dispatch", Since: p.asked.CreatedAt}
	runs, err := p.asApp.Runs(ctx, filter)
	run, found := kit.First(runs, func(run github.Run) bool { return run.ID != p.run.ID })
	if !found {
		return unless(found, err, "%s started no run; the bot may say why on %s", p.asked.Body, p.issue.HTMLURL)
	}
	if !p.isBot(run.Actor) || run.Fork || run.HeadBranch != branch {
		return unless(false, nil, "%s was started by %s on %q", run.HTMLURL, run.Actor.Login, run.HeadBranch)
	}
	p.run = run
	return nil
}

func (p *play) seeSweep(ctx context.Context) error     { return p.seeRunOn(ctx, p.repo.DefaultBranch) }
func (p *play) seeVerifyRun(ctx context.Context) error { return p.seeRunOn(ctx, p.name) }

func (p *play) seeRunEnd(ctx context.Context) error {
	run, err := p.asApp.Run(ctx, p.run.ID)
	if err == nil {
		p.run = run
	}
	return unless(run.Status == "completed", err, "%s is still %s", run.HTMLURL, run.Status)
}

func (p *play) seeRunPass(ctx context.Context) error {
	jobs, err := p.asApp.Jobs(ctx, p.run.ID, p.run.Attempt)
	if err == nil && len(jobs) > 0 && p.run.Conclusion == "success" {
		p.job = jobs[0]
		return nil
	}
	why, _ := dispatch.WhyNoReport(ctx, p.asApp, p.run, jobs) // The run's page says it too.
	return unless(false, err, "%s ended as %s%s", p.run.HTMLURL, p.run.Conclusion, why)
}

var timedLine = regexp.MustCompile(`^\x{FEFF}?\d{4}-[\d-]+T[\d:.]+Z `)

func (p *play) seeLog(ctx context.Context) error {
	var start []byte
	err := input.Megabytes(1).Download(ctx, p.asApp.JobLog, p.job.ID, func(log io.Reader) (err error) {
		start, err = io.ReadAll(io.LimitReader(log, 60))
		return err
	})
	return unless(timedLine.Match(start), err, "the log starts %q", start)
}

// readReport reads the last run's, as the server does.
func (p *play) readReport(ctx context.Context) (sweep.Result, error) {
	artifacts, err := p.asApp.Artifacts(ctx, p.run.ID)
	artifact, found := kit.First(artifacts, func(a github.Artifact) bool { return a.Name == sweep.ArtifactName })
	if err := unless(found, err, "%s has no artifact named %s", p.run.HTMLURL, sweep.ArtifactName); err != nil {
		return sweep.Result{}, err
	}
	if p.report, err = dispatch.Download(ctx, p.asApp, artifact.ID); input.Unusable(err) {
		err = seenError("the report cannot be read: " + err.Error())
	}
	result, found := kit.First(p.report.Results, func(r sweep.Result) bool { return r.Test.Name == p.test })
	return result, unless(found, err, "the artifact of %s has no result for %s", p.run.HTMLURL, p.test)
}

func (p *play) seeArtifact(ctx context.Context) error {
	r, err := p.readReport(ctx)
	return unless(r.Passed > 0 && r.Failed > 0 && p.report.Commit == p.head, err,
		"%d passed, %d failed and %d did not run, on commit %q of %s", r.Passed, r.Failed, r.NotRun, p.report.Commit,
		p.run.HTMLURL)
}

func (p *play) seeRunName(ctx context.Context) error {
	run, err := p.asApp.Run(ctx, p.run.ID)
	return unless(slices.Contains(strings.Fields(run.Title), p.report.Plan), err,
		"the run is named %q, and its id is %q", run.Title, p.report.Plan)
}

func (p *play) seeEdit(ctx context.Context) error {
	comments, err := p.written(ctx, p.issue.Number, templates.StatusKey)
	now := cmp.Or(comments...)
	edited := now.ID == p.status.ID && now.Body != p.status.Body && !now.UpdatedAt.Before(p.job.CompletedAt)
	return unless(len(comments) == 1 && edited, err,
		"status comments: %d, last edited at %s; the job ended at %s", len(comments), now.UpdatedAt, p.job.CompletedAt)
}

// isBotBranch is true of one that the bot pushed for this rehearsal's issue.
func (p *play) isBotBranch(branch string) bool {
	return strings.HasPrefix(branch, fmt.Sprintf("%squarantine-%d-", github.BranchPrefix, p.issue.Number))
}

func (p *play) seePush(ctx context.Context) error {
	branches, err := p.asApp.Branches(ctx)
	p.botBranch, _ = kit.First(branches, p.isBotBranch)
	if err := unless(p.botBranch != "", err, "no new branch; the bot may say why on %s", p.issue.HTMLURL); err != nil {
		return err
	}
	head, err := p.asApp.Head(ctx, p.botBranch)
	if err != nil {
		return err
	}
	commit, err := p.asApp.Commit(ctx, head)
	return unless(strings.EqualFold(commit.Author, p.bot), err, "the commit on %s is by %q", p.botBranch, commit.Author)
}

func (p *play) seePull(ctx context.Context) error {
	pull, found, err := p.asApp.PullForBranch(ctx, p.botBranch)
	if err := unless(found, err, "none from %s; the bot may say why on %s", p.botBranch, p.issue.HTMLURL); err != nil {
		return err
	}
	return unless(p.isBot(pull.Author) && templates.MarkerKey(pull.Body) != "", nil,
		"#%d is by %s, and starts %.40q", pull.Number, pull.Author.Login, pull.Body)
}

func (p *play) seeFix(ctx context.Context) error {
	files, err := p.asApp.PullFiles(ctx, p.fix.Number)
	base, baseErr := p.asApp.MergeBase(ctx, p.repo.DefaultBranch, p.fix.HeadSHA)
	return unless(slices.Equal(files, []string{sourceFile}) && base == p.head, cmp.Or(err, baseErr),
		"#%d is said to change %q, from commit %q", p.fix.Number, files, base)
}

func (p *play) seeCrossReference(ctx context.Context) error {
	return p.seeEvent(ctx, p.issue, github.EventCrossReferenced, func(e github.TimelineEvent) bool {
		return e.Source.IsPull && e.Source.Number == p.fix.Number && strings.EqualFold(e.Source.Repo, p.repo.FullName)
	})
}

func (p *play) seeLinked(ctx context.Context) error {
	linked, err := p.asApp.LinkedPulls(ctx, p.issue.Number)
	return unless(slices.Equal(linked, []int{p.fix.Number}), err, "it gives %v, and not only #%d", linked, p.fix.Number)
}

func (p *play) seeVerdict(ctx context.Context) error {
	if err := p.seeRunEnd(ctx); err != nil {
		return err
	}
	r, err := p.readReport(ctx)
	c := r.Contrast
	if err := unless(c != nil && c.Before.Failed > 0 && c.After.Runs > 0 && c.After.Failed == 0, err,
		"%s does not show the test failing only before the fix", p.run.HTMLURL); err != nil {
		return err
	}
	comments, err := p.written(ctx, p.fix.Number, "contrast")
	return unless(len(comments) == 1, err, "%d comments with the result on #%d", len(comments), p.fix.Number)
}

func (p *play) seeMerge(ctx context.Context) error {
	pull, err := p.asApp.Pull(ctx, p.fix.Number)
	if err := unless(pull.MergeCommit == p.fix.MergeCommit, err,
		"#%d names commit %q, and not %s", pull.Number, pull.MergeCommit, p.fix.MergeCommit); err != nil {
		return err
	}
	holds, err := p.asApp.Contains(ctx, p.repo.DefaultBranch, pull.MergeCommit)
	commit, commitErr := p.asApp.Commit(ctx, pull.MergeCommit)
	title, _, _ := strings.Cut(commit.Message, "\n")
	return unless(holds && strings.HasSuffix(title, fmt.Sprintf("(#%d)", pull.Number)), cmp.Or(err, commitErr),
		"the commit's title is %q, and the default branch holds it: %t", title, holds)
}

// seeClosed expects the operator behind a close as completed, and the bot behind any other.
func (p *play) seeClosed(opened *github.Issue, reason string) func(context.Context) error {
	return func(ctx context.Context) error {
		issue, err := p.asApp.Issue(ctx, opened.Number)
		if err := unless(issue.State == github.Closed && issue.StateReason == reason, err,
			"%s is %s, with the reason %q", opened.HTMLURL, issue.State, issue.StateReason); err != nil {
			return err
		}
		return p.seeEvent(ctx, issue, github.EventClosed, func(e github.TimelineEvent) bool {
			return reason == github.Completed && e.Actor.Login == p.operator || reason != github.Completed && p.isBot(e.Actor)
		})
	}
}

func (p *play) seeDeliveries(ctx context.Context) error {
	missed, err := p.app.MissedDeliveries(ctx, p.began)
	events := list.Distinct(list.Map(missed, func(d github.Delivery) string { return d.Event }))
	return unless(len(missed) == 0, err, "%d never arrived, of the kinds %s", len(missed), strings.Join(events, ", "))
}
