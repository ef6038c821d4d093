package ruby

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	minitestSeed   = kit.Lazy(`[Rr]un options:? .*?(?:--seed[= ]|-s )(\d{1,64})\b`)
	minitestTotals = kit.Lazy(`^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips`)
	minitestKind   = kit.Lazy(`^(?:\d+\) )?(Failure|Error|Skipped):(?: (.+))?$`)
	minitestTitle  = kit.Lazy(`^(.+?)(?: \[(.+\.rb):\d+\]:?|:)$`)
	// minitestTimed ends verbose progress, in minitest's own reporter and in minitest-reporters' default.
	minitestTimed = kit.Lazy(`(\d+\.\d+) (?:s )?= ([.FES])$`)
	// reporterTitle is a failure in minitest-reporters' progress reporter, new and old.
	reporterTitle = kit.Lazy(`^(FAIL|ERROR|SKIP)(?: (.+#test_.+?) \([\d.]+s\)|` +
		`\["(test_.+?)", (?:#<.*@name="(.+?)".*>|([\w:]+)), [\d.e-]+\])$`)
	// reporterResult is a line of its spec reporter, under the name of the class.
	reporterResult = kit.Lazy(`^(test_.+?) +(PASS|FAIL|ERROR|SKIP) \(([\d.]+)s\)$`)
	railsRerun     = kit.Lazy(`^(?:bin/)?(?:rails test|test) (\S+\.rb):(\d+)$`)
	rubyFrame      = kit.Lazy(`^(?:from )?((?:[A-Za-z]:)?[^\s:]+\.rb):\d+:in `)
)

var minitestLog = kit.LogFormat{
	Literals: []string{
		"un options", "#test_", "#test: ", "Failure:", "Error:", "Skipped:", " assertions, ", `["test_`, "FAIL (",
		"ERROR (",
	},
	New: func(sink kit.Sink) kit.LogReader { return &minitestReader{run: kit.NewInvocation(sink, minitestName)} },
}

// minitestReader reads the output of minitest, of Rails and of minitest-reporters.
type minitestReader struct {
	run *kit.Invocation
	minitestState
}

type minitestState struct {
	open bool
	// titles counts the headings of failures, as a test that ran twice has two.
	titles int
	// kind is the "Failure", "Error" or "Skipped" of the line before.
	kind string
	// class is the last line that could head a group in the spec reporter.
	class string
	// running is the test whose outcome is still to come, and explained the one whose text is being read.
	running, explained *kit.Entry
	text               flake.Excerpt
}

func (r *minitestReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	kind := r.kind
	if line != "" {
		r.kind = ""
	}
	switch {
	case r.bounds(line), r.title(line, kind), r.progress(line):
	case r.explained != nil:
		r.explain(raw, line)
	}
	heading := line != "" && !strings.HasPrefix(raw, " ") && !strings.HasPrefix(line, "test_")
	if heading && (classPath().MatchString(line) || r.open && r.explained == nil) {
		r.class = line
	}
	return r.open || r.kind != "" || r.running != nil || r.explained != nil
}

// bounds reads the lines that start and end an invocation.
func (r *minitestReader) bounds(line string) bool {
	switch {
	case strings.Contains(line, "un options"):
		m := minitestSeed().FindStringSubmatch(line)
		if m == nil {
			return false
		}
		if r.run.Seed.Value != m[1] || len(r.run.Entries()) > 0 {
			r.Close()
		}
		r.open, r.run.Seed.Value = true, m[1]
	case strings.Contains(line, " assertions, ") && minitestTotals().MatchString(line):
		r.endText()
		r.run.Size = kit.Count(line, "runs", "tests")
		if r.run.Size == 0 {
			r.run.Problem("minitest ran no tests")
		}
		totals := kit.Counted(r.run.Size-kit.Count(line, "skips"), kit.Count(line, "failures", "errors"))
		totals.Named = r.titles
		r.run.Finish(totals)
		r.minitestState = minitestState{}
	case r.open && strings.HasSuffix(line, "Interrupted. Exiting..."):
		// Rails and minitest's plugins stop at a failure in the same way as at Ctrl-C.
		r.run.Stop("it was interrupted", "run it without -f and --fail-fast")
	case strings.HasPrefix(line, "Finished ") && strings.Contains(line, " in "):
		r.endText()
	default:
		return false
	}
	return true
}

func outcomeOf(status string) flake.Outcome {
	switch status[0] {
	case '.', 'P':
		return flake.Passed
	case 'S':
		return flake.Skipped
	}
	return flake.Failed
}

// title reads the heading of a failure: its kind, then its test and where it was raised.
func (r *minitestReader) title(line, kind string) bool {
	m := kit.MatchIf(kit.Contains(line, "Failure:", "Error:", "Skipped:"), minitestKind, strings.TrimLeft(line, "."))
	if m != nil && m[2] == "" {
		r.endText()
		r.kind = m[1]
		return true
	} else if m != nil {
		kind, line = m[1], m[2]
	}
	if !kit.Contains(line, "#test", `["test_`) {
		return false
	}
	if m := reporterTitle().FindStringSubmatch(line); m != nil {
		t, ok := parseMinitest(m[2])
		if !ok {
			t = minitestTest(m[4]+m[5], m[3])
		}
		r.begin(t, outcomeOf(m[1]))
		return true
	}
	return r.ownTitle(line, kind)
}

// ownTitle reads "Class#test [file:line]:", as minitest's own reporter prints it after a kind of failure.
func (r *minitestReader) ownTitle(line, kind string) bool {
	m := minitestTitle().FindStringSubmatch(line)
	if m == nil {
		m = []string{line, line, ""}
	}
	t, ok := parseMinitest(m[1])
	if !ok || t.Name == "" || kind == "" && m[2] == "" {
		return false
	}
	kind = cmp.Or(kind, "Failure")
	// The place is the assertion's, which may be in a helper.
	if file := kit.GuessPath(m[2]); mayHoldMinitest(file) {
		t.File = file
	}
	if kind != "Skipped" {
		r.titles++
	}
	r.begin(t, outcomeOf(kind))
	return true
}

// begin starts on the text of a failure, which some reporters print twice.
func (r *minitestReader) begin(t flake.Test, outcome flake.Outcome) {
	r.endText()
	e := r.run.FindOrAdd(t, outcome, func(e *kit.Entry) bool {
		return e.Outcome != flake.Passed && slices.Equal(e.Test.Suite, t.Suite)
	})
	if t.File != "" && !e.Listed {
		e.Test.File = t.File
	}
	e.Outcome, r.explained = outcome, e
}

func (r *minitestReader) progress(line string) bool {
	if m := kit.MatchIf(strings.HasPrefix(line, "test_"), reporterResult, line); m != nil {
		r.begin(minitestTest(r.class, m[1]), outcomeOf(m[2]))
		if r.explained.Seconds = kit.Seconds(m[3]); m[2] == "PASS" {
			r.explained = nil
		}
		return true
	}
	started := false
	if name, _, ok := strings.Cut(line+" ", " = "); ok && strings.Contains(name, "#test") {
		if m := minitestTimed().FindStringIndex(line); m != nil && m[0] < len(name) {
			name = strings.TrimSpace(line[:m[0]])
		}
		if t, ok := parseMinitest(name); ok && t.Name != "" {
			r.endText()
			r.running, started = r.run.Add(t, ""), true
		}
	}
	if r.running == nil {
		return false
	}
	if m := minitestTimed().FindStringSubmatch(line); m != nil {
		r.running.Outcome, r.running.Seconds = outcomeOf(m[2]), kit.Seconds(m[1])
		r.running = nil
		return true
	}
	return started
}

func (r *minitestReader) explain(raw, line string) {
	e := r.explained
	if !strings.Contains(line, ".rb:") {
		r.text.Add(raw)
		return
	}
	if m := railsRerun().FindStringSubmatch(line); m != nil {
		e.Test.File, e.Test.Line, e.Listed = kit.GuessPath(m[1]), kit.Number(m[2]), true
		r.endText()
		return
	}
	if m := rubyFrame().FindStringSubmatch(line); m != nil && !strings.Contains(m[1], "/gems/") && !e.Listed {
		if file := kit.GuessPath(m[1]); mayHoldMinitest(file) {
			e.Test.File = file
		}
	}
	r.text.Add(raw)
}

func (r *minitestReader) endText() {
	if text := r.text.Take(); r.explained != nil && r.explained.Text() == "" {
		r.explained.Conclude(text)
	}
	r.explained = nil
}

func (r *minitestReader) Close() {
	r.endText()
	r.running.Interrupt()
	r.run.Close()
	r.minitestState = minitestState{}
}
