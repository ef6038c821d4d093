package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// resultJSON leaves write errors to the bufio.Writer, which keeps the first for Flush.
type resultJSON struct {
	out       *bufio.Writer
	encoder   *json.Encoder
	separator string
}

func newResultJSON(out *bufio.Writer) *resultJSON {
	_, _ = out.WriteString("{\"runs\":[\n")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &resultJSON{out: out, encoder: encoder}
}

func (p *resultJSON) run(run flake.Run) {
	_, _ = p.out.WriteString(p.separator)
	if line, ok := appendPlainRun(p.out.AvailableBuffer(), &run); ok {
		_, _ = p.out.Write(line)
	} else {
		_ = p.encoder.Encode(run)
	}
	p.separator = ","
}

func (p *resultJSON) end(totals resultTotals) {
	members, _ := json.Marshal(totals) // Strings and whole numbers always encode.
	_, _ = fmt.Fprintf(p.out, "],%s\n", members[1:])
}

// appendPlainRun writes what encoding/json would for the commonest run of a
// large log, whose reflection takes longer than all the reading. It is false for any other.
func appendPlainRun(b []byte, run *flake.Run) ([]byte, bool) {
	const smallest, largest = 1e-6, 1e21 // Beyond these, JSON has an exponent.
	t := &run.Test
	if run.Failure != nil || run.Flaky || run.Inherited || run.Replay || run.Pinned || t.Resolved || t.Line != 0 || run.Time != (time.Time{}) ||
		t.File+t.Params+t.Wrapper+t.Target+run.Commit+run.Value+run.By+run.Reason+string(run.Platform)+string(run.Scope) != "" ||
		t.Package == "" || run.Seconds != 0 && (run.Seconds < smallest || run.Seconds >= largest) ||
		slices.ContainsFunc([]string{t.ID, t.Runner, t.Package, t.Name, string(run.Outcome), string(run.Source)}, needsEscape) || slices.ContainsFunc(t.Suite, needsEscape) {
		return b, false
	}
	add := func(parts ...string) {
		for _, part := range parts {
			b = append(b, part...)
		}
	}
	add(`{"test":{"id":"`, t.ID, `","runner":"`, t.Runner, `","file":"","package":"`, t.Package, `"`)
	if len(t.Suite) > 0 {
		add(`,"suite":["`, strings.Join(t.Suite, `","`), `"]`)
	}
	add(`,"name":"`, t.Name, `"},"outcome":"`, string(run.Outcome), `","commit":"","platform":"","seed":"","scope":"","source":"`,
		string(run.Source), `","time":"0001-01-01T00:00:00Z","seconds":`)
	return append(strconv.AppendFloat(b, run.Seconds, 'f', -1, 64), "}\n"...), true
}

func needsEscape(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return true
		}
	}
	return false
}
