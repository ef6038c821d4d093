package issue

import (
	"fmt"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	discount = "tests/test_cart.py::test_discount"
	total    = "tests/test_cart.py::test_total"
)

func reporting(ids ...string) (rec Record) {
	for _, id := range ids {
		sighting := triage.Sighting{Seeds: []flake.Seed{{Value: "5", By: "SEED"}}}
		named := triage.Named{Test: runner.Parse(id, ""), Sightings: []triage.Sighting{sighting}}
		rec.Thread.Report.Tests = append(rec.Thread.Report.Tests, named)
	}
	return rec
}

func TestAnIssuesTests(t *testing.T) {
	duplicate := reporting(total, discount)
	duplicate.Subjects = duplicate.ListSubjects(Requests{}, nil)
	for name, c := range map[string]struct {
		commands   []string
		duplicates []Record
		want       []string
	}{
		"as reported": {want: []string{"test_discount 1 [{5 SEED}] []"}},
		"one added": {
			commands: []string{"test " + total}, want: []string{"test_discount 1 [{5 SEED}] []", "test_total 0 [] []"},
		},
		"added twice":          {commands: []string{"test " + discount}, want: []string{"test_discount 1 [{5 SEED}] []"}},
		"dropped by its name":  {commands: []string{"drop test_discount"}},
		"a seed that fails":    {commands: []string{"seed 6"}, want: []string{"test_discount 2 [{5 SEED} {6 SEED}] []"}},
		"a seed that was good": {commands: []string{"seed 5 good"}, want: []string{"test_discount 1 [] [{5 SEED}]"}},
		"with a duplicate's": {
			duplicates: []Record{duplicate}, want: []string{"test_discount 2 [{5 SEED}] []", "test_total 1 [{5 SEED}] []"},
		},
	} {
		subjects := reporting(discount).ListSubjects(RequestsOf(said(c.commands...)), c.duplicates)
		same(t, name, list.Map(subjects, func(s Subject) string {
			return fmt.Sprint(s.Test.Name, " ", len(s.Sightings), s.ReportedSeeds(), s.GoodSeeds)
		}), c.want)
	}
}

func TestWhatWasLearntOfATestIsKept(t *testing.T) {
	found := Source{Commit: "a", Found: true, Owners: []string{"@acme/web"}}
	for name, c := range map[string]struct {
		named string
		want  Source
	}{
		"under the same name":           {"test_cart.py::test_discount", found},
		"a fuller name is sought again": {discount, Source{Owners: found.Owners}},
		"another test has nothing":      {total, Source{}},
	} {
		rec := reporting(c.named)
		rec.Subjects = []Subject{{Named: runner.Parse("test_cart.py::test_discount", ""), Source: found}}
		same(t, name, rec.ListSubjects(Requests{}, nil)[0].Source, c.want)
	}
}

func TestWhatASearchOfTheSourceChanges(t *testing.T) {
	skip := policy.Remedy{Kind: flake.Quarantine, Since: on(1), Ours: true}
	before := Source{LookedAt: on(1), Found: true, Remedies: []policy.Remedy{skip}, OwnSeeds: []string{"42"}}
	lifted := []policy.Period{{Remedy: flake.Quarantine, From: on(1), To: on(9)}}
	marked := func(marks ...kit.Mark) Search { return Search{Found: true, Marks: marks} }
	for name, c := range map[string]struct {
		search Search
		want   Source
	}{
		"a skip that stays": {
			marked(kit.Mark{Remedy: flake.Quarantine, Ours: true}), Source{Found: true, Remedies: before.Remedies},
		},
		"one that has gone":        {marked(), Source{Found: true, Lifted: lifted}},
		"a conditional skip":       {marked(kit.Mark{Remedy: flake.Quarantine}), Source{Found: true, Lifted: lifted}},
		"the test's own seed":      {marked(kit.Mark{Remedy: flake.Pin, Seed: "42"}), Source{Found: true, Lifted: lifted}},
		"a test that has gone":     {Search{NotThere: true}, Source{Missing: true, RemovedAt: on(9), Lifted: lifted}},
		"unless files went unseen": {Search{NotThere: true, Truncated: true}, Source{Found: true, Remedies: before.Remedies}},
		"or it could not tell":     {Search{}, Source{Found: true, Remedies: before.Remedies}},
		"somebody's new pin": {marked(kit.Mark{Remedy: flake.Pin, Seed: "7"}), Source{
			Found: true, Lifted: lifted, Remedies: []policy.Remedy{{Kind: flake.Pin, Since: on(9), Seed: "7"}},
		}},
	} {
		s := Subject{Source: before}
		s.NoteSearch(c.search, nil, on(9))
		c.want.LookedAt, c.want.OwnSeeds = on(9), before.OwnSeeds
		if c.search.Found {
			c.want.Retry = new(policy.Retry)
		}
		same(t, name, s.Source, c.want)
	}
}

func TestARemedyThatOnlyWordsShow(t *testing.T) {
	told := policy.Remedy{Kind: flake.Pin, Since: on(1), PR: 7}
	rec, unseen := Record{}, told
	rec.Thread.SaidRemedies, unseen.Unseen = []policy.Remedy{told}, true
	for name, c := range map[string]struct {
		source   Source
		commands []string
		want     []policy.Remedy
	}{
		"stands":                     {want: []policy.Remedy{unseen}},
		"until a word ends it":       {commands: []string{"status", "unpin"}},
		"or the source shows it end": {source: Source{Lifted: []policy.Period{{Remedy: flake.Pin, To: on(2)}}}},
		"or the test is removed":     {source: Source{RemovedAt: on(2)}},
		"and dates a person's mark": {
			source: Source{Remedies: []policy.Remedy{{Kind: flake.Pin, Since: on(5)}}}, want: []policy.Remedy{told},
		},
	} {
		same(t, name, rec.remediesOf(Subject{Source: c.source}, RequestsOf(said(c.commands...))), c.want)
	}
}

func TestFailuresAreGroupedByHowTheyFail(t *testing.T) {
	wrong, late := new(flake.Describe("AssertionError: assert 1 == 2")), new(flake.Describe("TimeoutError: timed out"))
	report := func(post int, f *flake.Failure) Sighting {
		return Sighting{Sighting: triage.Sighting{Post: post, Failure: f}, At: on(post)}
	}
	for name, c := range map[string]struct {
		sightings []Sighting
		runs      []policy.Run
		want      []string
	}{
		"reports and runs of one": {
			[]Sighting{report(1, wrong), report(2, wrong)}, []policy.Run{{Failure: wrong, Count: 3}}, []string{"assertion 2 3"},
		},
		"one post counts once":       {[]Sighting{report(1, wrong), report(1, wrong)}, nil, []string{"assertion 1 0"}},
		"no log is of the one known": {[]Sighting{report(1, nil), report(2, late)}, nil, []string{"timeout 2 0"}},
		"and of neither among several": {
			[]Sighting{report(1, nil), report(2, late), report(3, wrong)}, nil, []string{"timeout 1 0", "assertion 1 0"},
		},
		"a bare report": {[]Sighting{report(1, nil)}, nil, []string{" 1 0"}},
	} {
		describe := func(f Failure) string { return fmt.Sprint(f.Kind, " ", f.Reports, f.Runs) }
		same(t, name, list.Map(failuresOf(c.sightings, c.runs), describe), c.want)
	}
}

func TestATestThatWasNotFoundIsSoughtDailyAtMost(t *testing.T) {
	rec := Record{TrackedAt: on(1), Thread: Thread{Open: true}}
	rec.Subjects = []Subject{{Source: Source{LookedAt: on(1), Commit: "a1"}}}
	watch := list.Filter(rec.Watches(), func(w Watch) bool { return w.Kind == WatchFile })[0]
	got := []bool{watch.Outdated("", "b2", on(1)), watch.Outdated("", "a1", on(2)), watch.Outdated("", "b2", on(2))}
	same(t, "the same day, the same commit, neither", got, []bool{false, false, true})
}
