package rust

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	ignoreAttribute = kit.Lazy(`^#\[\s*(?:ignore\b|(cfg_attr)\s*\((?s:.*)\bignore\b)`)
	seedCall        = kit.Lazy(`\b(?:seed_from_u64|with_seed)\(`)
	seedBinding     = kit.Lazy(`\blet\s+(\w*seed)\s*(:\s*\w+\s*)?=`)
)

func quarantine(d definition, _ flake.Test, note kit.Note) ([]kit.Change, error) {
	ignore := "#[ignore = " + note.Quoted() + "]"
	if strings.TrimSpace(d.Code[d.LineStart(d.start):d.start]) != "" {
		return d.Quarantine(note).Inline(d.start, ignore+" ").Changes()
	}
	return d.Quarantine(note).Above(d.start, ignore).Changes()
}

// pin cannot set a variable: tests share one process, so that would reach the others.
func pin(p kit.Project, d definition, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	if seed.By == shuffle {
		return nil, kit.Refusal("cargo has no config for an order seed; " +
			"use --shuffle-seed " + seed.Value + " where CI runs the tests")
	}
	if line, ok := p.PinLine(t, seed); ok {
		return d.Pin(seed, note).Body(d.Body, line).Changes()
	}
	value, ok := d.seedExpression()
	if _, err := strconv.ParseUint(seed.Value, 0, 64); err != nil || !ok {
		return nil, kit.Refusal("the test has no `let seed` or seed_from_u64 that could take that seed; " +
			"give a pin pattern in the config")
	}
	return d.Pin(seed, note).Replace(value, seed.Value).Changes()
}

// seedExpression finds what the test binds its seed to, or else hands to a generator.
func (d definition) seedExpression() (kit.Span, bool) {
	if m, ok := d.Block().Match(seedBinding(), d.Code); ok {
		from := d.SkipSpace(m.To)
		if to := d.Next(from, d.To, ";"); to < d.To {
			return kit.Span{From: from, To: to}, to > from
		}
	}
	if m, ok := d.Block().Match(seedCall(), d.Code); ok {
		span := kit.Span{From: m.To, To: d.Close(m.To - 1)}
		return span, span.To > span.From
	}
	return kit.Span{}, false
}

func marks(_ kit.Project, d definition, _ flake.Test) ([]kit.Mark, error) {
	found := d.Marks(d.Span)
	for _, attribute := range d.attributes {
		switch m := ignoreAttribute().FindStringSubmatch(attribute.Of(d.Code)); {
		case m == nil:
		case m[1] == "":
			found = append(found, d.TheirSkip(attribute, d.Cut(attribute))...)
		case strings.Contains(strings.ToLower(attribute.Of(d.Text)), "flak"):
			// One under a condition is a quarantine only if it says so.
			found = append(found, d.TheirSkip(attribute)...)
		}
	}
	return found, nil
}
