package policy

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/flaketender/flaketender/config"
)

const (
	// shortestHistory is the fewest days that failures are set against. The test passed before it began to fail, and
	// a few bad days in a row may be one burst.
	shortestHistory = 14
	// repeatWorth is what a failing day counts for right after another, as both may be of one burst.
	repeatWorth = 0.5
	// mostDays is the longest that a count is worth waiting for.
	mostDays = 365
)

// sample is the runs that measure how often the code without a fix failed.
type sample struct {
	failures, runs int
	// unmeasured failures ended a streak, but their builds' passes were not collected.
	unmeasured int
	// failedOn says of each day with a run whether one failed.
	failedOn map[int64]bool
}

// lowerBound is the one-sided Clopper-Pearson bound: the rate is very likely at least this.
func (s sample) lowerBound(confidence float64) float64 {
	return mathext.InvRegIncBeta(float64(s.failures), float64(s.runs-s.failures+1), 1-confidence)
}

// shareOfRisk is what may be risked after so many failures. Each gives luck a new try, so try k gets
// 1/((k+1)(k+2)) of the risk: the shares sum to 1, however long a test is watched.
func shareOfRisk(c config.Close, failures float64) float64 {
	return c.Risk / ((failures + 1) * (failures + 2))
}

// passesNeeded is the streak that rules out the measured rate, or 0 if there is none.
func (s sample) passesNeeded(c config.Close) int {
	if s.failures == 0 {
		return 0
	}
	return max(c.MinPasses, runsToSee(s.lowerBound(c.Confidence), shareOfRisk(c, float64(s.failures+s.unmeasured))))
}

// daysNeeded is on how many days those passes must fall. A burst fails many runs, but tells no more than one does of
// when the next will come. So there must be so many clean days that chance would seldom put every failing day first.
func (s sample) daysNeeded(c config.Close) (clean int) {
	if s.failures == 0 || c.QuietDays == 0 {
		return 0
	}
	var failing float64
	for day, failed := range s.failedOn {
		if failed && s.failedOn[day-1] {
			failing += repeatWorth
		} else if failed {
			failing++
		}
	}
	days := max(len(s.failedOn), shortestHistory)
	for chance := 1.0; chance > shareOfRisk(c, failing) && clean <= mostDays; {
		clean++
		chance *= 1 - failing/float64(days+clean)
	}
	return clean
}

// runsToSee is how many runs show a failure of some rate, but for a chance of missing it.
func runsToSee(rate, miss float64) int {
	return max(1, int(math.Ceil(math.Log(miss)/math.Log1p(-rate))))
}
