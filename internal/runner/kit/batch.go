package kit

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

const (
	// maxEntries is how many runs wait before some are reported early, and maxUnplaced the same under KeepPasses.
	maxEntries  = 4096
	maxUnplaced = 50_000
	// keptRecent is how many of the latest runs stay when room is made, since the next lines may be about them.
	keptRecent = 64
	// Past maxHeldText bytes in a batch, each run keeps only shortText.
	maxHeldText = 8 << 20
	shortText   = 1 << 10
)

// Entry is a run that later lines of the log may still correct. One with no Outcome is never reported.
type Entry struct {
	flake.Run
	// Detailed is true once the log gave the failure's full account, and Listed once it gave the test's exact place.
	Detailed, Listed bool

	batch *Batch
	text  flake.Excerpt
}

// Write adds a line, or several, to the run's text. A nil Entry discards them.
func (e *Entry) Write(text string) {
	if e == nil {
		return
	}
	before := e.text.Len()
	if e.batch.bytes > maxHeldText {
		if before >= shortText {
			return
		}
		text = strings.ToValidUTF8(text[:min(len(text), shortText)], "")
	}
	e.text.Add(strings.TrimSuffix(text, "\n"))
	e.batch.bytes += e.text.Len() - before
}

// Explain adds a block of text, unless it is empty.
func (e *Entry) Explain(text string) {
	if text != "" {
		e.Write(text)
	}
}

// Conclude gives a skip the first line of its text as the reason, and any other run all of it. A nil Entry is none.
func (e *Entry) Conclude(text string) {
	if e != nil && e.Outcome == flake.Skipped {
		e.Reason, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	} else {
		e.Explain(text)
	}
}

// Text returns what was written.
func (e *Entry) Text() string { return e.text.String() }

// Clear drops the text.
func (e *Entry) Clear() {
	e.batch.bytes -= e.text.Len()
	e.text = flake.Excerpt{}
}

// Interrupt marks a test that had started, and has no result. A nil Entry is none.
func (e *Entry) Interrupt() {
	if e != nil && e.Outcome == "" {
		e.Outcome, e.Reason = flake.NotRun, flake.Unfinished
	}
}

// Recover marks a failure that passed on a retry.
func (e *Entry) Recover() { e.Outcome, e.Flaky = flake.Passed, true }

// Batch holds runs in bounded memory, so that each is reported once however often the log names it.
type Batch struct {
	// Report takes each run when it is released.
	Report func(run flake.Run, output string)
	// Settle, if set, completes runs just before that.
	Settle func([]*Entry)
	// KeepPasses is for a log that says where its tests are only after all of them.
	KeepPasses bool

	entries []*Entry
	// byName indexes the first few entries: it is built only as far as a search needs it.
	byName  map[string][]*Entry
	indexed int
	bytes   int
	// repeats counts the accounts of failures that were known already.
	repeats int
}

// New returns an entry that is not yet held, for a test that is still running.
func (b *Batch) New(t flake.Test) *Entry {
	b.bytes += len(t.Name) + len(t.Params)
	return &Entry{Run: flake.Run{Test: t}, batch: b}
}

// Hold keeps an entry from New until the batch is released.
func (b *Batch) Hold(e *Entry) {
	limit := maxEntries
	if b.KeepPasses {
		limit = maxUnplaced
	}
	if len(b.entries) >= limit || b.bytes > 2*maxHeldText {
		b.makeRoom()
	}
	b.entries = append(b.entries, e)
}

// Add records a run.
func (b *Batch) Add(t flake.Test, outcome flake.Outcome) *Entry {
	e := b.New(t)
	e.Outcome = outcome
	b.Hold(e)
	return e
}

// Keep holds a run that was reported to a Sink which must wait before it passes it on.
func (b *Batch) Keep(run flake.Run, output string) {
	e := b.Add(run.Test, "")
	e.Run = run
	e.Explain(output)
}

// Entries returns the runs not yet reported, oldest first.
func (b *Batch) Entries() []*Entry { return b.entries }

// Named returns the runs that had this name when they were first searched.
func (b *Batch) Named(name string) []*Entry {
	if b.byName == nil {
		b.byName = map[string][]*Entry{}
	}
	for _, e := range b.entries[b.indexed:] {
		b.byName[e.Test.Name] = append(b.byName[e.Test.Name], e)
	}
	b.indexed = len(b.entries)
	return b.byName[name]
}

// Find returns the first run of that name which fits, or nil.
func (b *Batch) Find(name string, fits func(*Entry) bool) *Entry {
	e, _ := First(b.Named(name), fits)
	return e
}

// FindOrAdd is Find, but records a run if none fits.
func (b *Batch) FindOrAdd(t flake.Test, outcome flake.Outcome, fits func(*Entry) bool) *Entry {
	if e := b.Find(t.Name, fits); e != nil {
		return e
	}
	return b.Add(t, outcome)
}

// Failure returns the run in which a test failed, or nil.
func (b *Batch) Failure(t flake.Test) *Entry {
	return b.Find(t.Name, func(e *Entry) bool { return e.failureOf(t) })
}

func (e *Entry) failureOf(t flake.Test) bool {
	return (e.Outcome == flake.Failed || e.Flaky) && flake.Same(e.Test, t)
}

// Mention records a failure named in a list or summary, unless it is known already.
func (b *Batch) Mention(t flake.Test) *Entry {
	if e := b.Failure(t); e != nil {
		e.Test = flake.Merge(e.Test, t)
		return e
	}
	return b.Add(t, flake.Failed)
}

// Detail starts the full account of a failure, which replaces the text of a
// mention. It returns nil when the log has given that account before.
func (b *Batch) Detail(t flake.Test) *Entry {
	given := func(e *Entry) bool { return e.Detailed && e.failureOf(t) && len(e.Test.Suite) == len(t.Suite) }
	if b.Find(t.Name, given) != nil {
		b.repeats++
		return nil
	}
	e := b.FindOrAdd(t, flake.Failed, func(e *Entry) bool { return !e.Detailed && e.failureOf(t) })
	e.Clear()
	e.Test, e.Detailed = flake.Merge(e.Test, t), true
	return e
}

// Release reports every run that is held.
func (b *Batch) Release() { b.release(func(int, *Entry) bool { return true }) }

// makeRoom gives up old passes first, since the log has no more to say of them.
func (b *Batch) makeRoom() {
	old := len(b.entries) - keptRecent
	b.release(func(i int, e *Entry) bool { return i < old && e.Outcome != flake.Failed && !e.Flaky })
	if len(b.entries) > maxEntries/2 || b.bytes > maxHeldText {
		b.Release()
	}
}

func (b *Batch) release(due func(int, *Entry) bool) {
	var leaving, staying []*Entry
	b.bytes = 0
	for i, e := range b.entries {
		if due(i, e) {
			leaving = append(leaving, e)
			continue
		}
		staying = append(staying, e)
		b.bytes += len(e.Test.Name) + len(e.Test.Params) + e.text.Len()
	}
	b.entries, b.byName, b.indexed = staying, nil, 0
	if b.Settle != nil {
		b.Settle(leaving)
	}
	for _, e := range leaving {
		if e.Outcome != "" {
			b.Report(e.Run, e.Text())
		}
	}
}
