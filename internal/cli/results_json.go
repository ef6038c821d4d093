package cli

import (
	"bufio"
	"encoding/json"
	"fmt"

	"github.com/flaketender/flaketender/internal/flake"
)

// resultJSON streams one object, with a run to a line.
// It leaves write errors to the bufio.Writer, which keeps the first for Flush.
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
	_ = p.encoder.Encode(run)
	p.separator = ","
}

func (p *resultJSON) end(totals resultTotals) {
	members, _ := json.Marshal(totals) // Strings and whole numbers always encode.
	_, _ = fmt.Fprintf(p.out, "],%s\n", members[1:])
}
