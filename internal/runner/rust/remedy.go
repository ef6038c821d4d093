package rust

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	ignoreAttribute = kit.Lazy(`^#\[\s*(?:ignore\b|(cfg_attr)\s*\((?s:.*)\bignore\b)`)
	seedCall        = kit.Lazy(`\b(?:seed_from_u64|with_seed)\(`)
	seedBinding     = kit.Lazy(`\blet\s+(\w*seed)\s*(:\s*\w+\s*)?=`)
)

func quarantine(d definition, _ flake.Test, note kit.Note) ([]kit.Change, error) {
	edit := d.Quarantine(note)
	for _, each := range append(d.twins, d) {
		d.addAttribute(edit, each.start, ignore(d.Source, each.start, note))
	}
	return edit.Changes()
}

// lineWidth is that of rustfmt, which leaves a longer attribute alone but can be set to report it.
const lineWidth = 100

func ignore(src *kit.Source, at int, note kit.Note) string {
	return `#[ignore = "` + note.Within(lineWidth-kit.Columns(src.Indent(at)+`#[ignore = ""]`)) + `"]`
}

// attribute puts one before what starts at an offset.
func (d definition) attribute(at int, note kit.Note, text string) ([]kit.Change, error) {
	return d.addAttribute(d.Quarantine(note), at, text).Changes()
}

func (d definition) addAttribute(edit *kit.Edit, at int, text string) *kit.Edit {
	if strings.TrimSpace(d.Code[d.LineStart(at):at]) != "" {
		return edit.Inline(at, text+" ")
	}
	return edit.Above(at, text)
}

// pin cannot set a variable: tests share one process, so that would reach the others.
func pin(p kit.Project, d definition, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	if seed.By == shuffle {
		return nil, kit.Refusal("cargo has no config for an order seed; " +
			"use --shuffle-seed " + seed.Value + " where CI runs the tests")
	}
	if len(d.twins) > 0 {
		return nil, kit.Refusal(kit.Repeated)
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
	found := d.MarksWhere(d.Span, d.applies)
	for _, twin := range d.twins {
		found = append(found, d.Marks(twin.Span)...)
	}
	for _, attribute := range list.Filter(d.attributes, d.applies) {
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
