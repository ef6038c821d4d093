package python

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxHeadlessLines is how many lines of source may pass before a block without a title shows an error.
const maxHeadlessLines = 200

var (
	blockTitle = kit.Lazy(`^[_―]+ (?:ERROR at \w+ of )?(` + dotted + `)(\[.*\])?( [(\[].*)? [_―]+$`)
	otherTitle = kit.Lazy(`^_{2,} (\S.*?) _{2,}$|^_ (ERROR collecting .*) _$`)
	// place ends each frame of the long style, and starts each of the short one.
	place    = kit.Lazy(`^((?:[A-Za-z]:)?[^\s:]+\.py):\d+:(?: in (\S+)| \w+)?$`)
	defLine  = kit.Lazy(`^>?\s*(?:async +)?def (` + word + `)\(`)
	selfLine = kit.Lazy(`^self = <(` + dotted + `) (?:object at|testMethod=(` + word + `))`)
	// systemPath shows that pytest ran in "/", where it prints every path as a relative one.
	systemPath = kit.Lazy(`^(?:usr|opt)/.*/(?:site|dist)-packages/`)
)

// failureBlock is one entry under FAILURES or ERRORS.
type failureBlock struct {
	test  flake.Test
	text  flake.Excerpt
	stack stack
	seed  flake.Seed
	// module is where self's class was loaded from.
	module string
	// function is the first def in the frame being read.
	function string
	// captured is true once the test's own output has begun.
	captured bool
	// crashed is true if the block only says that a worker died.
	crashed bool
	// headless is true for a block pasted without its title, which counts only if it shows an error.
	headless, sawError, subtest bool
	lines                       int
}

// blockHeader starts a block at a title such as "___ TestA.test_b[c] ___".
func (r *pytestReader) blockHeader(line string) bool {
	if !kit.HasPrefix(line, "_", "―") || strings.HasPrefix(line, "_ _ ") {
		return false
	}
	listing := r.section == "FAILURES" || r.section == "ERRORS"
	m := blockTitle().FindStringSubmatch(line)
	if m == nil {
		other := otherTitle().FindStringSubmatch(line)
		if other == nil {
			return false
		}
		r.endBlock()
		if title := other[1] + other[2]; strings.HasPrefix(title, "ERROR collecting") {
			r.run.Problem("pytest: " + title)
			r.block = &failureBlock{}
		} else if listing {
			r.block = &failureBlock{} // A doctest, or a worker that crashed.
		}
		return true
	}
	t := splitTitles(strings.Split(m[1], "."), unbracketed(m[2]))
	surelyTest := isTestName(t.Name) && t.Name != "test" && t.Name != "tests"
	switch {
	case !listing && (r.section != "" || !surelyTest):
		return false
	case t.Name == "py":
		t = flake.Test{} // pytest-xdist titles a crash with the file.
	}
	r.endBlock()
	r.block = &failureBlock{test: t, subtest: m[3] != ""}
	return true
}

// headlessBlock starts a block at what could be the first line of a traceback, or returns nil.
func headlessBlock(raw, line string) *failureBlock {
	if !strings.HasPrefix(line, "self = <") && !kit.Contains(line, "def test", ": in test") {
		return nil
	}
	b := &failureBlock{headless: true}
	b.read(raw, line)
	return b
}

// endsBlock spots a result that follows a block whose section line was not pasted.
func (r *pytestReader) endsBlock(line string) bool {
	if !strings.Contains(line, ".py::") || r.sawHeader && r.section != "" && !strings.HasPrefix(line, "FAILED ") {
		return false
	}
	_, rest, ok := splitNode(line)
	if ok && statusLast().MatchString(rest) || statusFirst().MatchString(line) {
		r.endBlock()
		return true
	}
	return false
}

// read takes a line of the block. It returns false to give the block up.
func (b *failureBlock) read(raw, line string) bool {
	if b.lines++; strings.HasPrefix(line, "[gw") && strings.Contains(line, " -- Python ") {
		return true // pytest-xdist names the worker's platform.
	}
	b.text.Add(raw)
	if m := kit.MatchIf(strings.Contains(line, "--hypothesis-seed"), seedOption, line); m != nil {
		b.seed = flake.Seed{Value: m[2], By: m[1]}
	}
	switch {
	case b.captured:
	case strings.HasPrefix(line, "-") && strings.Contains(line, "- Captured "):
		b.captured = true
	case strings.HasPrefix(line, "E ") || line == "E":
		b.sawError = true
	case strings.Contains(line, "crashed while running"):
		if m := crashedWorker().FindStringSubmatch(line); m != nil {
			b.test, b.crashed = parsePytest(m[1])
		}
	default:
		b.readFrame(line)
	}
	return !b.headless || b.sawError || b.lines < maxHeadlessLines
}

func (b *failureBlock) readFrame(line string) {
	b.stack.read(line)
	switch {
	case strings.Contains(line, ".py:"):
		if m := place().FindStringSubmatch(line); m != nil {
			if m[2] != "" {
				b.function = m[2]
			}
			b.stack.add(m[1], b.function)
			b.function = ""
		}
	case strings.Contains(line, "def ") && b.function == "":
		if m := defLine().FindStringSubmatch(line); m != nil {
			b.function = m[1]
			b.nameFrom(m[1])
		}
	case strings.HasPrefix(line, "self = <") && b.module == "" && len(b.stack) == 0:
		if m := selfLine().FindStringSubmatch(line); m != nil {
			module, classes := splitClasses(m[1])
			if isTestFile(moduleFile(module)) {
				b.module = module
			}
			if b.headless && b.module != "" {
				b.test.Suite = classes
				b.nameFrom(m[2])
			}
		}
	}
}

func (b *failureBlock) nameFrom(function string) {
	if b.headless && b.test.Name == "" && isTestName(function) {
		b.test.Name = function
	}
}

// file works out the file that the test was collected from.
func (b *failureBlock) file() string {
	f, ok := b.stack.inModule(b.module)
	if !ok && b.module != "" {
		return moduleFile(b.module) // The method is inherited from another file.
	}
	if !ok {
		f, ok = b.stack.of(b.test.Name)
	}
	if !ok && len(b.stack) > 0 && isTestFile(b.stack[0].file) {
		f = b.stack[0]
	}
	for _, other := range b.stack {
		if f.file != "" && systemPath().MatchString(other.file) {
			return kit.GuessPath("/" + f.file)
		}
	}
	return kit.GuessPath(f.file)
}

// named returns the test that a block is about. It is false if the block shows none that failed.
func (b *failureBlock) named() (flake.Test, bool) {
	if f, ok := b.stack.of(b.test.Name); ok && b.headless && !isTestFile(f.file) {
		b.test.Name = "" // A decorator's wrapper is named like a test.
	}
	if f, ok := b.stack.test(); ok {
		b.nameFrom(f.function)
	}
	t := b.test
	t.File = cmp.Or(t.File, b.file())
	return t, t.Name != "" && (!b.headless || b.sawError)
}

// endBlock files the block under the run that it explains.
func (r *pytestReader) endBlock() {
	b := r.block
	r.block, r.nested = nil, false
	if b == nil {
		return
	}
	t, ok := b.named()
	if !ok {
		return
	}
	e := r.findByTitle(t, func(e *kit.Entry) bool { return !e.Detailed && (e.Outcome == flake.Failed || e.Flaky) })
	if e == nil {
		// Subtests and teardown add blocks to a run, and pytest may have shown it as passed.
		e = r.run.FindOrAdd(t, flake.Failed, func(e *kit.Entry) bool {
			return sameNode(e.Test, t) || b.subtest && e.Test.Params == t.Params && dottedTitles(e.Test) == dottedTitles(t)
		})
	}
	if !e.Flaky {
		e.Outcome = flake.Failed
		r.blocks++
	}
	if r.dump != nil && b.crashed && r.dumpShows(t) {
		e.Explain(r.dump.text.Take())
	}
	e.Detailed, e.Seed = true, cmp.Or(b.seed, e.Seed)
	e.Explain(b.text.Take())
}
