package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// These outcomes are kept beside runs, and tell whether a test is still in the reports.
const (
	// Missing: a complete report listed the test's neighbours but not the test.
	Missing flake.Outcome = "missing"
	// Listed: a report named only the target that holds the test.
	Listed flake.Outcome = "listed"
)

// History is all that builds and sweeps have shown of one test.
type History struct {
	// Runs holds the everyday ones and Aside the others, each in order of time.
	Runs, Aside []policy.Run
	// Named is the fullest name that a run gave it.
	Named flake.Test
	// MissingSince and MissingLast bound the reports that have left it out since it was last in one.
	MissingSince, MissingLast time.Time
}

// Rows is what is stored under one name, in order of time.
type Rows struct {
	Name  flake.Test
	Match flake.Match
	Runs  []policy.Run
}

// HistoryOf joins the rows under each of a test's names. It takes them over.
func HistoryOf(test flake.Test, named []Rows) History {
	h := History{Named: fullestName(test, named)}
	for _, rows := range named {
		if rows.Match == flake.Unsure {
			rows.Runs = policy.UnsureRuns(rows.Runs)
		}
		if h.Runs == nil {
			h.Runs = rows.Runs
			continue
		}
		h.Runs = append(h.Runs, rows.Runs...)
	}
	if len(named) > 1 {
		slices.SortStableFunc(h.Runs, func(a, b policy.Run) int { return a.At.Compare(b.At) })
	}
	h.Aside = list.Filter(h.Runs, func(r policy.Run) bool { return !r.Everyday() })
	h.Runs = slices.DeleteFunc(h.Runs, func(r policy.Run) bool { return !r.Everyday() })
	h.findAbsence()
	h.Runs = slices.DeleteFunc(h.Runs, func(r policy.Run) bool { return r.Outcome == Missing || r.Outcome == Listed })
	return h
}

// fullestName adds to a test what its runs call it. Of namesakes, it takes only one that alone has failed.
func fullestName(test flake.Test, named []Rows) flake.Test {
	failed := func(rows Rows) bool {
		return slices.ContainsFunc(rows.Runs, func(r policy.Run) bool { return r.Failed() })
	}
	ran := list.Filter(named, func(rows Rows) bool {
		return len(rows.Runs) > 0 && (rows.Match != flake.Unsure || failed(rows)) && flake.Same(test, rows.Name)
	})
	for _, candidates := range [][]Rows{ran, list.Filter(ran, failed)} {
		name, agree := test, true
		for _, rows := range candidates {
			rows.Name.Params = test.Params
			agree = agree && flake.Same(name, rows.Name)
			name = flake.Merge(name, rows.Name)
		}
		if agree {
			return name
		}
	}
	return test
}

func (h *History) findAbsence() {
	var listedAt time.Time
	for n := range h.Runs {
		if r := &h.Runs[n]; r.Outcome != Missing && r.Outcome != flake.NotRun && r.OnDefault {
			listedAt = r.At
		}
	}
	for n := range h.Runs {
		if r := &h.Runs[n]; r.Outcome == Missing && r.At.After(listedAt) {
			h.MissingSince, h.MissingLast = clock.Earliest(h.MissingSince, r.At), r.At
		}
	}
}

// AddFormer puts first the runs from where the test used to be.
// A report that gives no file fits both names, and counts once.
func (h *History) AddFormer(former History) {
	builds := map[string]bool{}
	for _, run := range h.Runs {
		builds[run.Build] = true
	}
	h.Runs = slices.Concat(list.Filter(former.Runs, func(run policy.Run) bool { return !builds[run.Build] }), h.Runs)
	h.Aside = slices.Concat(former.Aside, h.Aside)
}
