package proof

import (
	"cmp"
	"fmt"

	"gonum.org/v1/gonum/mathext"
)

// The failures that a contrast takes.
const (
	// If a change does nothing, the coin puts LeastFailures all on the old code once in 1,024.
	LeastFailures = 10
	// A contrast goes on to FullFailures if it can.
	FullFailures = 20
	// Once the new code has failed too, it goes on until the answer is plain, or to MostFailures in all.
	MostFailures = 200
)

const (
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

// Settled reports whether more trials are unlikely to change the verdict. While the new code has not failed, that
// takes enough failures of the old.
func Settled(before, after Side, enough int) bool {
	const halfAsOften, doubt = rarerRatio / (1 + rarerRatio), 0.01
	all := before.Failed + after.Failed
	if after.Failed == 0 || all >= MostFailures {
		return all >= enough
	}
	surelyRarer := rarer(before, after) && chanceOfAtMost(after.Failed, all, halfAsOften) < doubt
	surelyNot := chanceOfAtMost(before.Failed, all, 1-halfAsOften) < doubt
	return all >= FullFailures && (surelyRarer || surelyNot)
}

// Outnumbers reports whether the new code's count of some failure is more than chance gives beside the old code's.
func Outnumbers(after, before int) bool {
	const doubt = 0.01
	return chanceOfAtMost(before, before+after, 0.5) < doubt
}

// skipsMore is true if the new code has trials that did not run the test where the old has none, or far fewer.
func skipsMore(before, after Side) bool {
	return before.NotRun == 0 && after.NotRun > 0 || after.NotRun > before.NotRun+before.NotRun/4+2
}

// Judge gives the verdict on two sides' counts, and a sentence that says why. With cut, some trial was stopped
// before it ended, and may have been a hang.
func Judge(before, after Side, cut bool) (Verdict, string) {
	switch {
	case after.Failed > 0 && rarer(before, after):
		return Rarer, "The new code still fails, but far less often."
	case after.Failed > 0:
		return NotFixed, "The new code still fails."
	case skipsMore(before, after):
		return NotFixed, "The new code does not always run the test."
	case before.Failed < LeastFailures:
		return Unknown, fmt.Sprintf("The old code failed only %d of the %d times needed; allow more with --budget.",
			before.Failed, LeastFailures)
	case cut || after.Runs == 0:
		return Unknown, "A trial of the new code did not end in time; allow more with --budget."
	}
	return Fixed, fmt.Sprintf("The old code failed %d times, and the new code never.", before.Failed)
}

// Pool joins the attempts at one contrast, oldest first, so that no failure of the new code is forgotten.
func Pool(attempts []Contrast) (all Contrast) {
	for _, c := range attempts {
		switch {
		case all.Verdict == NotFixed && all.After.Failed == 0:
			// The change hides the test, which no count undoes.
		case c.After.Runs > 0 && (c.Verdict != NotFixed || c.After.Failed > 0):
			if all.After.Runs > 0 {
				c.Before, c.After = all.Before.plus(c.Before), all.After.plus(c.After)
			}
			all = c
			all.Verdict, all.Reason = Judge(c.Before, c.After, c.Cut)
		case c.Verdict == NotFixed, all.After.Runs == 0:
			all = c
		}
	}
	return all
}

func (s Side) plus(later Side) Side {
	later.Runs, later.Failed, later.NotRun = s.Runs+later.Runs, s.Failed+later.Failed, s.NotRun+later.NotRun
	later.Failure = cmp.Or(s.Failure, later.Failure)
	return later
}
