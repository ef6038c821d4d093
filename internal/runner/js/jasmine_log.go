package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	jasmineSeed   = kit.Lazy(`Randomized with seed (\d+)\.?( \(jasmine)?`)
	jasmineTotals = kit.Lazy(`^(?:(\d+) specs?, (\d+) failures?|Executed (\d+) of \d+ specs?\b(?:.*\((\d+) FAILED\))?)`)
	// How jasmine-spec-reporter words a failure under its title.
	jasmineDashed = kit.Lazy(`^- (?:Expected |Failed: |\w*Error: |Unhandled promise)`)
)

// jasmineLog reads Jasmine's own reporters, and Karma's.
var jasmineLog = kit.LogFormat{
	Literals: kit.NumberedLiterals(
		"Randomized with seed", " spec", "FAILED", "Suite error", "Executed ", "✗ ", ") ERROR", "Incomplete: ",
	),
	FailFast: []kit.FailFast{{
		On: kit.Lazy(`\b(?:jasmine|karma)` + kit.Args +
			`--(?:fail-fast|client\.jasmine\.(?:stopOnSpecFailure|failFast))\b`),
		Off:     kit.Lazy(`(?:fail-fast|stopOnSpecFailure|failFast)=false`),
		Echo:    []string{"--fail-fast", "--client.jasmine."},
		Config:  []string{"karma.conf.*", "support/jasmine.*", "spec/support/jasmine.*"},
		Setting: kit.Lazy(`(?m)^[^/\n]*\b(?:stopOnSpecFailure|failFast)["']?: *` + kit.Value),
	}},
	FailedExit: kit.Exits(3),
	New:        func(sink kit.Sink) kit.LogReader { return &jasmineReader{reading: newReading(sink, jasmine)} },
}

type jasmineReader struct {
	reading
	karmaState
	// title may be a failure's: the next line decides.
	title string
	// ticked holds the failures of a listing, which a numbered account supersedes.
	ticked []tick
	// announced is a seed in words that RSpec and ExUnit use too.
	announced string
	// counted holds totals that may yet be followed by the seed.
	counted *kit.Totals
}

type tick struct{ title, message string }

func (r *jasmineReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	title := r.title
	if text != "" {
		r.title = ""
	}
	switch {
	case text == "":
	case strings.Contains(text, "Randomized with seed"):
		r.seedLine(text)
	case r.totals(text), r.karma(indentOf(line), text):
	case title != "" && r.confirm(title, text):
	case strings.HasPrefix(text, "✗ "), kit.StartsWithDigit(text) && numbered().MatchString(text):
		r.title, r.Open, r.Budget = text, nil, max(r.Budget, 2)
	case strings.HasPrefix(text, "Suite error"), r.counted != nil && strings.HasPrefix(text, "Incomplete: "):
		r.Problem("jasmine: " + text)
		r.follow(nil)
	case text == "Pending:", strings.HasPrefix(text, "Finished in "):
		r.Open = nil
	case text != "Stack:":
		r.trace(text)
		r.framework(text)
	}
	return r.Busy()
}

func (r *jasmineReader) confirm(heading, text string) bool {
	_, title, _ := strings.Cut(heading, " ")
	title = strings.TrimSpace(title)
	dashed := jasmineDashed().MatchString(text)
	if strings.HasPrefix(heading, "✗") {
		if (dashed || strings.HasPrefix(text, "Expected ")) && len(r.ticked) < maxFollowed {
			r.ticked = append(r.ticked, tick{untimed(title), strings.TrimPrefix(text, "- ")})
		}
		return dashed
	}
	message, labelled := strings.CutPrefix(text, "Message:")
	if !labelled && !dashed {
		return false
	}
	if dashed {
		message = text[len("- "):]
	}
	r.settle()
	r.ticked = nil
	r.follow(r.Detail(joined(jasmine, title)))
	r.Open.Write(strings.TrimSpace(message))
	return true
}

func (r *jasmineReader) seedLine(text string) {
	m := jasmineSeed().FindStringSubmatch(text)
	if m == nil {
		return
	}
	seed, signed := m[1], m[2] != ""
	if r.counted != nil && (r.announced == "" || r.announced == seed) {
		r.announced = seed
		r.settle()
		return
	}
	if r.announced != "" && r.announced != seed {
		r.Close()
	}
	r.announced = seed
	if signed || strings.Contains(strings.ToLower(text), "jasmine") {
		r.seed(seed)
	}
}

func (r *jasmineReader) totals(text string) bool {
	m := kit.MatchIf(strings.Contains(text, " spec"), jasmineTotals, text)
	if m == nil {
		return false
	}
	if m[1]+m[3] == "0" {
		r.Problem("jasmine ran no specs")
	}
	r.counted, r.Open = new(kit.Counted(kit.Number(m[1]+m[3]), kit.Number(m[2]+m[4]))), nil
	return true
}

// settle ends an invocation whose totals were seen.
func (r *jasmineReader) settle() {
	if r.counted != nil {
		r.Close()
	}
}

func (r *jasmineReader) Close() {
	for _, failure := range r.ticked {
		r.Mention(joined(jasmine, failure.title)).Write(failure.message)
	}
	if r.counted != nil || len(r.Entries()) > 0 {
		r.seed(r.announced)
	}
	r.end(r.counted)
	r.ticked, r.announced, r.counted = nil, "", nil
}
