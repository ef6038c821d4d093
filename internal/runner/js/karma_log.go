package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// karmaBrowser is a browser as Karma names it: product, version, system.
const karmaBrowser = `[A-Z][A-Za-z ]{1,30}? \d+(?:\.\d+)* \([^()]{1,60}(?:\([^()]*\))?\)`

var (
	karmaFailure  = kit.Lazy(`^(?:.*secs?\) ?)?` + karmaBrowser + ` (\S.*) FAILED$`)
	karmaProgress = kit.Lazy(`^` + karmaBrowser + `: Executed (\d+) of (\d+)(.*)$`)
	karmaBroken   = kit.Lazy(`^` + karmaBrowser + ` ERROR$`)
	karmaSkipped  = kit.Lazy(`\(skipped \d+\)`)
	karmaAlone    = kit.Lazy(`^` + karmaBrowser + `$`)
	// The debug page's console, where the word comes first.
	karmaDebug = kit.Lazy(`^(?:(?:debug|context)\.js:\d+ )?FAILED (\S+ \S.*)$`)
	debugLine  = kit.Lazy(`^(?:debug|context)\.js:\d+ `)
)

// karmaState is what the Jasmine reader keeps for Karma's reporters.
type karmaState struct {
	// debugged is a title from the debug page, until the next line confirms it.
	debugged string
	// recap is true under karma-mocha-reporter's "FAILED TESTS:".
	recap    bool
	headings outline
}

func underKarma(t flake.Test) flake.Test {
	t.Wrapper = karma
	return t
}

// karma reads a line of Karma's, and reports whether it was one.
func (r *jasmineReader) karma(indent int, text string) bool {
	r.confirmDebugged(text)
	switch {
	case r.Open != nil && debugLine().MatchString(text) && !strings.Contains(text, "FAILED "):
		if _, message, _ := strings.Cut(text, " "); !strings.HasPrefix(message, "Skipped ") {
			r.Open.Write(message)
		}
	case strings.Contains(text, "FAILED") && r.karmaFailed(text):
	case strings.Contains(text, ": Executed ") && r.karmaCount(text):
	case strings.HasSuffix(text, ") ERROR") && karmaBroken().MatchString(text):
		r.Problem("karma: an error outside any spec stopped " + strings.TrimSuffix(text, " ERROR"))
		r.follow(nil)
	case r.recap && r.Budget > 0:
		return r.karmaRecap(indent, text)
	default:
		return false
	}
	return true
}

// confirmDebugged starts on the debug page's failure, if the line after its title is one's.
func (r *jasmineReader) confirmDebugged(text string) {
	title := r.debugged
	r.debugged = ""
	expected := strings.HasPrefix(text, "Expected ") && strings.Contains(text, " to ")
	if title != "" && (expected || debugLine().MatchString(text)) {
		r.follow(r.Detail(underKarma(joined(jasmine, title))))
	}
}

func (r *jasmineReader) karmaFailed(text string) bool {
	if text == "FAILED TESTS:" {
		r.recap, r.headings, r.ticked = true, nil, nil
		r.follow(nil)
		return true
	}
	if m := karmaFailure().FindStringSubmatch(text); m != nil {
		r.settle()
		r.ticked = nil
		r.follow(r.Detail(underKarma(joined(jasmine, m[1]))))
		return true
	}
	if m := karmaDebug().FindStringSubmatch(text); m != nil && !strings.Contains(text, "::") {
		r.debugged, r.Open, r.Budget = m[1], nil, max(r.Budget, 2)
		return true
	}
	return false
}

// karmaCount reads the progress line, which has two times once the run is over.
func (r *jasmineReader) karmaCount(text string) bool {
	m := karmaProgress().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	r.Open = nil
	if strings.Contains(m[3], "DISCONNECTED") {
		r.Problem("karma: the browser disconnected")
	}
	r.Start()
	if m[1] == m[2] || karmaSkipped().MatchString(m[3]) && !strings.Contains(m[3], "(0 secs /") {
		r.counted = new(kit.Counted(kit.Number(m[1]), kit.Count(strings.ReplaceAll(m[3], "(", " "), "FAILED")))
	}
	return true
}

func (r *jasmineReader) karmaRecap(indent int, text string) bool {
	if title, ok := cutSymbol(text, "✖ ", "× ", "✗ "); ok {
		chain, _ := r.headings.around(indent, title)
		r.follow(r.Detail(underKarma(titled(jasmine, "", chain))))
		return true
	}
	if !scriptError().MatchString(text) && !karmaAlone().MatchString(text) && !kit.HasPrefix(text, "at ", "Expected ") {
		r.headings.heading(indent, text)
	}
	return karmaAlone().MatchString(text)
}

// framework notices that Karma was running Mocha, which its own lines do not show.
func (r *jasmineReader) framework(text string) {
	if r.Open != nil && r.Open.Test.Wrapper == karma && mochaSigns().MatchString(text) {
		r.Open.Test.Runner = mocha
	}
}
