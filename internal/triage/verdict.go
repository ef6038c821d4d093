package triage

import (
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A thread is a report if it is at least this likely to be one, and is left for a maintainer from unsureFrom.
const (
	reportFrom = 0.5
	unsureFrom = 0.15
)

// Verdict says whether a thread reports a flaky test.
type Verdict struct {
	Flaky bool `json:"flaky"`
	// Unsure is true for a thread that may be a report, on too little evidence to call it Flaky.
	Unsure bool `json:"unsure,omitempty"`
	// Failing is true for any other thread that is about a failing test, which CI may yet show to be flaky.
	Failing bool `json:"failing,omitempty"`
	// Reason says why, in a sentence that quotes nothing.
	Reason string `json:"reason"`
}

// Standing is what a repository knows of the tests that a thread names.
type Standing struct {
	// Has is true if it has one of them, and Lacks if nothing in it goes by any of their names.
	Has   bool `json:"has,omitempty"`
	Lacks bool `json:"lacks,omitempty"`
	// Flaked is true if its CI saw one of them pass and fail on the same code.
	Flaked bool `json:"flaked,omitempty"`
}

// Judge returns the report with the verdict that its evidence and its repository give together.
func (r Report) Judge(known Standing) Report {
	r.Verdict = judge(r.Evidence, known)
	return r
}

// TurnsOnSource reports whether the verdict could change with whether the repository has the tests.
func (r Report) TurnsOnSource() bool {
	without, with := judge(r.Evidence, Standing{Lacks: true}), judge(r.Evidence, Standing{Has: true})
	return len(r.Tests) > 0 && (without.Flaky != with.Flaky || without.Unsure != with.Unsure)
}

func judge(evidence []string, known Standing) Verdict {
	evidence = slices.Concat(evidence, known.evidence())
	for _, f := range decisive {
		// A user's own test can be as flaky as any, so words and logs do not decide where the test is a stranger.
		if slices.Contains(evidence, f.name) && (!known.Lacks || f.name == hasLabel) {
			return Verdict{Flaky: true, Reason: f.reason}
		}
	}
	test, chance := ofTest.weigh(evidence), ofChance.weigh(evidence)
	switch likelihood := test.likelihood() * chance.likelihood(); {
	case test.sum >= 0 && known.Flaked:
		return Verdict{Flaky: true, Reason: "CI saw its test pass and fail on the same code."}
	case slices.Contains(evidence, retraction.name):
		return Verdict{Failing: test.sum >= 0, Reason: retraction.reason}
	case likelihood >= reportFrom:
		return Verdict{Flaky: true, Reason: chance.forIt}
	case likelihood >= unsureFrom && chance.forIt != "" && test.sum < chance.sum:
		return Verdict{Unsure: true, Reason: chance.forIt + " " + test.against}
	case likelihood >= unsureFrom && chance.forIt != "":
		return Verdict{Unsure: true, Reason: chance.forIt + " That is not enough to go on."}
	case test.sum < min(0, chance.sum):
		return Verdict{Reason: test.against}
	}
	return Verdict{Failing: test.sum >= 0, Reason: chance.against}
}

func (s Standing) evidence() []string {
	switch {
	case s.Has:
		return []string{inRepository}
	case s.Lacks:
		return []string{notInRepository}
	}
	return nil
}

// question is one of the two things that must hold of a report, with what speaks for and against it.
type question struct {
	// name is also that of its weight with no evidence.
	name string
	// nothing is the reason if nothing speaks against it.
	nothing  string
	features []feature
}

// weighing is the log-odds of a question, and the reasons of its heaviest features.
type weighing struct {
	sum            float64
	forIt, against string
}

func (w weighing) likelihood() float64 { return 1 / (1 + math.Exp(-w.sum)) }

func (q question) weigh(evidence []string) weighing {
	w := weighing{sum: weights()[q.name], against: q.nothing}
	most, least := 0.0, 0.0
	for _, f := range q.features {
		if !slices.Contains(evidence, f.name) {
			continue
		}
		weight := weights()[f.name]
		if w.sum += weight; weight > most {
			most, w.forIt = weight, f.reason
		} else if weight < least {
			least, w.against = weight, f.reason
		}
	}
	return w
}

//go:embed weights.txt
var weightsFile string

// weights reads lines of a name and a number. A test holds the file to that form, and to the features.
var weights = sync.OnceValue(func() map[string]float64 {
	byName := map[string]float64{}
	for line := range strings.Lines(weightsFile) {
		if fields := strings.Fields(line); len(fields) == 2 {
			byName[fields[0]], _ = strconv.ParseFloat(fields[1], 64)
		}
	}
	return byName
})
