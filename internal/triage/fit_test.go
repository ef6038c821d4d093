package triage

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

var fit = flag.Bool("fit", false, "fit weights.txt to our own threads and those of -corpus")

// example is a labelled thread's evidence, and how much it counts.
type example struct {
	evidence []string
	flaky    bool
	counts   float64
}

// publicCounts is how many invented threads a public one is worth.
const publicCounts = 4

func exampleOf(thread Thread, flaky bool, counts float64) example {
	return example{Read(thread, Options{}).Evidence, flaky, counts}
}

// fitted returns the weights that best explain the examples. The two questions have no labels of their own, so it is
// their product that is fitted. No weight changes its sign, and one that no example bears on stays as it is.
func fitted(examples []example) map[string]float64 {
	const rounds, step, shrink = 3000, 0.002, 1.0
	w := maps.Clone(weights())
	var rows [][2][]string
	for _, e := range examples {
		rows = append(rows, [2][]string{ofTest.shown(e.evidence), ofChance.shown(e.evidence)})
	}
	for range rounds {
		slope := map[string]float64{}
		for n, row := range rows {
			p := [2]float64{likelihoodOf(w, row[0]), likelihoodOf(w, row[1])}
			pull := examples[n].counts
			if !examples[n].flaky {
				pull *= -p[0] * p[1] / (1 - p[0]*p[1] + 1e-9)
			}
			for q, names := range row {
				for _, name := range names {
					slope[name] += pull * (1 - p[q])
				}
			}
		}
		// Nobody can label a bare failure, so the examples lack the commonest issue that is no report.
		delete(slope, ofChance.name)
		for name, s := range slope {
			sign := math.Copysign(1, weights()[name])
			w[name] = sign * max(0.01, sign*(w[name]+step*(s-shrink*w[name])))
		}
	}
	return w
}

func (q question) shown(evidence []string) []string {
	names := []string{q.name}
	for _, f := range q.features {
		if slices.Contains(evidence, f.name) {
			names = append(names, f.name)
		}
	}
	return names
}

func likelihoodOf(w map[string]float64, names []string) float64 {
	var sum weighing
	for _, name := range names {
		sum.sum += w[name]
	}
	return sum.likelihood()
}

// weightNames lists the lines that weights.txt must have.
func weightNames() (names []string) {
	for _, q := range []question{ofTest, ofChance} {
		names = append(names, q.name)
		for _, f := range q.features {
			names = append(names, f.name)
		}
	}
	return names
}

func TestFit(t *testing.T) {
	if !*fit {
		t.Skip("give -fit to rewrite weights.txt")
	}
	var examples []example
	for _, own := range writtenThreads(t) {
		examples = append(examples, exampleOf(own.thread, own.want.Flaky, 1))
	}
	for _, path := range labelledThreads(t) {
		thread, want := readLabelled(t, path)
		// A thread's file need not say which repository it is from.
		nameless := thread
		nameless.Repo = ""
		examples = append(examples, exampleOf(thread, want.Flaky, publicCounts/2),
			exampleOf(nameless, want.Flaky, publicCounts/2))
	}
	w := fitted(examples)
	var text strings.Builder
	for _, name := range weightNames() {
		fmt.Fprintf(&text, "%-24s %5.2f\n", name, w[name])
	}
	if err := os.WriteFile("weights.txt", []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEachFeatureHasAWeightThatCounts(t *testing.T) {
	const least = 0.2
	got, want := slices.Sorted(maps.Keys(weights())), slices.Sorted(slices.Values(weightNames()))
	if !slices.Equal(got, want) {
		t.Errorf("weights.txt has %v, want %v", got, want)
	}
	for _, q := range []question{ofTest, ofChance} {
		for _, f := range q.features {
			weight := weights()[f.name]
			if math.Abs(weight) < least {
				t.Errorf("%s weighs %v, so delete it", f.name, weight)
			}
			if given := weight < 0 || q.name == ofChance.name; given != (f.reason != "") {
				t.Errorf("%s has the reason %q", f.name, f.reason)
			}
		}
	}
}
