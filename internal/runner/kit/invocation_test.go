package kit

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
)

type tally struct {
	Sink
	runs, failed, text int
	said               []string
}

func (c *tally) Run(run flake.Run, output string) {
	c.runs++
	c.text += len(output)
	if run.Outcome == flake.Failed {
		c.failed++
	}
}
func (c *tally) Problem(text string) { c.said = append(c.said, "problem: "+text) }
func (c *tally) Gap(text string)     { c.said = append(c.said, "gap: "+text) }
func (c *tally) Stop(text string)    { c.said = append(c.said, "stop: "+text) }
func (c *tally) Finished()           {}

func TestEachRunIsReportedOnceFromBoundedMemory(t *testing.T) {
	const runs = 5 * maxEntries
	var got tally
	in := NewInvocation(&got, "r")
	output := strings.Repeat("x", 32<<10)
	for i := range runs {
		if i%2 == 0 {
			in.Add(flake.Test{Name: strconv.Itoa(i)}, flake.Passed)
		} else {
			in.Add(flake.Test{Name: strconv.Itoa(i)}, flake.Failed).Write(output)
		}
		if len(in.Entries()) > maxEntries || in.bytes > 2*maxHeldText {
			t.Fatalf("%d entries and %d bytes are held", len(in.Entries()), in.bytes)
		}
	}
	in.Finish(Counted(runs, runs/2))
	if got.runs != runs || got.failed != runs/2 || got.text < runs/2*shortText || got.said != nil {
		t.Errorf("got %+v from %d runs", got, runs)
	}
}

func TestAnInvocationIsWholeOnlyIfItsTotalsSaySo(t *testing.T) {
	a := flake.Test{Name: "a"}
	for name, c := range map[string]struct {
		read func(*Invocation)
		want string
	}{
		"nothing seen":   {func(in *Invocation) { in.Close() }, ""},
		"only its start": {func(in *Invocation) { in.Start(); in.Close() }, "gap: the output of r is cut off"},
		"only a pass":    {func(in *Invocation) { in.Add(a, flake.Passed); in.Close() }, "gap: the output of r is cut off"},
		"one failure, twice named": {func(in *Invocation) {
			in.Mention(a)
			in.Detail(a)
			in.Finish(Counted(1, 1))
		}, ""},
		"namesakes": {func(in *Invocation) {
			in.Detail(a)
			in.Detail(a)
			in.Finish(Counted(2, 2))
		}, ""},
		"a failure with no name": {func(in *Invocation) {
			in.Mention(a)
			in.Detail(a)
			in.Finish(Counted(2, 2))
		}, "gap: r counts more failures than its output names (2 against 1)"},
		"fewer than planned, after a failure": {func(in *Invocation) {
			in.Mention(a)
			in.Finish(Totals{Outcome: flake.Failed, Failed: 1, Planned: 3, Ran: 1, Mend: "go on"})
		}, "stop: r stopped before its last test: only 1 of 3 ran; go on"},
		"fewer than planned, and green": {func(in *Invocation) {
			in.Finish(Totals{Outcome: flake.Passed, Planned: 3, Ran: 1})
		}, "problem: r ended after 1 of its 3 tests"},
		"a second one is cut": {func(in *Invocation) {
			in.Stop("x", "y")
			in.Close()
			in.Start()
			in.Close()
		}, "gap: the output of r is cut off"},
	} {
		var got tally
		c.read(NewInvocation(&got, "r"))
		found := slices.ContainsFunc(got.said, func(text string) bool { return strings.HasPrefix(text, c.want) })
		if found != (c.want != "") {
			t.Errorf("%s: got %q, want %q", name, got.said, c.want)
		}
	}
}
