package simulation_test

import (
	"math/rand/v2"
	"time"
)

const (
	days = 180
	// A fix merges on one of the first lastFixDay days.
	lastFixDay = 20
	// A burst lasts burstDays on average, and bursts take burstShare of all days.
	burstDays, burstShare = 2, 0.1
	// setupSeconds is what a sweep's job takes besides its trials.
	setupSeconds = 60
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// kind is one way in which flaky tests differ from the tosses of a coin.
type kind struct {
	name string
	// swept is true if there are sweeps, and plain if their plain trials fail as builds do.
	swept, plain bool
	// provoked is the rate under the best recipe.
	provoked float64
	// period is the days from one on which it can fail to the next.
	period int
	bursts bool
	// otherLegs run the test too, and never fail it.
	otherLegs int
	// retried is true if the fix that changes nothing adds a retry, which leaves no trace in reports.
	retried bool
}

var kinds = []kind{
	{name: "Sweeps fail as builds do", swept: true, plain: true},
	{name: "A recipe fails 5%", swept: true, provoked: 0.05},
	{name: "Sweeps cannot see it", swept: true},
	{name: "No sweeps"},
	{name: "Bursts", swept: true, bursts: true},
	{name: "Weekly", swept: true, period: 7},
	{name: "Month end", swept: true, period: 30},
	{name: "One leg of four", swept: true, otherLegs: 3},
	{name: "Hidden retries", swept: true, plain: true, retried: true},
}

// world is a kind of test at one rate, over all its builds, in a repository with so many builds a day.
type world struct {
	kind
	rate   float64
	builds int
}

type fixKind int

const (
	noFix fixKind = iota
	emptyFix
	realFix
)

// test is one flaky test in a world. Its issue is opened on day 0, when it has just failed.
type test struct {
	world
	random  *rand.Rand
	seconds float64
	fix     fixKind
	fixDay  int
	// fromReport is true if no build shows that first failure.
	fromReport bool
	merged     bool
	bursting   bool
}

func newTest(w world, fix fixKind, seed uint64) *test {
	random := rand.New(rand.NewPCG(seed, uint64(fix)))
	return &test{
		world: w, random: random, fix: fix, fixDay: 1 + random.IntN(lastFixDay), fromReport: random.IntN(2) == 0,
		seconds: []float64{1, 5, 30, 300}[random.IntN(4)], bursting: true,
	}
}

func (t *test) mended() bool { return t.merged && t.fix == realFix }

// nextDay returns the chance that a build fails on a day, as its report shows it.
func (t *test) nextDay(day int) float64 {
	if t.bursting {
		t.bursting = t.random.Float64() >= 1.0/burstDays
	} else {
		t.bursting = t.random.Float64() < burstShare/(1-burstShare)/burstDays
	}
	switch {
	case t.mended(), t.bursts && !t.bursting, t.period > 0 && day%t.period != 0:
		return 0
	case t.merged && t.retried:
		return t.rate * t.rate * t.rate
	case t.bursts:
		return min(1, t.rate/burstShare)
	}
	return min(1, t.rate*float64(max(1, t.period)))
}

// sweepRate is the chance that a trial of some code fails: a plain one, or else under the best recipe.
func (t *test) sweepRate(mended, provoked bool) float64 {
	switch {
	case mended:
		return 0
	case provoked && t.provoked > 0:
		return t.provoked
	case t.plain:
		return t.rate
	}
	return 0
}

// run makes up to n runs, and stops early at so many failures.
func (t *test) run(n int, rate float64, enough int) (runs, failures int) {
	if rate == 0 {
		return n, 0
	}
	for ; runs < n && failures < enough; runs++ {
		if t.random.Float64() < rate {
			failures++
		}
	}
	return runs, failures
}

// outcome is what a rule did with one test.
type outcome struct {
	// verified is true if it ever called the test fixed, or no longer failing.
	verified bool
	closes   int
	// closedOn is the day of the last close, if the issue stayed closed.
	closedOn int
	// longestGap is the most days between failures in builds, up to the fix.
	longestGap int
	// contrasts and minutes are those spent after the fix, and provedOn the day on which a contrast proved it.
	contrasts, minutes, provedOn int
}
