package python

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	ranLine        = kit.Lazy(`^Ran (\d+) tests? in [\d.]+s`)
	verdictLine    = kit.Lazy(`^(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
	verdictPart    = kit.Lazy(`([\w ]+)=(\d+)`)
	caseStatus     = kit.Lazy(`^(ok|FAIL|ERROR|expected failure|unexpected success|skipped|SKIP)(?::? (['"(].*|.*))?$`)
	noseInvocation = kit.Lazy(`(?:^|[\s/])nosetests[\d.-]*(?:\.exe)? |-m "?nose"? `)
)

var textFailFast = map[string]kit.FailFast{
	unittestName: {
		On:   kit.Lazy(`\bunittest` + kit.Args + `-[vqbc]*f[vqbc]*\b|(?:\bunittest|\btest|\.py)` + kit.Args + `--failfast\b`),
		Echo: []string{"-m unittest", "--failfast"},
	},
	noseName: {
		On:        kit.Lazy(`\b(?:nose|nosetests[\d.-]*)` + kit.Args + `(?:-[vsd]*x[vsd]*|--stop)\b|NOSE_STOP=\S`),
		Echo:      []string{"nosetests", "-m nose"},
		Variables: []string{"NOSE_STOP"},
		Config:    []string{"setup.cfg", "nose.cfg", ".noserc"},
		Setting:   kit.Lazy(`(?mi)^stop *[=:] *(?:1|true|yes|on)\b`),
	},
}

// textLog reads the output of unittest's text runner, which nose also uses.
// Each of the two runners reads it, and keeps only what the evidence says is its own.
func textLog(runner string) kit.LogFormat {
	return kit.LogFormat{
		Literals: []string{
			" ...", "FAIL: ", "ERROR: ", "FAIL [", "ERROR [", "==========", "Ran ", "nosetests", "-m nose",
			"(test", ".test", ".Test", "Test)", "Tests)", "TestCase)", "(__main__.", "Traceback (most", "test session starts",
		},
		FailFast: []kit.FailFast{textFailFast[runner]},
		New: func(sink kit.Sink) kit.LogReader {
			r := &textReader{run: kit.NewInvocation(sink, runner)}
			r.run.Settle = r.claim
			return r
		},
	}
}

// textReader reads one log for unittest or for nose.
type textReader struct {
	run *kit.Invocation
	// structured is true once the log showed more than a bare traceback.
	structured bool
	// bare is a traceback that no title introduced.
	bare *caseBlock
	textState
}

// textState is what is known of the invocation being read.
type textState struct {
	nose bool
	// afterRule is true just after a line of "=", and ended just after "Ran N tests".
	afterRule, ended bool
	block            *caseBlock
	// running is the test whose outcome is still to come, and output what it printed.
	running         *kit.Entry
	output          flake.Excerpt
	crashed         bool
	blocks, skipped int
	// named counts the blocks that name a test. Each subtest has its own.
	named int
}

func (r *textReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	afterRule := r.afterRule
	r.afterRule = len(line) >= 10 && strings.Trim(line, "=") == "" || afterRule && line == ""
	switch {
	case r.ended && r.verdict(line):
	case r.afterRule && line != "":
	case r.title(line, afterRule), r.ran(line):
	case r.block != nil:
		r.nose = r.nose || strings.Contains(line, ">> begin captured ")
		if !r.block.read(raw, line) {
			r.endBlock()
		}
	default:
		r.progress(raw, line)
	}
	return r.afterRule || r.ended || r.block != nil || r.running != nil
}

func (r *textReader) ran(line string) bool {
	m := kit.MatchIf(strings.HasPrefix(line, "Ran "), ranLine, line)
	if m != nil {
		r.endBlock()
		r.run.Size, r.ended, r.structured = kit.Number(m[1]), true, true
	}
	return m != nil
}

// verdict reads the line after "Ran N tests", and ends the invocation.
func (r *textReader) verdict(line string) bool {
	if line == "" {
		return true
	}
	m := verdictLine().FindStringSubmatch(line)
	if m == nil {
		r.end(nil)
		return false
	}
	counts := map[string]int{}
	for _, part := range verdictPart().FindAllStringSubmatch(m[2], -1) {
		counts[strings.TrimSpace(part[1])] = kit.Number(part[2])
	}
	r.nose = r.nose || counts["SKIP"] > 0
	// A test's own output can hide its "ok". It passed if every other outcome is accounted for.
	if counts["failures"]+counts["errors"] == r.blocks && counts["unexpected successes"] == 0 &&
		counts["skipped"]+counts["SKIP"]+counts["expected failures"] == r.skipped && !r.crashed {
		for _, e := range r.run.Entries() {
			if e.Outcome == "" && e.Listed {
				e.Outcome = flake.Passed
			}
		}
	}
	if r.run.Size == 0 {
		r.problem("no tests ran")
	}
	r.running = nil
	totals := kit.Counted(r.run.Size, counts["failures"]+counts["errors"]+counts["unexpected successes"])
	totals.Named = r.named
	r.end(&totals)
	return true
}

// mine reports whether the lines are those of the runner that this reader reads for.
func (r *textReader) mine() bool { return r.nose == (r.run.Runner == noseName) }

func (r *textReader) problem(text string) {
	if r.mine() {
		r.run.Problem(r.run.Runner + ": " + text)
	}
}

// progress reads verbose output, where a test's own output may come between its name and outcome.
func (r *textReader) progress(raw, line string) {
	// Django leaves its last line about the database open until it exits.
	before, after, ok := strings.Cut(line, "...test")
	if ok && kit.HasPrefix(before, "Applying ", "Running ", "Creating ") {
		line = "test" + after
	}
	name, rest, dots := strings.Cut(line+" ", " ... ")
	rest = strings.TrimSpace(rest)
	if t, ok := r.started(strings.TrimSpace(name), dots); ok {
		r.start(t, isSubtest(name))
	} else if !dots {
		rest = line
	} else if r.running != nil && r.running.Listed {
		r.stop() // What follows these dots is not its outcome.
	}
	if dots && r.running != nil {
		r.running.Listed = true // A name in prose has no dots.
	}
	switch {
	case r.running != nil && !r.running.Listed:
		if line != "" && !strings.Contains(name, r.running.Test.Name) {
			r.running = nil
		}
	case r.running != nil:
		r.status(raw, rest)
	default:
		r.betweenTests(raw, line)
	}
}

// isSubtest is true of a name that a subtest's parameters or message follow.
func isSubtest(name string) bool {
	return strings.HasSuffix(name, ")") && strings.Count(name, " (") > 1 || strings.HasSuffix(name, "]")
}

// betweenTests reads a line that is no test's output.
func (r *textReader) betweenTests(raw, line string) {
	switch {
	case strings.Contains(line, "test session starts"):
		r.structured = true
	case strings.HasPrefix(line, "Traceback (most") && !r.structured:
		r.block = &caseBlock{bare: true}
		r.block.read(raw, line)
	case strings.Contains(line, "nose") && noseInvocation().MatchString(line):
		r.nose = true
	}
}

// started recognises the name that opens a line of progress. A docstring puts the dots on the next line.
func (r *textReader) started(name string, dots bool) (flake.Test, bool) {
	m := kit.MatchIf(kit.HasPrefix(name, "test", "runTest"), caseName, name)
	if m != nil && (dots || len(m[0]) == len(name)) {
		return method(m[1], m[2]), !strings.Contains(m[2], "._FailedTest")
	}
	if !dots {
		return flake.Test{}, false
	}
	t, ok := noseTitle(name)
	r.nose = r.nose || ok
	return t, ok
}

func (r *textReader) start(t flake.Test, subtest bool) {
	if subtest {
		if r.running = r.find(t); r.running != nil {
			return
		}
	}
	r.stop()
	r.running = r.run.Add(t, "")
}

func (r *textReader) find(t flake.Test) *kit.Entry {
	return r.run.Find(t.Name, func(e *kit.Entry) bool {
		return e.Test.Package == t.Package && e.Test.Params == t.Params && slices.Equal(e.Test.Suite, t.Suite)
	})
}

func (r *textReader) status(raw, text string) {
	m := caseStatus().FindStringSubmatch(text)
	if m == nil || m[2] != "" && !strings.EqualFold(m[1][:2], "sk") && !strings.HasPrefix(m[2], "(") {
		r.crashed = r.crashed || isCrash(text)
		r.output.Add(raw)
		return
	}
	e := r.running
	switch m[1] {
	case "ok":
		e.Outcome = flake.Passed
	case "skipped", "SKIP", "expected failure":
		r.skipped++
		r.nose = r.nose || m[1] == "SKIP"
		if e.Outcome == "" {
			e.Outcome, e.Reason = flake.Skipped, strings.Trim(m[2], `'"`)
		}
	default:
		e.Outcome = flake.Failed
	}
	r.crashed, r.structured = false, true
	r.stop()
}

// stop leaves the running test, which failed if the interpreter died in it.
func (r *textReader) stop() {
	e, output := r.running, r.output.Take()
	if e != nil && r.crashed {
		e.Outcome = flake.Failed
	}
	if e != nil && e.Outcome == flake.Failed {
		e.Explain(output)
	}
	r.running, r.crashed = nil, false
}

func (r *textReader) claim(entries []*kit.Entry) {
	for _, e := range entries {
		if !r.nose {
			e.Test.Target = ""
		}
		if !r.mine() {
			e.Outcome = ""
		}
	}
}

// end ends the invocation, at its totals if there are any.
func (r *textReader) end(totals *kit.Totals) {
	r.endBlock()
	last := r.running
	r.stop()
	if last != nil && last.Listed && !r.ended {
		last.Interrupt()
	}
	if r.mine() {
		r.run.End(totals)
	} else {
		r.run.Discard()
	}
	r.textState = textState{}
}

func (r *textReader) Close() {
	r.endBlock()
	if b := r.bare; b != nil && !r.structured {
		b.bare = false
		r.block = b
	}
	r.end(nil)
}
