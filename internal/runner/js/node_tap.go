package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	tapResult = kit.Lazy(`^(not )?ok \d+ - (.*?)(?: # ((?:SKIP|TODO)\b.*))?$`)
	tapEscape = strings.NewReplacer(`\\`, `\`, `\#`, "#")
	tapKey    = kit.Lazy(`^(duration_ms|type|location|failureType|error|code|name|stack): (.*)$`)
)

// tapPoint is a result in TAP. It is Node's only if a block follows that starts with its duration.
type tapPoint struct {
	title, directive string
	outcome          flake.Outcome
	// entry is set within the block.
	entry *kit.Entry
	// kind is the error's class, and failureType what Node says went wrong.
	isSuite, inStack, whole bool
	kind, failureType       string
	lines                   []string
}

// tapLine reads a line of the tap reporter.
func (r *nodeReader) tapLine(text string) bool {
	if title, ok := strings.CutPrefix(text, "# Subtest: "); ok && r.tap.entry == nil {
		r.begin()
		r.push(tapEscape.Replace(title), 0)
		return true
	}
	m := kit.MatchIf(r.tap.entry == nil && kit.HasPrefix(text, "ok ", "not ok "), tapResult, text)
	switch {
	case m != nil:
		r.tap = tapPoint{title: tapEscape.Replace(m[2]), directive: m[3], outcome: flake.Passed}
		if m[3] != "" {
			r.tap.outcome = flake.Skipped
		} else if m[1] != "" {
			r.tap.outcome = flake.Failed
		}
	case r.tap.outcome == "":
		return false
	case text == "...":
		r.tap.whole = true
		r.endPoint()
	case r.tap.entry != nil:
		r.tap.read(text)
	case strings.HasPrefix(text, "duration_ms: "):
		r.begin()
		r.tap.entry = r.result(r.tap.title, r.tap.outcome, len(r.open) > 0 && kit.Last(r.open).title == r.tap.title)
		r.tap.entry.Seconds = kit.Seconds(strings.TrimPrefix(text, "duration_ms: ")) / 1000
		r.tap.entry.Reason = r.tap.directive
	case text != "---" && text != "":
		r.tap = tapPoint{}
		return false
	}
	r.follow(nil)
	return true
}

// read takes a line of the block.
func (p *tapPoint) read(text string) {
	key, value := "", text
	if m := tapKey().FindStringSubmatch(text); m != nil {
		key, value = m[1], strings.Trim(m[2], `'"`)
	}
	switch key {
	case "type":
		p.isSuite = p.isSuite || value == "suite" && len(p.lines) == 0
	case "failureType":
		p.failureType = value
	case "name":
		p.kind = value
	case "stack":
		p.inStack = true
	case "location":
		if nodePlace().MatchString(text) && p.entry.Test.File == "" {
			place := placeIn(text)
			p.entry.Test.File, p.entry.Test.Line = place.File, place.Line
		}
	case "", "error":
		if value != "|-" && text != "" {
			p.write(value)
		}
	}
}

func (p *tapPoint) write(line string) {
	if p.inStack {
		line = "    at " + line
	}
	if len(p.lines) < maxFollowed {
		p.lines = append(p.lines, line)
	}
}

func (r *nodeReader) endPoint() {
	p := r.tap
	r.tap = tapPoint{}
	if p.entry == nil {
		return
	}
	// A block that was cut off may not have said that it is a suite's.
	if !p.whole && (p.outcome != flake.Failed || p.entry.Inherited) {
		p.entry.Outcome = ""
		return
	}
	if p.entry.Inherited && p.failureType != "subtestsFailed" {
		r.ownFailure(p.entry)
	}
	if p.isSuite && (p.outcome != flake.Failed || p.entry.Inherited) {
		p.entry.Outcome = ""
	}
	if p.kind == "" && p.inStack {
		p.kind = "Error"
	}
	p.entry.Explain(kit.Qualify(p.kind, ": ", strings.Join(p.lines, "\n")))
}
