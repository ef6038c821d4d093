package exunit

import (
	"cmp"
	"fmt"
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

func quarantine(d definition, _ flake.Test, note kit.Note) ([]kit.Change, error) {
	return d.Quarantine(note).Above(d.at, "@tag skip: "+note.Quoted()).Changes()
}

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
	found := append(d.Marks(d.Span), d.theirMarks()...)
	src, err := p.OpenNearest(t.File, "test_helper.exs")
	if src == nil {
		return found, err
	}
	found = append(found, src.SuitePins(src.Whole())...)
	for _, m := range seedSetting().FindAllStringSubmatchIndex(src.Code, -1) {
		// Without its only option, a call to configure is not valid.
		span, undo := kit.Span{From: m[2], To: m[3]}, "seed: :rand.uniform(999_999)"
		found = append(found, src.TheirPin(span, src.Code[m[4]:m[5]], true, kit.Splice{Span: span, Text: undo})...)
	}
	return found, nil
}

// theirMarks gives no Undo for a tag on a module or a describe block, which holds other tests too.
func (d definition) theirMarks() []kit.Mark {
	var found []kit.Mark
	for _, m := range skipTag().FindAllStringSubmatchIndex(d.Code, -1) {
		span, tag := kit.Span{From: m[0], To: m[1]}, d.Code[m[0]:m[1]]
		inner := kit.Last(d.scopes)
		switch {
		case m[2] < 0 && d.Holds(span.From) && strings.TrimSpace(d.Code[span.To:d.LineEnd(span.To)]) == "" && d.Shared == "":
			found = append(found, d.TheirSkip(span, d.Cut(span))...)
		case m[2] < 0 && d.Holds(span.From),
			strings.HasPrefix(tag, "@module") && d.scopes[0].span.Holds(span.From),
			strings.HasPrefix(tag, "@describe") && inner.title != "" && inner.span.Holds(span.From):
			found = append(found, d.TheirSkip(span)...)
		}
	}
	if m := seedCall().FindStringSubmatchIndex(d.Code[d.at:d.To]); m != nil {
		span := kit.Span{From: d.at + m[0], To: d.at + m[1]}
		var undo []kit.Splice
		if cut := d.Cut(span); cut.Span != span {
			undo = append(undo, cut)
		}
		found = append(found, d.TheirPin(span, d.Code[d.at+m[2]:d.at+m[3]], false, undo...)...)
	}
	return found
}
