package kit

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

const (
	// ledgerEntries bounds the runs that wait for their invocation to end.
	ledgerEntries = 2048
	// entryBytes bounds a failure's text, whose top says most.
	entryBytes = 8 << 10
)

// Ledger holds one invocation's runs until it ends, for runners that name a
// failure several times or print the seed last.
type Ledger struct {
	Sink   Sink
	Runner string
	// Seed goes to every run that has none of its own.
	Seed flake.Seed

	entries []*Entry
	failed  map[string][]*Entry
	red     bool
}

// Entry is a run in a Ledger, open to correction until Flush.
type Entry struct {
	flake.Run
	output   []byte
	detailed bool
}

// Write adds a line to the failure's text. A nil Entry discards it.
func (e *Entry) Write(line string) {
	if e == nil || len(e.output) >= entryBytes {
		return
	}
	if len(line) > entryBytes {
		line = strings.ToValidUTF8(line[:entryBytes], "")
	}
	e.output = append(append(e.output, line...), '\n')
}

// Add records a run that the log mentions only once.
func (l *Ledger) Add(t flake.Test, outcome flake.Outcome) *Entry {
	if len(l.entries) >= ledgerEntries {
		l.makeRoom()
	}
	if t.Runner == "" {
		t.Runner = l.Runner
	}
	e := &Entry{Run: flake.Run{Test: t, Outcome: outcome}}
	l.entries = append(l.entries, e)
	if outcome == flake.Failed {
		if l.failed == nil {
			l.failed = map[string][]*Entry{}
		}
		l.failed[t.Name] = append(l.failed[t.Name], e)
	}
	return e
}

// Mention records a failure named in a list or summary, unless it is known already.
func (l *Ledger) Mention(t flake.Test) *Entry {
	if e := l.Failure(t); e != nil {
		e.Test = flake.Merge(e.Test, t)
		return e
	}
	return l.Add(t, flake.Failed)
}

// Detail starts the full account of a failure, which replaces the text of a
// mention. It returns nil when the log has given that account before.
func (l *Ledger) Detail(t flake.Test) *Entry {
	var open *Entry
	for _, e := range l.failed[t.Name] {
		switch {
		case !flake.Same(e.Test, t):
		case e.detailed && len(e.Test.Suite) == len(t.Suite):
			return nil
		case !e.detailed && open == nil:
			open = e
		}
	}
	if open == nil {
		open = l.Add(t, flake.Failed)
	}
	open.Test, open.output, open.detailed = flake.Merge(open.Test, t), nil, true
	return open
}

// Failure returns the recorded failure of a test, or nil.
func (l *Ledger) Failure(t flake.Test) *Entry {
	for _, e := range l.failed[t.Name] {
		if flake.Same(e.Test, t) {
			return e
		}
	}
	return nil
}

// Entries returns the waiting runs.
func (l *Ledger) Entries() []*Entry { return l.entries }

// Flush ends an invocation. Its outcome is NotRun if the log does not give one.
func (l *Ledger) Flush(outcome flake.Outcome) {
	l.emit(func(*Entry) bool { return true })
	if l.red && outcome == flake.NotRun {
		outcome = flake.Failed
	}
	if l.Seed.Value != "" {
		l.Sink.Seed(l.Runner, l.Seed, outcome)
	}
	l.Seed, l.failed, l.red = flake.Seed{}, nil, false
}

// makeRoom gives up the passes first, since the log has no more to say of them.
func (l *Ledger) makeRoom() {
	l.emit(func(e *Entry) bool { return e.Outcome != flake.Failed && !e.Flaky })
	if len(l.entries) > ledgerEntries/2 {
		l.emit(func(*Entry) bool { return true })
		l.failed = nil
	}
}

func (l *Ledger) emit(due func(*Entry) bool) {
	l.entries = slices.DeleteFunc(l.entries, func(e *Entry) bool {
		if !due(e) {
			return false
		}
		if e.Value == "" {
			e.Seed = l.Seed
		}
		l.red = l.red || e.Outcome == flake.Failed
		l.Sink.Run(e.Run, strings.TrimSpace(string(e.output)))
		return true
	})
}
