package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// skipDecorator matches a decorator that always skips or excuses a test. A conditional one
	// counts only if it says that the test is flaky, since most are about platforms.
	skipDecorator = kit.Lazy(`(?s)^@(?:\w+\.)*(?:skip\b|(?:skipif|skipIf)\(\s*True\b|` +
		`xfail(?:$|\(\s*(?:\)|(?:reason|strict|run|raises)\s*=))|` +
		`(?:skipif|skipIf|skipUnless|xfail)\(.*(?i:flak[ye]|intermittent))`)
	skipCall      = kit.Lazy(`^(?:pytest\.(?:skip|xfail)\(|self\.skipTest\(|raise\s+(?:\w+\.)*SkipTest\b)`)
	moduleSkip    = kit.Lazy(`(?m)^pytestmark\s*=\s*\[?\s*pytest\.mark\.skip\b`)
	seedDecorator = kit.Lazy(`^@(?:\w+\.)*seed\(\s*(\d+)\s*\)`)
	seedCall      = kit.Lazy(`^(?:\w+\.)*(?:seed|manual_seed|manual_seed_all|set_seed|set_random_seed|seed_everything)` +
		`\(\s*(?:seed\s*=\s*)?(\d+)\s*\)$`)
)

func marks(p kit.Project, s site, t flake.Test) ([]kit.Mark, error) {
	found, err := s.fixtureMarks(p, t)
	if s.Shared != isDoctest {
		theirs := slices.Concat(s.theirDecorators(), s.theirStatements(), s.enclosingSkips())
		found = slices.Concat(found, s.ourMarks(t), theirs, s.settings())
	}
	if t.Runner != pytestName || err != nil {
		return found, err
	}
	if conftest, ok := p.Nearest(s.Path, "conftest.py"); ok {
		src, err := p.Open(conftest)
		if err != nil {
			return nil, err
		}
		found = append(found, src.SuitePins(src.Whole())...)
	}
	inConfig, err := configMarks(p, t)
	return append(found, inConfig...), err
}

// ourMarks leaves out the skips of the other tests that share the code, and of other cases. Those of cases are no
// longer written into the body, but users' files still hold them.
func (s site) ourMarks(t flake.Test) []kit.Mark {
	caseLiteral := strconv.QuoteToASCII("::" + t.Name + bracketed(t.Params))
	return slices.DeleteFunc(append(s.MarksFor(s.Span, ""), s.MarksFor(s.Span, s.guardKey(t))...), func(m kit.Mark) bool {
		start := s.Offset(m.Line)
		statement := strings.ReplaceAll(s.Text[start:s.StatementEnd(start)], "'", `"`)
		return t.Params != "" && strings.Contains(statement, "PYTEST_CURRENT_TEST") &&
			!strings.Contains(statement, strings.ReplaceAll(caseLiteral, "'", `"`))
	})
}

// settings returns our pins that are set as the file loads.
func (s site) settings() []kit.Mark {
	return list.Filter(s.SuitePins(s.Whole()), func(m kit.Mark) bool {
		return strings.Contains(s.Code[s.Offset(m.Line):s.Offset(m.Line+1)], ".environ.setdefault(")
	})
}

func (s site) theirDecorators() []kit.Mark {
	var found []kit.Mark
	for _, span := range s.def.decorators {
		text := span.Of(s.Bare)
		if skipDecorator().MatchString(text) {
			found = append(found, s.TheirSkip(span, s.Cut(span))...)
		} else if m := seedDecorator().FindStringSubmatch(text); m != nil {
			found = append(found, s.TheirPin(span, m[1], false, s.Cut(span))...)
		} else if m := withSeedDecorator().FindStringSubmatch(text); m != nil && flake.ValidSeed(m[1]) {
			arguments := kit.Span{From: span.From + strings.IndexByte(text, '('), To: span.From + len(m[0])}
			found = append(found, s.TheirPin(span, m[1], false, kit.Splice{Span: arguments, Text: "()"})...)
		}
	}
	return found
}

// theirStatements finds unconditional skips, and seeds fixed once. A test that
// seeds a generator twice compares two runs of it, and is not pinned.
func (s site) theirStatements() []kit.Mark {
	var found []kit.Mark
	statements := s.statements(s.def)
	for _, span := range statements {
		var undo []kit.Splice
		if len(statements) > 1 && !strings.Contains(span.Of(s.Code), ";") {
			undo = []kit.Splice{s.Cut(span)}
		}
		text, body := span.Of(s.Code), s.Code[s.Body:s.To]
		call, _, _ := strings.Cut(text, "(")
		if skipCall().MatchString(text) {
			found = append(found, s.TheirSkip(span, undo...)...)
		} else if m := seedCall().FindStringSubmatch(text); m != nil && strings.Count(body, " "+call+"(") < 2 {
			found = append(found, s.TheirPin(span, m[1], false, undo...)...)
		}
	}
	return found
}

// enclosingSkips finds a skip on a class or the module. It holds other tests too, so it has no Undo.
func (s site) enclosingSkips() []kit.Mark {
	var found []kit.Mark
	for class := s.def.owner; class != nil; class = class.owner {
		if span, m := s.decorator(class, skipDecorator()); m != nil {
			found = append(found, s.TheirSkip(span)...)
		}
	}
	if m, ok := s.Whole().Match(moduleSkip(), s.Code); ok {
		found = append(found, s.TheirSkip(m.Span)...)
	}
	return found
}
