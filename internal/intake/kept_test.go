package intake

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

var (
	onePass    = policy.Run{Outcome: flake.Passed, Count: 1}
	oneFailure = policy.Run{Outcome: flake.Failed, Count: 1, Failure: &flake.Failure{Signature: "a"}}
)

// counts gives how many runs had each result, and how many passes follow the last failure.
func counts(rows []policy.Run) map[string]int {
	total := map[string]int{}
	for _, r := range rows {
		total[fmt.Sprint(r.Outcome, r.Failed())] += r.Count
		if r.Failed() {
			delete(total, "streak")
		} else if r.Passed() {
			total["streak"] += r.Count
		}
	}
	return total
}

func TestFoldingKeepsEveryCountAndTheStreak(t *testing.T) {
	t.Parallel()
	const handful = 8 // Passed, skipped and not run, on each side of failed and retried.
	run := rapid.Custom(func(t *rapid.T) policy.Run {
		r := policy.Run{Count: 1, Seed: flake.Seed{Value: rapid.SampledFrom([]string{"", "1", "2"}).Draw(t, "seed")}}
		outcomes := []flake.Outcome{flake.Passed, flake.Failed, flake.Skipped, flake.NotRun}
		r.Outcome = rapid.SampledFrom(outcomes).Draw(t, "outcome")
		if r.Outcome == flake.Failed || r.Outcome == flake.Passed && rapid.Bool().Draw(t, "retried") {
			r.Failure = &flake.Failure{Signature: fmt.Sprint(rapid.IntRange(0, 9).Draw(t, "kind"))}
		}
		return r
	})
	rapid.Check(t, func(t *rapid.T) {
		runs, limit := rapid.SliceOfN(run, 20, 200).Draw(t, "runs"), rapid.IntRange(fewRows, maxRows).Draw(t, "limit")
		var rows []policy.Run
		for _, r := range runs {
			rows = fold(rows, r, limit)
		}
		if got, want := counts(rows), counts(runs); !maps.Equal(got, want) || len(rows) > max(limit, limit/2+handful) {
			t.Fatalf("%d rows count %v, want %v", len(rows), got, want)
		}
	})
}

func TestFoldingKeepsARareFailureAmongManySeeds(t *testing.T) {
	t.Parallel()
	var rows []policy.Run
	for n := range 1000 {
		run := oneFailure
		if run.Seed.Value = fmt.Sprint(n); n == 500 {
			run.Failure = &flake.Failure{Signature: "rare"}
		}
		rows = fold(fold(rows, run, maxRows), onePass, maxRows)
	}
	rare := func(r policy.Run) bool { return r.Seed.Value == "500" && r.Failure.Signature == "rare" }
	if !slices.ContainsFunc(rows, rare) {
		t.Errorf("rows: %+v", rows)
	}
}

func TestPassesNeverCrowdOutAFailure(t *testing.T) {
	t.Parallel()
	var kept keptRuns
	var space room
	add := func(w *watched, params string, run policy.Run) {
		test := w.test
		test.Params = params
		kept.add(&space, []*watched{w}, test, run, nil)
	}
	greedy, quiet := &watched{test: flake.Test{ID: "greedy"}}, &watched{test: flake.Test{ID: "quiet"}}
	padding := strings.Repeat("x", maxNameBytes-100)
	for n := range 2 * maxEntries {
		add(greedy, fmt.Sprint(padding, n), onePass)
	}
	full := len(kept.tests)
	add(greedy, "last", oneFailure)
	add(greedy, padding+padding, oneFailure)
	add(quiet, "", onePass)
	lostOnlyPasses := space.lostRuns && !space.lostFailures
	if full >= maxEntries || len(kept.tests) != full+3 || len(onlyFailures(kept.tests)) != 2 || !lostOnlyPasses {
		t.Errorf("%d entries, then %d, in %+v", full, len(kept.tests), space)
	}
	for n := range sureEntries {
		add(greedy, fmt.Sprint(n), oneFailure)
	}
	if !space.lostFailures {
		t.Error("failures found no room, and that was not noted")
	}
}
