package kit

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/testenv"
)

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
