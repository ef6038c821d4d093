package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// declaredRetry is how test frameworks and their plugins are told to try a test again.
	declaredRetry = kit.Lazy(`(?i)(?:@|\[|\bmark\.)(?:\w+\.)*(?:flaky|retry|rerun|RepeatedIfExceptions)\w*|` +
		`\b(?:retryTimes|retries|FlakeAttempts)\(|\b(?:retry|retries|reruns)\s*:\s*[1-9]|\bflaky\s*=\s*true`)
	// countedLoop goes round a fixed number of times.
	countedLoop = kit.Lazy(`\bfor\b[^\n]*(?:\brange\b\s*\(?\s*(?:\d|(?i:\w*(?:attempt|tries)))|\+\+|\+= ?1|\d\.\.)|` +
		`\.times\b|\b(?:for|while)\b[^\n]*(?i:attempt|retr|tries)`)
	leavesLoop = kit.Lazy(`\b(?:return|break|continue)\b`)
	waits      = kit.Lazy(`(?i)sleep|wait\w*\(|time\.After|setTimeout|delay|tick`)
	namesRetry = kit.Lazy(`(?i)attempt|retr[yi]|\btries\b`)
	swallows   = kit.Lazy(`\bexcept\s+\(?(?:AssertionError|Exception|BaseException)|\bexcept:|\bcatch\b|\brescue\b`)
	checks     = kit.Lazy(`(?i)assert|require|expect|should|must|verify|check|refute|` +
		`fatal|fail|panic|raise|throw|\.error`)
	emptiedEarly = kit.Lazy(`(?m)\A[^\n]*[{:]\s*\n\s*return;?\s*$`)
)

// Hides says how a change hides a test's failure, in words that follow "the change", or "" if nothing shows that it
// does. Each test must be resolved in its own project.
func Hides(before, after kit.Project, was, now flake.Test) (string, error) {
	oldMarks, err := Marks(before, was)
	if err != nil {
		return "", err
	}
	newMarks, err := Marks(after, now)
	if err != nil {
		return "", err
	}
	added := func(remedy flake.Remedy) bool {
		is := func(m kit.Mark) bool { return m.Remedy == remedy }
		return len(list.Filter(newMarks, is)) > len(list.Filter(oldMarks, is))
	}
	old, changed := textOf(before, was), textOf(after, now)
	switch {
	case added(flake.Quarantine):
		return "skips the test", nil
	case added(flake.Pin):
		return "pins the test's seed", nil
	case changed.retries(old):
		return "wraps the test in a retry", nil
	case changed.emptied(old):
		return "takes the checks out of the test", nil
	}
	return "", nil
}

// Body returns a resolved test's code, without comments or the insides of strings.
func Body(p kit.Project, t flake.Test) string { return textOf(p, t).body }

// Retries reports whether a resolved test's source has a framework try it again when it fails.
func Retries(p kit.Project, t flake.Test) bool {
	return declaredRetry().MatchString(textOf(p, t).around)
}

// MayFail reports whether a line of source could be where a test failed.
func MayFail(line string) bool { return checks().MatchString(line) }

// testText is a test's code, without comments or the insides of strings.
type testText struct {
	// body is from its declaration on. around is that, its decorators, and all of the file that is in no other test.
	body, around string
}

func textOf(p kit.Project, t flake.Test) testText {
	src, err := p.Open(t.File)
	if err != nil {
		return testText{} // Marks has just read it.
	}
	lines := strings.Split(src.Code, "\n")
	_, end := extent(lines, t.Line)
	body := strings.Join(lines[min(max(0, t.Line-1), end):end], "\n")
	others, _ := List(p, t) // Without them, the whole file is around the test.
	around := slices.Clone(lines)
	for _, other := range others {
		if from, to := extent(lines, other.Line); other.File == t.File && (t.Line <= from || t.Line > to) {
			clear(around[from:to])
		}
	}
	return testText{body, strings.Join(around, "\n")}
}

// extent returns the lines, from 0, of what is declared on a line and its decorators. It goes by indentation.
func extent(lines []string, line int) (from, to int) {
	if line < 1 || line > len(lines) {
		return 0, 0
	}
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	for from = line - 1; from > 0 && kit.HasPrefix(strings.TrimSpace(lines[from-1]), "@", "[", "#["); {
		from--
	}
	declared := !kit.HasPrefix(strings.TrimSpace(lines[line-1]), "@", "[", "#[")
	for to = line; to < len(lines); to++ {
		text := strings.TrimSpace(lines[to])
		if text == "" || indent(lines[to]) > indent(lines[line-1]) || kit.HasPrefix(text, ")", "{") {
			continue
		}
		if declared {
			break
		}
		declared = !kit.HasPrefix(text, "@", "[", "#[")
	}
	return from, to
}

// retries is true if the test has gained a framework's retry, or a loop that gives it more than one chance.
func (t testText) retries(old testText) bool {
	return gained(declaredRetry, old.around, t.around) || t.retryLoops() > old.retryLoops()
}

// retryLoops counts the loops of a fixed length that can be left early. One that waits for something is a mend, and
// the return of a function inside one leaves no loop.
func (t testText) retryLoops() (n int) {
	lines := strings.Split(t.body, "\n")
	for i, line := range lines {
		if !countedLoop().MatchString(line) {
			continue
		}
		_, end := extent(lines, i+1)
		loop := strings.Join(lines[i:end], "\n")
		plain := !waits().MatchString(loop) && !kit.Contains(loop, "func(", "=>", "function")
		if leavesLoop().MatchString(loop) && (plain || namesRetry().MatchString(loop) || swallows().MatchString(loop)) {
			n++
		}
	}
	return n
}

func (t testText) emptied(old testText) bool {
	_, oldRest, _ := strings.Cut(old.body, "\n")
	_, rest, _ := strings.Cut(t.body, "\n")
	// A test may check by way of a helper, with any name.
	lostChecks := MayFail(oldRest) && !MayFail(rest) && strings.Count(rest, "(") < strings.Count(oldRest, "(")
	return lostChecks || gained(emptiedEarly, old.body, t.body)
}

func gained(pattern func() *regexp.Regexp, before, after string) bool {
	return len(pattern().FindAllStringIndex(after, -1)) > len(pattern().FindAllStringIndex(before, -1))
}
