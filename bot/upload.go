package bot

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/textfile"
	"github.com/flaketender/flaketender/internal/upload"
)

// Build says where uploaded results came from.
type Build struct {
	Commit, Branch, URL, Platform, Job string
	PR                                 int
	Fork                               bool
}

// Receipt is the answer to an upload.
type Receipt = upload.Receipt

func addReading(r *Receipt, name string, reading runner.Reading) {
	r.Cases, r.Passed, r.Failed = r.Cases+reading.Cases, r.Passed+reading.Passed, r.Failed+reading.Failed
	r.Skipped, r.Flaky = r.Skipped+reading.Skipped, r.Flaky+reading.Flaky
	for _, problem := range reading.Problems {
		r.Problems = first(append(r.Problems, prefixOf(name)+problem), maxProblems)
	}
}

// prefixOf goes before what is said of a file. One that is in no archive has no name.
func prefixOf(name string) string { return strings.TrimPrefix(fmt.Sprintf("%.200s: ", name), ": ") }

var (
	commitPattern   = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	platformPattern = regexp.MustCompile(`^[a-z0-9_.+ /-]{0,100}$`)
	// A sweep report names its plan near its start, which no test report does.
	sweepReportStart = regexp.MustCompile(`^\s*\{[^{]*"plan"\s*:`)
)

const (
	maxBuildField = 1000
	// uploadsAtOnce is how many uploads are read at one time. The rest wait on disk.
	uploadsAtOnce = 2
)

// withToken runs work in the repository that an upload token belongs to.
func (b *Bot) withToken(ctx context.Context, token string, work func(*repository) error) error {
	repo, found, err := b.store.UseToken(ctx, token)
	switch {
	case err != nil:
		return err
	case !found:
		return ErrBadToken
	case !repo.Active():
		return fmt.Errorf("%w: %s is archived, or the App is suspended there", ErrBadInput, repo.FullName)
	}
	return b.inRepository(ctx, repo, store.Job{}, work)
}

// TakeResults takes an upload from any CI: a report, a log, an archive of them, or a sweep's report.
func (b *Bot) TakeResults(ctx context.Context, token string, from Build, body io.Reader) (receipt Receipt, err error) {
	err = b.withToken(ctx, token, func(r *repository) error {
		build, err := r.uploadedBuild(from)
		if err != nil {
			return err
		}
		return b.spooled(ctx, body, func(body io.Reader) error {
			receipt, err = r.takeUpload(ctx, from, build, body)
			return err
		})
	})
	return receipt, err
}

// spooled saves an upload to disk before it waits for its turn, so that a slow sender holds up nobody.
func (b *Bot) spooled(ctx context.Context, body io.Reader, read func(io.Reader) error) error {
	spool, err := os.CreateTemp("", "flaketender-upload-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, body)
	if err != nil {
		return err
	}
	if err := b.uploads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.uploads.Release(1)
	return read(io.NewSectionReader(spool, 0, size))
}

func (r *repository) uploadedBuild(from Build) (build, error) {
	commit := strings.ToLower(strings.TrimSpace(from.Commit))
	if !commitPattern.MatchString(commit) {
		return build{}, fmt.Errorf("%w: commit must be the hexadecimal id of the commit that was tested; pass --commit", ErrBadInput)
	}
	if max(len(from.URL), len(from.Branch), len(from.Job)) > maxBuildField {
		return build{}, fmt.Errorf("%w: build_url, branch and job may have at most %d characters each", ErrBadInput, maxBuildField)
	}
	platform, err := r.platformNamed(from.Platform, from.Job)
	branch := strings.TrimPrefix(strings.TrimPrefix(from.Branch, "refs/heads/"), "origin/")
	return build{
		key: cmp.Or(from.URL, commit), url: from.URL, commit: commit, at: r.onGitHub(r.now()), platform: platform, source: flake.FromUpload,
		onDefault: branch == r.DefaultBranch && from.PR == 0 && !from.Fork, untrusted: from.Fork, labels: []string{from.Job},
	}, err
}

// platformNamed reads a platform such as "linux+gpu", and adds what the job's name shows.
func (r *repository) platformNamed(name, job string) (flake.Platform, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if !platformPattern.MatchString(name) {
		return "", fmt.Errorf("%w: platform must be a system and any tags, such as linux+gpu", ErrBadInput)
	}
	// A "+" that was not escaped in the query arrives as a space.
	given := flake.Platform(strings.ReplaceAll(name, " ", "+"))
	shown := flake.DetectPlatform(name+" "+job, r.cfg.Platforms.Tags)
	return flake.NewPlatform(cmp.Or(flake.DetectPlatform(given.OS(), nil).OS(), shown.OS()), nonEmpty(slices.Concat(given.Tags(), shown.Tags()))...), nil
}

func (r *repository) takeUpload(ctx context.Context, from Build, b build, body io.Reader) (Receipt, error) {
	in, err := r.newIntake(ctx, b)
	if err != nil {
		return Receipt{}, err
	}
	var report *sweep.Report
	err = eachFile(body, func(name string, file io.Reader) error {
		const sniffed = 512
		buffered := bufio.NewReader(file)
		start, _ := buffered.Peek(sniffed) // A failure to read comes back with the next read.
		if name != "" || !sweepReportStart.MatchString(textfile.Decode(start)) {
			return in.read(name, buffered, b.platform, false)
		}
		decoded, err := decodeSweepReport(buffered)
		report = &decoded
		return err
	})
	switch {
	case err != nil:
		return Receipt{}, err
	case report != nil:
		return r.takeUploadedSweep(ctx, b, *report)
	case in.receipt.Cases == 0:
		cause := cmp.Or(in.unusable, errors.New("the archive is empty; pack the test reports"))
		return Receipt{}, fmt.Errorf("%w: the upload has no test results: %w", ErrBadInput, cause)
	}
	return in.finishUpload(ctx, from)
}

func (in *intake) finishUpload(ctx context.Context, from Build) (_ Receipt, err error) {
	r, b := in.repository, in.build
	unexplained := in.unexplained > 0 || in.unlisted
	in.sayWhatIsLeftOut()
	var digests []string
	for _, file := range in.files {
		digests = append(digests, file.digest)
	}
	slices.Sort(digests)
	whole := store.Report{Digest: "upload-" + fingerprint(digests), Build: b.key + "@" + b.commit}
	if _, in.receipt.Duplicate, err = r.store.ReportSeen(ctx, r.ID, whole.Digest, whole.Build); err != nil || in.receipt.Duplicate {
		return in.receipt, err
	}
	if from.PR != 0 && r.cfg.Automatic.PRComment {
		result := pullResult{At: b.at, Unexplained: unexplained}
		if result.Failed, err = r.judgeFailures(ctx, in.failures, b.commit); err != nil {
			return Receipt{}, err
		}
		if err := r.notePullResult(ctx, from.PR, "upload/"+from.Job+"/"+string(b.platform), b.commit, result); err != nil {
			return Receipt{}, err
		}
	}
	if err := in.finish(ctx); err != nil {
		return Receipt{}, err
	}
	_, err = r.store.AddReport(ctx, r.ID, whole)
	return in.receipt, err
}

func (in *intake) sayWhatIsLeftOut() {
	say := func(format string, args ...any) {
		in.receipt.Problems = append(in.receipt.Problems, fmt.Sprintf(format, args...))
	}
	if in.presence.broken {
		say("the results are incomplete: failures count, but %d of the passes are no evidence, "+
			"and no test is taken to be absent", in.receipt.Uncounted)
	}
	switch {
	case in.room.lostFailures:
		say("a tracked test failed under too many names to keep, so no pass is evidence")
	case in.room.lostRuns:
		say("a tracked test ran under too many names or in too many reports to keep, so some passes are no evidence")
	}
}

func (r *repository) takeUploadedSweep(ctx context.Context, b build, report sweep.Report) (Receipt, error) {
	receipt := Receipt{Problems: []string{}}
	for _, result := range report.Results {
		addReading(&receipt, "", runner.Reading{Cases: result.Runs, Passed: result.Passed, Failed: result.Failed, Skipped: result.NotRun})
	}
	err := r.locked(ctx, sweepsLock, func(ctx context.Context) error {
		sweeps, err := r.store.Sweeps(ctx, r.ID)
		n := slices.IndexFunc(sweeps, func(sw store.Sweep) bool { return sw.Plan.ID == report.Plan && sw.RunsOn == "" })
		if receipt.Duplicate = n < 0; err != nil || n < 0 {
			return err
		}
		if !b.onDefault {
			problem := "it did not run on the default branch, " + r.DefaultBranch + ", so it is not evidence"
			receipt.Problems = append(receipt.Problems, problem)
			return r.loseSweep(ctx, sweeps[n], problem)
		}
		b.key = "sweep-" + report.Plan
		return r.takeSweepReport(ctx, sweeps[n], report, b)
	})
	return receipt, err
}
