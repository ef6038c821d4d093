package gather

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/fetch"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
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

// Links asks for the logs that the thread links to, and what they change.
type Links struct{}

func (Links) answer(ctx context.Context, r Reader, s *Snapshot) error {
	r.links().follow(ctx, &s.Record, r.Now)
	s.LinksFollowed = true
	for _, log := range s.Record.Links {
		if log.Job != "" {
			s.note(r.noteRunner(ctx, log.Job, log.Runner))
		}
	}
	return r.interpret(ctx, s)
}

// LinkReader reads the logs that a repository's threads link to.
type LinkReader struct {
	Repo   string
	GitHub *github.Repo
	Logs   *fetch.Client
	Config config.Repo
	Log    *slog.Logger
}

func (r Reader) links() LinkReader { return LinkReader{r.FullName, r.GitHub, r.logs, r.Config, r.Log} }

// readable returns, with no request, the addresses of an issue's links that the bot may follow.
func (l LinkReader) readable(rec issue.Record) map[string]bool {
	readable := map[string]bool{}
	for _, link := range rec.Thread.Report.Links {
		readable[link.URL] = l.mayFollow(rec, link)
	}
	return readable
}

func (l LinkReader) mayFollow(rec issue.Record, link triage.Link) bool {
	if _, tried := rec.Links[link.URL]; !tried && len(rec.Links) >= maxLinks {
		return false
	}
	if link.Kind == triage.ActionsLink {
		return strings.EqualFold(link.Repo, l.Repo)
	}
	return link.Kind != triage.OtherCILink && l.Logs.Allowed(cmp.Or(link.LogURL, link.URL))
}

// follow reads the logs that are due.
func (l LinkReader) follow(ctx context.Context, rec *issue.Record, now clock.Clock) {
	if rec.Links == nil {
		rec.Links = map[string]issue.LinkedLog{}
	}
	for _, link := range rec.Thread.Report.Links {
		earlier := rec.Links[link.URL]
		if !earlier.Due(now()) || !l.mayFollow(*rec, link) {
			continue
		}
		log, err := l.read(ctx, link)
		switch log.Tries = earlier.Tries + 1; {
		case err == nil:
			log.State = issue.LinkRead
		case errors.Is(err, fetch.ErrExpired), github.Absent(err):
			log = issue.LinkedLog{State: issue.LinkExpired, Tries: log.Tries}
		case log.Tries >= maxLinkTries, neverReadable(err):
			log = issue.LinkedLog{State: issue.LinkUnreadable, Tries: log.Tries}
		default:
			l.Log.InfoContext(ctx, "a linked log gave no answer", "issue", rec.Number, "error", err)
			log = issue.LinkedLog{State: issue.LinkPending, Tries: log.Tries, RetryAt: now().Add(linkRetry)}
		}
		rec.Links[link.URL] = log
	}
}

func neverReadable(err error) bool {
	barred := errors.Is(err, fetch.ErrNotAllowed) || errors.Is(err, fetch.ErrPrivate)
	return barred || errors.Is(err, fetch.ErrNotLog) || github.Refused(err)
}

func (l LinkReader) read(ctx context.Context, link triage.Link) (log issue.LinkedLog, err error) {
	if link.Kind != triage.ActionsLink {
		err = l.Logs.Read(ctx, cmp.Or(link.LogURL, link.URL), keepFailures(&log, ""))
		return log, err
	}
	run, err := l.GitHub.Run(ctx, link.Run)
	if err != nil && link.Job == 0 {
		return log, err
	}
	jobs, err := l.linkedJobs(ctx, link, run)
	if err != nil {
		return log, err
	}
	budget := input.Megabytes(l.Config.CI.MegabytesPerRun)
	for _, j := range list.First(jobs, maxLinkedJobs) {
		err := budget.Download(ctx, l.GitHub.JobLog, j.ID, keepFailures(&log, JobPlatform(j, l.Config)))
		if err != nil && !errors.Is(err, input.ErrTooLarge) {
			return log, err
		}
		// A fork's workflow may call its jobs anything.
		if log.Job == "" && len(log.Failed) > 0 && run.ID != 0 && !run.Fork {
			log.Job, log.Runner = JobName(run.Workflow, j), runnerLabel(j)
		}
		log.EndedAt = clock.Latest(log.EndedAt, j.CompletedAt)
	}
	return log, nil
}

// linkedJobs returns the job that a link names, or the failed jobs of its run.
// If the run has since been re-run to green, those are in its first attempt.
func (l LinkReader) linkedJobs(ctx context.Context, link triage.Link, run github.Run) ([]github.Job, error) {
	if link.Job != 0 {
		j, err := l.GitHub.Job(ctx, link.Job)
		return []github.Job{j}, err
	}
	attempts := []int{link.Attempt}
	if link.Attempt == 0 {
		attempts = list.Distinct([]int{run.Attempt, 1})
	}
	for _, attempt := range attempts {
		jobs, err := l.GitHub.Jobs(ctx, link.Run, attempt)
		jobs = list.Filter(jobs, func(j github.Job) bool { return github.Unsuccessful(j.Conclusion) })
		// A failure cancels the other legs, which then have less to tell.
		slices.SortStableFunc(jobs, func(a, b github.Job) int { return cmp.Compare(b.Conclusion, a.Conclusion) })
		if err != nil || len(jobs) > 0 {
			return jobs, err
		}
	}
	return nil, nil
}

// keepFailures adds the failures of a text to a log, even of one that is cut at a cap.
func keepFailures(log *issue.LinkedLog, platform flake.Platform) func(io.Reader) error {
	return func(text io.Reader) error {
		_, err := runner.Read(text, "", func(run flake.Run) {
			if run.Failed() && !run.Inherited && len(log.Failed) < maxLinkedFailures {
				run.Test, run.Platform = run.Test.Redacted(), cmp.Or(platform, run.Platform)
				log.Failed = append(log.Failed, run)
			}
		})
		if errors.Is(err, fetch.ErrTooLarge) {
			return nil
		}
		return err
	}
}

// JobPlatform goes by the runner's labels for the system, as a job's name may be of a target that it only builds for.
func JobPlatform(j github.Job, cfg config.Repo) flake.Platform {
	labels := strings.Join(j.Labels, " ")
	named := flake.DetectPlatform(j.Name+" "+labels, cfg.Platforms.Tags)
	return flake.NewPlatform(cmp.Or(flake.DetectPlatform(labels, nil).OS(), named.OS()), named.Tags()...)
}
