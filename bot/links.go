package bot

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/fetch"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// maxLinks bounds what one issue can make the server download, over its whole life.
	maxLinks = 10
	// maxLinkedJobs are read of a linked run, and maxLinkedFailures kept of a link.
	maxLinkedJobs     = 3
	maxLinkedFailures = 25
	maxLinkTries      = 3
	linkRetry         = 30 * time.Minute
)

// readable says, with no request, whether a link is one that the bot may follow.
func (i *issue) readable(link triage.Link) bool {
	if _, tried := i.rec.Links[link.URL]; !tried && len(i.rec.Links) >= maxLinks {
		return false
	}
	if link.Kind == triage.ActionsLink {
		return strings.EqualFold(link.Repo, i.FullName)
	}
	return link.Kind != triage.OtherCILink && i.fetch.Allowed(cmp.Or(link.LogURL, link.URL))
}

func (i *issue) linkDue() bool {
	return i.rec.Tracked() && slices.ContainsFunc(i.rec.Thread.Report.Links, i.wantsReading)
}

func (i *issue) wantsReading(link triage.Link) bool {
	log := i.rec.Links[link.URL]
	return (log.State == "" || log.State == status.LinkPending) && !i.now().Before(log.RetryAt) && i.readable(link)
}

// followLinks reads the logs that the thread links to, each once, and reports whether it tried any.
func (i *issue) followLinks(ctx context.Context) (tried bool) {
	for _, link := range i.rec.Thread.Report.Links {
		if !i.wantsReading(link) {
			continue
		}
		log := i.rec.Links[link.URL]
		failures, endedAt, err := i.readLink(ctx, link)
		log.Tries, log.RetryAt = log.Tries+1, time.Time{}
		switch {
		case err == nil:
			log.State, log.Failed, log.EndedAt = status.LinkRead, first(failures, maxLinkedFailures), endedAt
		case errors.Is(err, fetch.ErrExpired), absent(err):
			log.State = status.LinkExpired
		case log.Tries >= maxLinkTries, errors.Is(err, fetch.ErrNotAllowed), errors.Is(err, fetch.ErrPrivate), errors.Is(err, fetch.ErrNotLog), refused(err):
			log.State = status.LinkUnreadable
		default:
			i.log.InfoContext(ctx, "a linked log gave no answer", "issue", i.rec.Number, "error", err)
			log.State, log.RetryAt = status.LinkPending, i.now().Add(linkRetry)
		}
		if i.rec.Links == nil {
			i.rec.Links = map[string]store.LinkedLog{}
		}
		i.rec.Links[link.URL], tried = log, true
	}
	return tried
}

// nextLinkTry is when a link that gave no answer is due again.
func (i *issue) nextLinkTry() (at time.Time) {
	for log := range maps.Values(i.rec.Links) {
		if log.RetryAt.After(i.now()) {
			at = clock.Earliest(at, log.RetryAt)
		}
	}
	return at
}

func (i *issue) readLink(ctx context.Context, link triage.Link) (all []flake.Run, endedAt time.Time, err error) {
	if link.Kind != triage.ActionsLink {
		err := i.fetch.Read(ctx, cmp.Or(link.LogURL, link.URL), func(log io.Reader) error {
			failures, err := failuresIn(log, "")
			all = append(all, failures...)
			return err
		})
		return all, endedAt, err
	}
	jobs, err := i.linkedJobs(ctx, link)
	if err != nil {
		return nil, endedAt, err
	}
	budget := i.newBudget()
	for _, job := range first(jobs, maxLinkedJobs) {
		err := budget.read(ctx, func(ctx context.Context) (io.ReadCloser, error) { return i.gh.JobLog(ctx, job.ID) }, func(log io.Reader) error {
			failures, err := failuresIn(log, i.jobPlatform(job))
			all = append(all, failures...)
			return err
		})
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return nil, endedAt, err
		}
		endedAt = clock.Latest(endedAt, job.CompletedAt)
	}
	return all, endedAt, nil
}

// linkedJobs returns the job that a link names, or the failed jobs of its run.
// If the run has since been re-run to green, those are in its first attempt.
func (i *issue) linkedJobs(ctx context.Context, link triage.Link) ([]github.Job, error) {
	if link.Job != 0 {
		job, err := i.gh.Job(ctx, link.Job)
		return []github.Job{job}, err
	}
	attempts := []int{link.Attempt}
	if link.Attempt == 0 {
		run, err := i.gh.Run(ctx, link.Run)
		if err != nil {
			return nil, err
		}
		attempts = distinct([]int{run.Attempt, 1})
	}
	for _, attempt := range attempts {
		jobs, err := i.gh.Jobs(ctx, link.Run, attempt)
		if jobs = filter(jobs, func(job github.Job) bool { return failed(job.Conclusion) }); err != nil || len(jobs) > 0 {
			return jobs, err
		}
	}
	return nil, nil
}

// failuresIn keeps the failures of a log, even of one that is cut at a cap.
func failuresIn(log io.Reader, platform flake.Platform) (failures []flake.Run, err error) {
	_, err = runner.Read(log, "", func(run flake.Run) {
		if run.Failed() && !run.Inherited && len(failures) < maxLinkedFailures {
			run.Test, run.Platform = run.Test.Redacted(), cmp.Or(platform, run.Platform)
			failures = append(failures, run)
		}
	})
	if errors.Is(err, fetch.ErrTooLarge) {
		err = nil
	}
	return failures, err
}
