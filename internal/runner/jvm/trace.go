package jvm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxTraces bounds the stack traces kept from a text that has nothing else.
	maxTraces = 32
	// messageLines is how far frames may lie below their exception.
	messageLines = 30
)

var (
	// A frame may have a class loader or module before its class, and the launcher leaves out "at".
	frame = kit.Lazy(`^(?:at )?(?:[\w.@-]*/)*((?:` + identifier + `\.)*` + identifier + `)\.([^.()]+)` +
		`\((?:\S+\.(?:java|kt|groovy|scala)(?::\d+)?|Native Method|Unknown Source)\)`)
	exception = kit.Lazy(`(?:^|\s)(?:[a-z]\w*\.)+\p{Lu}[\w$]*(?:Exception|Error|Failure|Throwable)\b(?::|$| at )`)
	lambda    = kit.Lazy(`^lambda\$(.+?)\$\d+$`)
	library   = kit.Lazy(`^(?:java|javax|jdk|sun|kotlin|kotlinx|scala|groovy|junit|` +
		`org\.(?:junit|testng|opentest4j|assertj|hamcrest|mockito|gradle|spockframework|awaitility|robolectric|` +
		`springframework\.test|apache\.maven)|com\.carrotsearch|worker\.org)\.`)
	fixture = kit.Lazy(`^(?:<\w+>|\d+|(?i:set_?up|tear_?down|clean_?up)\w*|` +
		`(?:before|after)(?:Each|All|Class|Method|Test)?|init|null|evaluate|run|call|invoke\w*|main)$`)
	helper    = kit.Lazy(`^(?:(?:assert|verify|check|await|wait|expect|ensure)\p{Lu}|access$)`)
	baseClass = kit.Lazy(`^(?:ES|OpenSearch|Lucene)\w*TestCase$|^TestRule|Utils?$|Helper$|Runner$`)
)

// traceState follows stack traces. One that no tool introduced names a failed
// test only in a text without any tool's lines: in a full log, tests that pass
// print traces too.
type traceState struct {
	// framed is true once the open failure has had a frame, and paused after a blank line.
	framed, paused bool
	current        *trace
	traces         []*trace
}

type trace struct {
	lines  []string
	frames int
	test   flake.Test
	seed   flake.Seed
	// last is the project's frame just read; invoked is the one that reflection called.
	last, invoked flake.Test
	// sure is true once a test framework is seen to have called the test.
	sure bool
	tool string
}

func (r *reader) traceLine(text string) {
	m := kit.MatchIf(kit.HasSuffix(text, ")", "]"), frame, text)
	if r.Open != nil {
		r.failureLine(text, m)
		return
	}
	thrown := m == nil && startsTrace(text)
	if thrown && r.current != nil && r.current.frames > 0 {
		r.endTrace()
	}
	if r.current == nil {
		if !thrown && m == nil || len(r.traces) == maxTraces {
			return
		}
		r.current = &trace{}
	}
	if thrown || m != nil {
		r.Budget = max(r.Budget, messageLines)
	}
	r.current.add(text, m)
}

// startsTrace is true of an exception that is not part of the one before.
func startsTrace(text string) bool {
	return !kit.HasPrefix(text, "Caused by", "Suppressed") && exception().MatchString(text)
}

// failureLine adds a line to a failure that a tool introduced.
func (r *reader) failureLine(text string, m []string) {
	if r.framed && r.paused && m == nil && !strings.HasPrefix(text, "Caused by") {
		return
	}
	r.paused = false
	r.Open.Write(strings.TrimPrefix(text, "=> "))
	r.Open.Seed = cmp.Or(r.Open.Seed, seedIn(text))
	if m == nil {
		return
	}
	r.framed = true
	// Gradle prints display names and leaves out packages, but frames have the real ones.
	t, in := &r.Open.Test, frameTest(m)
	if t.Package != "" || library().MatchString(m[1]) {
		return
	}
	if slices.Equal(t.Suite, in.Suite) || in.Name == t.Name && !isIdentifier().MatchString(strings.Join(t.Suite, "")) {
		t.Package, t.Suite = in.Package, in.Suite
	}
}

// frameTest names the method of a frame, looking through lambdas and anonymous classes.
func frameTest(m []string) flake.Test {
	method := m[2]
	if inner := lambda().FindStringSubmatch(method); inner != nil {
		method = inner[1]
	}
	method, _, _ = strings.Cut(method, "$")
	t := named(console, m[1], method)
	// Kotlin makes a class for each lambda, named after the method that holds it.
	if at := slices.IndexFunc(t.Suite, func(class string) bool { return !capitalised(class) }); at > 0 {
		t.Suite, t.Name = t.Suite[:at], t.Suite[at]
	}
	return t
}

func (t *trace) add(text string, m []string) {
	if len(t.lines) < maxFollowed {
		t.lines = append(t.lines, text)
	}
	t.seed = cmp.Or(t.seed, seedIn(text))
	if m == nil {
		return
	}
	t.frames++
	switch class := m[1]; {
	case strings.HasPrefix(class, "org.gradle."):
		t.tool = gradle
	case strings.HasPrefix(class, "org.apache.maven."):
		t.tool = maven
	case t.sure:
	case strings.Contains(class, ".reflect."):
		if t.last.Name != "" {
			t.invoked = t.last
		}
	case library().MatchString(class):
		if t.invoked.Name != "" && (kit.Contains(class, "junit", "testng", "randomizedtesting")) {
			t.test, t.sure = t.invoked, true
		}
		t.last = flake.Test{}
	default:
		t.last, t.invoked = frameTest(m), flake.Test{}
		// The outermost frame in a test class is the test; those above it are its helpers.
		if in := t.last; mayBeTest(in) && (!strings.HasPrefix(t.test.Name, "test") || strings.HasPrefix(in.Name, "test")) {
			t.test = in
		}
	}
}

// mayBeTest is true of a method of a test class that is not named as helpers and fixtures are.
func mayBeTest(t flake.Test) bool {
	inTestClass := looksLikeTest(t) && !baseClass().MatchString(t.Suite[0])
	return inTestClass && !helper().MatchString(t.Name) && !fixture().MatchString(t.Name)
}

func (r *reader) endTrace() {
	if t := r.current; t != nil && t.test.Name != "" && !fixture().MatchString(t.test.Name) {
		r.traces = append(r.traces, t)
	}
	r.current = nil
}

// adoptTraces turns bare traces into failures, or into the text of failures that were only named.
func (r *reader) adoptTraces() {
	for _, t := range r.traces {
		if r.tool != "" && r.Failure(t.test) == nil {
			continue
		}
		t.test.Runner = cmp.Or(t.tool, console)
		e := r.Detail(t.test)
		if e == nil {
			continue
		}
		for _, line := range t.lines {
			e.Write(line)
		}
		e.Seed = cmp.Or(e.Seed, t.seed)
	}
}
