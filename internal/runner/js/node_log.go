package js

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxNesting bounds the groups that are open, in a log that never closes them.
const maxNesting = 64

var (
	// Only Node gives a fraction of a millisecond. A test that never started has no time.
	nodeResult = kit.Lazy(`^([✔✖﹣⚠▶]) (.+?)(?: \((\d+\.\d+|\d+)ms\)( # .*)?)?$`)
	nodeTimed  = kit.Lazy(` \(\d+\.\d+ms\)(?: # .*)?$`)
	nodeTotal  = kit.Lazy(`^[ℹ#] (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d+)(?:\.\d+)?$`)
	nodePlace  = kit.Lazy(`^(?:test at |location: ['"])(.+\.\w+):(\d+):\d+['"]?$`)
)

var nodeLog = kit.LogFormat{
	Literals: []string{
		"✔ ", "✖ ", "▶ ", "﹣ ", "ℹ tests ", "test at ", "# Subtest: ", "not ok ", "# tests ", " coverage does not meet ",
	},
	ShowsGroups: "add --test-reporter=spec --test-reporter-destination=stdout",
	New:         func(sink kit.Sink) kit.LogReader { return &nodeReader{reading: newReading(sink, node)} },
}

// nodeGroup is a suite, or a test with subtests, whose result is still to come.
type nodeGroup struct {
	title  string
	indent int
	// holds is true once a test inside it has ended, and failed once one has failed.
	holds, failed bool
}

// nodeReader reads the spec reporter, and has tap read the other.
type nodeReader struct {
	reading
	tap      tapPoint
	open     []nodeGroup
	indented bool
	// groups holds the results of the spec reporter's groups, which it does not tell from tests.
	groups []*kit.Entry
	counts map[string]int
	// counted waits for the accounts of the failures, which follow it.
	counted *kit.Totals
	// accounts is true among those, and place is where the next one's test is.
	accounts bool
	place    flake.Test
}

func (r *nodeReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	switch {
	case r.tapLine(text), r.total(text):
	case text == "✖ failing tests:":
		r.accounts = true
		r.follow(nil)
	case strings.HasPrefix(text, "test at ") && nodePlace().MatchString(text):
		r.accounts, r.place = true, placeIn(text)
		r.follow(nil)
	case r.specLine(indentOf(line), text):
	case kit.HasPrefix(text, "ℹ Error: ", "# Error: ") && strings.Contains(text, " coverage does not meet "):
		r.Problem("node: " + strings.TrimLeft(text, "ℹ# "))
	default:
		r.Open.Write(text)
	}
	return r.Busy()
}

func placeIn(text string) flake.Test {
	m := nodePlace().FindStringSubmatch(text)
	file := strings.TrimPrefix(strings.ReplaceAll(m[1], `\\`, `\`), "file://")
	return flake.Test{File: slashed(file), Line: kit.Number(m[2])}
}

func (r *nodeReader) total(text string) bool {
	m := kit.MatchIf(kit.HasPrefix(text, "ℹ ", "# "), nodeTotal, text)
	if m == nil {
		return false
	}
	if m[1] == "tests" {
		r.begin()
		r.counts = map[string]int{}
	}
	if r.follow(nil); r.counts == nil {
		return true
	}
	r.counts[m[1]] = kit.Number(m[2])
	// Other producers of TAP count tests too, but give no duration.
	if m[1] == "duration_ms" {
		r.counted = new(kit.Counted(r.counts["pass"], r.counts["fail"]+r.counts["cancelled"]))
		if r.counts["tests"] == 0 {
			r.Problem("node found no tests")
		}
	}
	return true
}

// begin ends the invocation before, at a line that must be another's.
func (r *nodeReader) begin() {
	if r.counted != nil {
		r.Close()
	}
}

func (r *nodeReader) specLine(indent int, text string) bool {
	m := kit.MatchIf(kit.HasPrefix(text, "✔ ", "✖ ", "﹣ ", "⚠ ", "▶ "), nodeResult, text)
	if m == nil {
		return false
	}
	symbol, title, timed := m[1], m[2], m[3] != ""
	switch known := nodeTimed().MatchString(text) || r.Started(); {
	case symbol == "▶" && !timed:
		r.begin()
		r.push(title, indent)
	case r.accounts && symbol != "✔" && (r.place.File != "" || timed && r.Failure(joined(node, title)) != nil):
		r.account(title, symbol == "✖" && m[4] == "")
	case !known, !timed && len(r.open) == 0, r.counted != nil && !nodeTimed().MatchString(text):
		return false
	default:
		r.begin()
		r.listed(indent, symbol, title, m[4]).Seconds = kit.Seconds(m[3]) / 1000
	}
	return true
}

func (r *nodeReader) push(title string, indent int) {
	if len(r.open) < maxNesting {
		r.open = append(r.open, nodeGroup{title: title, indent: indent})
	}
	r.follow(nil)
}

// listed records a result of the spec reporter's listing.
func (r *nodeReader) listed(indent int, symbol, title, directive string) *kit.Entry {
	// In a log that has kept its indentation, a heading with nothing under it was some other program's line.
	r.indented = r.indented || indent > 0
	if r.indented {
		r.open = slices.DeleteFunc(r.open, func(g nodeGroup) bool { return !g.holds && g.indent >= indent })
	}
	last := kit.Last(r.open)
	closes := last.title == title && last.holds && indent <= last.indent
	outcome := flake.Passed
	switch {
	case directive != "", symbol == "﹣", symbol == "⚠":
		outcome = flake.Skipped
	case symbol == "✖", symbol == "▶" && last.failed:
		outcome = flake.Failed
	}
	e := r.result(title, outcome, closes)
	if closes {
		r.groups = append(r.groups, e)
	}
	if outcome == flake.Skipped {
		e.Reason = strings.TrimPrefix(directive, " # ")
	}
	return e
}

// result records the end of a test, which may close the open group.
func (r *nodeReader) result(title string, outcome flake.Outcome, closes bool) *kit.Entry {
	var own nodeGroup
	if closes {
		own, r.open = kit.Last(r.open), r.open[:len(r.open)-1]
	}
	var titles []string
	for i := range r.open {
		titles = append(titles, r.open[i].title)
		r.open[i].holds, r.open[i].failed = true, r.open[i].failed || outcome == flake.Failed
	}
	e := r.Add(titled(node, "", append(titles, title)), outcome)
	e.Inherited = own.failed && outcome == flake.Failed
	if len(titles) == 0 && !own.holds && scriptPath().MatchString(title) {
		// A file stands in for its tests if it has none, or did not load.
		if e.Outcome = ""; outcome == flake.Failed {
			r.Problem("node could not run " + title)
		}
	}
	if r.follow(nil); outcome == flake.Failed {
		r.follow(e)
	}
	return e
}

// account starts the text of a failure in the list at the end, which gives no groups.
func (r *nodeReader) account(title string, failed bool) {
	place := r.place
	r.place = flake.Test{}
	if r.follow(nil); !failed {
		return
	}
	awaited := func(e *kit.Entry) bool { return e.Outcome == flake.Failed && !e.Detailed }
	e := cmp.Or(r.Find(title, func(e *kit.Entry) bool { return awaited(e) && !e.Inherited }), r.Find(title, awaited))
	switch {
	case e == nil && scriptPath().MatchString(title):
		r.Problem("node could not run " + title)
		return
	case e == nil:
		e = r.Add(joined(node, title), flake.Failed)
	case e.Inherited:
		r.ownFailure(e)
	}
	e.Clear()
	e.Test.File, e.Test.Line, e.Detailed = place.File, place.Line, true
	r.follow(e)
}

// ownFailure notes that a group failed by itself too. A gate would take that for the failure of a test inside.
func (r *nodeReader) ownFailure(e *kit.Entry) {
	e.Inherited = false
	r.Problem("node: " + strings.Join(kit.Titles(e.Test), angle) + " failed apart from the tests inside it")
}

func (r *nodeReader) Close() {
	r.endPoint()
	// Only the totals show whether any group was a test. A suite counts as a run only if it failed by itself.
	if r.counted == nil || r.counts["suites"] >= len(r.groups) {
		for _, e := range r.groups {
			if e.Outcome != flake.Failed || e.Inherited {
				e.Outcome = ""
			}
		}
	}
	r.end(r.counted)
	*r = nodeReader{reading: r.reading}
}
