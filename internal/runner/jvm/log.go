package jvm

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxFollowed is how many lines of one failure are followed.
const maxFollowed = 300

// The mechanisms that set a seed, as Seed.By names them. JUnit's own is the usual one.
const (
	bySurefire   = "surefire"
	byRandomized = "randomizedtesting"
)

var (
	// What GitHub Actions makes of Maven's levels, once a paste has lost the second space.
	logLevel  = kit.Lazy(`^(?:Error:|Warning:|\[junit4\])\s+`)
	orderSeed = kit.Lazy(`(?:-Dsurefire\.runOrder\.random\.seed=|Orderer\.Random default seed: |` +
		`Using custom seed for configuration parameter \S+ with value \[)(-?\d+)`)
)

var failFast = []kit.FailFast{
	{
		// Gradle starts no task after one that failed.
		On:   kit.Lazy(`\bgradlew?(?:\.bat)?` + kit.Args + `\S*(?:[tT]est|check|build)\b`),
		Off:  kit.Lazy(`--continue\b`),
		Mend: "run it with --continue",
	},
	{
		On:      kit.Lazy(`--fail-fast\b|skipAfterFailureCount=(\d+)`),
		Config:  []string{"build.gradle", "build.gradle.kts", "pom.xml"},
		Setting: kit.Lazy(`(?m)^[^/\n]*\bfailFast(?: *= *| +)` + kit.Value + `|<skipAfterFailureCount>(\d+)<`),
	},
}

// logFormat reads the output of all three tools, since a stack trace belongs to
// whichever printed it.
func logFormat(covers ...string) kit.LogFormat {
	return kit.LogFormat{
		Literals: []string{
			" FAILED", " PASSED", " SKIPPED", "> Task :", "Execution failed for task", "BUILD SUCCESS", "-Dtests.seed=",
			"No tests found for given", "Time elapsed: ", "Tests run:", "Failures:", "Errors:", flakes, "Failed tests:",
			"Tests in error:", "Flaked tests:", "Failed to execute goal", "Test.", "Tests.", "IT.", " » ",
			"random.seed", "default seed", "JUnit ", "MethodSource", "─ ", " [X] ", "Test)", "Tests)", "IT)",
			"There was 1 failure", " failures:", "Testcase: ", "Exception", "java.lang.", "org.opentest4j.", "junit.",
			".java:", ".kt:", ".groovy:", " completed, ", "OK (", " tests failed  ",
		},
		Covers: covers, FailFast: failFast,
		New: func(sink kit.Sink) kit.LogReader {
			return &reader{Follower: kit.Follower{Invocation: kit.NewInvocation(sink, console)}}
		},
	}
}

type reader struct {
	kit.Follower
	mavenState
	consoleState
	traceState
	// task is the Gradle test task whose output is being read.
	task string
	// tool is the runner whose own lines were seen last.
	tool string
	// counted adds up the totals of each module or task.
	counted kit.Totals
}

func (r *reader) Line(line string) bool {
	text := strings.TrimSpace(line)
	if kit.HasPrefix(text, "[junit4]", "Error: ", "Warning: ") {
		text = logLevel().ReplaceAllString(text, "")
	}
	switch {
	case text == "":
		r.paused = true
	case r.orderSeed(text), r.gradleLine(text), r.mavenLine(text), r.consoleLine(line, text):
		r.endTrace()
	default:
		r.traceLine(text)
	}
	if r.Budget == 0 {
		r.section = ""
		r.endTrace()
	}
	return r.Busy()
}

// follow sends the next lines to e, which may be nil.
func (r *reader) follow(tool string, e *kit.Entry) {
	r.tool, r.Open, r.Budget = tool, e, maxFollowed
	r.framed, r.paused = false, false
}

// fail starts the account of a failure.
func (r *reader) fail(t flake.Test) {
	if notAMethod(t.Name) {
		r.Problem("the class " + binaryName(t) + " failed outside any test")
		r.follow(t.Runner, nil)
		return
	}
	r.follow(t.Runner, r.Detail(t))
}

func (r *reader) orderSeed(text string) bool {
	m := kit.MatchIf(strings.Contains(text, "seed"), orderSeed, text)
	if m == nil || !flake.ValidSeed(m[1]) {
		return false
	}
	seed := flake.Seed{Value: m[1]}
	if strings.Contains(m[0], bySurefire) {
		seed.By, r.tool = bySurefire, maven
	}
	r.Runner = cmp.Or(r.tool, r.Runner)
	r.Reseed(seed)
	return true
}

// finish ends an invocation at the tool's last word on it.
func (r *reader) finish(outcome flake.Outcome) {
	r.counted.Outcome = outcome
	r.end(&r.counted)
}

func (r *reader) end(totals *kit.Totals) {
	r.endTree()
	r.Runner = cmp.Or(r.tool, r.Runner)
	r.End(totals)
	r.Open, r.Budget, r.section, r.failedModules, r.counted = nil, 0, "", 0, kit.Totals{}
}

func (r *reader) Close() {
	r.endTrace()
	r.endTree()
	r.adoptTraces()
	r.end(nil)
}
