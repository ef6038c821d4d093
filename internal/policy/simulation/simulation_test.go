// Package simulation_test drives the real policy over simulated months, beside
// the first release's rule and the simpler ones that other bots use.
package simulation_test

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
)

var full = flag.Bool("full", false, "simulate every world, with enough tests in each to resolve 1%")

func TestMain(m *testing.M) {
	// Every decision leaves only garbage, and collecting it would take half the time.
	debug.SetGCPercent(1000)
	m.Run()
}

// The targets.
const (
	mostCalledFixed = 0.01
	mostCloses      = 2
	mostStillOpen   = 0.05
	// The first release needed 1,058 passes of a test with no measured rate.
	mostMinutes = 1058 * 5 / 60.0 / 5
)

// followed is what a rule did with one test.
type followed struct {
	*test
	outcome
}

type cell []followed

func (c cell) share(is func(followed) bool) float64 {
	return float64(len(list.Filter(c, is))) / float64(max(1, len(c)))
}

func (c cell) calledFixed() float64 { return c.share(func(f followed) bool { return f.verified }) }

func (c cell) median(of func(followed) int) int {
	return slices.Sorted(slices.Values(list.Map(c, of)))[len(c)/2]
}

// simulate follows so many tests, with each kind of fix in turn.
func simulate(n int, newTest func(fixKind, uint64) *test, follow func(*test) outcome, fixes ...fixKind) cell {
	c := make(cell, n)
	var wg sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for i := worker; i < n; i += runtime.GOMAXPROCS(0) {
				t := newTest(fixes[i%len(fixes)], uint64(i))
				c[i] = followed{t, follow(t)}
			}
		})
	}
	wg.Wait()
	return c
}

func (w world) newTest(fix fixKind, seed uint64) *test { return newTest(w, fix, seed) }

func worldsOf(k kind) (worlds []world) {
	rates, builds := []float64{0.002, 0.05}, []int{20}
	if *full {
		rates, builds = []float64{0.0005, 0.002, 0.01, 0.05, 0.2}, []int{2, 20}
	}
	for _, rate := range rates {
		for _, n := range builds {
			worlds = append(worlds, world{k, rate, n})
		}
	}
	return worlds
}

func size(short, long int) int {
	if *full {
		return long
	}
	return short
}

// worst is the highest share called fixed, and the most closes of one issue, in any of some worlds.
type worst struct {
	share  float64
	closes int
}

func (w *worst) take(c cell) {
	w.share = max(w.share, c.calledFixed())
	w.closes = max(w.closes, slices.Max(list.Map(c, func(f followed) int { return f.closes })))
}

func (w worst) String() string { return fmt.Sprintf("%.1f%%, %d", 100*w.share, w.closes) }

func TestUnfixedTestsAreNotCalledFixed(t *testing.T) {
	tests := size(6, 400)
	// A short run cannot resolve 1%, so it is allowed one test more.
	allowed := mostCalledFixed + float64(size(1, 0))/float64(tests)
	names := strings.Join(list.Map(peers, func(p peer) string { return p.name }), " | ")
	table := []string{"In the worst world of each kind, the share called fixed and the most closes of one issue:",
		"| World | flaketender | " + names + " |"}
	for _, k := range kinds {
		row := make([]worst, 1+len(peers))
		for _, w := range worldsOf(k) {
			c := simulate(tests, w.newTest, followPolicy, noFix, emptyFix)
			if row[0].take(c); c.calledFixed() > allowed || row[0].closes > mostCloses {
				t.Errorf("%+v: %.1f%% called fixed, and up to %d closes", w, 100*c.calledFixed(), row[0].closes)
			}
			for n, p := range peers {
				row[n+1].take(simulate(tests, w.newTest, p.follow, noFix, emptyFix))
			}
		}
		table = append(table, "| "+k.name+" | "+strings.Join(list.Map(row, worst.String), " | ")+" |")
	}
	t.Log(strings.Join(table, "\n"))
}

func TestFixedTestsClose(t *testing.T) {
	table := []string{"Really fixed tests that had failed at least fortnightly:",
		"| World | Verified | Open 60 days after the fix | Median days to the close |"}
	for _, k := range kinds {
		var all cell
		for _, w := range worldsOf(k) {
			c := simulate(size(6, 100), w.newTest, followPolicy, realFix)
			all = append(all, list.Filter(c, func(f followed) bool { return f.longestGap <= 14 })...)
		}
		wait := func(f followed) int {
			if f.closedOn == 0 {
				return days
			}
			return f.closedOn - f.fixDay
		}
		open := all.share(func(f followed) bool { return wait(f) > 60 })
		if open > mostStillOpen {
			t.Errorf("%s: %.1f%% are open 60 days after their fix", k.name, 100*open)
		}
		table = append(table,
			fmt.Sprintf("| %s | %.0f%% | %.1f%% | %d |", k.name, 100*all.calledFixed(), 100*open, all.median(wait)))
	}
	t.Log(strings.Join(table, "\n"))
}

// fixedUnder follows really fixed tests of one length, whose reports gave no rate, and that a recipe can fail.
func fixedUnder(provoked, seconds float64) cell {
	w := world{kind{swept: true, provoked: provoked}, 0.0005, 20}
	return simulate(size(20, 1000), func(fix fixKind, seed uint64) *test {
		t := newTest(w, fix, seed)
		t.seconds, t.fromReport = seconds, true
		return t
	}, followPolicy, realFix)
}

func TestOneSweepProvesAFix(t *testing.T) {
	table := []string{"Really fixed tests that a recipe fails:",
		"| A run takes | Recipe fails | Proved by one sweep | Closed after the quiet days | Verified | Median minutes |"}
	for _, provoked := range []float64{0.05, 0.2} {
		for _, seconds := range []float64{1, 5, 30, 300} {
			c := fixedUnder(provoked, seconds)
			atOnce := c.share(func(f followed) bool { return f.contrasts == 1 && f.provedOn > 0 })
			prompt := c.share(func(f followed) bool {
				return f.verified && f.closedOn <= f.fixDay+config.Default().Close.QuietDays+1
			})
			minutes := c.median(func(f followed) int { return f.minutes })
			// Ten failures at 5% take 400 trials, and a day has 30 minutes.
			if fits := seconds/provoked <= 25; fits && min(atOnce, prompt) < 0.9 {
				t.Errorf("%v s at %v: %v proved at once, and %v closed promptly", seconds, provoked, atOnce, prompt)
			}
			if seconds == 5 && provoked == 0.2 && float64(minutes) > mostMinutes {
				t.Errorf("a fix took %d minutes to prove", minutes)
			}
			table = append(table, fmt.Sprintf("| %v s | %v%% | %.0f%% | %.0f%% | %.0f%% | %d |",
				seconds, 100*provoked, 100*atOnce, 100*prompt, 100*c.calledFixed(), minutes))
		}
	}
	t.Log(strings.Join(table, "\n"))
}
