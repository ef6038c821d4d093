package dotnet

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxFollowed is how many lines of one failure are followed.
	maxFollowed = 200
	// maxTraces bounds the stack traces kept from a text that has nothing else.
	maxTraces = 32
	aborted   = "the dotnet test run was aborted"
	elapsed   = `(?:< ?)?\d[\d.]* ?(?:ms|s|m|h)(?: \d+ ?(?:ms|s|m))*`
)

var (
	xunitPrefix = kit.Lazy(`^\[xUnit\.net [\d:.]+\]\s*`)
	vstestLine  = kit.Lazy(`^(Passed|Failed|Skipped|X|√|!) +(\S.*?) \[` + elapsed + `\]$`)
	// Microsoft.Testing.Platform.
	platformLine = kit.Lazy(`^(passed|failed|skipped)(?: \((?:canceled|cancelled|try \d+)\))* (\S.*) \(` + elapsed + `\)$`)
	// Until the platform has shown itself, only such a name tells its lines from other tools'.
	methodLike = kit.Lazy(`^\p{Lu}[\pL\pN_.+]*(?: ?\(.*\))?$`)
	// The assembly that a result is from, and the count of assemblies that crashed.
	assemblyLine = kit.Lazy(`^from .*\.(?:dll|exe) \(.*\)$`)
	errorCount   = kit.Lazy(`^error: [1-9]\d*$`)
	// Older versions of VSTest, NUnit's console, and Visual Studio's test details.
	bareLine = kit.Lazy(`^(?:Failed +|\d+\) (?:Failed|Error) : |` +
		`Test FullName:\s+)(` + identifier + `[\w.+]*(?: ?\(.*\))?)$`)
	// Each assembly ends in a verdict, with its counts on that line or the next few.
	verdict = kit.Lazy(`^(?:(?:Passed|Failed|Skipped)! +- Failed:|Test Run (?:Successful|Failed|Aborted)|` +
		`Test [rR]un [sS]ummary)`)
	failedCount = kit.Lazy(`^(?:\w+! +- |Total tests: .*|Test Count: .*)?[Ff]ailed: +(\d+)(?:[,.]|$)`)
	// A method, or the state machine or lambda that the compiler made from one.
	frame = kit.Lazy(`(?:^|\s)at ((?:` + identifier + `[.+])*` + identifier + `)[.+](?:<>c\w*[.+])?` +
		`(?:<+(` + identifier + `)>[\w>|]*(?:\.MoveNext)?|(` + identifier + `))(?:\[\w+\])?\(`)
	framePath = kit.Lazy(` in (.+\.(?:cs|fs|vb)):line \d+|^(.+\.cs)\(\d+,\d+\): at `)
	library   = kit.Lazy(`^(?:System|Xunit|NUnit|FluentAssertions|Shouldly|Moq|Microsoft\.VisualStudio\.TestTools)\.`)
	thrown    = kit.Lazy(`^(?:\p{Lu}\w*\.)+\w*Exception ?:|^Assert\.\w+(?:\(\) Failure| failed)`)
	notATest  = kit.Lazy(`^(?:Dispose|Initialize|SetUp|Setup|TearDown|Cleanup|Assert|Verify|Wait)`)
)

var logFormat = kit.LogFormat{
	Literals: []string{
		"[FAIL]", "Failed ", "Passed ", "Skipped ", "ms]", "failed ", "passed ", ") Error : ", "Test FullName:", "ed! ",
		"Test Run ", "No test matches", "No test is available", "test run was aborted", "): error CS", ".cs:line ",
		"Exception", "Assert.", "Test run ", "ailed: ", "Total tests: ", "Running tests from ", "Run tests: ",
		"skipped ", "error: ",
	},
	// Microsoft.Testing.Platform's code for failed tests.
	FailedExit: kit.Exits(2),
	New: func(sink kit.Sink) kit.LogReader {
		return &reader{Follower: kit.Follower{Invocation: kit.NewInvocation(sink, name)}}
	},
}

type reader struct {
	kit.Follower
	// title may be a failure's: the line after it decides.
	title string
	// introduced is true once the runner named a result. Until then a bare stack trace counts.
	introduced bool
	current    *trace
	traces     []*trace
	// A solution's assemblies run side by side, so their totals are added up: each that starts owes a verdict.
	started, ended, failed int
	// owed is true from a result until the next verdict.
	owed bool
	// onPlatform is true once Microsoft.Testing.Platform has started an assembly.
	onPlatform bool
}

type trace struct {
	lines []string
	test  flake.Test
}

func (r *reader) Line(line string) bool {
	text := strings.TrimSpace(line)
	if strings.HasPrefix(text, "[xUnit.net") {
		text = xunitPrefix().ReplaceAllString(text, "")
	}
	switch {
	case text == "", r.summary(text):
	case r.result(text):
		r.owed = true
	case r.title != "":
		title := r.title
		r.title = ""
		if pascal().MatchString(title) || strings.HasPrefix(text, "Error Message:") {
			r.follow(r.Detail(named(title)))
			r.failureLine(text)
		}
	case r.Open != nil:
		r.failureLine(text)
	case !r.introduced:
		r.traceLine(text)
	}
	if r.Budget == 0 {
		r.current = nil
	}
	return r.Busy()
}

func (r *reader) follow(e *kit.Entry) {
	r.Open, r.Budget, r.introduced, r.title = e, maxFollowed, true, ""
}

func (r *reader) result(text string) bool {
	if title, ok := strings.CutSuffix(text, " [FAIL]"); ok {
		// Other tools end lines so too, but not after a dotted name.
		if t := named(title); len(t.Suite) > 0 {
			r.follow(r.Mention(t))
			return true
		}
	}
	var m []string
	switch text[len(text)-1] {
	case ']':
		m = vstestLine().FindStringSubmatch(text)
	case ')':
		if m = platformLine().FindStringSubmatch(text); m != nil && !r.onPlatform && !methodLike().MatchString(m[2]) {
			m = nil
		}
	}
	if m == nil {
		if m = bareLine().FindStringSubmatch(text); m != nil {
			r.title, r.Open, r.Budget = m[1], nil, 2
		}
		return m != nil
	}
	r.Open, r.introduced, r.title = nil, true, ""
	switch t := named(m[2]); strings.ToLower(m[1]) {
	case "passed", "√":
		r.Add(t, flake.Passed)
	case "skipped", "!":
		r.Add(t, flake.Skipped)
	default:
		r.follow(r.Detail(t))
	}
	return true
}

func (r *reader) summary(text string) bool {
	switch {
	case strings.HasPrefix(text, "Test run for "):
		r.started++
		r.Start()
	case kit.HasPrefix(text, "Running tests from ", "Run tests: '") && kit.Contains(text, ".dll", ".exe"):
		// One verdict may cover them all, so they are not counted.
		r.onPlatform, r.owed = true, true
		r.Start()
	case r.ended > 0 && !r.owed && errorCount().MatchString(text):
		r.Problem("a test assembly failed outside its tests")
	case verdict().MatchString(text), strings.HasPrefix(text, "Total tests: "),
		r.ended > 0 && !r.owed && failedCount().MatchString(text):
		r.totals(text)
	case kit.HasPrefix(text, "No test matches the given", "No test is available"):
		r.Problem("dotnet test found no tests")
	case strings.HasPrefix(text, "The active test run was aborted"):
		r.Problem(aborted)
	case strings.Contains(text, "): error CS"):
		r.Problem("the C# build failed")
	default:
		return false
	}
	return true
}

func (r *reader) totals(text string) {
	if verdict().MatchString(text) {
		r.ended++
		r.owed = false
	}
	if m := failedCount().FindStringSubmatch(text); m != nil {
		r.failed += kit.Number(m[1])
	}
	switch {
	case kit.HasPrefix(text, "Test Run Aborted", "Test run summary: Aborted"):
		r.Problem(aborted)
	// Under the bridge each assembly of a solution has a summary, and a filter leaves most of them empty.
	case strings.HasPrefix(text, "Test run summary: Zero tests ran") && !strings.Contains(text, " - "):
		r.Problem("dotnet test found no tests")
	}
	r.Open, r.Budget, r.introduced = nil, 0, true
	r.Release()
}

// failureLine adds a line to the open failure. NUnit and MSTest print only the
// method, so its class and file come from its own frame.
func (r *reader) failureLine(text string) {
	if r.Open == nil || text == "Error Message:" || text == "Stack Trace:" || assemblyLine().MatchString(text) {
		return
	}
	r.Open.Write(text)
	t := &r.Open.Test
	if in, ok := frameTest(text); ok && in.Name == t.Name {
		if len(t.Suite) == 0 {
			t.Package, t.Suite = in.Package, in.Suite
		}
		if t.File == "" && slices.Equal(t.Suite, in.Suite) {
			t.File = in.File
		}
	}
}

func frameTest(text string) (flake.Test, bool) {
	m := kit.MatchIf(strings.Contains(text, "at "), frame, text)
	if m == nil || library().MatchString(m[1]) && !strings.Contains(m[1], "Tests") {
		return flake.Test{}, false
	}
	t := named(m[1] + "." + m[2] + m[3])
	if file := framePath().FindStringSubmatch(text); file != nil {
		// Deterministic builds call the repository's root "/_/".
		t.File = strings.TrimPrefix(kit.CleanPath(file[1]+file[2]), "/_/")
	}
	return t, true
}

// traceLine follows a bare trace, whose test is its outermost frame in a test class.
func (r *reader) traceLine(text string) {
	in, _ := frameTest(text)
	if r.current != nil && r.current.test.Name != "" && thrown().MatchString(text) {
		r.current = nil
	}
	if r.current == nil {
		if len(r.traces) == maxTraces || in.File == "" && !thrown().MatchString(text) {
			return
		}
		r.current, r.Budget = &trace{}, maxFollowed
		r.traces = append(r.traces, r.current)
	}
	r.current.lines = append(r.current.lines, text)
	if in.File != "" && slices.ContainsFunc(in.Suite, testClass().MatchString) && !notATest().MatchString(in.Name) {
		r.current.test = in
	}
}

func (r *reader) Close() {
	if pascal().MatchString(r.title) {
		r.Mention(named(r.title))
	}
	for _, t := range r.traces {
		if t.test.Name != "" && !r.introduced {
			e := r.Detail(t.test)
			for _, line := range t.lines {
				e.Write(line)
			}
		}
	}
	if r.owed || r.ended < max(r.started, 1) {
		r.Invocation.Close()
		return
	}
	r.Finish(kit.Counted(r.ended, r.failed))
}
