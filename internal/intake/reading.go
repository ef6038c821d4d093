package intake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/archive"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/upload"
)

const (
	// keptUntracked bounds the untracked failures kept of one build. Far fewer already make an outage.
	keptUntracked = 200
	maxProblems   = 20
)

// reading takes in the reports and logs of one build. It streams, and keeps only the runs that can matter.
type reading struct {
	Intake
	build   Build
	watched map[string][]*watched
	files   []*keptFile
	receipt upload.Receipt
	// last is what the latest of the filesRead came to.
	last      runner.Reading
	filesRead int
	// failures are the tests that failed in their own right, up to keptUntracked.
	failures []flake.Run
	// failedTests counts them all, and unlisted is set if failures lacks one. failedNames counts each test once.
	failedTests int
	failedNames nameSet
	unlisted    bool
	// unexplained counts the files with a problem that no failed test accounts for.
	unexplained int
	room        room
	// woken holds the issues that the runs concern.
	woken map[int]bool
	// suspects holds the issues that wait for a test to flake, by its key.
	suspects map[string][]int
	// unusable is the first fault of a file that listed no test.
	unusable error
	presence presence
	names    *gather.Namesakes
}

// keptFile is what is kept of one report or log.
type keptFile struct {
	digest string
	tests  []store.TestRuns
	// failuresOnly is true when its passes are not collected, so that its failures say nothing of a rate.
	failuresOnly bool
}

func (in Intake) newReading(ctx context.Context, b Build) (*reading, error) {
	r := &reading{
		Intake: in, build: b, watched: map[string][]*watched{}, woken: map[int]bool{}, presence: newPresence(),
		receipt: upload.Receipt{Problems: []string{}}, names: in.Namesakes(ctx), failedNames: nameSet{},
		suspects: map[string][]int{},
	}
	watches, err := r.Store.Watches(ctx, r.ID, issue.WatchTest)
	proving, provingErr := r.Store.Watches(ctx, r.ID, issue.WatchProof)
	suspects, suspectsErr := r.Store.Watches(ctx, r.ID, issue.WatchSuspect)
	if err := errors.Join(err, provingErr, suspectsErr); err != nil {
		return nil, err
	}
	for _, w := range suspects {
		r.suspects[w.Value] = append(r.suspects[w.Value], w.Number)
	}
	for _, w := range watches {
		test, err := w.Test()
		if err != nil {
			return nil, err
		}
		key, open := flake.Key(test), w.Open || slices.Contains(issue.Numbers(proving), w.Number)
		r.watched[key] = append(r.watched[key], &watched{test: test, issue: w.Number, open: open})
	}
	failing, err := r.Store.FailingTests(ctx, r.ID, r.Now().Add(-failingFor))
	for _, test := range failing {
		key := flake.Key(test)
		if !slices.ContainsFunc(r.watched[key], func(w *watched) bool { return flake.Same(w.test, test) }) {
			r.watched[key] = append(r.watched[key], &watched{test: test})
		}
	}
	return r, err
}

// read takes in one report or log. With sifting, a file of another kind is expected, and is no problem.
// Of one that is incomplete, or fails to be read to its end, only the failures count.
func (r *reading) read(name string, content io.Reader, platform flake.Platform, sifting bool) error {
	b, hash := r.build, sha256.New()
	b.Platform, r.filesRead = platform, r.filesRead+1
	hung := 0
	var kept keptRuns
	var recent []string
	from, earlierFailures := runner.Origin{Labels: append([]string{name}, b.labels...)}, len(r.failures)
	got, err := runner.Read(io.TeeReader(content, hash), "", func(run flake.Run) {
		run.Test = run.Test.Redacted()
		if b.timedOut && run.Reason == flake.Unfinished {
			run.Outcome, run.Failure, hung = flake.Failed, hang(), hung+1
		}
		key := flake.Key(run.Test)
		r.noteFailure(run)
		r.keep(&kept, b, run, key, recent)
		r.presence.add(run, key)
		from.Saw(run.Test)
		if run.Passed() && len(key) <= maxNeighbourBytes {
			recent = append(recent[max(0, len(recent)-keptNeighbours+1):], key)
		}
	})
	got.Failed, got.Skipped = got.Failed+hung, got.Skipped-hung
	if r.last = got; r.unusable == nil && got.Cases == 0 {
		r.unusable = fmt.Errorf("%s%w", prefixOf(name), got.Err())
	}
	if err == nil && got.Stray(name) && (sifting || !archive.MayBeLog(name)) {
		return nil
	}
	incomplete := err != nil || damaged(name, got)
	if incomplete {
		kept.tests, r.presence.broken = onlyFailures(kept.tests), true
		r.receipt.Uncounted += got.Passed
	}
	r.place(kept.tests, r.failures[earlierFailures:], from)
	r.files = append(r.files, &keptFile{
		// The same bytes from two machines, or two jobs, are two reports.
		digest: hex.EncodeToString(hash.Sum(nil)) + string(platform) + b.job, tests: kept.tests,
		failuresOnly: incomplete || !b.tellsOfPasses(got),
	})
	r.count(name, got)
	return err
}

func damaged(name string, got runner.Reading) bool {
	return len(got.Problems) > 0 || got.Cases == 0 && !got.Stray(name)
}

// tellsOfPasses is true where a build in which the test passed would be counted too. On Actions, a green job shows it.
func (b Build) tellsOfPasses(got runner.Reading) bool {
	return got.Format != "log" || got.Passed > 0 || b.Source == flake.FromActions && got.Finished
}

func hang() *flake.Failure {
	const message = "it was still running at the job's time limit"
	return &flake.Failure{Kind: flake.Timeout, Message: message, Signature: flake.Hang, Generic: true}
}

func (r *reading) count(name string, got runner.Reading) {
	if got.Unexplained || got.Damage != "" {
		r.unexplained++
	}
	sum := &r.receipt
	sum.Cases, sum.Passed, sum.Failed = sum.Cases+got.Cases, sum.Passed+got.Passed, sum.Failed+got.Failed
	sum.Skipped, sum.Flaky = sum.Skipped+got.Skipped, sum.Flaky+got.Flaky
	for _, problem := range got.Problems {
		sum.Problems = list.First(append(sum.Problems, prefixOf(name)+problem), maxProblems)
	}
}

// prefixOf goes before what is said of a file. One that is in no archive has no name.
func prefixOf(name string) string { return strings.TrimPrefix(fmt.Sprintf("%.200s: ", name), ": ") }

func (r *reading) noteFailure(run flake.Run) {
	if !run.Failed() || run.Inherited {
		return
	}
	r.failedNames.add(run.Test.ID)
	switch r.failedTests++; {
	case run.Outcome != flake.Failed:
	case len(r.failures) >= keptUntracked, nameBytes(run.Test) > maxNameBytes:
		r.unlisted = true
	default:
		r.failures = append(r.failures, flake.Run{
			Test: detachedTest(run.Test), Outcome: run.Outcome, Failure: detachedFailure(run.Failure),
		})
	}
}

// place gives tests their files where only the report's origin tells them from namesakes.
// If the repository cannot be read, they keep the names that they came with.
func (r *reading) place(tests []store.TestRuns, failures []flake.Run, from runner.Origin) {
	placed := map[string]flake.Test{}
	place := func(t *flake.Test) {
		// Any other name costs a search, which is not worth making for a test that has only just failed.
		if byPath := t.File != "" && t.Package == ""; !byPath && len(r.watched[flake.Key(*t)]) == 0 {
			return
		}
		key := t.Runner + " " + t.File + " " + t.Package + " " + t.ID
		if _, known := placed[key]; !known {
			placed[key] = r.names.Place(*t, from)
		}
		t.File, t.ID = placed[key].File, placed[key].ID
	}
	for n := range tests {
		place(&tests[n].Test)
	}
	for n := range failures {
		place(&failures[n].Test)
	}
}

func (r *reading) keep(kept *keptRuns, b Build, run flake.Run, key string, neighbours []string) {
	var watchers []*watched
	open := false
	for _, w := range r.watched[key] {
		if flake.Same(w.test, run.Test) {
			watchers, open, w.listed, w.lastFile = append(watchers, w), open || w.open, true, r.filesRead
			// A pass on a branch can show that a failure there was a flake.
			if w.open || w.issue != 0 && (run.Failed() || !b.OnDefault) {
				r.woken[w.issue] = true
			}
		}
	}
	newFailure := run.Failed() && !run.Inherited && r.failedTests <= keptUntracked
	if len(watchers) == 0 && !newFailure {
		return
	}
	for _, number := range r.suspects[key] {
		r.woken[number] = true
	}
	row := b.Run(run)
	row.Scope, row.Opener = cmp.Or(row.Scope, flake.Suite), !open
	if row.Platform == unplaced && run.Failed() {
		row.Platform = ""
	}
	kept.add(&r.room, watchers, run.Test, row, neighbours)
}

// save stores what was kept, each file once, and wakes the issues that it concerns.
func (r *reading) save(ctx context.Context, red policy.Red) error {
	if r.build.untrusted {
		return r.saveSightings(ctx)
	}
	if red.Tests = len(r.failedNames); r.receipt.Passed > 0 {
		red.AllTests = r.receipt.Cases
	}
	outage := red.IsOutage(r.Config)
	flaked := false
	for _, file := range r.files {
		stored, err := r.storeFile(ctx, file, outage)
		if err != nil {
			return err
		}
		flaked = flaked || stored
	}
	missing, err := r.storeAbsences(ctx)
	if err != nil {
		return err
	}
	jobs := r.Jobs(job.Review, slices.Concat(slices.Sorted(maps.Keys(r.woken)), missing))
	if flaked && !outage && r.Config.Automatic.FileIssues {
		jobs = append(jobs, r.Job(job.File, 0))
	}
	return r.Store.Enqueue(ctx, jobs...)
}

func (r *reading) storeFile(ctx context.Context, file *keptFile, outage bool) (some bool, err error) {
	if len(file.tests) == 0 {
		return false, nil
	}
	origin := r.build.Key + "@" + r.build.Commit
	cached, again, err := r.Store.BatchSeen(ctx, r.ID, file.digest, origin)
	if err != nil || again {
		return again, err
	}
	tests := file.tests
	// A report that a build cache served again shows no new pass, and no pass may stand where a failure was lost.
	if cached || r.room.lostFailures {
		tests = onlyFailures(tests)
	}
	for _, t := range tests {
		for n := range t.Runs {
			run := &t.Runs[n]
			// A cache holds only green builds, so a retry in one may be the same retry again, and must not raise the rate.
			repeated := cached && run.CanPass()
			run.Outage, run.FailuresOnly = outage, repeated || file.failuresOnly || r.room.lostRuns && run.Failed()
		}
	}
	_, err = r.Store.AddBatch(ctx, r.ID, store.Batch{Digest: file.digest, Build: origin, Tests: tests})
	return len(tests) > 0, err
}
