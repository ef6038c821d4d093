package runner

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Gate judges a build's reports against the tests quarantined in mode gate.
type Gate struct {
	listed  []gated
	matcher *Matcher
	verdict Verdict
}

// Verdict is what a build's reports come to.
type Verdict struct {
	// OK is true when there are cases, and nothing is Blocking or a problem.
	OK    bool `json:"ok"`
	Cases int  `json:"cases"`
	// Quarantined and Blocking hold the ids of the failed tests.
	Quarantined []string `json:"quarantined"`
	Blocking    []string `json:"blocking"`
	Problems    []string `json:"problems"`
}

// NewGate reads a project's gate files.
func NewGate(p kit.Project) (*Gate, error) {
	listed, err := readGate(p, func(string) bool { return true })
	return &Gate{listed, NewMatcher(p), Verdict{Quarantined: []string{}, Blocking: []string{}, Problems: []string{}}}, err
}

// Read adds one report or log. It fails for one that is empty or cut off.
func (g *Gate) Read(r io.Reader, runnerName string, from Origin) (Reading, error) {
	var failures []flake.Run
	// parents holds the Go tests that have a failed subtest, which every report also lists as failed.
	parents := map[string]bool{}
	reading, err := Read(r, runnerName, func(run flake.Run) {
		from.Saw(run.Test)
		if run.Outcome != flake.Failed && run.Reason != flake.Unfinished {
			return
		}
		failures = append(failures, run)
		for t := run.Test; t.Runner == "go" && len(t.Suite) > 0; {
			t.Suite, t.Name = t.Suite[:len(t.Suite)-1], t.Suite[len(t.Suite)-1]
			parents[Identify(t).ID] = true
		}
	})
	v := &g.verdict
	v.Cases, v.Problems = v.Cases+reading.Cases, append(v.Problems, reading.Problems...)
	ownFailure := slices.ContainsFunc(failures, func(run flake.Run) bool { return !run.Inherited })
	for _, run := range failures {
		switch {
		case run.Inherited && ownFailure, parents[run.Test.ID]:
		case g.excuses(run.Test, from):
			v.Quarantined = append(v.Quarantined, run.Test.ID)
			if run.Test.Runner == "go" && run.Failure != nil && strings.HasPrefix(run.Failure.Message, "panic: ") {
				v.Problems = append(v.Problems, run.Test.ID+" ended its package's run, so the tests after it did not run; quarantine it in mode skip")
			}
		default:
			v.Blocking = append(v.Blocking, run.Test.ID)
		}
	}
	return reading, cmp.Or(err, reading.Err())
}

// excuses reports whether a failed test is surely a listed one. If it only may be, that is a problem.
func (g *Gate) excuses(failed flake.Test, from Origin) bool {
	unsure := false
	for _, entry := range g.listed {
		if !MayCover(entry.Test, failed) {
			continue
		}
		match := g.matcher.Covers(entry.Test, g.matcher.Place(failed, from))
		if match == flake.Identical {
			return true
		}
		unsure = unsure || match == flake.Unsure
	}
	if unsure {
		g.verdict.Problems = append(g.verdict.Problems, failed.ID+" may be a quarantined test or its namesake; "+
			"run gate in the folder that the tests ran in, or put that folder's name in the report's path")
	}
	return false
}

// Verdict judges the reports read so far.
func (g *Gate) Verdict() Verdict {
	v := g.verdict
	v.OK = v.Cases > 0 && len(v.Blocking) == 0 && len(v.Problems) == 0
	return v
}
