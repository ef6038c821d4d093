package sweep

import (
	"fmt"

	"gonum.org/v1/gonum/mathext"
)

const (
	// If a change does nothing, the coin puts leastFailures all on the old code once in 1,024. A contrast goes on to
	// fullFailures if it can.
	leastFailures, fullFailures = 10, 20
	// Once the new code has failed too, it goes on until the answer is plain, or to mostFailures in all.
	mostFailures = 200
	// Rarer is at most half as often, by a split that a change which does nothing gives less than once in 1/byChance.
	rarerRatio, byChance = 0.5, 0.001
)

// chanceOfAtMost is that of k heads or fewer in n tosses of a coin that shows heads with probability p.
func chanceOfAtMost(k, n int, p float64) float64 {
	if k >= n {
		return 1
	}
	return mathext.RegIncBeta(float64(n-k), float64(k+1), 1-p)
}

// rarer reports whether the new code fails far less often. Each trial's side was the toss of a fair coin.
func rarer(before, after Side) bool {
	farLess := float64(after.Failed*before.Runs) <= rarerRatio*float64(before.Failed*after.Runs)
	return farLess && chanceOfAtMost(after.Failed, before.Failed+after.Failed, 0.5) < byChance
}

// settled reports whether more trials are unlikely to change the verdict.
func settled(before, after Side) bool {
	const halfAsOften, doubt = rarerRatio / (1 + rarerRatio), 0.01
	all := before.Failed + after.Failed
	if after.Failed == 0 || all >= mostFailures {
		return all >= fullFailures
	}
	surelyRarer := rarer(before, after) && chanceOfAtMost(after.Failed, all, halfAsOften) < doubt
	surelyNot := chanceOfAtMost(before.Failed, all, 1-halfAsOften) < doubt
	return all >= fullFailures && (surelyRarer || surelyNot)
}

// skipsMore is true if the new code has trials that did not run the test where the old has none, or far fewer.
func skipsMore(before, after Side) bool {
	return before.NotRun == 0 && after.NotRun > 0 || after.NotRun > before.NotRun+before.NotRun/4+2
}

// judge gives the verdict on two sides' counts, and a sentence that says why. With cut, some trial was stopped
// before it ended, and may have been a hang.
func judge(before, after Side, cut bool) (Verdict, string) {
	switch {
	case after.Failed > 0 && rarer(before, after):
		return Rarer, "The new code still fails, but far less often."
	case after.Failed > 0:
		return NotFixed, "The new code still fails."
	case skipsMore(before, after):
		return NotFixed, "The new code does not always run the test."
	case before.Failed < leastFailures:
		return Unknown, fmt.Sprintf("The old code failed only %d of the %d times needed; allow more with --budget.",
			before.Failed, leastFailures)
	case cut || after.Runs == 0:
		return Unknown, "A trial of the new code did not end in time; allow more with --budget."
	}
	return Fixed, fmt.Sprintf("The old code failed %d times, and the new code never.", before.Failed)
}
