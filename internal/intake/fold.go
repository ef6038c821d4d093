package intake

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// fold adds a run to the rows of one test in one report, of which there stay at most limit, or else a handful.
// Every run is counted under its own outcome, and no pass is ever moved to after a failure.
func fold(rows []policy.Run, run policy.Run, limit int) []policy.Run {
	if n := len(rows) - 1; n >= 0 && !run.Failed() && sameSeedAndResult(rows[n], run) {
		rows[n] = Joined(rows[n], run)
		return rows
	}
	if rows = append(rows, run); len(rows) <= limit {
		return rows
	}
	end := len(rows)
	for end > 0 && !rows[end-1].Failed() {
		end--
	}
	failures := list.Filter(rows[:end], func(r policy.Run) bool { return r.Failed() })
	// A new kind of failure says more than a new seed for a known one, so seeds are given up first.
	for _, alike := range []func(a, b policy.Run) bool{sameSeedAndResult, sameResult, sameVerdict} {
		failures = joinPast(limit/2, failures, alike)
	}
	before := list.Filter(rows[:end], func(r policy.Run) bool { return !r.Failed() })
	return slices.Concat(joinPast(0, before, sameVerdict), failures, joinPast(0, rows[end:], sameVerdict))
}

// joinPast joins rows to earlier ones that are alike, from the last backwards, until at most limit are left.
func joinPast(limit int, rows []policy.Run, alike func(a, b policy.Run) bool) []policy.Run {
	for n := len(rows) - 1; n > 0 && len(rows) > limit; n-- {
		for earlier := n - 1; earlier >= 0; earlier-- {
			if alike(rows[earlier], rows[n]) {
				rows[earlier] = Joined(rows[earlier], rows[n])
				rows = slices.Delete(rows, n, n+1)
				break
			}
		}
	}
	return rows
}

// Joined counts b with a. A failure keeps its seed, which replays it.
func Joined(a, b policy.Run) policy.Run {
	total := float64(a.Count)*a.Seconds + float64(b.Count)*b.Seconds
	a.Count += b.Count
	a.Seconds = total / float64(a.Count)
	if a.Seed != b.Seed && !a.Failed() {
		a.Seed = flake.Seed{}
	}
	return a
}

func sameVerdict(a, b policy.Run) bool { return a.Outcome == b.Outcome && a.Failed() == b.Failed() }

func sameResult(a, b policy.Run) bool {
	return sameVerdict(a, b) && a.Reason == b.Reason &&
		(a.Failure == b.Failure || flake.SameFailure(a.Failure, b.Failure))
}

func sameSeedAndResult(a, b policy.Run) bool { return a.Seed == b.Seed && sameResult(a, b) }
