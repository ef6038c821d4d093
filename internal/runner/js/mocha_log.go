package js

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxTitleLines bounds the lines of one failure's title.
const maxTitleLines = 16

var (
	mochaTotals = kit.Lazy(`^(\d+) (?:(passing) \(\d+\w+\)|(failing))$`)
	// Lines that Mocha alone puts in a failure.
	mochaSigns = kit.Lazy(`at Context\.|node_modules[/\\]mocha[/\\]|[Tt]imeout of \d+ms exceeded|\+ expected - actual|` +
		`Timed out retrying|^CypressError`)
)

func mochaLog() kit.LogFormat {
	failFast := bail(`(?:_?mocha|MOCHA_OPTIONS=.*?)`, "--bail|-b", ".mocharc.*", "package.json")
	failFast.Echo, failFast.Variables = []string{"mocha "}, []string{"MOCHA_OPTIONS"}
	return kit.LogFormat{
		FailFast:   []kit.FailFast{failFast},
		FailedExit: func(code, failures int) bool { return code == failures },
		Literals:   kit.NumberedLiterals(" passing (", " failing", "mocha", "✔ ", "✓ "),
		New:        func(sink kit.Sink) kit.LogReader { return &mochaReader{reading: newReading(sink, mocha)} },
	}
}

type mochaReader struct {
	reading
	suites outline
	// listed holds passes, which are Mocha's only if its totals follow.
	listed []flake.Test
	// crossed is the number of the listing's last failure, and ticked is true if it has Mocha's own symbol for a pass.
	crossed int
	ticked  bool
	// totals is true from "N passing" or "N failing" until the next listing.
	totals bool
	// counted waits for the accounts of the failures, which follow it. ran is true once any invocation had it.
	counted *kit.Totals
	ran     bool
	// title holds the lines of what may be a failure's title, and body what
	// follows the colon that ends it.
	title, body []string
	closed      bool
}

func (r *mochaReader) Line(line string) bool {
	text := strings.TrimSpace(line)
	switch {
	case text == "":
		r.Open.Write("")
		if !r.closed {
			r.title = nil
		}
	case kit.StartsWithDigit(text) && (r.count(text) || r.start(indentOf(line), text)):
	case r.Open != nil:
		r.trace(text)
	case r.closed:
		r.confirm(text)
	case r.pass(indentOf(line), text):
	case strings.Contains(text, "mocha") && r.Budget == 0:
		r.follow(nil)
	default:
		r.suites.heading(indentOf(line), text)
		if r.title != nil {
			r.extend(text)
		}
	}
	if !r.Busy() {
		r.title, r.closed, r.suites = nil, false, nil
		return false
	}
	return true
}

func (r *mochaReader) count(text string) bool {
	m := mochaTotals().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if m[2] != "" {
		r.finish()
		// Until "N failing" follows, the listing says how many failed.
		r.counted, r.ran = new(kit.Counted(kit.Number(m[1]), r.crossed)), true
		for _, t := range r.listed {
			r.Add(t, flake.Passed)
		}
		if m[1] == "0" {
			r.Problem("mocha passed no tests")
		}
	} else if r.counted != nil || !r.Started() {
		r.counted = new(kit.Counted(0, kit.Number(m[1])))
	}
	r.crossed, r.ticked = 0, false
	r.listed, r.suites, r.title, r.closed, r.totals = nil, nil, nil, false, true
	r.follow(nil)
	return true
}

func (r *mochaReader) finish() {
	r.end(r.counted)
	r.counted = nil
}

func (r *mochaReader) Close() {
	r.finish()
	if r.ran && r.ticked {
		r.Start() // Another listing began.
		r.finish()
	}
}

func (r *mochaReader) start(indent int, text string) bool {
	m := numbered().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if !r.totals && indent >= 2 && strings.HasPrefix(text, strconv.Itoa(r.crossed+1)+")") {
		r.crossed++
	}
	r.title, r.body, r.closed, r.Open = nil, nil, false, nil
	r.Budget = max(r.Budget, maxTitleLines)
	if !strings.Contains(text, chevron) {
		r.extend(m[1])
	}
	return true
}

func (r *mochaReader) extend(text string) {
	text, r.closed = strings.CutSuffix(text, ":")
	r.title = append(r.title, text)
	// These end the titles of Jasmine, RSpec and others that number their failures.
	foreign := text == "" || text == "Message" || strings.HasPrefix(text, "Failure/Error")
	erred := len(r.title) > 1 && !r.totals && scriptError().MatchString(text)
	if foreign || erred || len(r.title) > maxTitleLines {
		r.title, r.closed = nil, false
	}
}

// confirm decides whether a numbered title is Mocha's: by the totals above
// it, or in a fragment by the error and frames below it.
func (r *mochaReader) confirm(text string) {
	r.body = append(r.body, text)
	erred := scriptError().MatchString(r.body[0]) && (len(r.title) > 1 || scriptFrame().MatchString(text))
	if !r.totals && !erred && !mochaSigns().MatchString(text) {
		if len(r.body) > maxTitleLines {
			r.title, r.closed = nil, false
		}
		return
	}
	last := len(r.title) - 1
	name, ok := hookTarget(r.title[last])
	if last == 0 {
		// Before version 4 the titles were on one line.
		if suite, hook, found := strings.Cut(r.title[0], ` "`); found && hookFor().MatchString(`"`+hook) {
			name, ok = hookTarget(`"` + hook)
			name = suite + " " + name
		}
	}
	if ok && name != r.title[last] {
		r.Stop("a hook failed for "+name+", so the rest of its suite did not run", kit.SkipInstead)
	}
	if ok {
		r.title[last] = name
		r.follow(r.Detail(titled(mocha, "", r.title)))
	} else {
		r.Problem("a mocha hook failed: " + strings.Join(r.title, " "))
	}
	for _, line := range r.body {
		r.trace(line)
	}
	r.title, r.closed = nil, false
}

func (r *mochaReader) pass(indent int, text string) bool {
	title, ok := cutSymbol(text, "✔ ", "✓ ", "√ ")
	if !ok || strings.HasSuffix(text, "ms)") && nodeTimed().MatchString(text) {
		return false
	}
	r.title, r.totals = nil, false
	r.ticked = r.ticked || indent >= 2 && strings.HasPrefix(text, "✔")
	// Without its suites, a pass could be credited to a namesake.
	if chain, whole := r.suites.around(indent, untimed(title)); whole && len(r.listed) < 100*maxFollowed {
		r.listed = append(r.listed, titled(mocha, "", chain))
	}
	r.follow(nil)
	return true
}
