package ruby

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxTitleLines is how far "Failure/Error:" may be from the numbered title above it.
const maxTitleLines = 4

var (
	rspecSeed    = kit.Lazy(`^Randomized with seed (\d{1,64})$`)
	rspecTotals  = kit.Lazy(`^\d+ examples?, \d+ failures?`)
	rspecTitle   = kit.Lazy(`^\d+\) (\S.*)$`)
	rspecFrame   = kit.Lazy(`^(?:# |Shared Example Group: .* called from )((?:[A-Za-z]:)?[^\s:]+_spec\.rb):\d+`)
	rspecFailure = kit.Lazy(`^(?:Failure/Error:|Got \d+ failures?|Expected pending .* to fail)`)
)

var rspecLog = kit.LogFormat{
	Literals: kit.NumberedLiterals(
		"Randomized with seed", "Failures:", "Pending:", "rspec ", " example, ", " examples, ", "An error occurred ",
		"RSpec is shutting down",
	),
	FailFast: []kit.FailFast{{
		On: kit.Lazy(`(?:\brspec` + kit.Args + `|SPEC_OPTS=[^\n]*?)(?:--fail-fast(?:[= ](\d+))?|--next-failure|-n\b)`),

		Variables: []string{"SPEC_OPTS"},
		Off:       kit.Lazy(`--no-fail-fast`),
		Echo:      []string{"--fail-fast", "--next-failure"},
		Config:    []string{".rspec", ".rspec-local", "spec_helper.rb", "rails_helper.rb"},
		Setting:   kit.Lazy(`(?m)^[^#\n]*(?:--fail-fast(?:[= ](\d+))?|\.fail_fast *= *` + kit.Value + `)`),
		Mend:      "run it with --no-fail-fast",
	}},
	New: func(sink kit.Sink) kit.LogReader { return &rspecReader{run: kit.NewInvocation(sink, rspecName)} },
}

// rspecReader reads RSpec's console output. RSpec names only failed and pending examples for sure.
type rspecReader struct {
	run *kit.Invocation
	rspecState
}

type rspecState struct {
	// seed is held back until the log shows RSpec, since Jasmine and ExUnit print the same line.
	seed string
	// totals waits for the list of failures and the seed, which follow it.
	totals  *kit.Totals
	pending bool
	block   *rspecBlock
}

// rspecBlock is a numbered entry, which is RSpec's only if its text shows so.
type rspecBlock struct {
	title, file string
	text        flake.Excerpt
	lines       int
	sure        bool
}

func (r *rspecReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	switch {
	case strings.HasPrefix(line, "Randomized with seed"):
		r.readSeed(line)
	case line == "Failures:", strings.HasPrefix(line, "Pending:"):
		if r.totals != nil {
			r.Close()
		}
		r.endBlock()
		r.pending = line != "Failures:"
	case strings.HasPrefix(line, "Finished in "), line == "Failed examples:",
		strings.HasPrefix(line, "Top ") && strings.Contains(line, " slowest "):
		r.endBlock()
	case kit.HasPrefix(line, "An error occurred while loading", "An error occurred in a"):
		r.endBlock()
		r.run.Problem("rspec: " + line)
	case strings.HasPrefix(line, "RSpec is shutting down"):
		r.run.Problem("rspec was interrupted")
	case r.readTotals(line), r.readRerun(line), r.readTitle(line):
	case r.block != nil && !r.block.read(raw, line, r.pending):
		r.block = nil
	}
	return r.block != nil
}

// readSeed takes a seed, which RSpec prints both before and after its tests.
func (r *rspecReader) readSeed(line string) {
	m := rspecSeed().FindStringSubmatch(line)
	if m == nil {
		return
	}
	r.endBlock()
	if r.seed != "" && r.seed != m[1] {
		r.Close()
	}
	r.seed = m[1]
	if r.totals != nil || len(r.run.Entries()) > 0 {
		r.Close()
	}
}

func (r *rspecReader) readTotals(line string) bool {
	if !strings.Contains(line, " example") || !rspecTotals().MatchString(line) {
		return false
	}
	if r.totals != nil {
		r.Close()
	}
	r.endBlock()
	r.pending = false
	r.run.Size = kit.Count(line, "example")
	r.totals = new(kit.Counted(r.run.Size-kit.Count(line, "pending"), kit.Count(line, "failure", "error")))
	if r.run.Size == 0 && r.totals.Failed == 0 {
		r.run.Problem("rspec ran no examples")
	}
	return true
}

// readRerun reads a line under "Failed examples", which gives the example's exact place.
func (r *rspecReader) readRerun(line string) bool {
	if !strings.HasPrefix(line, "rspec ") {
		return false
	}
	t, ok := parseRSpec(line)
	if !ok || t.Name == "" || !strings.Contains(line, " #") {
		return false
	}
	r.endBlock()
	if !isDescribedByMatcher(t.Name) {
		t.Params = "" // A position shifts with every example added above it.
	}
	e := r.run.FindOrAdd(t, flake.Failed, func(e *kit.Entry) bool {
		samePlace := e.Test.File == t.File && e.Test.Line == t.Line && e.Test.Params == t.Params
		return e.Outcome == flake.Failed && (!e.Listed || samePlace)
	})
	e.Test, e.Listed = t, true
	return true
}

func (r *rspecReader) readTitle(line string) bool {
	m := kit.MatchIf(kit.StartsWithDigit(line) && line[0] != '0', rspecTitle, line)
	if m == nil {
		return false
	}
	r.endBlock()
	r.block = &rspecBlock{title: strings.TrimSuffix(m[1], " FIXED")}
	return true
}

// read takes a line of the block. It returns false if the block is not RSpec's.
func (b *rspecBlock) read(raw, line string, pending bool) bool {
	if line == "" {
		b.text.Add("")
		return true
	}
	b.lines++
	b.text.Add(raw)
	if !b.sure && !pending {
		b.sure = rspecFailure().MatchString(line)
	}
	// The outermost frame in a spec file is the example's, or the place that included it.
	if m := kit.MatchIf(strings.Contains(line, "_spec.rb:"), rspecFrame, line); m != nil {
		b.file, b.sure = kit.GuessPath(m[1]), true
	}
	return b.sure || b.lines < maxTitleLines
}

func (r *rspecReader) endBlock() {
	b := r.block
	r.block = nil
	if b == nil || !b.sure {
		return
	}
	if r.totals != nil {
		r.Close()
	}
	t := flake.Test{File: b.file, Name: strings.TrimSpace(b.title)}
	if r.pending {
		reason, _, _ := strings.Cut(strings.TrimSpace(b.text.Take()), "\n")
		r.run.Add(t, flake.Skipped).Reason = strings.TrimPrefix(reason, "# ")
		return
	}
	r.run.Add(t, flake.Failed).Explain(b.text.Take())
}

func (r *rspecReader) Close() {
	r.endBlock()
	if r.totals != nil || len(r.run.Entries()) > 0 {
		r.run.Seed.Value = r.seed
	}
	r.run.End(r.totals)
	r.rspecState = rspecState{}
}
