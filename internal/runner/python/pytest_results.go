package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const statusWord = `(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN|SUBFAIL(?:ED)?|xfail|FAIL)`

var (
	// statusFirst is a line of the summary, or pytest-xdist's progress. PyTorch adds a duration.
	statusFirst = kit.Lazy(`^(\[gw\d+\] +(?:\[[ \d%/]+\] +)?)?(?:[(\[].*?[)\]] )??` + statusWord +
		`(?:\(.*?\)|\[.*?\])?:? +(?:\[[\d.]+s\] +)?(\S*\.py::.*)$`)
	// statusLast ends verbose progress; captured output may have pushed it to a line of its own.
	statusLast = kit.Lazy(`(?:^|\s)` + statusWord + `(?: ?\((.*)\))?(?: +\[[\d.]+s\])?(?: +\[[ \d%/]+\])?$`)
	// sugarStatus is pytest-sugar's verbose progress.
	sugarStatus   = kit.Lazy(`^([✓⨯])(?:\s|$)`)
	crashedWorker = kit.Lazy(`crashed while running ['"](.+\.py::.+)['"]`)
)

// splitNode takes the node id off the front of a line. Its parameters may hold
// spaces, brackets and " - ", so they end at the first "]" that leaves them
// balanced or, failing that, at the first that a space follows.
func splitNode(line string) (t flake.Test, rest string, ok bool) {
	end := strings.IndexAny(line, " [")
	if end < 0 {
		end = len(line)
	}
	if open := end; open < len(line) && line[open] == '[' {
		depth := 0
		for i := open; i < len(line); i++ {
			if line[i] == '[' {
				depth++
			}
			if line[i] != ']' {
				continue
			}
			depth--
			if i+1 < len(line) && line[i+1] != ' ' && line[i+1] != '@' {
				continue
			}
			if depth <= 0 || end == open {
				end = i + 1
			}
			if depth <= 0 {
				break
			}
		}
	}
	t, ok = parsePytest(line[:end])
	rest = line[end:]
	if strings.HasPrefix(rest, "@") {
		_, rest = cutBefore(rest, " ")
	}
	return t, strings.TrimSpace(rest), ok
}

// result reads a line that gives a test's id or outcome.
func (r *pytestReader) result(line string) bool {
	if !strings.Contains(line, ".py::") {
		return r.running != nil && r.lateStatus(line)
	}
	if t, rest, ok := splitNode(line); ok {
		if r.section != "" && !strings.HasSuffix(r.section, "summary info") {
			return true // Warnings and durations list ids too.
		}
		r.running = &t
		if r.lateStatus(rest) {
			return true
		}
		return !isCrash(rest)
	}
	if first := line[0]; 'a' <= first && first <= 'z' && first != 'x' {
		return false // Only xfail starts in lower case, and the pattern is slow.
	}
	m := statusFirst().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	t, rest, ok := splitNode(m[3])
	switch {
	case !ok:
		return false
	case m[1] != "":
		r.progress(t, m[2], "")
	default:
		r.summary(t, m[2], strings.TrimPrefix(rest, "- "))
	}
	return true
}

// lateStatus gives the running test the outcome that ends a line.
func (r *pytestReader) lateStatus(text string) bool {
	// The commonest line needs no pattern.
	if first, _, _ := strings.Cut(text, " "); first == "PASSED" {
		r.progress(*r.running, first, "")
	} else if m := statusLast().FindStringSubmatch(text); m != nil && r.isStatus(text, m[1]) {
		r.progress(*r.running, m[1], m[2])
	} else if m := sugarStatus().FindStringSubmatch(text); m != nil {
		r.progress(*r.running, map[string]string{"✓": "PASSED", "⨯": "FAILED"}[m[1]], "")
	} else {
		return false
	}
	return true
}

// isStatus reports whether a word is a status. After a test's own output, only the commonest are believed.
func (r *pytestReader) isStatus(text, word string) bool {
	return strings.HasPrefix(text, word) || r.open && (word == "PASSED" || word == "FAILED")
}

func outcomeOf(status string) flake.Outcome {
	switch status {
	case "PASSED", "XPASS":
		return flake.Passed
	case "SKIPPED", "XFAIL", "xfail":
		return flake.Skipped
	}
	return flake.Failed
}

func sameNode(a, b flake.Test) bool {
	return a.File == b.File && a.Params == b.Params && slices.Equal(a.Suite, b.Suite)
}

// progress records an outcome printed while tests run. A retry, a subtest and
// an error in teardown each add a line to the same run.
func (r *pytestReader) progress(t flake.Test, status, reason string) {
	r.open, r.verbose, r.running = true, true, nil
	outcome := outcomeOf(status)
	e := r.run.Find(t.Name, func(e *kit.Entry) bool {
		return (e.Reason == unfinished || status == "ERROR") && sameNode(e.Test, t)
	})
	switch {
	case e == nil:
		e = r.run.Add(t, outcome)
		e.Listed = true
	case outcome == flake.Passed && e.Flaky, outcome == flake.Failed:
		e.Outcome = outcome
	}
	if outcome == flake.Failed && status != "RERUN" {
		r.shown++
	}
	e.Reason = ""
	switch {
	case status == "RERUN":
		e.Flaky, e.Reason = true, unfinished
	case strings.HasPrefix(status, "SUB"):
		e.Reason = unfinished
	case e.Outcome == flake.Skipped:
		e.Reason = reason
	}
	if r.dump != nil {
		r.settleDump(e, t, outcome)
	}
}

// settleDump gives a dump of stacks to the failure that it may explain.
func (r *pytestReader) settleDump(e *kit.Entry, t flake.Test, outcome flake.Outcome) {
	d, shown := r.dump, r.dumpShows(t)
	mayBeIts := shown || d.during == nil || d.during.Name == t.Name || len(d.stack) == 0
	if outcome == flake.Failed && mayBeIts {
		e.Explain(d.text.Take())
		r.dump = nil
	} else if shown {
		r.dump = nil // The test was only slow.
	}
}

func (r *pytestReader) dumpShows(t flake.Test) bool {
	_, ok := r.dump.stack.of(t.Name)
	return ok
}

// unfinished stands in an entry's Reason while more lines about it are due.
const unfinished = "\x00"

// settle clears what only mattered while reading.
func settle(entries []*kit.Entry) {
	for _, e := range entries {
		if e.Reason == unfinished {
			e.Reason = ""
		}
		e.Flaky = e.Flaky && e.Outcome == flake.Passed
	}
}

// summary records a line of the short summary, which may repeat progress or name a block.
func (r *pytestReader) summary(t flake.Test, status, message string) {
	r.endBlock()
	r.open, r.running = true, nil
	outcome := outcomeOf(status)
	if r.verbose && outcome != flake.Failed {
		return
	}
	e := r.run.Find(t.Name, func(e *kit.Entry) bool { return e.Listed && sameNode(e.Test, t) })
	if e == nil && outcome == flake.Failed {
		e = r.findByTitle(t, func(e *kit.Entry) bool { return !e.Listed })
	}
	if e == nil {
		e = r.run.Add(t, outcome)
		// A retried test that is not listed as failed passed in the end.
		if status == "RERUN" {
			e.Recover()
		}
	}
	e.Test, e.Listed = t, true
	if outcome == flake.Failed && status != "RERUN" {
		e.Outcome = flake.Failed
		if r.listed++; e.Text() == "" {
			e.Explain(message)
		}
	}
}

// findByTitle finds the entry that a block's title could mean, preferring one in the same file.
func (r *pytestReader) findByTitle(t flake.Test, fits func(*kit.Entry) bool) *kit.Entry {
	sameSuite := func(e *kit.Entry) bool { return slices.Equal(e.Test.Suite, t.Suite) }
	agrees := func(e *kit.Entry) bool {
		params := e.Test.Params == t.Params || e.Test.Params == "" || t.Params == ""
		return params && (sameSuite(e) || len(e.Test.Suite) == 0 || len(t.Suite) == 0)
	}
	found := list.Filter(r.run.Named(t.Name), func(e *kit.Entry) bool { return fits(e) && agrees(e) })
	found = kit.Prefer(found, func(e *kit.Entry) bool { return e.Test.Params == t.Params && sameSuite(e) })
	return cmp.Or(kit.Prefer(found, func(e *kit.Entry) bool { return sameNode(e.Test, t) })...)
}
