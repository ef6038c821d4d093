package bot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"time"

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

// watched is a test whose runs are kept: one that an issue tracks, or that failed lately.
type watched struct {
	test flake.Test
	// issue is 0 for a test that no issue tracks.
	issue int
	open  bool
	// listed is set once this build shows it.
	listed bool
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
	// failedTests counts them all.
	failedTests int
	presence    presence
	names       *namesakes
}

// intakeFile is what is kept of one report or log.
type intakeFile struct {
	digest  string
	reading runner.Reading
	tests   []store.TestRuns
	issues  []int
}

func (r *repository) newIntake(ctx context.Context, b build) (*intake, error) {
	in := &intake{repository: r, build: b, watched: map[string][]*watched{}, presence: newPresence(), receipt: Receipt{Problems: []string{}}}
	in.names = r.namesakes(ctx)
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

// read takes in one report or log. With sifting, a file that holds no test is taken to be something else, and ignored.
func (in *intake) read(name string, content io.Reader, platform flake.Platform, sifting bool) error {
	b, file, digest := in.build, &intakeFile{}, sha256.New()
	b.platform = platform
	seen := newPresence()
	var recent []string
	from, earlierFailures := runner.Origin{Labels: append([]string{name}, b.labels...)}, len(in.failures)
	reading, err := runner.Read(io.TeeReader(content, digest), "", func(run flake.Run) {
		key := flake.Key(run.Test)
		if run.Failed() && !run.Inherited {
			if in.failedTests++; run.Outcome == flake.Failed && len(in.failures) < keptUntracked {
				in.failures = append(in.failures, run)
			}
		}
		in.keep(file, b, run, key, recent)
		seen.add(run, key)
		from.Saw(run.Test)
		if run.Passed() {
			recent = append(recent[max(0, len(recent)-keptNeighbours+1):], key)
		}
	})
	if err != nil || sifting && reading.Cases == 0 {
		return err
	}
	in.place(file.tests, in.failures[earlierFailures:], from)
	// The same bytes from two machines are two reports.
	file.digest, file.reading = hex.EncodeToString(digest.Sum(nil))+string(platform), reading
	in.files = append(in.files, file)
	in.presence.merge(seen, reading)
	addReading(&in.receipt, name, reading)
	return nil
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

func (in *intake) keep(file *intakeFile, b build, run flake.Run, key string, neighbours []string) {
	wanted, open := run.Failed() && !run.Inherited && in.failedTests <= keptUntracked, false
	for _, w := range in.watched[key] {
		if flake.Same(w.test, run.Test) {
			wanted, open, w.listed = true, open || w.open, true
			if w.open || w.issue != 0 && run.Failed() {
				file.issues = append(file.issues, w.issue)
			}
		}
	}
	if !wanted || run.Test.Name == "" {
		return
	}
	kept := b.run(run)
	kept.Scope, kept.Opener = cmp.Or(kept.Scope, flake.Suite), !open
	if kept.Platform == unplaced && run.Failed() {
		kept.Platform = ""
	}
	file.tests = append(file.tests, store.TestRuns{Test: run.Test, Runs: []policy.Run{kept}, Neighbours: filter(neighbours, func(k string) bool { return k != key })})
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
	var issues []int
	flaked := false
	for _, file := range in.files {
		stored, err := in.storeFile(ctx, file, outage)
		if err != nil {
			return err
		}
		issues, flaked = append(issues, file.issues...), flaked || stored
	}
	missing, err := in.storeAbsences(ctx)
	if err != nil {
		return err
	}
	jobs := in.jobs(jobReview, slices.Concat(issues, missing))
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
	// A report that a build cache served again shows no new pass.
	tests := filter(file.tests, func(t store.TestRuns) bool { return !cached || t.Runs[0].Failed() })
	for _, t := range tests {
		run := &t.Runs[0]
		// A cache holds only green builds, so a retry in one may be the same retry again, and must not raise the rate.
		repeated := cached && run.CanPass()
		run.Outage, run.FailuresOnly = outage, repeated || file.reading.Format == "log" && file.reading.Passed == 0
	}
	_, err = in.store.AddReport(ctx, in.ID, store.Report{Digest: file.digest, Build: origin, Tests: tests})
	return len(tests) > 0, err
}
