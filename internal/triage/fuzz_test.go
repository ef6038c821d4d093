package triage

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

func FuzzRead(f *testing.F) {
	f.Add("TestRefund failed // " + goLog + "It passed 97 times and failed 3 times. // Not a flake, see #8.")
	f.Add("DISABLED test_a (__main__.TestB) // This test was disabled because it fails.¶Test file path: ´a.py´")
	f.Add("test_refund 有概率挂掉 // ### Is it flaky?¶¶- [x] Yes¶> quoted ~~struck~~")
	f.Add("Flaky `a::tests::b` // Seeds 1, 2 fail:¶- 0x1F¶| seed |¶|-|¶| 3 |¶" +
		"´A_SEED=4 pytest a.py::test_b[c]´ isn't fixed by #5 // " + buildLink)
	f.Add("n't")
	f.Fuzz(checkReading)
}

// Mutated bytes seldom make sentences, so this shuffles the words and pieces of words that the rules know.
func TestAnyOrderOfKnownWordsIsRead(t *testing.T) {
	data, err := os.ReadFile(filepath.Join("testdata", "threads.txt"))
	if err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(string(data))
	random := rand.New(rand.NewPCG(1, 2))
	for range *shuffles {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			at := random.IntN(len(words) - 4)
			piece := strings.Join(words[at:at+1+random.IntN(4)], " ")
			text.WriteString(piece[random.IntN(2)*random.IntN(len(piece)):] +
				[]string{" ", " ", " ", "", "¶", " // ", "´", "? "}[random.IntN(8)])
		}
		checkReading(t, text.String())
	}
}

var shuffles = flag.Int("shuffles", 1000, "how many threads of shuffled words to read")

func checkReading(t *testing.T, text string) {
	thread := threadOf(text)
	r := Read(thread, Options{})
	if r.Reason == "" || len(r.Tests) > maxTests {
		t.Errorf("got %+v", r)
	}
	for _, n := range r.Tests {
		seeds := n.GoodSeeds
		for _, s := range n.Sightings {
			seeds = append(seeds, s.Seeds...)
		}
		if len(n.Sightings) == 0 || slices.ContainsFunc(seeds, func(s flake.Seed) bool {
			return !flake.ValidSeed(s.Value) || s.Variable() == "" && strings.Trim(s.By, "abcdefghijklmnopqrstuvwxyz-") != ""
		}) {
			t.Errorf("got %+v", n)
		}
	}
	// The bot's own comment changes nothing, whatever it repeats.
	thread.Posts = append(thread.Posts, make([]Post, max(0, 1-len(thread.Posts)))...)
	thread.Posts = append(thread.Posts, Post{Body: Marker + "status -->\n" + text})
	if diff := cmp.Diff(r, Read(thread, Options{})); diff != "" {
		t.Errorf("our own comment changed the report:\n%s", diff)
	}
}
