package exunit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	skipTag     = kit.Lazy(`@(module|describe)?tag[ (]\s*(?::skip\b|\[?skip:\s*(?:true\b|"[^"]*")\]?)\)?`)
	seedSetting = kit.Lazy(`ExUnit\.(?:start|configure)[ (][^()]*?\b(seed:\s*(\d+))`)
	drawsValues = kit.Lazy(`:rand\.|Enum\.(?:random|shuffle|take_random)\b`)
	seedCall    = kit.Lazy(`:rand\.seed\(:\w+,\s*\{?(\d+)[\d, }]*\)`)
)

func pin(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	number, err := kit.Integer(seed)
	if err != nil {
		return nil, err
	}
	line, configured := p.PinLine(t, seed)
	variable := seeding(p, t, seed.By).By
	d, err := outline.Editable(p, t)
	draws := err == nil && d.Body > 0 && drawsValues().MatchString(d.Code[d.Body:d.To])
	if draws && !configured && variable == "" {
		// This is how ExUnit itself seeds a test's process. Its algorithm varies with the version.
		line = ":rand.seed(elem(:rand.export_seed(), 0), {:erlang.phash2(__MODULE__), " +
			":erlang.phash2(elem(__ENV__.function, 0)), " + number + "})"
	}
	switch {
	case line == "":
		return pinHelper(p, t, variable, seed, note)
	case err != nil:
		return nil, err
	case strings.HasPrefix(line, "@"):
		return d.Pin(seed, note).Above(d.at, line).Changes()
	}
	return d.Pin(seed, note).FirstStatement(d.Body, line).Changes()
}

// pinHelper fixes the seed for the whole suite. Mix applies its options again after the helper, so --seed still wins.
func pinHelper(p kit.Project, t flake.Test, variable string, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	src, err := p.OpenNearest(t.File, "test_helper.exs")
	if src == nil {
		return nil, cmp.Or(err, kit.Refusef("there is no test_helper.exs to pin the seed in"))
	}
	if variable != "" {
		setting := fmt.Sprintf("System.put_env(%q, System.get_env(%[1]q, %q))", variable, seed.Value)
		return src.Pin(seed, note).Insert(0, "", setting).Changes()
	}
	return src.Pin(seed, note).Insert(len(src.Text), "", "ExUnit.configure(seed: "+seed.Value+")").Changes()
}

func marks(p kit.Project, d definition, t flake.Test) ([]kit.Mark, error) {
	found := slices.Concat(d.MarksFor(d.Span, ""), d.MarksFor(kit.Last(d.scopes).span, function(d.Test)), d.theirMarks())
	src, err := p.OpenNearest(t.File, "test_helper.exs")
	if src == nil {
		return found, err
	}
	found = append(found, src.SuitePins(src.Whole())...)
	for _, m := range kit.Matches(seedSetting(), src.Code) {
		// Without its only option, a call to configure is not valid.
		undo := kit.Splice{Span: m.Group(1), Text: "seed: :rand.uniform(999_999)"}
		found = append(found, src.TheirPin(undo.Span, m.Text(2), true, undo)...)
	}
	return found, nil
}

// theirMarks gives no Undo for a tag on a module or a describe block, which holds other tests too.
func (d definition) theirMarks() []kit.Mark {
	var found []kit.Mark
	inner := kit.Last(d.scopes)
	for _, m := range kit.Matches(skipTag(), d.Code) {
		own := m.Text(1) == "" && d.Holds(m.From)
		switch {
		case own && strings.TrimSpace(d.Code[m.To:d.LineEnd(m.To)]) == "" && d.Shared == "":
			found = append(found, d.TheirSkip(m.Span, d.Cut(m.Span))...)
		case own, m.Text(1) == "module" && d.scopes[0].span.Holds(m.From),
			m.Text(1) == "describe" && inner.title != "" && inner.span.Holds(m.From):
			found = append(found, d.TheirSkip(m.Span)...)
		}
	}
	if m, ok := (kit.Span{From: d.at, To: d.To}).Match(seedCall(), d.Code); ok {
		var undo []kit.Splice
		if cut := d.Cut(m.Span); cut.Span != m.Span {
			undo = append(undo, cut)
		}
		found = append(found, d.TheirPin(m.Span, m.Text(1), false, undo...)...)
	}
	return found
}
