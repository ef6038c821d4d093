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

// dataName is the PHP value that TestCase::dataName returns for a data set.
func dataName(params string) string {
	if number, ok := strings.CutPrefix(params, "#"); ok {
		return strconv.Itoa(kit.Number(number))
	}
	name := strings.TrimSuffix(strings.TrimPrefix(params, `"`), `"`)
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(name) + "'"
}

func quarantine(m method, t flake.Test, note kit.Note) ([]kit.Change, error) {
	line := "$this->markTestSkipped('" + note.Text() + "');"
	if t.Params != "" {
		line = "if ($this->dataName() === " + dataName(t.Params) + ") " + line
	}
	return m.Quarantine(note).Body(m.Body, line).Changes()
}

func pin(p kit.Project, m method, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	line, configured := p.PinLine(t, seed)
	by := seeding(p, t, seed.By)
	switch number, err := kit.Integer(seed); {
	case configured:
	case by.By != "" && strings.Contains(m.Bare, by.By):
		line = "putenv('" + by.By + "=" + seed.Value + "');"
	case by.Order || !drawsValues().MatchString(m.Code[m.Body:m.To]):
		return nil, kit.Refusal("PHPUnit takes its order seed only on the command line, so there is no file to pin it in; " +
			"add --order-by=random --random-order-seed=" + seed.Value + " in CI, or quarantine the test")
	case err != nil:
		return nil, err
	default:
		line = "mt_srand(" + number + ");"
	}
	return m.Pin(seed, note).Body(m.Body, line).Changes()
}

func marks(_ kit.Project, m method, t flake.Test) ([]kit.Mark, error) {
	// The skip of another data set is not this test's.
	found := slices.DeleteFunc(m.Marks(m.Block()), func(mark kit.Mark) bool {
		line := m.LineText(mark.Line)
		another := strings.Contains(line, "->dataName() === ") && !strings.Contains(line, "=== "+dataName(t.Params)+")")
		return t.Params != "" && mark.Remedy == flake.Quarantine && another
	})
	seededOnce := strings.Count(m.Code[m.Body:m.To], "srand(") == 1
	for _, span := range m.statements() {
		var undo []kit.Splice
		if m.Shared == "" {
			undo = append(undo, m.Cut(span))
		}
		if text := span.Of(m.Code); skipCall().MatchString(text) {
			found = append(found, m.TheirSkip(span, undo...)...)
		} else if seed := kit.Group(seedCall(), text); seed != "" && seededOnce {
			found = append(found, m.TheirPin(span, seed, false, undo...)...)
		}
	}
	return found, nil
}

// statements splits the method's body. A block counts as one statement, so what is conditional stays inside it.
func (m method) statements() []kit.Span {
	var spans []kit.Span
	for from, end := m.SkipSpace(m.Body+1), m.To-1; ; {
		at := m.Next(from, end, ";{")
		if at == end {
			return spans
		}
		span := kit.Span{From: from, To: max(at, m.Close(at)) + 1}
		spans, from = append(spans, span), m.SkipSpace(span.To)
	}
}
