package python

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxQuietLines is how many lines after its last frame a traceback without a title may run.
const maxQuietLines = 30

var (
	caseTitle = kit.Lazy(`^(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (.+)$`)
	// notATest matches the titles of failures in loading, or in fixtures of a class or module.
	notATest = kit.Lazy(`^(?:Failure: \w+ \(|test suite for <|(?:setUp|tearDown)(?:Class|Module) \()|` +
		`\(unittest2?\.loader\.(?:_FailedTest|ModuleImportFailure)`)
)

// caseBlock is a failure as unittest's text runner prints it.
type caseBlock struct {
	// test has no name if nose titled the block with a docstring.
	test    flake.Test
	problem string
	bare    bool
	text    flake.Excerpt
	stack   stack
	// asserts is true if the source shown uses unittest's assertions.
	asserts bool
	// quiet counts the lines since the last frame.
	quiet int
}

// noseTitle reads the name that nose prints for a function or a plain class's method.
func noseTitle(title string) (flake.Test, bool) {
	m := dottedName().FindStringSubmatch(title)
	if m == nil {
		return flake.Test{}, false
	}
	t := function(m[1], m[2])
	return t, inTestModule(t) || t.Package != "" && strings.HasSuffix(t.Name, "_test")
}

// title starts a block. Other tools print "ERROR: " too, so an unusual name must follow a rule.
func (r *textReader) title(line string, afterRule bool) bool {
	m := kit.MatchIf(kit.HasPrefix(line, "FAIL", "ERROR"), caseTitle, line)
	if m == nil {
		return false
	}
	b := &caseBlock{}
	t, nose := noseTitle(m[1])
	named := caseName().FindStringSubmatch(m[1])
	switch {
	case notATest().MatchString(m[1]):
		b.problem = m[1]
		nose = kit.HasPrefix(m[1], "Failure: ", "test suite for")
	case named != nil && (afterRule || isTestName(named[1])):
		b.test = method(named[1], named[2])
	case nose:
		b.test = t
	case !afterRule:
		return false
	}
	r.endBlock()
	r.stop()
	r.block, r.nose = b, r.nose || nose
	return true
}

// read takes a line of the block. It returns false when the block is over.
func (b *caseBlock) read(raw, line string) bool {
	frames := len(b.stack)
	b.stack.read(line)
	if b.quiet++; len(b.stack) > frames {
		b.quiet = 0
	}
	b.asserts = b.asserts || kit.HasPrefix(line, "self.assert", "self.fail(")
	if len(line) < 10 || strings.Trim(line, "-") != "" {
		b.text.Add(raw)
	}
	return !b.bare || b.quiet < maxQuietLines
}

func (r *textReader) endBlock() {
	b := r.block
	r.block = nil
	if b == nil {
		return
	}
	nose := b.stack.through("/nose/")
	if b.bare {
		// A passing test may log a traceback too, so this counts only in a log that has nothing else.
		inRunner := nose || b.asserts || b.stack.through("unittest/case.py")
		if _, ok := b.stack.test(); ok && inRunner && !b.stack.through("_pytest/") {
			r.bare = b
		}
		return
	}
	r.blocks++
	r.nose = r.nose || nose
	if b.problem != "" {
		r.structured = true
		r.problem(b.problem)
		return
	}
	if b.test.Name == "" {
		f, ok := b.stack.test()
		if !ok {
			return
		}
		b.test.Name = f.function
		// Only nose titles a block with a docstring.
		r.nose = r.nose || b != r.bare
	}
	r.structured = true
	r.named++
	e := r.find(b.test)
	if e == nil {
		e = r.run.Add(b.test, flake.Failed)
	}
	if !e.Detailed {
		// The block comes first: what the test printed is only context.
		printed := e.Text()
		e.Clear()
		defer e.Explain(printed)
	}
	e.Outcome, e.Detailed = flake.Failed, true
	e.Test.File, e.Test.Target = b.files()
	e.Explain(b.text.Take())
}

// files returns the file that defines the test and, if another one imported and ran it, that one.
func (b *caseBlock) files() (file, target string) {
	module := b.test.Package
	if f, ok := b.stack.inModule(module); ok && (f.function == b.test.Name || len(b.test.Suite) > 0) {
		return kit.GuessPath(f.file), ""
	}
	f, ok := b.stack.of(b.test.Name)
	if !ok {
		f, _ = b.stack.inModule(module)
		return kit.GuessPath(f.file), ""
	}
	file = kit.GuessPath(f.file)
	switch {
	case module == "" || strings.HasSuffix("/"+file, "/"+path.Base(moduleFile(module))):
		return file, ""
	case len(b.test.Suite) > 0:
		return "", "" // The method is inherited: the class is what names the test.
	}
	// A module that imports from "../x" leaves its own folder in the path.
	if folder, _, ok := strings.Cut(f.file, "/../"); ok {
		return file, kit.GuessPath(folder + "/" + path.Base(moduleFile(module)))
	}
	return file, moduleFile(module)
}
