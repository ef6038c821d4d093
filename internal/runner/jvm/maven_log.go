package jvm

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	surefireTotals = kit.Lazy(`^Tests run: \d+, Failures: (\d+), Errors: (\d+)(?:.*-+ in (\S.*))?`)
	surefireResult = kit.Lazy(`^(\S.*?)(?: --)? +Time elapsed: [\d.,]+ s(?:ec)?(?: +<<< (FAILURE|ERROR|SKIPPED)!|$)`)
	// "Class.method:47", where the class may be "Sub>Base" and the method may have a case.
	surefireRecap = kit.Lazy(`^(` + className + `)(?:>` + className + `)*[.#](` + identifier + `(?:\([^()]*\)|` +
		`\{[^{}]*\})?(?:\[[^\]]*\])?)(:\d+(?:->\S+)?)?(?: +(.*))?$`)
	surefireOld   = kit.Lazy(`^(` + identifier + `(?:\[.*?\])?)\((` + className + `)\)(?::? (.*))?$`)
	surefireRun   = kit.Lazy(`^Run \d+: (.*)$`)
	skippedModule = kit.Lazy(`^\S.* \.{2,} SKIPPED$`)
	failedGoal    = kit.Lazy(`^Failed to execute goal \S*?([\w-]+)-plugin\S* .*?on project ([\w.-]+)`)
	// "CartTest.php:12" is a place in a file, not a method.
	extension = kit.Lazy(`^(?:java|kts?|scala|groovy|[cm]?[jt]sx?|php|py|rb|cs|fs|cc?|[ch]pp|cxx|h|mm?|swift|` +
		`go|rs|dart|exs?)$`)
)

// flakes is the section of the summary for tests that passed on a rerun.
const flakes = "Flakes:"

type mavenState struct {
	// class is the one whose totals came last.
	class string
	// section is the heading in the closing summary.
	section       string
	failedModules int
}

func (r *reader) mavenLine(text string) bool {
	switch {
	case strings.HasSuffix(text, ". SKIPPED") && skippedModule().MatchString(text):
		r.Runner = maven
		r.Stop("it skipped modules after one that failed", "run it with -Dmaven.test.failure.ignore=true")
	case strings.HasPrefix(text, "Tests run:") && !consoleTotals().MatchString(text):
		r.mavenTotals(text)
	case strings.Contains(text, "Time elapsed: "):
		return r.mavenResult(text)
	case text == "BUILD SUCCESS":
		r.tool = maven
		r.finish(flake.Passed)
	case strings.HasPrefix(text, "Failed to execute goal"):
		r.mavenGoal(text)
	case text == "Results:", text == "Results :",
		strings.HasPrefix(text, "Running ") && isClass().MatchString(text[len("Running "):]):
		r.Open, r.section = nil, ""
	case strings.HasPrefix(text, "at "):
		return false
	default:
		return r.mavenHeading(text) || r.mavenRecap(text)
	}
	return true
}

func (r *reader) mavenTotals(text string) {
	r.Open, r.section = nil, ""
	m := surefireTotals().FindStringSubmatch(text)
	if m == nil {
		return
	}
	r.tool, r.class = maven, m[3]
	r.Start()
	if !strings.Contains(text, "Time elapsed") && m[1]+m[2] != "00" {
		r.failedModules++
		r.counted.Failed += kit.Number(m[1]) + kit.Number(m[2])
	}
}

func (r *reader) mavenResult(text string) bool {
	m := surefireResult().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	r.section = ""
	switch t := r.surefireTest(m[1]); m[2] {
	case "":
		// Only the plain report format lists passes.
		r.Open = nil
		r.Add(t, flake.Passed)
	case "SKIPPED":
		r.Add(t, flake.Skipped)
	default:
		r.fail(t)
	}
	return true
}

// surefireTest reads a test's name in the forms of Surefire 2 and 3.
func (r *reader) surefireTest(name string) flake.Test {
	if m := junit4Name().FindStringSubmatch(name); m != nil && r.isJUnit4(m[1], m[2]) {
		return named(maven, m[2], strings.TrimPrefix(m[1], m[2]))
	}
	simple := name[strings.LastIndexByte(name, '.')+1:]
	if name == r.class || isClass().MatchString(name) && testClass().MatchString(simple) {
		return named(maven, name, "")
	}
	if m := dotted().FindStringSubmatch(name); m != nil {
		return named(maven, m[1], m[2])
	}
	return named(maven, r.class, name)
}

// isJUnit4 tells "method(Class)" from "Class.method(ParameterType)".
func (r *reader) isJUnit4(method, class string) bool {
	likelyClass := strings.Contains(class, ".") || class == r.class || testClass().MatchString(class)
	return likelyClass && (method == class || !dotted().MatchString(method))
}

func (r *reader) mavenHeading(text string) bool {
	for _, heading := range []string{"Failed tests:", "Tests in error:", "Flaked tests:", flakes, "Failures:", "Errors:"} {
		if rest, ok := strings.CutPrefix(text, heading); ok {
			r.section, r.Open, r.Budget = strings.Replace(heading, "Flaked tests:", flakes, 1), nil, maxFollowed
			r.mavenRecap(strings.TrimSpace(rest))
			return true
		}
	}
	return false
}

// mavenRecap reads a line of the summary, which names failures more briefly.
func (r *reader) mavenRecap(text string) bool {
	if m := kit.MatchIf(strings.HasPrefix(text, "Run "), surefireRun, text); m != nil {
		return r.mavenRerun(m[1])
	}
	t, message, ok := r.recapped(text)
	if !ok {
		return false
	}
	known := r.Failure(t) != nil
	// The summary names the set-up method that threw, not the test that it ran for.
	if !known && (fixture().MatchString(t.Name) || notAMethod(t.Name)) {
		r.Problem("set-up failed in " + id(t, "."))
		r.follow(maven, nil)
		return true
	}
	e := r.Mention(t)
	if r.section == flakes {
		e.Recover()
	}
	r.follow(maven, e)
	if r.framed, r.paused = known, known; !known {
		e.Write(message)
	}
	return true
}

// recapped reads a test and its message. Other runners have headings like
// Surefire's, so a heading alone does not make a name a test's.
func (r *reader) recapped(text string) (t flake.Test, message string, ok bool) {
	if r.section != "" {
		if m := surefireOld().FindStringSubmatch(text); m != nil {
			t = named(maven, m[2], m[1])
			return t, m[3], t.Package != "" || looksLikeTest(t)
		}
	}
	m := surefireRecap().FindStringSubmatch(text)
	if m == nil {
		return t, "", false
	}
	t = named(maven, m[1], m[2])
	message, thrown := strings.CutPrefix(m[4], "» ")
	switch {
	case extension().MatchString(t.Name):
	case m[3] != "" || thrown:
		ok = r.section != "" || looksLikeTest(t) && message != ""
	case r.section != "":
		inSurefire := r.tool == maven || r.section == flakes
		ok = r.Failure(t) != nil || inSurefire && looksLikeTest(t) && isJavaLike(t.Name)
	}
	return t, message, ok
}

func (r *reader) mavenRerun(text string) bool {
	switch {
	case r.Open == nil:
		return r.mavenRecap(text)
	case text == "PASS":
		r.Open.Recover()
	case !r.framed:
		if m := surefireRecap().FindStringSubmatch(text); m != nil {
			text = strings.TrimPrefix(m[4], "» ")
		}
		r.Open.Write(text)
	}
	return true
}

func (r *reader) mavenGoal(text string) {
	m := failedGoal().FindStringSubmatch(text)
	switch {
	case m == nil:
		r.Problem("a maven goal failed")
	case len(r.Entries()) == 0 || m[1] != "maven-surefire" && m[1] != "maven-failsafe":
		r.Problem(m[1] + " failed in " + m[2])
	case r.failedModules <= 1:
		for _, e := range r.Entries() {
			if e.Outcome == flake.Failed {
				e.Test.Target = ":" + m[2]
			}
		}
	}
	r.finish(flake.Failed)
}
