package cart

import (
	"math/rand"
	"os"
	"testing"
	"time"
)

// func TestAdd(t *testing.T) { is only a comment.
const note = "func TestAdd(t *testing.T) {"

func TestAddMany(t *testing.T) {}

func TestAdd(
	tb *testing.T,
) {
	tb.Log(os.Getenv("CART_SEED"))
}

func TestTotal(t *testing.T) {
	t.Run("one item (1+1)", func(t *testing.T) { t.Log("one") })
	t.Run("skipped", func(t *testing.T) {
		t.Skip("flaky")
	})
}

func TestTable(t *testing.T) {
	for _, name := range []string{"first row", "second row", os.Args[0]} {
		t.Run(name, func(t *testing.T) {
			t.Log(name)
		})
	}
}

func TestShuffle(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewSource(time.Now().UnixNano()))
	t.Log(random.Int())
}

func TestLogsSeed(t *testing.T) {
	t.Parallel()
	seed := time.Now().Unix()
	t.Log(seed)
	random := rand.New(rand.NewSource(seed))
	t.Log(random.Int())
}

func TestBlank(*testing.T) {}
