package cpp

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// catchRule starts the line of dashes above and below a test's name.
	catchRule     = "----------------------------------------"
	maxTitleLines = 12
)

var (
	catchPlace = kit.Lazy(`^(\S.*\.(?:cpp|cc|cxx|c\+\+|hpp|h|mm|cu))(?::\d+|\(\d+\))` +
		`(?:: (FAILED|SKIPPED|PASSED|warning)(.*))?$`)
	catchHost     = kit.Lazy(`^(\S+?)(?:\.exe)? is a Catch2? v[\d.]+\S* host application`)
	expected      = kit.Lazy(`\d+ failed as expected`)
	catchDuration = kit.Lazy(`^(\d+\.\d{3}) s: (.+)$`)
)

var catchLog = kit.LogFormat{
	Literals: []string{
		catchRule, " host application", "Randomness seeded to: ", " s: ", "All tests passed (", "test cases: ",
		"No tests ran", "No test cases matched",
	},
	ReportSeed: func(c junit.Case) flake.Seed { return flake.Seed{Value: c.Properties["random-seed"]} },
	// The program may have any name.
	FailFast: []kit.FailFast{{On: kit.Lazy(`(?m)[ \t](?:--abortx[= ](\d+)|-x (\d+)|--abort|-a)(?:[ \t]|$)`)}},
	// Version 2 counts the failed assertions, and version 3 says 42.
	FailedExit: func(code, _ int) bool { return code <= 42 },
	New:        newCatchReader,
}

func newCatchReader(sink kit.Sink) kit.LogReader {
	r := &catchReader{run: kit.NewInvocation(sink, catch2Name)}
	r.run.KeepPasses, r.run.Settle = true, r.settle
	return r
}

// catchPart is the part of a test's block that the reader is in.
type catchPart int

const (
	outside catchPart = iota
	inTitle
	afterTitle
	inBody
)

// catchReader reads the console reporter. A case is printed once for each of
// its sections, so all wait for the summary. Passes show only with `-d yes`.
type catchReader struct {
	run      *kit.Invocation
	binary   string
	part     catchPart
	title    []string
	current  *kit.Entry
	sections map[string]bool
	// cutOff is true once the log is known to have no summary, which alone shows that a case passed.
	cutOff bool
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
		// Version 2 prints this only before its first failure, so cases may have passed by now.
		if r.run.Seed.Value != "" {
			r.Close()
		}
		r.run.Seed = flake.Seed{Value: strings.TrimPrefix(line, "Randomness seeded to: ")}
	case strings.Contains(line, " host application"):
		if m := catchHost().FindStringSubmatch(line); m != nil {
			r.binary = m[1]
			r.run.Start()
		}
	case kit.HasPrefix(line, "All tests passed (", "test cases: "):
		if strings.Contains(line, " failed as expected") && strings.Count(line, " failed") == 1 {
			r.excuse()
		}
		r.end(new(kit.Counted(1, kit.Count(expected().ReplaceAllString(line, ""), "failed"))))
	case line == "No tests ran", strings.HasPrefix(line, "No test cases matched"):
		r.run.Problem(ranNoTests)
	case strings.Contains(line, " s: ") && catchDuration().MatchString(line):
		m := catchDuration().FindStringSubmatch(line)
		// Sections are timed too. Only a failure's title, or the indentation of "Given:", tells them from cases.
		if !strings.HasPrefix(m[2], " ") && !r.sections[m[2]] {
			r.named(m[2]).Seconds = kit.Seconds(m[1])
		}
	default:
		return false
	}
	r.part = outside
	return true
}

// excuse is for a run whose only failures were in cases tagged [!mayfail] or [!shouldfail].
func (r *catchReader) excuse() {
	for _, c := range r.run.Entries() {
		if c.Outcome == flake.Failed {
			c.Outcome, c.Reason = flake.Skipped, "it failed, as its tags allow"
		}
	}
}

func (r *catchReader) named(name string) *kit.Entry {
	return r.run.FindOrAdd(flake.Test{Name: name}, "", func(*kit.Entry) bool { return true })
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
		if timed := r.run.Find(strings.TrimSpace(more), func(e *kit.Entry) bool { return e.Outcome == "" }); timed != nil {
			timed.Test.Name = "" // It was no case.
		}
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
	r.current.Test.File = kit.CleanPath(m[1])
	r.body(line)
}

func (r *catchReader) body(line string) {
	c := r.current
	if m := catchPlace().FindStringSubmatch(line); m != nil {
		switch {
		case m[2] == "FAILED" && !strings.Contains(m[3], "but was ok"):
			c.Outcome = flake.Failed
		case m[2] == "SKIPPED" && c.Outcome == "":
			c.Outcome = flake.Skipped
		}
	}
	if c.Outcome == flake.Failed || strings.Contains(line, "SEED") {
		c.Write(line)
	}
	if strings.Contains(line, "due to a fatal error condition") {
		r.run.Stop(c.Test.Name+" ended the program", kit.SkipInstead)
	}
}

func (r *catchReader) settle(cases []*kit.Entry) {
	for _, c := range cases {
		c.Test.Target = r.binary
		switch {
		case c.Outcome == flake.Failed:
		case r.cutOff:
			c.Outcome = ""
		case c.Outcome == "":
			c.Outcome = flake.Passed
		}
	}
}

func (r *catchReader) Close() { r.end(nil) }

func (r *catchReader) end(totals *kit.Totals) {
	r.cutOff = totals == nil
	r.run.End(totals)
	*r = catchReader{run: r.run}
}
