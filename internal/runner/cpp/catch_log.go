package cpp

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// catchRule starts the line of dashes above and below a test's name.
	catchRule     = "----------------------------------------"
	maxTitleLines = 12
	maxFailedHeld = 500
)

var (
	catchPlace    = kit.Lazy(`^(\S.*\.(?:cpp|cc|cxx|c\+\+|hpp|h|mm|cu))(?::\d+|\(\d+\))(?:: (FAILED|SKIPPED|PASSED|warning)(.*))?$`)
	catchHost     = kit.Lazy(`^(\S+?)(?:\.exe)? is a Catch2? v[\d.]+\S* host application`)
	catchDuration = kit.Lazy(`^(\d+\.\d{3}) s: (.+)$`)
)

var catchLog = kit.LogFormat{
	Literals: []string{
		catchRule, " host application", "Randomness seeded to: ", " s: ", "All tests passed (", "test cases: ", "No tests ran", "No test cases matched",
	},
	ReportSeed: func(c junit.Case) flake.Seed { return flake.Seed{Value: c.Properties["random-seed"]} },
	New:        newCatchReader,
}

func newCatchReader(sink kit.Sink) kit.LogReader { return &catchReader{sink: sink} }

// catchPart is the part of a test's block that the reader is in.
type catchPart int

const (
	outside catchPart = iota
	inTitle
	afterTitle
	inBody
)

type catchCase struct {
	run    flake.Run
	output flake.Excerpt
}

// catchReader reads the console reporter. A case is printed once for each of
// its sections, so all wait for the summary. Passes show only with `-d yes`.
type catchReader struct {
	sink     kit.Sink
	seed     flake.Seed
	binary   string
	part     catchPart
	title    []string
	current  *catchCase
	cases    []*catchCase
	byName   map[string]*catchCase
	sections map[string]bool
	blocks   int
}

func (r *catchReader) Line(line string) bool {
	switch {
	case strings.HasPrefix(line, catchRule) && strings.Trim(line, "-") == "":
		if r.part == inTitle && len(r.title) > 0 {
			r.part = afterTitle
		} else {
			r.part, r.title = inTitle, r.title[:0]
		}
	case r.frame(line):
	case r.part == inTitle:
		if r.title = append(r.title, line); line == "" || len(r.title) > maxTitleLines {
			r.part = outside
		}
	case r.part == afterTitle:
		r.begin(line)
	case r.part == inBody:
		r.body(line)
	}
	return r.part != outside
}

// frame reads the lines around the tests' blocks.
func (r *catchReader) frame(line string) bool {
	switch {
	case strings.HasPrefix(line, "Randomness seeded to: "):
		if len(r.cases) > 0 {
			r.Close()
		}
		r.seed = flake.Seed{Value: strings.TrimPrefix(line, "Randomness seeded to: ")}
	case strings.Contains(line, " host application"):
		if m := catchHost().FindStringSubmatch(line); m != nil {
			r.binary = m[1]
		}
	case strings.HasPrefix(line, "All tests passed ("), strings.HasPrefix(line, "test cases: "):
		if strings.Contains(line, " failed as expected") && strings.Count(line, " failed") == 1 {
			r.excuse()
		}
		r.end(true)
	case line == "No tests ran", strings.HasPrefix(line, "No test cases matched"):
		r.sink.Problem(ranNoTests)
	case strings.Contains(line, " s: ") && catchDuration().MatchString(line):
		m := catchDuration().FindStringSubmatch(line)
		// Sections are timed too. Only a failure's title, or the indentation of "Given:", tells them from cases.
		if !strings.HasPrefix(m[2], " ") && !r.sections[m[2]] {
			r.named(m[2]).run.Seconds, _ = strconv.ParseFloat(m[1], 64) // The pattern admits only numbers.
		}
	default:
		return false
	}
	r.part = outside
	return true
}

// excuse is for a run whose only failures were in cases tagged [!mayfail] or [!shouldfail].
func (r *catchReader) excuse() {
	for _, c := range r.cases {
		if c.run.Outcome == flake.Failed {
			c.run.Outcome, c.run.Reason = flake.Skipped, "it failed, as its tags allow"
		}
	}
}

func (r *catchReader) named(name string) *catchCase {
	c := r.byName[name]
	if c == nil {
		if len(r.cases) >= maxRemembered || r.blocks >= maxFailedHeld {
			seed, binary := r.seed, r.binary
			r.end(true)
			r.seed, r.binary = seed, binary
		}
		if r.byName == nil {
			r.byName = map[string]*catchCase{}
		}
		c = &catchCase{run: flake.Run{Test: flake.Test{Runner: catch2Name, Name: name}}}
		r.byName[name], r.cases = c, append(r.cases, c)
	}
	return c
}

// begin starts a block if a source location follows the title, which shows that this is Catch2.
func (r *catchReader) begin(line string) {
	m := catchPlace().FindStringSubmatch(line)
	if m == nil {
		r.part = outside
		return
	}
	// A long name wraps, and sections are indented below it.
	name := strings.TrimSpace(r.title[0])
	r.sections = map[string]bool{}
	for _, more := range r.title[1:] {
		r.sections[strings.TrimSpace(more)] = true
	}
	for _, more := range r.title[1:] {
		wrapped := !strings.HasPrefix(more, " ") || strings.HasPrefix(name, "Scenario: ") && !strings.Contains(more, ": ")
		if !wrapped {
			break
		}
		if !strings.HasSuffix(name, "-") {
			name += " "
		}
		name += strings.TrimSpace(more)
	}
	r.current, r.part = r.named(name), inBody
	r.current.run.Test.File = kit.CleanPath(m[1])
	r.blocks++
	r.body(line)
}

func (r *catchReader) body(line string) {
	c := r.current
	if m := catchPlace().FindStringSubmatch(line); m != nil {
		switch {
		case m[2] == "FAILED" && !strings.Contains(m[3], "but was ok"):
			c.run.Outcome = flake.Failed
		case m[2] == "SKIPPED" && c.run.Outcome == "":
			c.run.Outcome = flake.Skipped
		}
	}
	if c.run.Outcome == flake.Failed || strings.Contains(line, "SEED") {
		c.output.Add(line)
	}
}

func (r *catchReader) Close() { r.end(false) }

// end reports the cases. Only the summary shows that the others passed.
func (r *catchReader) end(summarised bool) {
	outcome := flake.NotRun
	if summarised {
		outcome = flake.Passed
	}
	for _, c := range r.cases {
		switch {
		case c.run.Outcome == flake.Failed:
			outcome = flake.Failed
		case !summarised:
			continue
		case c.run.Outcome == "":
			c.run.Outcome = flake.Passed
		}
		c.run.Seed, c.run.Test.Target = r.seed, r.binary
		r.sink.Run(c.run, c.output.String())
	}
	if !summarised && outcome == flake.Failed {
		r.sink.Problem("the output of a Catch2 program is cut off")
	}
	r.sink.Seed(catch2Name, r.seed, outcome)
	*r = catchReader{sink: r.sink}
}
