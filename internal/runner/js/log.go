package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxFollowed is how many lines a reader follows without seeing one of its own.
const maxFollowed = 200

var (
	numbered = kit.Lazy(`^\d{1,4}\) (\S.*)$`)
	duration = kit.Lazy(` \(?\d+(?:\.\d+)? ?(?:ms|s|m|secs?)\)?$`)
	// What follows the title of a JavaScript test that failed.
	scriptError = kit.Lazy(`^(?:Uncaught |thrown: |expect\(|Timeout\b|(?:\w+\.)*\w*(?:Error|Exception)` +
		`(?: \[\w+\])?(?::|$))`)
	scriptFrame = kit.Lazy(`^at .*(?:\.[cm]?[jt]sx?|node:[\w/]+):\d+`)
)

const withoutBail = "run it without --bail"

// bail is the fail-fast option of Jest, Vitest and Mocha, given the patterns of its flags and its config files' names.
func bail(program, flags string, config ...string) kit.FailFast {
	return kit.FailFast{
		On:      kit.Lazy(`\b` + program + `(?:` + kit.Args + `|\B)(?:` + flags + `)(?:[= ](\d+))?\b`),
		Off:     kit.Lazy(`--no-bail|--bail[= ](?:0|false)\b`),
		Config:  config,
		Setting: kit.Lazy(`(?m)^[^#/\n]*\bbail["']?: *` + kit.Value),
		Mend:    withoutBail,
	}
}

// reading is the state that every reader here shares.
type reading struct{ kit.Follower }

func newReading(sink kit.Sink, runner string) reading {
	return reading{kit.Follower{Invocation: kit.NewInvocation(sink, runner)}}
}

// follow sends the next lines to e, which may be nil.
func (r *reading) follow(e *kit.Entry) { r.Open, r.Budget = e, maxFollowed }

// trace adds a line to the open failure, and learns the test's file from the
// first frame that is in one, for runners that print it nowhere else.
func (r *reading) trace(line string) {
	r.Open.Write(line)
	if r.Open != nil && r.Open.Test.File == "" {
		r.Open.Test.File = frameFile(line)
	}
}

// end ends the invocation, at its totals if there are any.
func (r *reading) end(totals *kit.Totals) {
	r.Open, r.Budget = nil, 0
	r.End(totals)
}

func (r *reading) Close() { r.end(nil) }

func (r *reading) seed(value string) {
	if flake.ValidSeed(value) {
		r.Reseed(flake.Seed{Value: value})
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func untimed(title string) string { return duration().ReplaceAllString(title, "") }

// cutSymbol splits off the first of symbols that starts text.
func cutSymbol(text string, symbols ...string) (rest string, ok bool) {
	for _, symbol := range symbols {
		if rest, ok = strings.CutPrefix(text, symbol); ok && strings.TrimSpace(rest) != "" {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

// outline follows the headings of a listing that indents two spaces a level.
type outline []string

// heading notes a line that may be a suite's title.
func (o *outline) heading(indent int, title string) {
	if level := indent/2 - 1; indent%2 == 0 && level >= 0 && level <= len(*o) {
		*o = append((*o)[:level], title)
	}
}

// around returns the titles down to a test, and false if some were not seen.
func (o outline) around(indent int, title string) ([]string, bool) {
	level := indent/2 - 1
	if indent%2 != 0 || level < 0 || level > len(o) {
		return []string{title}, false
	}
	return append(o[:level:level], title), true
}
