package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// The file may come after a project's display name, and before its time and heap size.
	jestHeader = kit.Lazy(`^(?:PASS|FAIL) +(?:\S.*? +)??(` + scriptFile + `)(?: \([^()]*\))*$`)
	jestSeed   = kit.Lazy(`^Seed: +(-?\d+)$`)
	jestTotals = kit.Lazy(`^Tests: +(?:\d+ \w+, )*\d+ total$`)
	jestFiles  = kit.Lazy(`(\d+) total$`)
	jestNotice = kit.Lazy(`^(?:Console$|Validation (?:Error|Warning)|Deprecation Warning|Multiple configs|` +
		`process\.exit called|Cannot log after|Invalid )`)
)

var jestLog = kit.LogFormat{
	Literals: []string{
		"FAIL ", "PASS ", "● ", "✕ ", "Seed: ", "Tests: ", "No tests found, exiting", "Test Suites: ", "Jest: ",
	},
	FailFast: []kit.FailFast{bail("jest", "--bail|-b", "jest.config.*", "package.json")},
	New:      func(sink kit.Sink) kit.LogReader { return &jestReader{reading: newReading(sink, jest)} },
}

type jestReader struct {
	reading
	file string
	// listing is true between a file's header and its first failure.
	listing bool
	suites  outline
	// bullet is a lone title, which is a test only if an error follows.
	bullet string
	// announced is a seed line, which is Jest's only if its totals follow.
	announced string
	// files is the line that counts test files, which shows whether all ran.
	files string
}

func (r *jestReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	switch {
	case text == "":
		r.Open.Write("")
	case r.header(text), r.summary(text):
	case strings.HasPrefix(text, "● "):
		r.failure(strings.TrimPrefix(text, "● "))
	case r.result(indentOf(line), text):
	case r.bullet != "":
		if scriptError().MatchString(text) {
			r.follow(r.Detail(titled(jest, "", []string{r.bullet})))
			r.trace(text)
		}
		r.bullet = ""
	case r.listing:
		r.suites.heading(indentOf(line), text)
	default:
		r.trace(text)
	}
	return r.Busy()
}

func (r *jestReader) header(text string) bool {
	if !kit.HasPrefix(text, "PASS ", "FAIL ") {
		return false
	}
	r.file, r.listing, r.suites, r.Open = "", false, nil, nil
	if m := jestHeader().FindStringSubmatch(text); m != nil && !strings.Contains(text, angle) {
		r.file, r.listing = m[1], true
		r.Start()
		r.follow(nil)
	}
	return true
}

func (r *jestReader) summary(text string) bool {
	switch {
	case strings.HasPrefix(text, "Seed:"):
		m := jestSeed().FindStringSubmatch(text)
		if m == nil {
			return false
		}
		r.announced = m[1]
		r.follow(nil)
	case strings.HasPrefix(text, "Test Suites:"), text == "Summary of all failing tests":
		r.listing, r.files = false, text
		r.follow(nil)
	case strings.HasPrefix(text, "Tests:") && jestTotals().MatchString(text):
		r.finish(text)
	case strings.HasPrefix(text, "Jest: ") && strings.Contains(text, " threshold "):
		r.Problem(text)
	case strings.HasPrefix(text, "No tests found, exiting"):
		r.Problem("jest found no tests")
	default:
		return false
	}
	return true
}

func (r *jestReader) finish(tests string) {
	totals := kit.Counted(kit.Count(tests, "passed"), kit.Count(tests, "failed"))
	if m := jestFiles().FindStringSubmatch(r.files); m != nil {
		totals.Planned, totals.Ran = kit.Number(m[1]), kit.Count(r.files, "passed", "failed", "skipped")
		totals.Mend = withoutBail
	}
	r.seed(r.announced)
	r.file, r.listing, r.announced, r.files = "", false, "", ""
	r.end(&totals)
}

func (r *jestReader) failure(title string) {
	r.listing, r.bullet = false, ""
	r.follow(nil)
	switch {
	case strings.HasPrefix(title, "Test suite failed to run"):
		r.Problem(strings.TrimSpace("jest could not run the suite " + r.file))
	case title[0] == ' ' || jestNotice().MatchString(title):
	case r.file != "" || strings.Contains(title, chevron):
		r.follow(r.Detail(titled(jest, r.file, strings.Split(title, chevron))))
	default:
		r.bullet = title
	}
}

// result reads a line of the verbose listing. Windows has symbols of its own.
func (r *jestReader) result(indent int, text string) bool {
	crosses := []string{"✕ "}
	if r.listing {
		crosses = append(crosses, "× ")
	}
	if title, ok := cutSymbol(text, crosses...); ok && r.Open == nil {
		chain, _ := r.suites.around(indent, untimed(title))
		r.Mention(titled(jest, r.file, chain))
		r.follow(nil)
		return true
	}
	outcome := flake.Passed
	title, ok := cutSymbol(text, "✓ ", "√ ")
	if !ok {
		outcome = flake.Skipped
		title, ok = cutSymbol(text, "○ skipped ", "✎ todo ")
	}
	if !ok || !r.listing {
		return false
	}
	// Without its suites, a pass could be credited to a namesake.
	if chain, whole := r.suites.around(indent, untimed(title)); whole {
		r.Add(titled(jest, r.file, chain), outcome)
	}
	r.follow(nil)
	return true
}

func (r *jestReader) Close() {
	if len(r.Entries()) > 0 {
		r.seed(r.announced)
	}
	r.reading.Close()
}
