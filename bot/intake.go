package bot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/archive"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// failingFor is how long the passes of an untracked test are kept after it fails, to see whether it flakes.
	failingFor = 7 * day
	// keptUntracked bounds the untracked failures kept of one build. Far fewer already make an outage.
	keptUntracked = 200
	maxProblems   = 20
)

// build is where runs came from.
type build struct {
	// key is the same for every job and attempt.
	key, url, commit string
	at               time.Time
	platform         flake.Platform
	source           flake.Source
	onDefault        bool
	// untrusted output, as from a fork, is read but never kept.
	untrusted  bool
	failedJobs int
	// labels are what its job and workflow are called, which may tell two services' reports apart.
	labels []string
}

func (b build) run(from flake.Run) policy.Run {
	return policy.Run{
		At: b.at, Outcome: from.Outcome, Count: 1, Commit: b.commit, Platform: b.platform, Seed: safeSeed(from.Seed), Scope: from.Scope,
		Source: b.source, Seconds: min(max(from.Seconds, 0), day.Seconds()), Failure: from.KnownFailure(), Reason: from.Reason, Build: b.key, URL: b.url,
		OnDefault: b.onDefault, Replay: from.Replay, Pinned: from.Pinned,
	}
}

// safeSeed drops a seed that could not go in a command.
func safeSeed(seed flake.Seed) flake.Seed {
	if !flake.ValidSeed(seed.Value) {
		return flake.Seed{}
	}
	return seed
}

// intake reads the reports and logs of one build. It streams, and keeps only the runs that can matter.
type intake struct {
	*repository
	build   build
	watched map[string][]*watched
	files   []*intakeFile
	receipt Receipt
	// failures are the tests that failed in their own right, up to keptUntracked.
	failures []flake.Run
	// failedTests counts them all, and unlisted is set if failures lacks one.
	failedTests int
	unlisted    bool
	// unexplained counts the files with a problem that no failed test accounts for.
	unexplained int
	room        room
	// woken holds the issues that the runs concern.
	woken map[int]bool
	// unusable is the first fault of a file that listed no test.
	unusable error
	presence presence
	names    *namesakes
}

// intakeFile is what is kept of one report or log.
type intakeFile struct {
	digest string
	tests  []store.TestRuns
	// failuresOnly is true when its passes are not collected, so that its failures say nothing of a rate.
	failuresOnly bool
}

func (r *repository) newIntake(ctx context.Context, b build) (*intake, error) {
	in := &intake{repository: r, build: b, watched: map[string][]*watched{}, presence: newPresence(), receipt: Receipt{Problems: []string{}}}
	in.names, in.woken = r.namesakes(ctx), map[int]bool{}
	watches, err := r.store.Watches(ctx, r.ID, store.WatchTest)
	if err != nil {
		return nil, err
	}
	for _, w := range watches {
		test, err := watchedTest(w)
		if err != nil {
			return nil, err
		}
		key := flake.Key(test)
		in.watched[key] = append(in.watched[key], &watched{test: test, issue: w.Number, open: w.Open})
	}
	failing, err := r.store.FailingTests(ctx, r.ID, r.now().Add(-failingFor))
	for _, test := range failing {
		key := flake.Key(test)
		if !slices.ContainsFunc(in.watched[key], func(w *watched) bool { return flake.Same(w.test, test) }) {
			in.watched[key] = append(in.watched[key], &watched{test: test})
		}
	}
	return in, err
}

// read takes in one report or log. With sifting, a file of another kind is expected, and is no problem.
// Of one that is incomplete, or fails to be read to its end, only the failures count.
func (in *intake) read(name string, content io.Reader, platform flake.Platform, sifting bool) error {
	b, digest := in.build, sha256.New()
	b.platform = platform
	var kept keptRuns
	var recent []string
	from, earlierFailures := runner.Origin{Labels: append([]string{name}, b.labels...)}, len(in.failures)
	reading, err := runner.Read(io.TeeReader(content, digest), "", func(run flake.Run) {
		run.Test = run.Test.Redacted()
		key := flake.Key(run.Test)
		in.noteFailure(run)
		in.keep(&kept, b, run, key, recent)
		in.presence.add(run, key)
		from.Saw(run.Test)
		if run.Passed() && len(key) <= maxNeighbourBytes {
			recent = append(recent[max(0, len(recent)-keptNeighbours+1):], key)
		}
	})
	if in.unusable == nil && reading.Cases == 0 {
		in.unusable = fmt.Errorf("%s%w", prefixOf(name), reading.Err())
	}
	if err == nil && reading.Stray(name) && (sifting || !archive.MayBeLog(name)) {
		return nil
	}
	incomplete := err != nil || len(reading.Problems) > 0 || reading.Cases == 0 && !reading.Stray(name)
	if incomplete {
		kept.tests, in.presence.broken = onlyFailures(kept.tests), true
		in.receipt.Uncounted += reading.Passed
	}
	if reading.Unexplained || reading.Damage != "" {
		in.unexplained++
	}
	in.place(kept.tests, in.failures[earlierFailures:], from)
	in.files = append(in.files, &intakeFile{
		// The same bytes from two machines are two reports.
		digest: hex.EncodeToString(digest.Sum(nil)) + string(platform), tests: kept.tests,
		failuresOnly: incomplete || reading.Format == "log" && reading.Passed == 0,
	})
	addReading(&in.receipt, name, reading)
	return err
}

func (in *intake) noteFailure(run flake.Run) {
	if !run.Failed() || run.Inherited {
		return
	}
	switch in.failedTests++; {
	case run.Outcome != flake.Failed:
	case len(in.failures) >= keptUntracked, nameBytes(run.Test) > maxNameBytes:
		in.unlisted = true
	default:
		in.failures = append(in.failures, flake.Run{
			Test: detachedTest(run.Test), Outcome: run.Outcome, Failure: detachedFailure(run.Failure),
		})
	}
}

// place gives tests their files where only the report's origin tells them from namesakes.
// If the repository cannot be read, they keep the names that they came with.
func (in *intake) place(tests []store.TestRuns, failures []flake.Run, from runner.Origin) {
	placed := map[string]flake.Test{}
	place := func(t *flake.Test) {
		// Any other name costs a search, which is not worth making for a test that has only just failed.
		if byPath := t.File != "" && t.Package == ""; !byPath && len(in.watched[flake.Key(*t)]) == 0 {
			return
		}
		key := t.Runner + " " + t.File + " " + t.Package + " " + t.ID
		if _, known := placed[key]; !known {
			in.names.nextTest()
			placed[key] = in.names.Place(*t, from)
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

func (in *intake) keep(kept *keptRuns, b build, run flake.Run, key string, neighbours []string) {
	var watchers []*watched
	open := false
	for _, w := range in.watched[key] {
		if flake.Same(w.test, run.Test) {
			watchers, open, w.listed = append(watchers, w), open || w.open, true
			if w.open || w.issue != 0 && run.Failed() {
				in.woken[w.issue] = true
			}
		}
	}
	newFailure := run.Failed() && !run.Inherited && in.failedTests <= keptUntracked
	if len(watchers) == 0 && !newFailure {
		return
	}
	row := b.run(run)
	row.Scope, row.Opener = cmp.Or(row.Scope, flake.Suite), !open
	if row.Platform == unplaced && run.Failed() {
		row.Platform = ""
	}
	kept.add(&in.room, watchers, run.Test, row, neighbours)
}

// finish stores what was kept, each file once, and wakes the issues that it concerns.
func (in *intake) finish(ctx context.Context) error {
	if in.build.untrusted {
		return nil
	}
	total := in.receipt.Cases
	if in.receipt.Passed == 0 {
		total = 0
	}
	outage := policy.IsOutage(in.failedTests, total, in.build.failedJobs, in.cfg)
	flaked := false
	for _, file := range in.files {
		stored, err := in.storeFile(ctx, file, outage)
		if err != nil {
			return err
		}
		flaked = flaked || stored
	}
	missing, err := in.storeAbsences(ctx)
	if err != nil {
		return err
	}
	jobs := in.jobs(jobReview, slices.Concat(slices.Sorted(maps.Keys(in.woken)), missing))
	if flaked && !outage && in.cfg.Automatic.FileIssues {
		jobs = append(jobs, in.job(jobFile, 0))
	}
	return in.store.Enqueue(ctx, jobs...)
}

func (in *intake) storeFile(ctx context.Context, file *intakeFile, outage bool) (some bool, err error) {
	if len(file.tests) == 0 {
		return false, nil
	}
	origin := in.build.key + "@" + in.build.commit
	cached, again, err := in.store.ReportSeen(ctx, in.ID, file.digest, origin)
	if err != nil || again {
		return again, err
	}
	tests := file.tests
	// A report that a build cache served again shows no new pass, and no pass may stand where a failure was lost.
	if cached || in.room.lostFailures {
		tests = onlyFailures(tests)
	}
	for _, t := range tests {
		for n := range t.Runs {
			run := &t.Runs[n]
			// A cache holds only green builds, so a retry in one may be the same retry again, and must not raise the rate.
			repeated := cached && run.CanPass()
			run.Outage, run.FailuresOnly = outage, repeated || file.failuresOnly || in.room.lostRuns && run.Failed()
		}
	}
	_, err = in.store.AddReport(ctx, in.ID, store.Report{Digest: file.digest, Build: origin, Tests: tests})
	return len(tests) > 0, err
}
