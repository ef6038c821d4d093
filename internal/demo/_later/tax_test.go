package shop

import (
	"math"
	"math/rand"
	"os"
	"strconv"
	"testing"
)

// Some seeds draw prices whose rounding errors add up.
func TestTax(t *testing.T) {
	seed, err := strconv.ParseInt(os.Getenv("SHOP_SEED"), 10, 64)
	if err != nil {
		seed = rand.Int63n(1_000_000)
	}
	t.Logf("SHOP_SEED=%d", seed)
	draw, prices, want := rand.New(rand.NewSource(seed)), make([]float64, 100), 0.0
	for i := range prices {
		prices[i] = 100 * draw.Float64()
		want += 0.08 * prices[i]
	}
	if got := Tax(prices); math.Abs(got-want) > 0.00007 {
		t.Errorf("expected %.6f to be within 0.00007 of %.6f", got, want)
	}
}
