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

// lineWidth is PSR-12's limit.
const lineWidth = 120

var needsEscape = kit.Lazy(`'|\\\\|\\'|\\$`)

// quoted leaves a backslash single where PHP does, as in the name of a class.
func quoted(text string) string {
	if needsEscape().MatchString(text) {
		text = strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text)
	}
	return "'" + text + "'"
}

// dataName is the PHP value that TestCase::dataName returns for a data set, in pieces of some width.
func dataName(params string, columns int) []string {
	if number, ok := strings.CutPrefix(params, "#"); ok {
		return []string{strconv.Itoa(kit.Number(number))}
	}
	return kit.QuotedPieces(strings.TrimSuffix(strings.TrimPrefix(params, `"`), `"`), columns, quoted)
}

func quarantine(m method, t flake.Test, note kit.Note) ([]kit.Change, error) {
	unit := m.IndentUnit()
	room := func(text string) int { return lineWidth - kit.Columns(m.Indent(m.Body)+unit+text) }
	skip := "$this->markTestSkipped('" + note.Within(room(unit+"$this->markTestSkipped('');")) + "');"
	var terms []string
	compare := func(left string, pieces func(columns int) []string) {
		terms = append(terms, left+strings.Join(pieces(room(unit+"&& "+left)), "\n"+unit+unit+". "))
	}
	// Only a final class is sure to have no heir in some other file.
	class := ""
	if m.Shared != "" || !m.final {
		class = className(m.Test)
		compare("static::class === ", func(columns int) []string { return kit.QuotedPieces(class, columns, quoted) })
	}
	if t.Params != "" {
		compare("$this->dataName() === ", func(columns int) []string { return dataName(t.Params, columns) })
	}
	lines := []string{skip}
	if terms != nil {
		head := "if (" + strings.Join(terms, " && ") + ") {"
		if room(head) < 0 {
			head = "if (\n" + unit + strings.Join(terms, "\n"+unit+"&& ") + "\n) {"
		}
		lines = append(strings.Split(head, "\n"), unit+skip, "}")
	}
	return m.Prepend(kit.Skipping(note, class+t.Params), m.Body, true, lines...)
}

func quarantineInherited(_ kit.Project, m method, t flake.Test, note kit.Note) ([]kit.Change, error) {
	return quarantine(m, t, note)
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
	// A guard with no key in its mark has its data set on its one line.
	found := slices.DeleteFunc(m.MarksFor(m.Block(), ""), func(mark kit.Mark) bool {
		line := strings.ReplaceAll(m.LineText(mark.Line), `\`, "")
		own := "=== " + strings.ReplaceAll(dataName(t.Params, len(line))[0], `\`, "") + ")"
		another := strings.Contains(line, "->dataName() === ") && !strings.Contains(line, own)
		return t.Params != "" && mark.Remedy == flake.Quarantine && another
	})
	for _, key := range slices.Compact([]string{className(m.Test), className(m.Test) + t.Params, t.Params}) {
		if key != "" {
			found = append(found, m.MarksFor(m.Block(), key)...)
		}
	}
	found = m.Refold(m.Body, found)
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
