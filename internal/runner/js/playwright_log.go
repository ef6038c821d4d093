package js

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	playwrightLine = kit.Lazy(`^(?:(\d+\))|([✘✗x✓-]|ok)(?: +\d+)?)? *` +
		`((?:\[[^\]]*\] › )?` + scriptFile + `:\d+:\d+ › .+)$`)
	playwrightRemarks = kit.Lazy(`(?: \(retry #\d+\)| \(repeat:\d+\)| \(\d+(?:\.\d+)?(?:ms|s|m|h)\)| *─+| =+)+$`)
	playwrightSection = kit.Lazy(`^(\d+) (failed|flaky|interrupted|skipped|did not run|passed)(?: \([\d.]+m?[smh]\))?$`)
	playwrightStart   = kit.Lazy(`^Running (\d+) tests? using \d+ workers?(?:.*shuffle seed (\d+))?`)
)

var playwrightLog = kit.LogFormat{
	Literals: []string{
		chevron, " using ", " failed", " flaky", " passed (", " skipped", " did not run", " not a part of any test",
	},
	New: func(sink kit.Sink) kit.LogReader {
		return &playwrightReader{reading: newReading(sink, playwright), failures: map[string]*kit.Entry{}}
	},
}

type playwrightReader struct {
	reading
	// section is the heading in the closing summary.
	section string
	// planned is how many tests were announced, and counted what the summary has said so far.
	planned int
	counted *kit.Totals
	// failures is keyed by project, file and line.
	failures map[string]*kit.Entry
}

func (r *playwrightReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	switch {
	case strings.Contains(text, chevron) && r.test(text):
	case strings.HasPrefix(text, "Running ") && playwrightStart().MatchString(text):
		m := playwrightStart().FindStringSubmatch(text)
		r.Close()
		r.Start()
		r.seed(m[2])
		r.planned = kit.Number(m[1])
	case kit.StartsWithDigit(text) && playwrightSection().MatchString(text):
		m := playwrightSection().FindStringSubmatch(text)
		r.count(kit.Number(m[1]), m[2])
	case strings.Contains(text, " not a part of any test"):
		r.Problem("playwright: " + text)
	case kit.HasPrefix(text, "Retry #", "attachment #"):
		r.Open = nil
	default:
		r.Open.Write(text)
	}
	return r.Busy()
}

// count starts a section of the summary. The passes come last.
func (r *playwrightReader) count(n int, section string) {
	r.section = section
	r.follow(nil)
	if r.counted == nil {
		r.counted = &kit.Totals{
			Outcome: flake.Passed, Planned: r.planned,
			Mend: "run it without -x and --max-failures; a test in a serial group needs mode skip",
		}
	}
	if section != "interrupted" && section != "did not run" {
		r.counted.Ran += n
	}
	switch section {
	case "failed":
		r.counted.Outcome, r.counted.Failed = flake.Failed, n
	case "passed":
		r.Close()
	}
}

func (r *playwrightReader) test(text string) bool {
	m := playwrightLine().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	t, _ := parsePlaywright(m[3])
	r.follow(nil)
	switch {
	case m[1] != "", m[2] == "" && r.section == "" && strings.HasSuffix(text, "─"):
		r.section = ""
		r.follow(r.failure(t, true))
	case m[2] == "✓" || m[2] == "ok":
		if strings.Contains(text, "(retry #") {
			r.failure(t, false).Recover()
		} else {
			r.Add(t, flake.Passed)
		}
	case m[2] == "-":
		r.Add(t, flake.Skipped)
	case m[2] != "":
		r.failure(t, false)
	case r.section == "failed":
		r.failure(t, false)
		r.counted.Named++
	case r.section == "flaky":
		r.failure(t, false).Recover()
	case r.section == "interrupted":
		r.failure(t, false).Outcome = flake.NotRun
	}
	return true
}

// failure finds or adds a test's entry. The heading of a failure may have
// the failed step after the test's own titles, so the shorter chain wins.
func (r *playwrightReader) failure(t flake.Test, heading bool) *kit.Entry {
	key := t.Params + "\x00" + t.File + "\x00" + strconv.Itoa(t.Line)
	id := playwrightID(t) + chevron
	if e := r.failures[key]; e != nil {
		known := playwrightID(e.Test) + chevron
		if strings.HasPrefix(known, id) && !heading {
			e.Test = t
		}
		if strings.HasPrefix(known, id) || strings.HasPrefix(id, known) {
			return e
		}
	}
	if len(r.failures) >= 10*maxFollowed {
		clear(r.failures)
	}
	r.failures[key] = r.Mention(t)
	return r.failures[key]
}

func (r *playwrightReader) Close() {
	// Other tools' lines read like a summary too.
	if r.Started() {
		r.end(r.counted)
	}
	clear(r.failures)
	r.section, r.planned, r.counted = "", 0, nil
}
