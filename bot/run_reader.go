package bot

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// maxDownloads bounds the artifacts and logs read of one run.
	maxDownloads = 30
	barrenValue  = "barren"
	// barrenFor is how long a download that listed no test is not made again for a run that passed.
	barrenFor = 7 * day
	// unplaced is the platform of an artifact that several systems' jobs could
	// have made. Its passes clear no failure that is known to be on one of them.
	unplaced flake.Platform = "unplaced"
)

// runReader downloads what can matter of one attempt: its JUnit artifacts, else its jobs' logs.
type runReader struct {
	*intake
	run       github.Run
	jobs      []github.Job
	budget    *budget
	downloads int
	// barren maps the names of this repository's artifacts and jobs to when they last listed no test.
	barren map[string]time.Time
	// explained counts the downloads that showed a failed test and nothing else amiss.
	explained int
	read      []string
}

func (r *runReader) readAll(ctx context.Context) error {
	r.barren = map[string]time.Time{}
	if err := r.store.Value(ctx, r.ID, barrenValue, &r.barren); err != nil {
		return err
	}
	maps.DeleteFunc(r.barren, func(_ string, at time.Time) bool { return r.now().Sub(at) > barrenFor })
	before := len(r.barren)
	covered, err := r.readArtifacts(ctx)
	if err != nil {
		return err
	}
	jobs := slices.Clone(r.jobs)
	slices.SortStableFunc(jobs, func(a, b github.Job) int { return cmp.Compare(a.Conclusion, b.Conclusion) }) // Failures come first.
	for _, job := range jobs {
		// Once artifacts list tests, a log is read only for a failure that they do not show.
		if covered && (!failed(job.Conclusion) || r.failedTests > 0) || r.build.untrusted && !failed(job.Conclusion) {
			continue
		}
		open := func(ctx context.Context) (io.ReadCloser, error) { return r.gh.JobLog(ctx, job.ID) }
		if err := r.download(ctx, "job/"+job.Name, failed(job.Conclusion), open, r.jobPlatform(job)); err != nil {
			return err
		}
	}
	if len(r.barren) == before || r.build.untrusted {
		return nil
	}
	return r.store.SetValue(ctx, r.ID, barrenValue, r.barren)
}

// readArtifacts reports whether any artifact listed tests.
func (r *runReader) readArtifacts(ctx context.Context) (bool, error) {
	artifacts, err := r.gh.Artifacts(ctx, r.run.ID)
	if err != nil {
		return false, unlessAbsent(err)
	}
	for _, a := range artifacts {
		mark := "artifact-" + strconv.FormatInt(a.ID, 10)
		wanted := slices.ContainsFunc(r.cfg.CI.Artifacts, func(pattern string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(a.Name)) // The config has checked its patterns.
			return matched
		})
		// Artifacts name no attempt, so an earlier or later one's are told by their time.
		otherAttempt := r.run.Attempt > 1 && a.CreatedAt.Before(r.run.StartedAt) || a.CreatedAt.After(r.run.UpdatedAt.Add(time.Second))
		if !wanted || otherAttempt {
			continue
		}
		if a.Expired || a.Size > r.budget.left {
			r.presence.broken = true
			continue
		}
		if seen, _, err := r.store.ReportSeen(ctx, r.ID, mark, ""); err != nil {
			return false, err
		} else if seen {
			continue
		}
		open := func(ctx context.Context) (io.ReadCloser, error) { return r.gh.Download(ctx, a.ID) }
		if err := r.download(ctx, "artifact/"+a.Name, false, open, r.artifactPlatform(a)); err != nil {
			return false, err
		}
		r.read = append(r.read, mark)
	}
	return r.receipt.Cases > 0, nil
}

func (r *runReader) download(ctx context.Context, name string, needed bool, open func(context.Context) (io.ReadCloser, error), platform flake.Platform) error {
	_, label, _ := strings.Cut(name, "/")
	r.build.labels = []string{label, r.run.Workflow}
	if len(r.jobs) == 1 {
		r.build.labels = slices.Insert(r.build.labels, 1, r.jobs[0].Name)
	}
	name = r.run.Workflow + "/" + name
	if _, barren := r.barren[name]; barren && !needed && !failed(r.run.Conclusion) {
		return nil
	}
	if r.downloads >= maxDownloads {
		r.presence.broken = true
		return nil
	}
	r.downloads++
	before, unexplained := r.receipt, r.unexplained
	err := r.budget.read(ctx, open, func(body io.Reader) error {
		return eachFile(body, func(entry string, file io.Reader) error {
			if ext := strings.ToLower(path.Ext(entry)); entry != "" && ext != ".xml" && ext != ".json" && ext != ".jsonl" {
				return nil
			}
			return r.intake.read(entry, file, platform, true)
		})
	})
	switch {
	case errors.Is(err, ErrTooLarge), errors.Is(err, ErrBadInput), absent(err):
		r.log.WarnContext(ctx, "part of a run was not read", "run", r.run.ID, "part", name, "error", err)
		r.presence.broken = true
	case err != nil:
		return err
	case r.receipt.Failed > before.Failed && r.unexplained == unexplained:
		r.explained++
	case r.receipt.Cases == before.Cases && r.unexplained == unexplained && !failed(r.run.Conclusion):
		r.barren[name] = r.now()
	}
	return nil
}

// markRead keeps a later attempt from downloading these artifacts again.
func (r *runReader) markRead(ctx context.Context) error {
	for _, mark := range r.read {
		if _, err := r.store.AddReport(ctx, r.ID, store.Report{Digest: mark}); err != nil {
			return err
		}
	}
	return nil
}

// jobPlatform goes by the runner's labels for the system, as a job's name may be of a target that it only builds for.
func (r *repository) jobPlatform(job github.Job) flake.Platform {
	labels := strings.Join(job.Labels, " ")
	named := flake.DetectPlatform(job.Name+" "+labels, r.cfg.Platforms.Tags)
	return flake.NewPlatform(cmp.Or(flake.DetectPlatform(labels, nil).OS(), named.OS()), named.Tags()...)
}

// artifactPlatform is that of the job that made an artifact. Artifacts name no
// job, so it is the one whose name is most like theirs, among those running at the time.
func (r *runReader) artifactPlatform(a github.Artifact) flake.Platform {
	named := flake.DetectPlatform(a.Name, r.cfg.Platforms.Tags)
	jobs := filter(r.jobs, func(job github.Job) bool { return r.jobPlatform(job).Covers(named) })
	if running := filter(jobs, func(job github.Job) bool {
		return !a.CreatedAt.Before(job.StartedAt) && !a.CreatedAt.After(job.CompletedAt)
	}); len(running) > 0 {
		jobs = running
	}
	var platforms []flake.Platform
	best := -1
	for _, job := range jobs {
		switch shared := sharedWords(a.Name, job.Name); {
		case shared > best:
			best, platforms = shared, []flake.Platform{r.jobPlatform(job)}
		case shared == best:
			platforms = distinct(append(platforms, r.jobPlatform(job)))
		}
	}
	switch {
	case len(platforms) == 1:
		return platforms[0]
	case len(platforms) == 0, named.OS() != "":
		return named
	case !slices.ContainsFunc(platforms, func(p flake.Platform) bool { return p.OS() != platforms[0].OS() }):
		return flake.NewPlatform(platforms[0].OS(), named.Tags()...)
	default:
		return unplaced
	}
}

func sharedWords(a, b string) int {
	words := func(text string) []string {
		return distinct(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	}
	others := words(b)
	return len(filter(words(a), func(word string) bool { return slices.Contains(others, word) }))
}
