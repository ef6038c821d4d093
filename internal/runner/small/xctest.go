package small

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const xctest, xcodebuild, swiftManifest = "xctest", "xcodebuild", "Package.swift"

// XCTest returns the runner behind `swift test` and `xcodebuild test`.
func XCTest() kit.Runner {
	return finish(kit.Runner{
		Name: xctest, Facts: xctestFacts, ID: xctestID, Parse: parseXCTest,
		Command: xctestCommand,
		Log: kit.LogFormat{
			Literals:   []string{"Test Case '", "Test case '", "Test Suite '", ".swift:", ": error: -[", "** TEST "},
			FailedExit: kit.Exits(xcodeTestsFailed),
			New:        func(sink kit.Sink) kit.LogReader { return &xctestReader{reading: newReading(sink, xctest)} },
		},
	}, &swiftSource, swiftManifest)
}

const xcodeTestsFailed = 65

var xctestFacts = kit.Declare(xctest, kit.Facts{
	Naming:    flake.Naming{Family: xcodebuild, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Sources:   []string{".swift"},
	Programs: []kit.Program{
		{Name: "swift", Verbs: []string{"test"}}, {Name: xcodebuild, Verbs: []string{"test"}, Wrapper: xcodebuild},
	},
	Setup:  []kit.Setup{{Script: "swift build --build-tests"}},
	Thread: kit.Thread{Words: []string{xctest}, FrameworkSigns: []string{"XCTAssert"}},
})

var swiftSource = source{
	files: &kit.FileSet{Holds: func(file string) bool {
		return strings.HasSuffix(file, ".swift") && strings.Contains(file, "Test")
	}},
	group:   kit.Lazy(`(?m)^[ \t]*(?:[@\w]+ )*(?:class|extension) (\w+) *[:{]`),
	test:    kit.Lazy(`(?m)^[ \t]*(?:[@\w]+ )*func (test\w*)\(\)`),
	foreign: func(_ kit.Project, src *kit.Source) bool { return strings.Contains(src.Code, "import Testing") },
}

const xctestName = `(?:-\[(?:(\w+)\.)?(\w+) (\w+)\]|(?:(\w+)\.)?(\w+)[./](test\w*)(?:\(\))?)`

var (
	xctestNamed = kit.Lazy(`^` + xctestName + `$`)
	// xctestSure is the form that no other runner's names have.
	xctestSure   = kit.Lazy(`^-\[|^(?:\w+\.)?[A-Z]\w*(?:Tests?|TestCase|Spec)/`)
	xctestResult = kit.Lazy(`Test [Cc]ase '(.+?)' (started|passed|failed|skipped)( on ')?(?:.*\(([\d.]+) seconds\))?`)
	xctestError  = kit.Lazy(`^(.+?):\d+(?::\d+)?: error: (` + xctestName + `) : (.*)$`)
	xctestEnd    = kit.Lazy(`^Test Suite '(?:All|Selected) tests' (passed|failed)|` +
		`^\*\* TEST (?:EXECUTE )?(SUCCEEDED|FAILED)`)
)

func xctestID(t flake.Test) string {
	class := kit.Qualify(t.Package, ".", kit.Last(t.Suite))
	if len(t.Suite) == 0 {
		return t.Name
	} else if id := class + "/" + t.Name; xctestSure().MatchString(id) && xctestNamed().MatchString(id) {
		return id
	}
	return "-[" + class + " " + t.Name + "]"
}

func parseXCTest(text string) (flake.Test, bool) {
	t := xctestCalled(text)
	return t, t.Name != "" && xctestSure().MatchString(text)
}

func xctestCalled(text string) flake.Test {
	m := xctestNamed().FindStringSubmatch(text)
	if m == nil {
		return flake.Test{}
	}
	return flake.Test{Runner: xctest, Package: m[1] + m[4], Suite: []string{m[2] + m[5]}, Name: m[3] + m[6]}
}

func xctestCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := p.Launch(spec, p.NearestDir(t.File, swiftManifest), "swift", "test")
	// Only on Linux, where there is no Xcode, does the log leave out a Swift class's module.
	onLinux := p.Tree == nil && t.Package == "" && strings.HasSuffix(t.File, ".swift")
	isPackage := t.Wrapper == "" && (onLinux || p.HasNear(t.File, swiftManifest))
	class, name := kit.Last(t.Suite), t.Name
	if spec.Scope == flake.Suite {
		name = ""
	}
	inXcode := slices.ContainsFunc(c.Args, kit.Named(xcodebuild))
	c.Exclusive, c.Detached = true, inXcode
	switch {
	case !isPackage && !p.HasCommand(t.File):
		return unsure("Xcode's scheme and destination; set the xcodebuild command under paths in the config")
	case spec.Whole:
	case inXcode && (t.Package == "" || class == ""):
		return unsure("the test's target; name it as `Target.Class/test`")
	case inXcode:
		c.Add(strings.TrimSuffix("-only-testing:"+t.Package+"/"+class+"/"+name, "/"))
	case name != "":
		c.Add("--filter", regexp.QuoteMeta(class+"/"+name)+"$")
	case class != "":
		c.Add("--filter", regexp.QuoteMeta(class)+"/")
	}
	return c, nil
}

type xctestReader struct {
	reading
	// running has started, or failed a check, and has no result yet.
	running *kit.Entry
}

func (r *xctestReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	if m := kit.MatchIf(strings.Contains(line, "ase '"), xctestResult, line); m != nil {
		r.result(xctestCalled(m[1]), m[2], m[3] != "", kit.Seconds(m[4]))
	} else if m := kit.MatchIf(strings.Contains(line, ": error: "), xctestError, line); m != nil {
		e := r.entry(xctestCalled(m[2]))
		e.Outcome = flake.Failed
		if e.Write(kit.Last(m)); e.Test.File == "" && strings.Contains(m[1], ".") {
			e.Test.File = kit.GuessPath(m[1])
		}
	} else if m := xctestEnd().FindStringSubmatch(line); m != nil && r.Started() {
		r.running.Interrupt()
		totals := kit.Counted(len(r.Entries()), 0)
		if m[1] == "failed" || m[2] == "FAILED" {
			totals = kit.Counted(0, 1)
		}
		r.running = nil
		r.finish(totals)
	}
	return false
}

// entry returns the run that is under way for a test.
func (r *xctestReader) entry(t flake.Test) *kit.Entry {
	if r.running == nil || !flake.Same(r.running.Test, t) {
		r.running.Interrupt()
		r.running = r.Add(t, "")
	}
	return r.running
}

func (r *xctestReader) result(t flake.Test, word string, onDevice bool, seconds float64) {
	if t.Name == "" {
		return
	}
	e := r.entry(t)
	if onDevice {
		e.Test.Wrapper = xcodebuild
	}
	if outcome, ends := xctestOutcomes[word]; ends {
		e.Outcome, e.Seconds, r.running = outcome, seconds, nil
	}
}

var xctestOutcomes = map[string]flake.Outcome{"passed": flake.Passed, "failed": flake.Failed, "skipped": flake.Skipped}

func (r *xctestReader) Close() {
	r.running.Interrupt()
	r.Invocation.Close()
}
