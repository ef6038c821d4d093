package jvm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const taskPath = `(?::[\w.-]+)+`

var (
	gradleTask   = kit.Lazy(`^(?:(?:> )?Task (` + taskPath + `)( .*)?|Execution failed for task '(` + taskPath + `)'.*)$`)
	gradleTotals = kit.Lazy(`^\d+ tests? completed, \d+ failed`)
	testTask     = kit.Lazy(`(?i):\w*test\w*$`)
	buildTask    = kit.Lazy(`(?i):(?:compile|process|generate|checkstyle|spot|kapt|ksp|jacoco|pmd|forbidden)` +
		`\w*$|classes$|jar$`)
	// The levels above a test's class.
	gradleLevel    = kit.Lazy(`^(?:Gradle (?:Test Run\b|Test Executor \d+$|suite$|test$)|Test Executor \d+$)`)
	gradleStatuses = []string{"FAILED", "PASSED", "SKIPPED", "STARTED", "STANDARD_OUT", "STANDARD_ERROR"}
)

func (r *reader) gradleLine(text string) bool {
	switch {
	case strings.HasPrefix(text, "> Task :"), kit.HasPrefix(text, "Task :", "Execution failed for task"):
		r.taskLine(text)
	case strings.Contains(text, "-Dtests.seed="):
		return r.reproduce(text)
	case strings.HasPrefix(text, "BUILD SUCCESSFUL"):
		r.tool = gradle
		r.finish(flake.Passed)
	case strings.HasPrefix(text, "BUILD FAILED"):
		r.finish(flake.Failed)
	case strings.Contains(text, "No tests found for given includes"):
		r.Problem("gradle found no tests for the filter")
	case strings.HasPrefix(text, "FAILURE: Build"):
		r.Open = nil
	case strings.Contains(text, " completed, ") && strings.Contains(text, " failed"):
		r.Open = nil
		if gradleTotals().MatchString(text) {
			r.counted.Failed += kit.Count(text, "failed")
		}
	default:
		return strings.Contains(text, " > ") && r.gradleResult(text)
	}
	return true
}

func (r *reader) taskLine(text string) {
	m := gradleTask().FindStringSubmatch(text)
	if m == nil {
		return
	}
	task, failed := m[1]+m[3], m[3] != "" || strings.Contains(m[2], "FAILED")
	r.Open, r.task = nil, ""
	if !testTask().MatchString(task) || buildTask().MatchString(task) {
		if failed && m[1] != "" {
			r.Problem("the gradle task " + task + " failed")
		}
		return
	}
	r.task, r.tool = task, gradle
	r.Start()
	if !failed {
		return
	}
	// A paste that starts at the failure names its task only afterwards.
	for _, e := range r.Entries() {
		if e.Outcome == flake.Failed && e.Test.Target == "" {
			e.Test.Target = task
		}
	}
}

func (r *reader) gradleResult(text string) bool {
	// The test-logger plugin adds the time.
	if at := strings.LastIndex(text, " ("); at > 0 && strings.HasSuffix(text, "s)") {
		text = text[:at]
	}
	at := strings.LastIndexByte(text, ' ')
	word := text[at+1:]
	if at < 0 || !slices.Contains(gradleStatuses, word) {
		return false
	}
	t, ok := gradleTest(strings.Split(text[:at], " > "))
	if !ok {
		return false
	}
	t.Target = cmp.Or(t.Target, r.task)
	r.tool, r.Open = gradle, nil
	switch word {
	case "FAILED":
		r.counted.Named++ // The totals count each attempt.
		r.fail(t)
	case "SKIPPED":
		r.Add(t, flake.Skipped)
	case "PASSED":
		// The test-retry plugin runs a failed test again.
		if e := r.Failure(t); e != nil && e.Test.Params == t.Params && e.Test.Target == t.Target && !e.Flaky {
			e.Recover()
		} else {
			r.Add(t, flake.Passed)
		}
	}
	return true
}

// gradleTest reads the levels of "Class > Nested > method(int) > [1] case".
func gradleTest(levels []string) (flake.Test, bool) {
	task := ""
	for len(levels) > 1 && gradleLevel().MatchString(levels[0]) {
		if path, ok := strings.CutPrefix(levels[0], "Gradle Test Run "); ok {
			task = path
		}
		levels = levels[1:]
	}
	var t flake.Test
	m := dotted().FindStringSubmatch(kit.Last(levels))
	if m != nil && methodName().MatchString(m[2]) && (len(levels) == 1 || strings.Contains(m[1], ".")) {
		t = named(gradle, m[1], m[2])
	} else {
		t = gradleLevels(levels)
	}
	t.Target = task
	// Paths, brackets and browsers start the lines of other runners.
	foreign := strings.ContainsAny(levels[0], "/<|:") || len(levels) > 1 && strings.Contains(levels[0], ") ")
	return t, len(t.Suite) > 0 && t.Name != "" && !foreign
}

func gradleLevels(levels []string) flake.Test {
	if len(levels) < 2 {
		return named(gradle, "", levels[0])
	}
	// The method is the first level that has a signature, or else the last that is not a case.
	method := 1 + slices.IndexFunc(levels[1:], func(level string) bool {
		return strings.HasSuffix(level, ")") && methodName().MatchString(level)
	})
	last := len(levels) - 1
	index := caseIndex().FindString(levels[last])
	if m := repetition().FindStringSubmatch(levels[last]); m != nil {
		index = "[" + m[1] + "]"
	}
	if method == 0 {
		method = last
		if index != "" && last > 1 {
			method--
		}
	}
	t := named(gradle, levels[0], levels[method])
	// JUnit 4 puts a level for the parameters between the class and the method.
	isClass := func(level string) bool { return !strings.HasPrefix(level, "[") }
	t.Suite = append(t.Suite, list.Filter(levels[1:method], isClass)...)
	if method < last {
		t.Params = index
	}
	return t
}
