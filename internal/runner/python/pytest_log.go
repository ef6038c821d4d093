package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// The mechanisms that seed a pytest run, as Seed.By names them.
const (
	byRandomly = "randomly"
	// byOption is the option that a project adds to pytest for seeds of its own.
	byOption      = "--seed"
	byRandomOrder = "random-order"
	byHypothesis  = "hypothesis"
)

const (
	exitFirst    = `(?:-[vqsl]*x[vqsl]*\b|--exitfirst|--maxfail[= ](\d+))`
	runEveryTest = "run it without -x and --maxfail"
)

var (
	banner     = kit.Lazy(`^!{3,} (.+) !{3,}$`)
	ownBanner  = kit.Lazy(`Interrupt|Exit\b|timeout`)
	seedOption = kit.Lazy(`--(randomly|random-order|hypothesis)-seed[= ](-?\d{1,64})\b`)
	invocation = kit.Lazy(`^(?:\S*[$>+#%] |Run )?(?:\w+=\S* )*(?:\S+ run |\S*python[\d.]* -m )?\S*py\.?test(?:-3)? `)
	section    = kit.Lazy(`^=+ (.+?) =+$`)
	totalsLine = kit.Lazy(`^(?:=+ )?((?:\d+ [a-z]+(?: [a-z]+)?(?:, )?)+|no tests ran) in [\d.]+ ?s`)
	collected  = kit.Lazy(`collected (\d+) items?(?:.* (\d+) selected)?|workers? \[(\d+) items?\]`)
	fileDots   = kit.Lazy(`^(\S+\.py) [.sxXR]*[FE][.sxXRFE]*(?: +\[ *\d+%\])?$`)
)

var pytestLog = kit.LogFormat{
	Literals: []string{
		".py::", "test session starts", "= FAILURES =", "= ERRORS =", "-seed", "no tests ran", "ERROR: not found: ",
		"__ ", "_ test", "_ Test", "_ ERROR ", "def test", ": in test", "self = <", "short test summary",
		"Fatal Python error", "Windows fatal exception", "+ Timeout +", "while loading conftest", "passed in ",
		"failed in ", "skipped in ", "deselected in ", "warning in ", "warnings in ", "error in ", "errors in ",
	},
	// Its log shows the stop, but its report does not.
	FailFast: []kit.FailFast{{
		On:        kit.Lazy(`(?:\bpy\.?test(?:-3)?` + kit.Args + `|PYTEST_ADDOPTS=(?:[^\n]*? )?)` + exitFirst),
		Variables: []string{"PYTEST_ADDOPTS"},
		Off:       kit.Lazy(`--maxfail[= ]0\b`),
		Config:    []string{"pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"},
		Setting:   kit.Lazy(`(?m)^addopts *=(?:[^#\n]*(?:#.*)?\n[ \t])*?(?:[^#\n]*?[ \t"'])?` + exitFirst),
		Mend:      runEveryTest,
	}},
	New: func(sink kit.Sink) kit.LogReader {
		r := &pytestReader{run: kit.NewInvocation(sink, pytestName)}
		r.run.Settle = settle
		return r
	},
}

// pytestReader reads pytest's console output.
type pytestReader struct {
	run *kit.Invocation
	// commanded is a seed from a command line, for the session that follows it.
	commanded flake.Seed
	pytestState
}

// pytestState is what is known of the session being read.
type pytestState struct {
	// open is true from the first sure sign of pytest until its totals.
	open, sawHeader, verbose bool
	section                  string
	block                    *failureBlock
	// nested is true inside the output of a pytest that a test started.
	nested bool
	// running is the test whose id was printed without an outcome yet.
	running *flake.Test
	dump    *crashDump
	// These count the failures in each place that names them. A subtest or a teardown adds one to a run.
	shown, blocks, listed int
	// redFiles holds the first files whose progress shows a failure.
	redFiles []string
}

// crashDump is what a dying or stuck interpreter printed.
type crashDump struct {
	text  flake.Excerpt
	stack stack
	// during is the test that was running, if the log showed it.
	during *flake.Test
}

func (r *pytestReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	switch {
	case r.nested:
		r.block.text.Add(raw)
		r.nested = !totalsLine().MatchString(line)
	case r.structure(line), r.ended(line), r.blockHeader(line):
	case r.block != nil && !r.endsBlock(line):
		if !r.block.read(raw, line) {
			r.endBlock()
		}
	case r.result(line), r.crash(raw, line), r.header(line):
	case r.section == "":
		r.block = headlessBlock(raw, line)
	}
	return r.open || r.block != nil || r.dump != nil || r.running != nil
}

// structure reads the lines that start a session, divide it and end it.
func (r *pytestReader) structure(line string) bool {
	if !kit.HasPrefix(line, "=", "n") && !kit.StartsWithDigit(line) {
		return false
	}
	if m := totalsLine().FindStringSubmatch(line); m != nil {
		r.finish(m[1])
		return true
	}
	m := section().FindStringSubmatch(line)
	switch {
	case m == nil:
		return false
	case m[1] == "test session starts":
		r.startSession()
	case m[1] == "FAILURES" || m[1] == "ERRORS" || strings.HasSuffix(m[1], "test summary info"):
		r.endBlock()
		r.open, r.section = true, m[1]
	case r.section != "" && (r.block == nil || !r.block.captured || isKnownSection(m[1])):
		r.endBlock()
		r.section = m[1]
	default:
		return false
	}
	return true
}

func (r *pytestReader) startSession() {
	if r.sawHeader && r.block != nil && r.block.captured {
		r.nested = true
		return
	}
	if r.sawHeader || len(r.run.Entries()) > 0 || r.block != nil {
		r.Close()
	}
	r.open, r.sawHeader = true, true
	r.run.Start()
}

// ended reads the lines by which pytest and its plugins say that all was not well, just before the totals.
func (r *pytestReader) ended(line string) bool {
	if strings.HasPrefix(line, "FAIL Required test coverage") {
		r.run.Problem("pytest: " + line)
		return true
	}
	if !r.open || !strings.HasPrefix(line, "!!!") {
		return false
	}
	m := banner().FindStringSubmatch(line)
	switch {
	case m == nil:
		return false
	case kit.Contains(m[1], "stopping after", "continuing from this test"):
		r.run.Stop(m[1], runEveryTest)
	case r.block != nil && !ownBanner().MatchString(m[1]):
		return false // A test printed it.
	default:
		r.run.Problem("pytest stopped early: " + m[1])
	}
	r.endBlock()
	return true
}

func isKnownSection(title string) bool {
	return title == strings.ToUpper(title) ||
		kit.Contains(title, "warnings summary", "slowest", "coverage", "Hypothesis")
}

// header reads what comes before the tests: the command, seeds and counts.
func (r *pytestReader) header(line string) bool {
	switch {
	case strings.Contains(line, "-seed"):
		return r.seedLine(line)
	case strings.HasPrefix(line, "ERROR: not found: "), strings.Contains(line, "while loading conftest"):
		r.run.Problem("pytest: " + line)
	case !r.open:
		return false
	case strings.HasSuffix(r.section, "summary info") && (kit.HasPrefix(line, "FAILED ", "ERROR ")):
		r.listed++
		r.run.Problem("pytest: " + line) // A plugin's item, or a file that could not be collected.
	case strings.HasPrefix(line, "INTERNALERROR> Traceback"):
		r.run.Problem("pytest stopped early: " + line)
	case strings.Contains(line, " item"):
		if m := collected().FindStringSubmatch(line); m != nil {
			r.run.Size = kit.Number(cmp.Or(m[2], m[1], m[3]))
		}
	case strings.Contains(line, ".py ") && len(r.redFiles) < maxFrames:
		m := fileDots().FindStringSubmatch(line)
		if m == nil {
			return false
		}
		if file := kit.GuessPath(m[1]); !slices.Contains(r.redFiles, file) {
			r.redFiles = append(r.redFiles, file)
		}
	default:
		return false
	}
	return true
}

// seedLine reads a seed that a plugin announces, or that a command gives to the next session.
func (r *pytestReader) seedLine(line string) bool {
	m := seedOption().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	seed := flake.Seed{Value: m[2], By: m[1]}
	if strings.HasPrefix(line, "Using --") {
		if r.run.Seed.Value != "" && r.run.Seed.By == seed.By || len(r.run.Entries()) > 0 {
			r.Close()
		}
		r.open, r.run.Seed = true, seed
	} else if invocation().MatchString(line) {
		r.commanded = flake.Seed{}
		r.Close()
		r.open, r.commanded = true, seed
	}
	return true
}

// crash collects a dump of stacks, which runs until the next result.
func (r *pytestReader) crash(raw, line string) bool {
	if r.dump == nil {
		if !isCrash(line) {
			return false
		}
		r.dump = &crashDump{during: r.running}
		// Progress shares the line.
		raw = line[crashLine().FindStringIndex(line)[0]:]
	}
	r.dump.text.Add(raw)
	r.dump.stack.read(line)
	return true
}

// finish ends a session that printed its totals, so no dump in it was fatal.
func (r *pytestReader) finish(totals string) {
	failed := kit.Count(totals, "failed", "error")
	ran := failed + kit.Count(totals, "passed", "xpassed", "xfailed", "skipped")
	if totals == "no tests ran" || r.open && ran == 0 && strings.Contains(totals, "deselected") {
		r.run.Problem("pytest ran no tests")
	}
	if r.run.Size == 0 && !strings.Contains(totals, "error") {
		r.run.Size = ran
	}
	r.dump = nil
	r.settleSession()
	counted := kit.Counted(kit.Count(totals, "passed"), failed)
	counted.Named = max(r.shown, r.blocks, r.listed)
	r.run.Finish(counted)
	r.pytestState = pytestState{}
}

func (r *pytestReader) Close() {
	if d := r.dump; d != nil {
		if f, ok := d.stack.test(); d.during == nil && ok && (r.open || d.stack.through("_pytest/")) {
			d.during = &flake.Test{File: kit.GuessPath(f.file), Name: f.function}
		}
		if d.during != nil {
			r.run.Add(*d.during, flake.Failed).Explain(d.text.Take())
		}
	} else if r.running != nil && r.sawHeader {
		r.run.Add(*r.running, "").Interrupt()
	}
	r.settleSession()
	r.run.Close()
	r.pytestState = pytestState{}
}

// settleSession gives the runs what the session showed elsewhere.
func (r *pytestReader) settleSession() {
	r.endBlock()
	if r.commanded.Value != "" {
		r.run.Seed, r.commanded = r.commanded, flake.Seed{}
	}
	for _, e := range r.run.Entries() {
		if e.Test.File == "" && len(r.redFiles) == 1 {
			e.Test.File = r.redFiles[0]
		}
	}
}
