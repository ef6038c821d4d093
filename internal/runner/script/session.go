// Package script holds what the runners of Python, Ruby, Elixir and PHP share.
// Their logs name a test several times (progress, failure, summary) and give
// its seed at either end, and their projects are laid out alike.
package script

import (
	"cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxEntries is how many tests a session holds before it reports some early.
	maxEntries = 4096
	// maxHeldText bounds the failure text of one session. Past it, each failure keeps shortText.
	maxHeldText = 8 << 20
	shortText   = 1 << 10
	// fullText is the length past which a failure takes no more blocks.
	fullText = 32 << 10
)

// Entry is one run that later lines may still add to.
type Entry struct {
	flake.Run
	Output string
	// Explained is true once the run's failure block was read.
	Explained bool
	// Listed is true once a line gave the test's exact place.
	Listed bool
}

// Session gathers the runs of one invocation of a runner, so that each is
// reported once, with the invocation's seed.
type Session struct {
	Sink   kit.Sink
	Runner string
	Seed   flake.Seed
	// Total is how many tests the invocation ran, or 0 if the log does not say.
	Total int
	// Accept, if set, completes an entry before it is reported, or drops it.
	Accept func(*Entry) bool

	entries []*Entry
	byName  map[string][]*Entry
	held    int
	// reported and failed say what has gone to the Sink.
	reported, failed bool
}

// Add records a run.
func (s *Session) Add(t flake.Test, outcome flake.Outcome) *Entry {
	if len(s.entries) >= maxEntries {
		s.makeRoom()
	}
	e := &Entry{Run: flake.Run{Test: t, Outcome: outcome}}
	s.hold(e)
	return e
}

func (s *Session) hold(e *Entry) {
	if s.byName == nil {
		s.byName = map[string][]*Entry{}
	}
	s.entries = append(s.entries, e)
	s.byName[e.Test.Name] = append(s.byName[e.Test.Name], e)
}

// Find returns the first entry added under that name which fits, or nil.
func (s *Session) Find(name string, fits func(*Entry) bool) *Entry {
	for _, e := range s.byName[name] {
		if fits(e) {
			return e
		}
	}
	return nil
}

// Entries returns the runs not yet reported, oldest first.
func (s *Session) Entries() []*Entry { return s.entries }

// Explain adds failure text to an entry.
func (s *Session) Explain(e *Entry, text string) {
	if s.held > maxHeldText || len(e.Output) > fullText {
		if e.Output != "" {
			return
		}
		text = text[:min(len(text), shortText)]
	}
	s.held += len(text)
	e.Output += text
}

// End reports the runs and the seed, and starts afresh. The outcome is what
// the runner's totals said of the whole invocation, or "" if there were none.
func (s *Session) End(outcome flake.Outcome) {
	for _, e := range s.entries {
		s.report(e)
	}
	if outcome == "" && (s.reported || s.Seed.Value != "") {
		s.Sink.Problem(s.Runner + "'s output is cut off before its totals")
	}
	if outcome == flake.Failed && !s.failed {
		s.Sink.Problem(s.Runner + " counted failures, but its output names no test that failed")
	}
	if outcome = cmp.Or(outcome, flake.NotRun); s.failed {
		outcome = flake.Failed
	}
	if s.Seed.Value != "" {
		s.Sink.Seed(s.Runner, s.Seed, outcome)
	}
	*s = Session{Sink: s.Sink, Runner: s.Runner, Accept: s.Accept}
}

// makeRoom reports old passes, which later lines do not add to, and failures too if it must.
func (s *Session) makeRoom() {
	const recent = 64
	var keep []*Entry
	for i, e := range s.entries {
		if i >= len(s.entries)-recent || (e.Outcome == flake.Failed || e.Flaky) && len(keep) < maxEntries/2 {
			keep = append(keep, e)
			continue
		}
		s.report(e)
	}
	s.entries = nil
	clear(s.byName)
	for _, e := range keep {
		s.hold(e)
	}
}

func (s *Session) report(e *Entry) {
	e.Test.Runner = s.Runner
	if e.Outcome == "" || s.Accept != nil && !s.Accept(e) {
		return
	}
	if e.Value == "" {
		e.Seed = s.Seed
	}
	switch {
	case s.Total == 1:
		e.Scope = flake.Alone
	case s.Total > 1:
		e.Scope = flake.Suite
	}
	s.reported, s.failed = true, s.failed || e.Outcome == flake.Failed
	s.Sink.Run(e.Run, e.Output)
}

// Interrupt marks a test that had started when the log ended.
func (e *Entry) Interrupt() {
	if e != nil && e.Outcome == "" {
		e.Outcome, e.Reason = flake.NotRun, flake.Unfinished
	}
}

// Take returns an excerpt's text and empties it.
func Take(text *flake.Excerpt) string {
	defer text.Reset()
	return text.String()
}

// Verdict is the outcome of an invocation that finished with these counts.
func Verdict(ran, failed int) flake.Outcome {
	switch {
	case failed > 0:
		return flake.Failed
	case ran > 0:
		return flake.Passed
	}
	return flake.NotRun
}
