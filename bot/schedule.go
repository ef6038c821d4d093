package bot

import (
	"context"
	"errors"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// A repository with tracked issues is scanned for missed changes more often than one without.
	scanEvery     = time.Hour
	idleScanEvery = day
	// retryAfter is when the bot comes back to work that was lost, refused or left half done.
	retryAfter = 6 * time.Hour
	scanValue  = "scanned"
)

func (b *Bot) schedules() []store.Periodic {
	catchUp := "*/10 * * * *"
	if b.polling() {
		catchUp = "@every " + b.server.PollInterval.String()
	}
	return []store.Periodic{
		{Spec: "* * * * *", Job: store.Job{Kind: jobTick}},
		{Spec: catchUp, Job: store.Job{Kind: jobCatchUp}},
		{Spec: "41 2 * * *", Job: store.Job{Kind: jobUpkeep}},
	}
}

// tick is the scheduled pass. Each issue knows when time next matters to it, so the pass only enqueues.
func (b *Bot) tick(ctx context.Context) error {
	_, err := b.store.EnqueueDue(ctx, store.Due{Issue: jobReview, Scan: jobScan, Sweeps: jobSweepRound, Again: retryAfter})
	return err
}

func (b *Bot) upkeep(ctx context.Context) error {
	if err := errors.Join(b.store.PruneDeliveries(ctx), b.store.Purge(ctx)); err != nil {
		return err
	}
	return b.inEveryRepo(ctx, jobTidy, "")
}

// poll stands in for webhooks on a machine that GitHub cannot reach.
func (b *Bot) poll(ctx context.Context) error { return b.inEveryRepo(ctx, jobScan, pollKey) }

// inEveryRepo enqueues a job in each repository, and a check of which repositories there are.
func (b *Bot) inEveryRepo(ctx context.Context, kind, key string) error {
	repos, err := b.store.Repos(ctx)
	if err != nil {
		return err
	}
	jobs := []store.Job{{Kind: jobInstallations, Key: key}}
	for _, repo := range repos {
		jobs = append(jobs, store.Job{Kind: kind, Installation: repo.Installation, Repo: repo.ID, Key: key})
	}
	return b.store.Enqueue(ctx, jobs...)
}

// scan finds what changed unheard, with one listing of the issues. The first scan finds the backlog.
func (r *repository) scan(ctx context.Context) error {
	return r.locked(ctx, scanValue, func(ctx context.Context) error {
		var since time.Time
		if err := r.store.Value(ctx, r.ID, scanValue, &since); err != nil {
			return err
		}
		started := r.now()
		if err := r.needSetup(ctx, setupMaxAge); err != nil {
			return err
		}
		// The source comes first, so that the issues are looked at under its config.
		if err := errors.Join(r.scanSource(ctx), r.scanIssues(ctx, since)); err != nil {
			return err
		}
		if r.polling() && !since.IsZero() {
			if err := errors.Join(r.scanPulls(ctx, since), r.scanRuns(ctx, since)); err != nil {
				return err
			}
		}
		if err := r.recoverSweeps(ctx); err != nil {
			return err
		}
		return r.finishScan(ctx, started)
	})
}

func (r *repository) finishScan(ctx context.Context, started time.Time) error {
	if err := r.store.SetValue(ctx, r.ID, scanValue, r.onGitHub(started)); err != nil {
		return err
	}
	tracking, _, err := r.store.Tracking(ctx, r.ID)
	if err != nil {
		return err
	}
	next := idleScanEvery
	if tracking || started.Sub(r.SeenAt) < idleScanEvery {
		next = scanEvery
	}
	return r.store.ScheduleScan(ctx, r.ID, started.Add(next))
}

func (r *repository) scanIssues(ctx context.Context, since time.Time) error {
	state, from := github.All, since.Add(-clockSlack)
	if since.IsZero() {
		state, from = github.Open, time.Time{}
	}
	issues, err := r.gh.IssuesSince(ctx, state, from)
	if err != nil {
		return err
	}
	var changed []int
	for _, issue := range issues {
		readAt, known, err := r.store.IssueUpdatedAt(ctx, r.ID, issue.Number)
		if err != nil {
			return err
		}
		// With no webhooks, only reading a thread shows a command or a report in a comment.
		unheard := r.polling() && issue.Comments > 0 && issue.UpdatedAt.After(r.onGitHub(r.SeenAt))
		if known && issue.UpdatedAt.After(readAt) || !known && (unheard || issue.State == github.Open && r.mentions(issue, issue.Body)) {
			changed = append(changed, issue.Number)
		}
	}
	kind := jobIssue
	if since.IsZero() {
		kind = jobBacklog
	}
	return r.store.Enqueue(ctx, r.jobs(kind, changed)...)
}

// scanSource notices a push that no delivery told of.
func (r *repository) scanSource(ctx context.Context) error {
	const name = "scanned-head"
	if tracking, _, err := r.store.Tracking(ctx, r.ID); err != nil || !tracking && !r.polling() {
		return err
	}
	var scanned string
	if err := errors.Join(r.store.Value(ctx, r.ID, name, &scanned), r.forgetHead(ctx)); err != nil {
		return err
	}
	head, err := r.head(ctx)
	if err != nil || head == scanned {
		return err
	}
	if r.polling() {
		// No delivery says which files the push changed.
		err = r.configChanged(ctx)
	} else {
		err = r.needSetup(ctx, 0)
	}
	if err := errors.Join(err, r.followSource(ctx)); err != nil {
		return err
	}
	return r.store.SetValue(ctx, r.ID, name, head)
}

func (r *repository) scanPulls(ctx context.Context, since time.Time) error {
	pulls, err := r.gh.Pulls(ctx, since.Add(-clockSlack))
	for _, pull := range pulls {
		comments, listErr := r.gh.Comments(ctx, pull.Number)
		err = errors.Join(err, listErr, r.addUnheardCommands(ctx, pull.Number, comments), r.answerOnPull(ctx, pull.Number), r.onPull(ctx, pull))
	}
	return err
}

// addUnheardCommands takes commands from a listing, when polling. An edited comment gives none, as with webhooks.
func (r *repository) addUnheardCommands(ctx context.Context, number int, comments []github.Comment) error {
	for _, comment := range comments {
		if r.polling() && !comment.CreatedAt.Before(r.onGitHub(r.SeenAt).Truncate(time.Second)) && !comment.UpdatedAt.After(comment.CreatedAt) {
			if _, err := r.addCommands(ctx, number, comment); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *repository) scanRuns(ctx context.Context, since time.Time) error {
	// Runs are listed by when they began, and one may take as long as Actions allows.
	runs, err := r.gh.Runs(ctx, github.RunFilter{Status: "completed", Since: since.Add(-longestRun)})
	for _, run := range runs {
		if run.UpdatedAt.After(since.Add(-clockSlack)) {
			err = errors.Join(err, r.onRun(ctx, run))
		}
	}
	return err
}
