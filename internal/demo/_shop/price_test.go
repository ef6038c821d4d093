package shop

import (
	"math/rand"
	"os"
	"regexp"
	"strconv"
	"testing"
)

// One seed in ten draws a price with fewer than ten cents.
func TestPrice(t *testing.T) {
	seed, err := strconv.ParseInt(os.Getenv("SHOP_SEED"), 10, 64)
	if err != nil {
		seed = rand.Int63n(1_000_000)
	}
	t.Logf("SHOP_SEED=%d", seed)
	cents := rand.New(rand.NewSource(seed)).Intn(10_000)
	if got := Price(cents); !regexp.MustCompile(`^\d+\.\d\d$`).MatchString(got) {
		t.Errorf("Price(%d) = %s, want two decimals", cents, got)
	}
}
