package phpunit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	skipCall = kit.Lazy(`^(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\(`)
	seedCall = kit.Lazy(`^\\?(?:mt_)?srand\(\s*(\d+)\s*\);$`)
	// drawsValues matches the functions that mt_srand governs, which random_int is not among.
	drawsValues = kit.Lazy(`(?:^|[^\w>:$])(?:mt_rand|rand|shuffle|array_rand|str_shuffle)\(`)
)

func editable(p kit.Project, t flake.Test) (site, error) {
	s, err := siteOf(p, t)
	if err == nil && s.inherited {
		err = kit.Refusef("%s (%s line %d) is inherited, so other classes' tests would change too",
			s.name, s.Path, s.Line(s.at))
	}
	return s, err
}

// dataName is the PHP value that TestCase::dataName returns for a data set.
func dataName(params string) string {
	if number, ok := strings.CutPrefix(params, "#"); ok {
		return strconv.Itoa(kit.Number(number))
	}
	name := strings.TrimSuffix(strings.TrimPrefix(params, `"`), `"`)
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(name) + "'"
}

func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	s, err := editable(p, t)
	if err != nil {
		return nil, err
	}
	line := "$this->markTestSkipped('" + note.Text() + "');"
	if t.Params != "" {
		line = "if ($this->dataName() === " + dataName(t.Params) + ") " + line
	}
	return s.Quarantine(note).Body(s.open, line).Changes()
}

func pin(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	s, err := editable(p, t)
	if err != nil {
		return nil, err
	}
	line, configured := p.PinLine(t, seed)
	by := seeding(p, t, seed.By)
	switch number, err := kit.Integer(seed); {
	case configured:
	case by.By != "" && strings.Contains(s.Bare, by.By):
		line = "putenv('" + by.By + "=" + seed.Value + "');"
	case by.Order || !drawsValues().MatchString(s.Code[s.open:s.span.To]):
		return nil, kit.Refusal("PHPUnit takes its order seed only on the command line, so there is no file to pin it in; " +
			"add --order-by=random --random-order-seed=" + seed.Value + " in CI, or quarantine the test")
	case err != nil:
		return nil, err
	default:
		line = "mt_srand(" + number + ");"
	}
	return s.Pin(seed, note).Body(s.open, line).Changes()
}

func marks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	s, err := siteOf(p, t)
	if err != nil {
		return nil, err
	}
	body := kit.Span{From: s.open, To: s.span.To}
	// The skip of another data set is not this test's.
	found := slices.DeleteFunc(s.Marks(body), func(m kit.Mark) bool {
		line := s.LineText(m.Line)
		another := strings.Contains(line, "->dataName() === ") && !strings.Contains(line, "=== "+dataName(t.Params)+")")
		return t.Params != "" && m.Remedy == flake.Quarantine && another
	})
	seededOnce := strings.Count(s.Code[body.From:body.To], "srand(") == 1
	for _, span := range s.statements() {
		var undo []kit.Splice
		if !s.inherited {
			undo = append(undo, s.Cut(span))
		}
		if text := s.Code[span.From:span.To]; skipCall().MatchString(text) {
			found = append(found, s.TheirSkip(span, undo...)...)
		} else if m := seedCall().FindStringSubmatch(text); m != nil && seededOnce {
			found = append(found, s.TheirPin(span, m[1], false, undo...)...)
		}
	}
	return found, nil
}

// statements splits the method's body. A block counts as one statement, so what is conditional stays inside it.
func (s site) statements() []kit.Span {
	var spans []kit.Span
	from := s.SkipSpace(s.open + 1)
	for at := from; at < s.span.To-1; at++ {
		c := s.Code[at]
		if at = max(at, s.Close(at)); c == ';' || c == '{' {
			spans = append(spans, kit.Span{From: from, To: at + 1})
			from = s.SkipSpace(at + 1)
		}
	}
	return spans
}
