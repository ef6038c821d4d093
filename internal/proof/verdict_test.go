package proof

import (
	"math/rand/v2"
	"testing"
)

// tossed plays contrasts with no process, and counts their verdicts. The rates come and go in bursts.
func tossed(before, after float64) map[Verdict]int {
	draw, verdicts := rand.New(rand.NewPCG(1, 2)), map[Verdict]int{}
	for range 2000 {
		sides, rates, burst := [2]Side{}, [2]float64{before, after}, 1.0
		for trial := 0; trial < 2000 && !Settled(sides[0], sides[1], FullFailures); trial++ {
			if trial%50 == 0 {
				burst = 2 * draw.Float64()
			}
			side := draw.IntN(2)
			if sides[side].Runs++; draw.Float64() < rates[side]*burst {
				sides[side].Failed++
			}
		}
		verdict, _ := Judge(sides[0], sides[1], false)
		verdicts[verdict]++
	}
	return verdicts
}

func TestVerdictsFollowTheTrueRates(t *testing.T) {
	for _, rate := range []float64{0.01, 0.1, 0.5} {
		if got := tossed(rate, rate); got[Fixed] > 2 || got[Rarer] > 10 {
			t.Errorf("a change that does nothing at %v: %v", rate, got)
		}
	}
	if got := tossed(0.1, 0); got[Fixed] != 2000 {
		t.Errorf("a fix: %v", got)
	}
	if got := tossed(0.2, 0.04); got[Rarer] < 1800 {
		t.Errorf("a fifth as often: %v", got)
	}
}

func TestNoVerdictOfFixedOnLess(t *testing.T) {
	failing, passing := Side{Count: Count{Runs: 40, Failed: 20}}, Side{Count: Count{Runs: 40}}
	for name, c := range map[string]struct {
		before, after Side
		cut           bool
		want          Verdict
	}{
		"enough":           {Side{Count: Count{Runs: 40, Failed: 10}}, passing, false, Fixed},
		"nine failures":    {Side{Count: Count{Runs: 40, Failed: 9}}, passing, false, Unknown},
		"one of the new":   {failing, Side{Count: Count{Runs: 40, Failed: 1}}, false, Rarer},
		"failures skipped": {failing, Side{Count: Count{Runs: 20}, NotRun: 20}, false, NotFixed},
		"one still hangs":  {failing, passing, true, Unknown},
	} {
		if got, why := Judge(c.before, c.after, c.cut); got != c.want {
			t.Errorf("%s: %s, want %s. %s", name, got, c.want, why)
		}
	}
}

func TestPoolingForgetsNoFailure(t *testing.T) {
	attempt := func(before, after int) Contrast {
		c := Contrast{Before: Side{Count: Count{100, before}}, After: Side{Count: Count{100, after}}}
		c.Verdict, c.Reason = Judge(c.Before, c.After, false)
		return c
	}
	hidden, unbuilt := Contrast{Verdict: NotFixed}, Contrast{Verdict: Unknown}
	for name, c := range map[string]struct {
		attempts []Contrast
		want     Verdict
	}{
		"two halves":               {[]Contrast{attempt(5, 0), attempt(5, 0)}, Fixed},
		"one short":                {[]Contrast{attempt(5, 0), attempt(4, 0)}, Unknown},
		"a clean try after a miss": {[]Contrast{attempt(2, 2), attempt(10, 0)}, NotFixed},
		"many after one miss":      {[]Contrast{attempt(2, 1), attempt(20, 0)}, Rarer},
		"one that did not build":   {[]Contrast{attempt(10, 0), unbuilt}, Fixed},
		"after one that did not":   {[]Contrast{unbuilt, attempt(10, 0)}, Fixed},
		"a change that hides it":   {[]Contrast{hidden, attempt(10, 0)}, NotFixed},
		"that is found out later":  {[]Contrast{attempt(10, 0), hidden}, NotFixed},
	} {
		if got := Pool(c.attempts); got.Verdict != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
