package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// maxDownloads bounds the artifacts and logs read of one run.
	maxDownloads = 30
	// noTestsValue says when each of a repository's artifacts and jobs last listed no test.
	noTestsValue store.Value[map[string]time.Time] = "barren"
	// noTestsFor is how long such a download is not made again for a run that passed.
	noTestsFor = 7 * day
	// A failed job's log that is not there is asked for again every logRetry, for logLag.
	logRetry, logLag = 5 * time.Minute, time.Hour
)

// downloads reads what can matter of one attempt of a run: its JUnit artifacts, else its jobs' logs.
type downloads struct {
	*reading
	run       github.Run
	jobs      []github.Job
	budget    *input.Budget
	count     int
	noTestsAt map[string]time.Time
	// explained counts those that showed a failed test and nothing else amiss.
	explained int
	// covered holds the jobs whose artifacts listed tests, and whether one of those failed.
	covered map[string]bool
	// late is true if a failed job's log was not there yet.
	late bool
	// marks are those of the artifacts that were read.
	marks []string
}

// The kinds of download. They are stored.
const artifact, jobLog = "artifact", "job"

// download is an artifact or a job's log.
type download struct {
	kind, name string
	open       input.Opener
	id         int64
	platform   flake.Platform
	// job is the one that made it. Its ID is 0 if that is not known.
	job github.Job
}

func (d *downloads) readAll(ctx context.Context) error {
	known, err := noTestsValue.Get(ctx, d.Store, d.ID)
	if err != nil {
		return err
	}
	d.noTestsAt, d.covered = map[string]time.Time{}, map[string]bool{}
	maps.Copy(d.noTestsAt, known)
	maps.DeleteFunc(d.noTestsAt, func(_ string, at time.Time) bool { return d.Now().Sub(at) > noTestsFor })
	before := len(d.noTestsAt)
	if err := d.readArtifacts(ctx); err != nil {
		return err
	}
	if err := d.readLogs(ctx); err != nil || len(d.noTestsAt) == before || d.build.untrusted {
		return err
	}
	return noTestsValue.Set(ctx, d.Store, d.ID, d.noTestsAt)
}

func (d *downloads) readArtifacts(ctx context.Context) error {
	artifacts, err := d.GitHub.Artifacts(ctx, d.run.ID)
	if err != nil {
		return github.UnlessAbsent(err)
	}
	for _, a := range list.Filter(artifacts, d.wants) {
		if a.Expired || a.Size > d.budget.Left() {
			d.presence.broken = true
			continue
		}
		mark := fmt.Sprintf("artifact-%d", a.ID)
		if read, err := d.Store.WasRead(ctx, d.ID, mark); err != nil {
			return err
		} else if read {
			continue
		}
		from, before := download{kind: artifact, name: a.Name, open: d.GitHub.Download, id: a.ID}, d.receipt
		from.job, from.platform = maker(a, d.jobs, d.Config)
		if err := d.take(ctx, from); err != nil {
			return err
		}
		if d.receipt.Cases > before.Cases {
			d.covered[from.job.Name] = d.covered[from.job.Name] || d.receipt.Failed > before.Failed
		}
		d.marks = append(d.marks, mark)
	}
	return nil
}

func (d *downloads) wants(a github.Artifact) bool {
	// Artifacts name no attempt, so an earlier or later one's are told by their time.
	if d.run.Attempt > 1 && a.CreatedAt.Before(d.run.StartedAt) || a.CreatedAt.After(d.run.UpdatedAt.Add(time.Second)) {
		return false
	}
	return slices.ContainsFunc(d.Config.CI.Artifacts, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(a.Name)) // The config has checked its patterns.
		return matched
	})
}

func (d *downloads) readLogs(ctx context.Context) error {
	failuresFirst := func(a, b github.Job) int {
		return cmp.Compare(slices.Index(byWorth, a.Conclusion), slices.Index(byWorth, b.Conclusion))
	}
	for _, j := range slices.SortedStableFunc(slices.Values(d.jobs), failuresFirst) {
		wanted, err := d.wantsLog(ctx, j)
		if wanted {
			err = d.take(ctx, download{jobLog, j.Name, d.GitHub.JobLog, j.ID, gather.JobPlatform(j, d.Config), j})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var byWorth = []string{"failure", github.TimedOut, "success", github.Cancelled}

// wantsLog says whether a job's log can add to the artifacts: by a failure that they do not show, or by being that
// of a job with none, in which a watched test has failed before.
func (d *downloads) wantsLog(ctx context.Context, j github.Job) (bool, error) {
	failureShown, covered := d.covered[j.Name]
	switch {
	case github.Failed(j.Conclusion):
		return !failureShown && !d.covered[""], nil
	case d.build.untrusted || covered:
		return false, nil
	case len(d.covered) == 0:
		return true, nil
	}
	witnessed, err := d.failedIn(ctx, gather.JobName(d.run.Workflow, j))
	return len(witnessed) > 0, err
}

func (d *downloads) take(ctx context.Context, from download) error {
	name := d.run.Workflow + "/" + from.kind + "/" + from.name
	failedLog := from.kind == jobLog && github.Failed(from.job.Conclusion)
	if _, noTests := d.noTestsAt[name]; noTests && !failedLog && !github.Failed(d.run.Conclusion) {
		return nil
	}
	if d.count++; d.count > maxDownloads {
		d.presence.broken = true
		return nil
	}
	before, unexplained := d.receipt, d.unexplained
	switch err := d.unpack(ctx, from); {
	case input.Unusable(err):
		d.Log.WarnContext(ctx, "part of a run was not read", "run", d.run.ID, "part", name, "error", err)
		d.presence.broken, d.late = true, d.late || failedLog && errors.Is(err, github.ErrNotFound)
		return nil
	case err != nil:
		return err
	case d.receipt.Failed+d.receipt.Flaky > before.Failed+before.Flaky:
		return d.noteFailedIn(ctx, from, d.unexplained == unexplained && d.receipt.Failed > before.Failed)
	case d.receipt.Cases == before.Cases && d.ranNoTests(from):
		d.noTestsAt[name] = d.Now()
	}
	return d.keepUnnamed(ctx, from)
}

// ranNoTests is true of a download with no test in it, unless something cut it short or a runner wrote its summary.
func (d *downloads) ranNoTests(from download) bool {
	return !d.last.Finished && !github.Failed(d.run.Conclusion) && from.job.Conclusion != github.Cancelled
}

func (d *downloads) noteFailedIn(ctx context.Context, from download, explains bool) error {
	if explains {
		d.explained++
	}
	if d.build.untrusted || from.job.ID == 0 {
		return nil
	}
	return d.NoteRunner(ctx, d.run.Workflow, from.job)
}

func (d *downloads) unpack(ctx context.Context, from download) error {
	d.build.labels, d.last = []string{from.name, d.run.Workflow}, runner.Reading{}
	if len(d.jobs) == 1 {
		d.build.labels = slices.Insert(d.build.labels, 1, d.jobs[0].Name)
	}
	// An artifact that several jobs could have made has a name of its own for each leg.
	d.build.job = gather.JobName(d.run.Workflow, github.Job{Name: cmp.Or(from.job.Name, from.name)})
	d.build.timedOut = from.kind == jobLog && from.job.Conclusion == github.TimedOut
	return d.budget.Download(ctx, from.open, from.id, func(body io.Reader) error {
		return input.EachFile(body, func(entry string, file io.Reader) error {
			if entry != "" && !slices.Contains([]string{".xml", ".json", ".jsonl"}, strings.ToLower(path.Ext(entry))) {
				return nil
			}
			return d.read(entry, file, from.platform, true)
		})
	})
}

// finish stores what was kept, and keeps a later attempt from downloading the same artifacts.
// A log that is late has the attempt read again.
func (d *downloads) finish(ctx context.Context, red policy.Red) error {
	err := d.save(ctx, red)
	if err == nil && d.late && d.OnGitHub(d.Now()).Sub(d.run.UpdatedAt) < logLag {
		return store.Snooze(logRetry)
	}
	for _, mark := range d.marks {
		if err == nil {
			err = d.Store.MarkRead(ctx, d.ID, mark)
		}
	}
	return err
}
