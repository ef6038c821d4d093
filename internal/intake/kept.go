package intake

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// What is kept of one build. An entry is one exact name, parameters and all, in one report.
const (
	// maxKeptBytes is shared by all tests. A row takes about rowBytes on its way to the database.
	maxKeptBytes = 16 << 20
	rowBytes     = 1 << 10
	// Each watched test has sureEntries whatever the others take, and as many again for its failures.
	sureEntries = 4
	maxEntries  = 1000
	// maxRows bounds an entry, and fewRows does once the bytes are spent.
	maxRows, fewRows = 64, 4
	maxNameBytes     = 16 << 10
)

// watched is a test whose runs are kept: one that an issue tracks, or that failed lately.
type watched struct {
	test flake.Test
	// issue is 0 for a test that no issue tracks.
	issue int
	// open is also true of a closed issue whose fix is being proved.
	open bool
	// listed is set once this build shows it.
	listed bool
	// lastFile numbers the last report or log that did.
	lastFile int
	// entries counts those that began with a failure, and the others.
	entries struct{ failed, others int }
}

// room bounds the memory that a build's runs take, however many there are.
type room struct {
	bytes int
	// lostRuns is set once any run found no room, so that no rate can be measured.
	// lostFailures is set once a failure found none, so that no pass can be trusted.
	lostRuns, lostFailures bool
}

// admit says whether a run may begin an entry. Failures and passes never compete for a test's sure entries.
func (r *room) admit(watchers []*watched, failed bool) bool {
	most := sureEntries
	if r.bytes < maxKeptBytes {
		most = maxEntries
	}
	admitted := len(watchers) == 0 // The caller bounds those.
	for _, w := range watchers {
		entries := &w.entries.others
		if failed {
			entries = &w.entries.failed
		}
		*entries++
		admitted = admitted || *entries <= most
	}
	r.lostRuns, r.lostFailures = r.lostRuns || !admitted, r.lostFailures || !admitted && failed
	return admitted
}

// keptRuns is what is kept of one report or log.
type keptRuns struct {
	tests []store.TestRuns
	at    map[exactName]int
}

type exactName struct{ id, runner, file, pkg, params, target string }

func exactNameOf(t flake.Test) exactName {
	return exactName{t.ID, t.Runner, t.File, t.Package, t.Params, t.Target}
}

// add keeps a run of a test, which the watchers take for theirs, if there is room.
func (k *keptRuns) add(r *room, watchers []*watched, test flake.Test, run policy.Run, neighbours []string) {
	if nameBytes(test) > maxNameBytes {
		if len(watchers) == 0 || !run.Failed() {
			r.lostRuns = r.lostRuns || len(watchers) > 0
			return
		}
		test = watchers[0].test
	}
	n, found := k.at[exactNameOf(test)]
	if !found {
		if !r.admit(watchers, run.Failed()) {
			return
		}
		if k.at == nil {
			k.at = map[exactName]int{}
		}
		n, test = len(k.tests), detachedTest(test)
		k.at[exactNameOf(test)], k.tests = n, append(k.tests, store.TestRuns{Test: test})
		r.bytes += nameBytes(test)
	}
	entry, limit := &k.tests[n], maxRows
	if r.bytes >= maxKeptBytes {
		limit = fewRows
	}
	if len(entry.Neighbours) == 0 {
		key := flake.Key(test)
		entry.Neighbours = cloned(list.Filter(neighbours, func(other string) bool { return other != key }))
		for _, neighbour := range entry.Neighbours {
			r.bytes += len(neighbour)
		}
	}
	rows := len(entry.Runs)
	entry.Runs = fold(entry.Runs, detachedRun(run), limit)
	r.bytes += (len(entry.Runs) - rows) * rowBytes
}

func nameBytes(t flake.Test) int {
	size := len(t.ID) + len(t.File) + len(t.Package) + len(t.Name) + len(t.Params) + len(t.Target)
	for _, suite := range t.Suite {
		size += len(suite)
	}
	return size
}

// detachedTest copies a test's strings, each of which may be a slice of a whole line or output.
func detachedTest(t flake.Test) flake.Test {
	for _, text := range []*string{&t.ID, &t.File, &t.Package, &t.Name, &t.Params, &t.Target} {
		*text = strings.Clone(*text)
	}
	t.Suite = cloned(t.Suite)
	return t
}

func detachedRun(run policy.Run) policy.Run {
	run.Reason, run.Failure = strings.Clone(run.Reason), detachedFailure(run.Failure)
	run.Seed.Value, run.Seed.By = strings.Clone(run.Seed.Value), strings.Clone(run.Seed.By)
	return run
}

func detachedFailure(f *flake.Failure) *flake.Failure {
	if f == nil {
		return nil
	}
	own := *f
	own.Message = strings.Clone(f.Message)
	return &own
}

func cloned(texts []string) []string {
	texts = slices.Clone(texts)
	for n := range texts {
		texts[n] = strings.Clone(texts[n])
	}
	return texts
}

// onlyFailures leaves out every run but the failures, and the tests that then have none.
func onlyFailures(tests []store.TestRuns) []store.TestRuns {
	var left []store.TestRuns
	for _, t := range tests {
		if t.Runs = list.Filter(t.Runs, func(run policy.Run) bool { return run.Failed() }); len(t.Runs) > 0 {
			left = append(left, t)
		}
	}
	return left
}
