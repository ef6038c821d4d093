package triage

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testenv"
)

var corpus = flag.String("corpus", "", "folders of labelled threads, as in PATH, in place of the shared ones")

// label is what a thread should come to.
type label struct {
	Flaky        bool
	Runner       string
	Kind         flake.Kind
	Tests, Seeds []string
	AlsoRight    []string `json:"also_right"`
}

func failingSeeds(r Report) []string {
	sightings := r.Unplaced
	for _, n := range r.Tests {
		sightings = append(sightings, n.Sightings...)
	}
	var seeds []string
	for _, s := range sightings {
		for _, seed := range s.Seeds {
			seeds = append(seeds, seed.Value)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(seeds)))
}

// check reports each figure that applies to a thread, and whether it is right.
func (want label) check(r Report, note func(figure string, right bool, got any)) {
	if !want.Flaky {
		note("others left alone", !r.Flaky, r.Reason)
		return
	}
	note("recognised", r.Flaky, r.Reason)
	if seeds := failingSeeds(r); len(seeds)+len(want.Seeds) > 0 {
		note("seeds", slices.Equal(seeds, slices.Sorted(slices.Values(want.Seeds))), seeds)
	}
	if len(want.Tests) == 0 {
		return
	}
	var ids, runners []string
	var kinds []flake.Kind
	missing, extra := slices.Clone(want.Tests), false
	for _, n := range r.Tests {
		ids, runners, kinds = append(ids, n.Test.ID), append(runners, n.Test.Runner), append(kinds, n.Kinds...)
		id, _, _ := strings.Cut(n.Test.ID, "[")
		named := func(name string) bool {
			return strings.HasSuffix(strings.TrimSuffix(n.Test.Name, "()"), name) || strings.HasSuffix(id, name)
		}
		missing = slices.DeleteFunc(missing, named)
		extra = extra || !slices.ContainsFunc(slices.Concat(want.Tests, want.AlsoRight), named)
	}
	note("tests", len(missing) == 0 && !extra, ids)
	if want.Runner != "" {
		note("runner", slices.Contains(runners, want.Runner), runners)
	}
	if want.Kind != "" {
		note("kind", slices.Contains(kinds, want.Kind), kinds)
	}
}

func readLabelled(t *testing.T, path string) (Thread, label) {
	t.Helper()
	var labelled struct {
		File   string
		Thread json.RawMessage
		Want   label
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &labelled)
	}
	if err == nil && labelled.File != "" {
		labelled.Thread, err = os.ReadFile(filepath.Join(filepath.Dir(path), labelled.File))
	}
	if err != nil {
		t.Fatal(err)
	}
	thread, err := ParseFile(labelled.Thread)
	if err != nil {
		t.Fatal(path, err)
	}
	return thread, labelled.Want
}

// labelledThreads lists the threads of -corpus, or else the shared ones.
func labelledThreads(t *testing.T) (paths []string) {
	t.Helper()
	folders := filepath.SplitList(*corpus)
	if *corpus == "" {
		for _, name := range []string{"real", "cases", "misread"} {
			folders = append(folders, testenv.Shared(t, "threads", name))
		}
	}
	for _, folder := range folders {
		found, _ := filepath.Glob(filepath.Join(folder, "*.json"))
		if paths = append(paths, found...); len(found) == 0 {
			t.Fatal("no labelled threads in", folder)
		}
	}
	return paths
}

// The server reads a thread again at each comment, and merges what it knew with what it learns.
func TestAThreadReadAsItGrowsKeepsItsIDs(t *testing.T) {
	for _, path := range labelledThreads(t) {
		whole, _ := readLabelled(t, path)
		final := Read(whole, Options{}).Tests
		earlier := []flake.Test{runner.Parse(strings.Fields(whole.Title)[0], "")}
		for n := range whole.Posts {
			for _, named := range Read(Thread{Title: whole.Title, Posts: whole.Posts[:n]}, Options{}).Tests {
				earlier = append(earlier, named.Test)
			}
		}
		for _, last := range final {
			for _, first := range earlier {
				if got := runner.Identify(flake.Merge(first, last.Test)); flake.Same(first, last.Test) && got.ID != last.Test.ID {
					t.Errorf("%s: %s and %s merge to %s", filepath.Base(path), first.ID, last.Test.ID, got.ID)
				}
			}
		}
	}
}

// tally counts how often each figure was right.
type tally struct{ right, total map[string]int }

// score reads a thread, and passes each wrong figure to wrong.
func (s *tally) score(own written, wrong func(string, ...any)) {
	if s.total == nil {
		s.right, s.total = map[string]int{}, map[string]int{}
	}
	own.want.check(Read(own.thread, Options{}), func(figure string, ok bool, got any) {
		if s.total[figure]++; ok {
			s.right[figure]++
		} else {
			wrong("%s: %s: got %q: %s", own.name, figure, got, own.thread.Title)
		}
	})
}

func TestLabelledThreads(t *testing.T) {
	var s tally
	for _, path := range labelledThreads(t) {
		thread, want := readLabelled(t, path)
		s.score(written{filepath.Base(path), thread, want}, t.Errorf)
	}
	t.Logf("right: %v\nof: %v", s.right, s.total)
}

// A floor, and not every thread, so that one miss is no reason for a new pattern. -v lists the misses.
func TestOurOwnThreadsStayAboveTheFloor(t *testing.T) {
	var s tally
	for _, own := range writtenThreads(t) {
		s.score(own, t.Logf)
	}
	shares := map[string]float64{}
	for figure, total := range s.total {
		shares[figure] = float64(s.right[figure]) / float64(total)
	}
	labelled := s.right["recognised"] + s.total["others left alone"] - s.right["others left alone"]
	shares["precision"] = float64(s.right["recognised"]) / float64(labelled)
	t.Log(shares)
	for figure, floor := range map[string]float64{
		"recognised": 0.86, "precision": 0.93, "tests": 0.97, "seeds": 0.95, "runner": 0.97, "kind": 0.95,
	} {
		if shares[figure] < floor {
			t.Errorf("%s: %.3f is under the floor of %v", figure, shares[figure], floor)
		}
	}
}

type written struct {
	name   string
	thread Thread
	want   label
}

// writtenThreads reads testdata/threads.txt, whose first lines give the form.
func writtenThreads(t *testing.T) (all []written) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "threads.txt"))
	if err != nil {
		t.Fatal(err)
	}
	marks := strings.NewReplacer("«", "¶```¶", "»", "¶```¶", "→", "\t", "␛", "\x1b", " LOG", " "+goLog, "¶LOG", "¶"+goLog,
		" LINK", " "+buildLink)
	for n, line := range lines(string(data)) {
		if answer, text, found := strings.Cut(line, "|"); found && line[0] != '#' {
			all = append(all, written{"threads.txt:" + strconv.Itoa(n+1), threadOf(marks.Replace(text)), parseLabel(answer)})
		}
	}
	return all
}

func parseLabel(answer string) label {
	want := label{Flaky: answer[0] == '+'}
	for field := range strings.FieldsFuncSeq(answer[1:], func(r rune) bool { return r == ';' }) {
		switch field[0] {
		case '@':
			want.Runner = field[1:]
		case '=':
			want.Seeds = strings.Split(field[1:], ",")
		case '!':
			want.Kind = flake.Kind(field[1:])
		default:
			want.Tests = append(want.Tests, field)
		}
	}
	return want
}
