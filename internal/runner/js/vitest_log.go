package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// vitestProject is a project's label, which loses its bars on a colour terminal.
const vitestProject = `(?:\|[^|]+\| +|[\w@/.:-]+(?: \(\w+\))? +)??`

var (
	vitestTest = kit.Lazy(`^(FAIL|[✓√×✗↓❯]) +` + vitestProject + `(` + scriptFile + `)(?::\d+:\d+)? > (.+)$`)
	vitestFile = kit.Lazy(`^(FAIL|[✓↓❯]) +` + vitestProject + `(` + scriptFile + `) +(?:\[ .* \]|` +
		`\(\d+(?: tests?\b.*)?\).*)$`)
	vitestSeed    = kit.Lazy(`^Running tests with seed "?(-?\d+)"?`)
	vitestTotals  = kit.Lazy(`^Tests +(?:no tests|\d+ \w+.*\(\d+\))$`)
	vitestStart   = kit.Lazy(`^RUN +v\d+\.\d+`)
	vitestCount   = kit.Lazy(`(\()?(\d+)`)
	vitestRemarks = kit.Lazy(`(?: \d+(?:\.\d+)?m?s| \((?:retry|repeat) x\d+\)| \d+ MB heap used)+$`)
)

var vitestLog = kit.LogFormat{
	Literals: []string{
		"FAIL ", "✓ ", "× ", "↓ ", "❯ ", "⎯⎯", "Running tests with seed", "Tests  ", "No test files found", "RUN  v",
		"Test Files ", "ERROR: Coverage for ",
	},
	FailFast: []kit.FailFast{bail("vitest", "--bail", "vitest.config.*", "vite.config.*")},
	New:      func(sink kit.Sink) kit.LogReader { return &vitestReader{reading: newReading(sink, vitest)} },
}

type vitestReader struct {
	reading
	// file heads the default reporter's list of short titles.
	file string
	// listed holds those titles, which count only if no full account follows.
	listed []flake.Test
	// suites is true in the section on files and hooks that broke.
	suites bool
	// sharing holds the failures printed in a row above one error.
	sharing []*kit.Entry
	written bool
	// files is the line that counts test files.
	files string
}

func (r *vitestReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(text, "⎯⎯"):
		r.rule(text)
	case r.summary(text), r.test(text), r.fileLine(text):
	case r.file != "" && strings.HasPrefix(text, "× "):
		if len(r.listed) < maxFollowed {
			title := vitestRemarks().ReplaceAllString(strings.TrimPrefix(text, "× "), "")
			r.listed = append(r.listed, titled(vitest, r.file, strings.Split(title, angle)))
		}
		r.follow(nil)
	case r.Budget > 0:
		r.written = true
		for _, e := range r.sharing {
			e.Write(strings.TrimPrefix(text, "→ "))
		}
	}
	return r.Busy()
}

func (r *vitestReader) rule(text string) {
	r.sharing, r.file = nil, ""
	switch {
	case strings.Contains(text, "Failed Suites"):
		r.suites = true
	case strings.Contains(text, "Failed Tests"):
		r.suites, r.listed = false, nil
	case strings.Contains(text, "Unhandled Errors"):
		r.Problem("vitest caught errors outside any test")
	}
}

func (r *vitestReader) summary(text string) bool {
	switch {
	case strings.HasPrefix(text, "Running tests with seed"):
		r.seed(kit.Group(vitestSeed(), text))
	case strings.HasPrefix(text, "No test files found"):
		r.Problem("vitest found no tests")
	case strings.HasPrefix(text, "Test Files "):
		r.sharing, r.files = nil, text
	case strings.HasPrefix(text, "Tests ") && vitestTotals().MatchString(text):
		r.finish(new(r.totals(text)))
	case strings.HasPrefix(text, "RUN ") && vitestStart().MatchString(text):
		r.Close()
		r.Start()
	case strings.HasPrefix(text, "ERROR: Coverage for "):
		r.Problem("vitest: " + text)
	default:
		return false
	}
	return true
}

// totals reads "1 failed | 2 passed (5)". What did not run is only in the last number, of tests or of files.
func (r *vitestReader) totals(tests string) kit.Totals {
	totals := kit.Counted(kit.Count(tests, "passed"), kit.Count(tests, "failed"))
	totals.Mend = withoutBail
	for _, line := range []string{tests, r.files} {
		if totals.Ran < totals.Planned {
			break
		}
		totals.Planned, totals.Ran = 0, 0
		for _, m := range vitestCount().FindAllStringSubmatch(line, -1) {
			if m[1] == "" {
				totals.Ran += kit.Number(m[2])
			} else {
				totals.Planned = kit.Number(m[2])
			}
		}
	}
	return totals
}

func (r *vitestReader) test(text string) bool {
	m := kit.MatchIf(strings.Contains(text, angle), vitestTest, text)
	if m == nil {
		return false
	}
	status, title := m[1], m[3]
	// A heading has no time, so one there is the title's own unless a person set it apart.
	if bare := vitestRemarks().ReplaceAllString(title, ""); status != "FAIL" || strings.HasSuffix(bare, " ") {
		title = strings.TrimSpace(bare)
	}
	t := titled(vitest, m[2], strings.Split(title, angle))
	if r.written || status != "FAIL" || len(r.sharing) >= maxFollowed {
		r.sharing, r.written = nil, false
	}
	r.follow(nil)
	switch status {
	case "FAIL":
		if r.suites {
			r.Problem("vitest could not run the suite " + chainID(t, angle))
		} else {
			r.sharing, r.listed = append(r.sharing, r.Detail(t)), nil
		}
	case "✓", "√":
		r.Add(t, flake.Passed).Flaky = strings.Contains(m[3], "(retry x")
	case "↓":
		r.Add(t, flake.Skipped)
	default:
		r.sharing = append(r.sharing, r.Mention(t))
	}
	return true
}

func (r *vitestReader) fileLine(text string) bool {
	m := kit.MatchIf(kit.HasPrefix(text, "FAIL ", "✓ ", "↓ ", "❯ "), vitestFile, text)
	if m == nil {
		return false
	}
	r.sharing, r.file = nil, ""
	switch m[1] {
	case "FAIL":
		if strings.HasSuffix(text, "]") {
			r.Problem("vitest could not run the suite " + m[2])
		}
	case "❯":
		r.file = m[2]
		r.follow(nil)
	}
	return true
}

func (r *vitestReader) finish(totals *kit.Totals) {
	for _, t := range r.listed {
		r.Mention(t)
	}
	r.listed, r.sharing, r.file, r.files, r.suites = nil, nil, "", "", false
	r.end(totals)
}

func (r *vitestReader) Close() { r.finish(nil) }
