package sweep

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

const (
	// A turn lasts half of what its recipe has had so far, within these bounds.
	shortestTurn, longestTurn = 20 * time.Millisecond, 4 * time.Second
	// Each recipe that opens has its share of this to itself.
	opening = 200 * time.Millisecond
	// One that has shown nothing for so long has half of its share.
	halfShare = 2 * time.Second
	// A recipe gets so many times its share if something points to it, and once it has shown the failure.
	hintedShare, failingShare = 3, 6
	// rateFailures give a rate that is worth printing.
	rateFailures = 10
	// Once a recipe will do, each milder one gets 1/patience of the budget, up to longestPatience, to do as well.
	// That is persistence times as long if it has failed once.
	patience, longestPatience, persistence = 50, 3 * time.Second, 4
)

// attempt is a candidate, and what has come of it.
type attempt struct {
	recipe.Candidate
	proof.Count
	level level
	// known is a seed that was reported, which every trial gets.
	known flake.Seed
	// spent is the time of its trials. setUp is what its first turn is thought to take besides, and round the least
	// that any turn does.
	spent, setUp, round time.Duration
	// failures holds the first few runs that failed as sought.
	failures []flake.Run
	firstAt  time.Time
	// reported is true if the report points to it.
	reported bool
	// astray is true if its failures are unlike those of a milder one.
	astray bool
	// dropped is why it gets no more turns, if it cannot be used.
	dropped error
}

// goal says when a recipe will do.
type goal struct {
	// failures is how many it must be able to show in budget.
	failures int
	budget   time.Duration
	// settle, if set, is when the search makes do with any recipe that has failed twice.
	settle time.Time
}

// settles reports whether looking on for a better recipe would cost more than it is likely to gain.
func (g goal) settles(attempts []*attempt, now time.Time) bool {
	return !g.settle.IsZero() && now.After(g.settle) && slices.ContainsFunc(attempts, (*attempt).repeats)
}

func (a *attempt) open() bool {
	return a.dropped == nil && !a.astray && (a.Failed > 0 || a.Enough == 0 || a.Runs < a.Enough)
}

func (a *attempt) shows() bool { return a.dropped == nil && !a.astray && a.Failed > 0 }

// markAstray goes by the mildest recipe that has failed, for want of a report: a harsh one also breaks sound tests.
func markAstray(attempts []*attempt) {
	var mildest sought
	for _, a := range attempts {
		a.astray = a.Failed > 0 && !slices.ContainsFunc(a.failures, mildest.shownBy)
		if mildest == nil && a.shows() {
			mildest = list.Map(a.failures, func(run flake.Run) flake.Failure { return *run.KnownFailure() })
		}
	}
}

// yield is failures a second.
func (a *attempt) yield() float64 {
	return float64(a.Failed) / max(a.spent, time.Millisecond).Seconds()
}

// repeats needs two failures, since one may be luck.
func (a *attempt) repeats() bool { return a.shows() && a.Failed >= 2 }

func (a *attempt) willDo(g goal) bool {
	return a.repeats() && a.yield()*g.budget.Seconds() >= float64(g.failures)
}

func (a *attempt) turn() time.Duration { return min(max(shortestTurn, a.spent/2), longestTurn) }

// due is when its next turn would end, in a time that runs slower for a larger share.
func (a *attempt) due() float64 {
	// The longer one has shown nothing, the likelier it is that another will.
	share := a.Share / (1 + a.spent.Seconds()/halfShare.Seconds())
	if a.Failed > 0 {
		share = a.Share * failingShare
	}
	due := (a.spent + a.setUp + max(a.turn(), a.round)).Seconds() / share
	if !a.Opens && !a.reported {
		return max(due, opening.Seconds())
	}
	return due
}

// next returns the attempt whose turn it is, or nil when the search is over. The attempts come mildest first.
func next(attempts []*attempt, g goal) (chosen *attempt) {
	found := slices.IndexFunc(attempts, func(a *attempt) bool { return a.willDo(g) })
	wait := min(g.budget/patience, longestPatience)
	for i, a := range attempts {
		wanted := found < 0 || i <= found && a.worthMore(attempts[found], wait)
		if wanted && a.open() && (chosen == nil || a.due() < chosen.due()) {
			chosen = a
		}
	}
	return chosen
}

// clearOf reports whether an attempt has had the runs to fail a few times at another's rate.
func (a *attempt) clearOf(other *attempt) bool {
	const expectedFailures = 4
	return a.Runs*other.Failed >= expectedFailures*other.Runs
}

// mayExplain is true while a test may just be failing by itself, whatever the recipe that was found.
func (a *attempt) mayExplain(found *attempt) bool {
	// Forks share a hash seed, so plain runs alone do not rule that out.
	const hashSeeds = 12
	unruled := a.Recipe == recipe.Plain || a.Recipe == recipe.Seed && a.Runs < hashSeeds
	return a.level == alone && unruled && !a.clearOf(found)
}

// worthMore reports whether an attempt is to go on, though it or a harsher one will already do.
func (a *attempt) worthMore(found *attempt, wait time.Duration) bool {
	switch {
	case a == found:
		return a.Failed < rateFailures && a.spent < persistence*wait
	case a.mayExplain(found):
		return a.spent < 3*persistence*wait
	case a.Failed > 0:
		return a.spent < persistence*wait
	}
	// A suite adds nothing to a failure that needs no other test.
	return a.level <= found.level && a.spent+a.round/2 < wait && a.setUp < wait
}

// best returns the mildest attempt that will do, or else the one that failed most often for its time, or nil.
// A plain one that fails nearly as often for its runs is taken instead, since the recipe is then not the cause.
func best(attempts []*attempt, g goal) (chosen *attempt) {
	for _, a := range attempts {
		if a.willDo(g) {
			chosen = a
			break
		}
		if a.shows() && (chosen == nil || a.yield() > chosen.yield()) {
			chosen = a
		}
	}
	if chosen == nil {
		return nil
	}
	asOften := func(a *attempt) bool {
		unprovoked := a.Recipe == recipe.Plain || a.Recipe == recipe.Seed
		return a == chosen || unprovoked && a.shows() && 2*a.Failed*chosen.Runs >= chosen.Failed*a.Runs
	}
	return attempts[slices.IndexFunc(attempts, asOften)]
}
