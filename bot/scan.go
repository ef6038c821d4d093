package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// A repository with tracked issues is scanned for missed changes more often than one without.
	scanEvery     = time.Hour
	idleScanEvery = 24 * time.Hour
	// listedFrom rounds the time in a listing's address, so that an unchanged one costs nothing of the rate limit.
	listedFrom = time.Hour
	// rerunWindow is how long after a run Actions lets it be run again. Runs that old are listed daily.
	rerunWindow                            = 30 * 24 * time.Hour
	rerunsScannedAt store.Value[time.Time] = "scanned-reruns"
	// scannedAt is by GitHub's clock, and scannedHead is the commit that the default branch had.
	scannedAt   store.Value[time.Time] = "scanned"
	scannedHead store.Value[string]    = "scanned-head"
)

// scan finds what changed unheard, with one listing of the issues. The first scan finds the backlog.
func (r *repository) scan(ctx context.Context) error {
	return r.Locked(ctx, string(scannedAt), func(ctx context.Context) error {
		started := r.Now()
		since, err := scannedAt.Get(ctx, r.Store, r.ID)
		if err := errors.Join(err, r.reader.NeedSetup(ctx)); err != nil {
			return err
		}
		// The source comes first, so that the issues are looked at under its config.
		if err := errors.Join(r.scanSource(ctx), r.scanIssues(ctx, since)); err != nil {
			return err
		}
		if r.Polling() && !since.IsZero() {
			if err := errors.Join(r.scanPulls(ctx, since), r.scanRuns(ctx, since)); err != nil {
				return err
			}
		}
		if err := r.sweeps.Recover(ctx); err != nil {
			return err
		}
		return r.finishScan(ctx, started)
	})
}

func (r *repository) finishScan(ctx context.Context, started time.Time) error {
	tracking, _, err := r.Store.Tracking(ctx, r.ID)
	if err := errors.Join(err, scannedAt.Set(ctx, r.Store, r.ID, r.OnGitHub(started))); err != nil {
		return err
	}
	next := idleScanEvery
	if tracking || started.Sub(r.SeenAt) < idleScanEvery {
		next = scanEvery
	}
	return r.Store.ScheduleScan(ctx, r.ID, started.Add(next))
}

func (r *repository) scanIssues(ctx context.Context, since time.Time) error {
	state, from, kind := github.All, since.Add(-job.ClockSlack), job.ReadIssue
	if since.IsZero() {
		state, from, kind = github.Open, time.Time{}, job.Backlog
	}
	listed, err := r.GitHub.IssuesSince(ctx, state, from.Truncate(listedFrom))
	if err != nil {
		return err
	}
	var changed []int
	for _, live := range list.Filter(listed, func(live github.Issue) bool { return !live.UpdatedAt.Before(from) }) {
		readAt, known, err := r.Store.IssueUpdatedAt(ctx, r.ID, live.Number)
		if err != nil {
			return err
		}
		// GitHub's times are in seconds, so they do not show a change just after a reading that the last scan led to.
		justThen := r.Polling() && !live.UpdatedAt.Before(since.Truncate(time.Second))
		unread := live.UpdatedAt.After(readAt) || justThen
		if known && unread || !known && r.worthReading(live) {
			changed = append(changed, live.Number)
		}
	}
	return r.Enqueue(ctx, kind, changed...)
}

func (r *repository) worthReading(live github.Issue) bool {
	// With no webhooks, only reading a thread shows a command or a report in a comment.
	unheard := r.Polling() && live.Comments > 0 && live.UpdatedAt.After(r.OnGitHub(r.SeenAt))
	return unheard || live.State == github.Open && issue.MayReport(live, live.Body, r.Config)
}

// scanSource notices a push that no delivery told of.
func (r *repository) scanSource(ctx context.Context) error {
	if tracking, _, err := r.Store.Tracking(ctx, r.ID); err != nil || !tracking && !r.Polling() {
		return err
	}
	scanned, err := scannedHead.Get(ctx, r.Store, r.ID)
	if err := errors.Join(err, r.reader.ForgetHead(ctx)); err != nil {
		return err
	}
	head, err := r.reader.Head(ctx)
	if err != nil || head == scanned {
		return err
	}
	readSetup := r.reader.ReadSetup
	if r.Polling() {
		// No delivery says which files the push changed.
		readSetup = r.reader.ConfigChanged
	}
	if err := errors.Join(readSetup(ctx), r.followSource(ctx)); err != nil {
		return err
	}
	return scannedHead.Set(ctx, r.Store, r.ID, head)
}

func (r *repository) scanPulls(ctx context.Context, since time.Time) error {
	pulls, err := r.GitHub.Pulls(ctx, since.Add(-job.ClockSlack))
	// A repository can have pull requests switched off.
	err = github.UnlessAbsent(err)
	for _, pull := range pulls {
		comments, listErr := r.GitHub.Comments(ctx, pull.Number)
		err = errors.Join(err, listErr,
			r.reader.AddUnheardCommands(ctx, pull.Number, comments), r.answerOnPull(ctx, pull.Number), r.onPull(ctx, pull))
	}
	return err
}

// scanRuns lists runs by when they began. One may take as long as Actions allows, and be run again much later.
func (r *repository) scanRuns(ctx context.Context, since time.Time) error {
	tracking, _, err := r.Store.Tracking(ctx, r.ID)
	wideAt, wideErr := rerunsScannedAt.Get(ctx, r.Store, r.ID)
	if err := errors.Join(err, wideErr); err != nil || !tracking && !r.Config.Automatic.FileIssues {
		return err
	}
	if err := r.takeRuns(ctx, since, job.LongestRun); err != nil {
		return err
	}
	if !wideAt.IsZero() && since.Sub(wideAt) < idleScanEvery {
		return nil
	}
	if err := r.takeRuns(ctx, cmp.Or(wideAt, since), rerunWindow); err != nil {
		return err
	}
	return rerunsScannedAt.Set(ctx, r.Store, r.ID, since)
}

// takeRuns takes in those that have ended since a time, and began at most so long before it.
func (r *repository) takeRuns(ctx context.Context, since time.Time, before time.Duration) error {
	runs, err := r.GitHub.Runs(ctx, github.RunFilter{Status: "completed", Since: since.Add(-before).Truncate(listedFrom)})
	for _, run := range runs {
		if run.UpdatedAt.After(since.Add(-job.ClockSlack)) && (run.Attempt > 1 || before < rerunWindow) {
			err = errors.Join(err, r.onRun(ctx, run))
		}
	}
	return err
}
