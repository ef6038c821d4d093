package intake

import (
	"cmp"
	"context"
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
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// maxDownloads bounds the artifacts and logs read of one run.
	maxDownloads = 30
	// noTestsValue says when each of a repository's artifacts and jobs last listed no test.
	noTestsValue store.Value[map[string]time.Time] = "barren"
	// noTestsFor is how long such a download is not made again for a run that passed.
	noTestsFor = 7 * day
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
	// marks are those of the artifacts that were read.
	marks []string
}

// download is an artifact or a job's log.
type download struct {
	kind, name string
	open       input.Opener
	id         int64
	platform   flake.Platform
	// needed is true of the log of a job that failed.
	needed bool
}

func (d *downloads) readAll(ctx context.Context) error {
	known, err := noTestsValue.Get(ctx, d.Store, d.ID)
	if err != nil {
		return err
	}
	d.noTestsAt = map[string]time.Time{}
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
		platform := artifactPlatform(a, d.jobs, d.Config)
		if err := d.take(ctx, download{"artifact", a.Name, d.GitHub.Download, a.ID, platform, false}); err != nil {
			return err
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
	covered := d.receipt.Cases > 0
	failuresFirst := func(a, b github.Job) int { return cmp.Compare(a.Conclusion, b.Conclusion) }
	for _, j := range slices.SortedStableFunc(slices.Values(d.jobs), failuresFirst) {
		failed := github.Failed(j.Conclusion)
		// Once artifacts list tests, a log is read only for a failure that they do not show.
		if shown := covered && (!failed || d.failedTests > 0); shown || d.build.untrusted && !failed {
			continue
		}
		err := d.take(ctx, download{"job", j.Name, d.GitHub.JobLog, j.ID, gather.JobPlatform(j, d.Config), failed})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *downloads) take(ctx context.Context, from download) error {
	name, runFailed := d.run.Workflow+"/"+from.kind+"/"+from.name, github.Failed(d.run.Conclusion)
	if _, noTests := d.noTestsAt[name]; noTests && !from.needed && !runFailed {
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
		d.presence.broken = true
	case err != nil:
		return err
	case d.unexplained > unexplained:
	case d.receipt.Failed > before.Failed:
		d.explained++
	case d.receipt.Cases == before.Cases && !runFailed:
		d.noTestsAt[name] = d.Now()
	}
	return nil
}

func (d *downloads) unpack(ctx context.Context, from download) error {
	d.build.labels = []string{from.name, d.run.Workflow}
	if len(d.jobs) == 1 {
		d.build.labels = slices.Insert(d.build.labels, 1, d.jobs[0].Name)
	}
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
func (d *downloads) finish(ctx context.Context) error {
	err := d.save(ctx)
	for _, mark := range d.marks {
		if err == nil {
			err = d.Store.MarkRead(ctx, d.ID, mark)
		}
	}
	return err
}
