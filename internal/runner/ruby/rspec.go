package ruby

import (
	"cmp"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// formatter is loaded into RSpec by sweeps.
//
//go:embed formatter.rb
var formatter string

var (
	shuffles     = kit.Lazy(`(?m)^[^#\n]*(?:--order[= ]rand|--seed|\.order\s*=\s*[:"']rand)`)
	seedOption   = kit.Lazy(`(--seed[= ]+|--order[= ]+rand(?:om)?:)(\d+)`)
	skipMetadata = kit.Lazy(`,\s*(?:(?:skip|pending):\s*|:(?:skip|pending)\s*=>\s*)(?:true\b|"[^"]*"|'[^']*')|` +
		`,\s*:(?:skip|pending)\b`)
)

func optionsFile(p kit.Project, t flake.Test) string {
	return path.Join(projectDir(p, t.File), ".rspec")
}

func rspecSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	helper := helperOf(p, t)
	if s, ok := p.VariableSeeding(t, by); ok {
		return s
	}
	// The helper that `rspec --init` writes has these settings inside a comment.
	config := kit.NewSource("helper.rb", []byte(p.Text(helper))).Bare
	if shuffles().MatchString(p.Text(optionsFile(p, t))+"\n"+config) || by != "" {
		// All examples draw from one stream, so not even a value failure survives running alone.
		return kit.Seeding{
			Supported: true, Order: true, Values: strings.Contains(config, "srand"),
			HowToLog: "Keep the line `Randomized with seed` that RSpec prints before and after the examples.",
		}
	}
	if s, ok := p.VariableSeeding(t, cmp.Or(p.VariableRead(t, rspecs.ListFile), p.SeedVariable(helper))); ok {
		return s
	}
	return kit.Seeding{HowToLog: "Run RSpec with `--order rand`, and keep the line `Randomized with seed`."}
}

func rspecCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := launch(p, spec, "rspec")
	switch chosen := spec.InOrder(); {
	case len(chosen) == 0:
		c.Add(spec.Files(c.Dir)...)
	case t.File == "":
		// A typed name may be only the end of the description.
		c.Add(`--example-matches=(?:\A| )` + regexp.QuoteMeta(description(t)) + `\z`)
	case len(chosen) == 1 && byDescription(p, t):
		start := `\A`
		if !t.Resolved && t.Line == 0 && len(t.Suite) == 0 {
			start = `(?:\A| )`
		}
		c.Add(kit.OperandFrom(c.Dir, t.File), `--example-matches=`+start+regexp.QuoteMeta(description(t))+`\z`)
	default:
		for _, t := range chosen {
			c.Add(rspecAddress(kit.OperandFrom(c.Dir, t.File), t))
		}
	}
	c.Option("--seed", spec.OwnSeed())
	if spec.Scratch == "" {
		return c, nil
	}
	c.Files, c.Reports = map[string]string{"formatter.rb": formatter}, filepath.Join(spec.Scratch, "rspec.xml")
	c.Add("--no-fail-fast", "--format=progress", "--require="+filepath.Join(spec.Scratch, "formatter.rb"))
	c.Add("--format=FlaketenderFormatter", "--out="+c.Reports)
	c.Env = append(c.Env, "RSPEC_RETRY_RETRY_COUNT=1") // rspec-retry would hide a failure.
	if strings.HasPrefix(t.Name, byPlace) {
		c.Env = append(c.Env, "FLAKETENDER_NAME="+t.Name, "FLAKETENDER_PLACE="+rspecAddress(kit.Rel(c.Dir, t.File), t))
	}
	return c, nil
}

// byDescription reports whether to pick an example by its description. A line
// that has gone stale runs the example above, and one line may make several.
func byDescription(p kit.Project, t flake.Test) bool {
	switch {
	case t.Name == "" || t.Params != "" || strings.HasPrefix(t.Name, byPlace):
		return false
	case !t.Resolved:
		return t.Line == 0 || !isDescribedByMatcher(t.Name)
	}
	e, err := rspecs.Open(p, t)
	return err == nil && e.many
}

func pinExample(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	if line, ok := p.PinLine(t, seed); ok {
		e, err := rspecs.Editable(p, t)
		if err != nil {
			return nil, err
		}
		return e.Pin(seed, note).For(description(t)).FirstStatement(e.Body, line).Changes()
	}
	if s := rspecSeeding(p, t, seed.By); s.By != "" {
		return pinVariable(p, t, s.By, seed, note)
	}
	number, err := kit.Integer(seed)
	if err != nil {
		return nil, err
	}
	src, err := p.OpenOrNew(optionsFile(p, t))
	if err != nil {
		return nil, err
	}
	// The last option wins, and the command line's wins over it.
	return src.Pin(seed, note).Insert(len(src.Text), "", "--seed "+number).Changes()
}

func exampleMarks(p kit.Project, e example, t flake.Test) ([]kit.Mark, error) {
	marks := append(e.bodyMarks(e.node), e.hookMarks(t)...)
	for _, n := range e.lineage() {
		// What skips a group, or a loop of examples, holds other tests too and has no Undo.
		own := func(undo kit.Splice) []kit.Splice {
			if n != e.node || e.many {
				return nil
			}
			return []kit.Splice{undo}
		}
		if x := (kit.Span{From: n.span.From, To: n.span.From + 1}); n.keyword[0] == 'x' {
			marks = append(marks, e.TheirSkip(x, own(kit.Splice{Span: x})...)...)
		}
		if m, ok := n.args.Match(skipMetadata(), e.Code); ok && (m.To == n.args.To || e.Code[e.SkipSpace(m.To)] == ',') {
			marks = append(marks, e.TheirSkip(m.Span, own(kit.Splice{Span: m.Span})...)...)
		}
	}
	options, err := p.OpenOrNew(optionsFile(p, t))
	if err != nil {
		return nil, err
	}
	marks = append(marks, options.SuitePins(options.Whole())...)
	for _, m := range kit.Matches(seedOption(), options.Bare) {
		unpin := kit.Splice{Span: m.Span, Text: "--order rand"}
		marks = append(marks, options.TheirPin(unpin.Span, m.Text(2), true, unpin)...)
	}
	setUp, err := setUpMarks(p, t)
	return append(marks, setUp...), err
}
