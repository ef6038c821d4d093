package flake

import (
	"math"
	"strconv"
)

const (
	// toleranceMargin leaves room for misses a little worse than those seen.
	toleranceMargin = 1.5
	// A miss looks like a bug when it is over bugFactor times what the test
	// allows, and also over bugError of the expected value.
	bugFactor = 3
	bugError  = 0.05
)

// Advice is what to do about a test's tolerance.
type Advice struct {
	Setting string `json:"setting"`
	// Allowed is the present value (0 if not logged), Needed the smallest that
	// covers every failure, and Suggested that with a margin (0 for a bug).
	Allowed   float64 `json:"allowed"`
	Needed    float64 `json:"needed"`
	Suggested float64 `json:"suggested"`
	// Actual and Expected are the values of the worst failure, when logged.
	Actual   float64 `json:"actual"`
	Expected float64 `json:"expected"`
	// LooksLikeBug means that the miss is too large to loosen the tolerance for.
	LooksLikeBug bool `json:"looks_like_bug"`
}

// Advise works out a tolerance from the misses of one test. Where they name
// several settings, it speaks of a bug if there is one, and else of the first.
func Advise(misses []Miss) (Advice, bool) {
	var worst Miss
	for _, m := range misses {
		switch {
		case !m.usable():
		case worst.Needed == 0, m.large() && !worst.large(),
			m.Setting == worst.Setting && m.Needed > worst.Needed && m.large() == worst.large():
			worst = m
		}
	}
	if worst.Needed == 0 {
		return Advice{}, false
	}
	advice := Advice{
		Setting: worst.Setting, Allowed: worst.Allowed, Needed: worst.Needed,
		Actual: worst.Actual, Expected: worst.Expected, LooksLikeBug: worst.large(),
	}
	if !advice.LooksLikeBug {
		advice.Suggested = roundUp(worst.Needed * toleranceMargin)
	}
	return advice, true
}

// usable also keeps out NaN and infinity, which JSON cannot hold.
func (m Miss) usable() bool {
	sum := 2*m.Needed + m.Allowed + math.Abs(m.Actual) + math.Abs(m.Expected)
	return m.Needed > m.Allowed && m.Allowed >= 0 && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func (m Miss) large() bool {
	size := m.Needed
	if m.Expected != 0 {
		size = math.Abs((m.Actual - m.Expected) / m.Expected)
	}
	return m.Needed > bugFactor*m.Allowed && size > bugError
}

// roundUp rounds up to one significant digit, as a person would write a tolerance.
func roundUp(x float64) float64 {
	const slack = 1e-9 // Keeps 0.30000000000000004 from becoming 0.4.
	unit := math.Pow(10, math.Floor(math.Log10(x)))
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(math.Ceil(x/unit-slack)*unit, 'e', 0, 64), 64)
	if err != nil || math.IsNaN(rounded) || math.IsInf(rounded, 0) {
		return x
	}
	return rounded
}
