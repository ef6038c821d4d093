package intake

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/textfile"
	"github.com/flaketender/flaketender/internal/upload"
)

const maxBuildField = 1000

var (
	commitPattern = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// A sweep report names its plan near its start, which no test report does.
	sweepReportStart = regexp.MustCompile(`^\s*\{[^{]*"plan"\s*:`)
)

// UploadedBuild checks what an upload says of itself.
func (in Intake) UploadedBuild(from upload.Build) (Build, error) {
	commit := strings.ToLower(strings.TrimSpace(from.Commit))
	if !commitPattern.MatchString(commit) {
		return Build{}, fmt.Errorf("%w: commit must be the hexadecimal id of the commit that was tested; pass --commit",
			input.ErrBad)
	}
	if max(len(from.URL), len(from.Branch), len(from.Job)) > maxBuildField {
		return Build{}, fmt.Errorf("%w: build_url, branch and job may have at most %d characters each",
			input.ErrBad, maxBuildField)
	}
	platform, err := PlatformNamed(string(from.Platform), from.Job, in.Config)
	branch := strings.TrimPrefix(strings.TrimPrefix(from.Branch, "refs/heads/"), "origin/")
	return Build{
		Key: cmp.Or(from.URL, commit), URL: from.URL, Commit: commit, At: in.OnGitHub(in.Now()), Platform: platform,
		Source: flake.FromUpload, OnDefault: branch == in.DefaultBranch && from.PR == 0 && !from.Fork,
		job: withoutBranch(from.Job, branch, from.PR), onSide: branch != in.DefaultBranch && from.PR == 0,
		untrusted: from.Fork, labels: []string{from.Job},
	}, err
}

// withoutBranch gives a job one name on every branch. Jenkins ends a multibranch job's with the branch or pull request,
// which its stage follows.
func withoutBranch(job, branch string, pr int) string {
	for _, end := range []string{url.PathEscape(branch), fmt.Sprint("PR-", pr)} {
		if name, stage, found := strings.Cut(job+" ", "/"+end+" "); found {
			return strings.TrimSpace(name + " " + stage)
		}
	}
	return job
}

// TakeUpload takes a report, a log or an archive of them. A sweep's report it only reads, and returns.
func (in Intake) TakeUpload(
	ctx context.Context, from upload.Build, b Build, body io.Reader,
) (receipt upload.Receipt, swept *sweep.Report, err error) {
	r, err := in.newReading(ctx, b)
	if err != nil {
		return receipt, nil, err
	}
	err = input.EachFile(body, func(name string, file io.Reader) error {
		const sniffed = 512
		buffered := bufio.NewReader(file)
		start, _ := buffered.Peek(sniffed) // A failure to read comes back with the next read.
		if name != "" || !sweepReportStart.MatchString(textfile.Decode(start)) {
			return r.read(name, buffered, b.Platform, false)
		}
		report, err := ReadSweepReport(buffered)
		swept = &report
		return err
	})
	switch {
	case err != nil, swept != nil:
	case r.receipt.Cases == 0:
		cause := cmp.Or(r.unusable, errors.New("the archive is empty; pack the test reports"))
		err = fmt.Errorf("%w: the upload has no test results: %w", input.ErrBad, cause)
	default:
		err = r.finishUpload(ctx, from)
	}
	return r.receipt, swept, err
}

// MaxSweepReport is room, in megabytes, for some 100,000 trials.
const MaxSweepReport = 64

// ReadSweepReport reads one within the limit.
func ReadSweepReport(from io.Reader) (sweep.Report, error) {
	report, err := sweep.ReadReport(input.Megabytes(MaxSweepReport).Reader(from))
	if errors.Is(err, sweep.ErrBadReport) {
		err = fmt.Errorf("%w: %w", input.ErrBad, err)
	}
	return report, err
}

func (r *reading) finishUpload(ctx context.Context, from upload.Build) (err error) {
	r.sayWhatIsLeftOut()
	b, digests := r.build, list.Map(r.files, func(f *keptFile) string { return f.digest })
	slices.Sort(digests)
	whole := store.Batch{Digest: "upload-" + digest.Of(digests), Build: b.Key + "@" + b.Commit}
	_, r.receipt.Duplicate, err = r.Store.BatchSeen(ctx, r.ID, whole.Digest, whole.Build)
	if err != nil || r.receipt.Duplicate {
		return err
	}
	if from.PR != 0 && r.Config.Automatic.PRComment {
		check := issue.Check{At: b.At, Unexplained: r.unexplained > 0 || r.unlisted}
		if check.Failed, err = r.judgeFailures(ctx, r.failures, b.Commit); err != nil {
			return err
		}
		if err := r.noteCheck(ctx, from.PR, "upload/"+from.Job+"/"+string(b.Platform), b.Commit, check); err != nil {
			return err
		}
	}
	if err := r.save(ctx, policy.Red{}); err != nil {
		return err
	}
	_, err = r.Store.AddBatch(ctx, r.ID, whole)
	return err
}

func (r *reading) sayWhatIsLeftOut() {
	say := func(format string, args ...any) {
		r.receipt.Problems = append(r.receipt.Problems, fmt.Sprintf(format, args...))
	}
	if r.presence.broken {
		say("the results are incomplete: failures count, but %d of the passes are no evidence, "+
			"and no test is taken to be absent", r.receipt.Uncounted)
	}
	switch {
	case r.room.lostFailures:
		say("a tracked test failed under too many names to keep, so no pass is evidence")
	case r.room.lostRuns:
		say("a tracked test ran under too many names or in too many reports to keep, so some passes are no evidence")
	}
}
