// Package simulation_test drives the real policy over simulated months, beside
// the simpler rules that other bots use.
package simulation_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
)

var (
	full       = flag.Bool("full", false, "simulate 1,000 tests at each rate")
	confidence = flag.Float64("confidence", config.Default().Close.Confidence, "the value of close.confidence to simulate")
)

// The targets.
const (
	maxWronglyClosed = 0.01
	safeFromRate     = 0.005
	maxMedianDays    = 7
	quickFromRate    = 0.01
)

// cell is how one rule did on many tests at one rate.
type cell []outcome

func (c cell) share(is func(outcome) bool) float64 {
	n := 0
	for _, o := range c {
		if is(o) {
			n++
		}
	}
	return float64(n) / float64(len(c))
}

func (c cell) closed() float64 { return c.share(func(o outcome) bool { return o.closedOn > 0 }) }

// medianDays leaves out a test closed before its fix, which is a wrong close and not a quick one.
func (c cell) medianDays() float64 {
	var waits []float64
	for _, o := range c {
		switch {
		case o.closedOn == 0:
			waits = append(waits, math.Inf(1))
		case o.closedOn > fixDay:
			waits = append(waits, float64(o.closedOn-fixDay))
		}
	}
	if len(waits) == 0 {
		return math.NaN()
	}
	slices.Sort(waits)
	return waits[len(waits)/2]
}

func (c cell) runsPerDay() (mean, most float64) {
	for _, o := range c {
		mean += o.runsPerDay / float64(len(c))
		most = max(most, o.runsPerDay)
	}
	return mean, most
}

// simulate starts half of the issues from a report, and half from a failing run.
func simulate(tests int, rate float64, fix fixKind, follow func(*world) outcome) cell {
	c := make(cell, tests)
	for i := range c {
		seed := rand.NewPCG(math.Float64bits(rate)+uint64(fix), uint64(i))
		c[i] = follow(&world{random: rand.New(seed), rate: rate, fix: fix, fromReport: i%2 == 0})
	}
	return c
}

func TestSimulation(t *testing.T) {
	tests, rates := 40, []float64{0.005, 0.01, 0.05}
	if *full {
		tests, rates = 1000, []float64{0.002, 0.005, 0.01, 0.02, 0.05, 0.2}
	}
	var rows [3]strings.Builder
	for _, rate := range rates {
		var ours, peers [3][]cell
		for _, fix := range []fixKind{noFix, emptyFix, realFix} {
			ours[fix] = []cell{simulate(tests, rate, fix, followPolicy)}
			for _, peer := range peerRules() {
				peers[fix] = append(peers[fix], simulate(tests, rate, fix, peer.follow))
			}
			checkTargets(t, rate, fix, ours[fix][0])
			writeRow(&rows[fix], rate, fix, slices.Concat(ours[fix], peers[fix]))
		}
	}
	header := []string{"| Rate", "flaketender"}
	for _, peer := range peerRules() {
		header = append(header, peer.name)
	}
	titles := []string{
		"Unfixed tests closed, no fix", "Unfixed tests closed, a fix that changes nothing",
		"Median days from a real fix to the close",
	}
	for fix, title := range titles {
		t.Logf("%s\n%s | Runs a day, mean and most |\n%s", title, strings.Join(header, " | "), rows[fix].String())
	}
}

func checkTargets(t *testing.T, rate float64, fix fixKind, c cell) {
	t.Helper()
	if _, most := c.runsPerDay(); most > maxRunsPerDay {
		t.Errorf("rate %v, fix %d: an issue took %.1f runs a day", rate, fix, most)
	}
	if fix == realFix {
		if days := c.medianDays(); rate >= quickFromRate && !(days <= maxMedianDays) {
			t.Errorf("rate %v: a median of %v days from the fix to the close", rate, days)
		}
		return
	}
	// A short run cannot resolve 1%, so it is allowed one test more.
	allowed := maxWronglyClosed
	if !*full {
		allowed += 1 / float64(len(c))
	}
	if rate >= safeFromRate && c.closed() > allowed {
		t.Errorf("rate %v, fix %d: %.1f%% of unfixed tests closed as verified", rate, fix, 100*c.closed())
	}
}

func writeRow(w *strings.Builder, rate float64, fix fixKind, cells []cell) {
	fmt.Fprintf(w, "| %v%%", 100*rate)
	for i, c := range cells {
		if fix == realFix {
			fmt.Fprintf(w, " | %v", c.medianDays())
			continue
		}
		fmt.Fprintf(w, " | %.1f%%", 100*c.closed())
		if i == 0 {
			fmt.Fprintf(w, " (%.1f%% stale)", 100*c.share(func(o outcome) bool { return o.stale }))
		}
	}
	mean, most := cells[0].runsPerDay()
	fmt.Fprintf(w, " | %.0f, %.0f |\n", mean, most)
}
