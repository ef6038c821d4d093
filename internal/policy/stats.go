package policy

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/flaketender/flaketender/config"
)

// sample is the runs that measure a failure rate, up to the last failure.
type sample struct {
	failures, runs int
	// unmeasured failures ended a streak, but their builds' passes were not collected.
	unmeasured int
}

// lowerBound is the one-sided Clopper-Pearson bound: the rate is very likely at least this.
func (s sample) lowerBound(confidence float64) float64 {
	if s.failures == 0 {
		return 0
	}
	return mathext.InvRegIncBeta(float64(s.failures), float64(s.runs-s.failures+1), 1-confidence)
}

// passesNeeded is the streak that rules out the rate. Each failure gives luck
// a new try, so try k gets the share 1/((k+1)(k+2)) of the risk: the shares
// sum to 1, however long a test is watched.
func (s sample) passesNeeded(c config.Close) int {
	k := float64(s.failures + s.unmeasured)
	rate := max(c.MinRate, s.lowerBound(c.Confidence))
	return max(c.MinPasses, int(math.Ceil(math.Log(c.Risk/((k+1)*(k+2)))/math.Log1p(-rate))))
}
