package script

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/testenv"
)

type tally struct{ runs, failed, text int }

func (c *tally) Run(run flake.Run, output string) {
	c.runs++
	c.text += len(output)
	if run.Outcome == flake.Failed {
		c.failed++
	}
}
func (*tally) Seed(string, flake.Seed, flake.Outcome) {}
func (*tally) Problem(string)                         {}

func TestSessionReportsEachRunOnceInBoundedMemory(t *testing.T) {
	const runs = 5 * maxEntries
	var got tally
	s := Session{Sink: &got}
	output := strings.Repeat("x", fullText)
	for i := range runs {
		if i%2 == 0 {
			s.Add(flake.Test{Name: strconv.Itoa(i)}, flake.Passed)
		} else {
			s.Explain(s.Add(flake.Test{Name: strconv.Itoa(i)}, flake.Failed), output)
		}
		if len(s.Entries()) > maxEntries {
			t.Fatalf("%d entries are held", len(s.Entries()))
		}
	}
	s.End(flake.Failed)
	if got.runs != runs || got.failed != runs/2 || got.text > maxHeldText+fullText+runs*shortText {
		t.Errorf("got %+v from %d runs", got, runs)
	}
}

func TestATitleFitsWhateverFillsItsGaps(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.StringMatching(`[ab ]{0,3}`)
		parts := rapid.SliceOfN(piece, 1, 4).Draw(t, "parts")
		title, name := strings.Join(parts, Wild), strings.Join(parts, piece.Draw(t, "gap"))
		if !Fits(title, name) || Fits(title+"c", name) || Fits("c"+title, name) {
			t.Fatalf("%q against %q", title, name)
		}
	})
}
