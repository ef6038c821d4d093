package simulation_test

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// peer closes after some quiet days and passes in a row, from any job, and reopens when a build fails.
type peer struct {
	name      string
	quietDays int
	// passes is how many it needs, given the failures and runs so far.
	passes func(failures, runs int) int
	// sweeps is true if it also counts plain trials: 150 a day, or as many as fit in 5 minutes.
	sweeps bool
}

func always(n int) func(int, int) int { return func(int, int) int { return n } }

var peers = []peer{
	{name: "The first release", quietDays: 3, passes: releasedPasses, sweeps: true},
	{name: "7 quiet days", quietDays: 7, passes: always(0)},
	{name: "21 quiet days", quietDays: 21, passes: always(0)},
	{name: "150 passes and 14 quiet days", quietDays: 14, passes: always(150)},
}

// releasedPasses assumes a rate of 0.5% wherever a higher one has not been measured.
func releasedPasses(failures, runs int) int {
	k, rate := float64(failures), 0.005
	if failures > 0 {
		rate = max(rate, mathext.InvRegIncBeta(k, float64(runs-failures+1), 0.01))
	}
	return max(300, int(math.Ceil(math.Log(0.01/((k+1)*(k+2)))/math.Log1p(-rate))))
}

func (p peer) follow(t *test) (o outcome) {
	var failedOn, streak, failures, runs, seconds int
	for day := 1; day <= days; day++ {
		t.merged = t.fix != noFix && day > t.fixDay
		made, failed := t.run(t.builds, t.nextDay(day), t.builds)
		made += t.builds * t.otherLegs
		if trials := max(150, int(300/t.seconds)); p.sweeps && t.swept && o.closedOn == 0 && day-failedOn >= p.quietDays {
			// An issue has 300 minutes.
			trials, sweptFailed := t.run(min(trials, int(float64(18000-seconds)/t.seconds)), t.sweepRate(t.mended(), false), 1)
			made, failed, seconds = made+trials, failed+sweptFailed, seconds+int(float64(trials)*t.seconds)
		}
		if streak += made; failed > 0 {
			failures, runs, failedOn, streak, o.closedOn = failures+failed, runs+streak, day, 0, 0
		}
		if o.closedOn == 0 && day-failedOn >= p.quietDays && streak >= p.passes(failures, runs) {
			o.verified, o.closedOn, o.closes = true, day, o.closes+1
		}
	}
	return o
}
