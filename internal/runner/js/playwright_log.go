package js

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	playwrightLine    = kit.Lazy(`^(?:(\d+\))|([✘✗x✓-]|ok)(?: +\d+)?)? *((?:\[[^\]]*\] › )?` + scriptFile + `:\d+:\d+ › .+)$`)
	playwrightRemarks = kit.Lazy(`(?: \(retry #\d+\)| \(repeat:\d+\)| \(\d+(?:\.\d+)?(?:ms|s|m|h)\)| *─+| =+)+$`)
	playwrightSection = kit.Lazy(`^\d+ (failed|flaky|interrupted|skipped|did not run|passed)(?: \([\d.]+m?[smh]\))?$`)
	playwrightStart   = kit.Lazy(`^Running \d+ tests? using \d+ workers?(?:.*shuffle seed (\d+))?`)
)

func playwrightLog() kit.LogFormat {
	return kit.LogFormat{
		Literals: []string{chevron, " using ", " failed", " flaky", " passed ("},
		New: func(sink kit.Sink) kit.LogReader {
			return &playwrightReader{reading: newReading(sink, playwright), failures: map[string]*kit.Entry{}}
		},
	}
}

type playwrightReader struct {
	reading
	// section is the heading in the closing summary.
	section string
	// failures is keyed by project, file and line.
	failures map[string]*kit.Entry
}

func (r *playwrightReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	switch {
	case strings.Contains(text, chevron) && r.test(text):
	case strings.HasPrefix(text, "Running ") && playwrightStart().MatchString(text):
		r.finish(flake.NotRun)
		r.seed(playwrightStart().FindStringSubmatch(text)[1])
	case text != "" && text[0] >= '0' && text[0] <= '9' && playwrightSection().MatchString(text):
		r.section = playwrightSection().FindStringSubmatch(text)[1]
		r.follow(nil)
		if r.section == "passed" {
			r.finish(verdict(len(r.failures) > 0))
		}
	case strings.HasPrefix(text, "Retry #"), strings.HasPrefix(text, "attachment #"):
		r.open = nil
	default:
		r.open.Write(text)
	}
	return r.busy()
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
			recovered(r.failure(t, false))
		} else {
			r.Add(t, flake.Passed)
		}
	case m[2] == "-":
		r.Add(t, flake.Skipped)
	case m[2] != "", r.section == "failed":
		r.failure(t, false)
	case r.section == "flaky":
		recovered(r.failure(t, false))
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
	if len(r.failures) >= 10*patience {
		clear(r.failures)
	}
	r.failures[key] = r.Mention(t)
	return r.failures[key]
}

func recovered(e *kit.Entry) { e.Outcome, e.Flaky = flake.Passed, true }

func (r *playwrightReader) finish(outcome flake.Outcome) {
	clear(r.failures)
	r.section = ""
	r.end(outcome)
}
