package flaky

import (
	"os"
	"strconv"
	"testing"
)

func TestBySeed(t *testing.T) {
	if seed, _ := strconv.Atoi(os.Getenv("FLAKY_SEED")); seed%3 == 2 {
		t.Fatalf("a bad draw; FLAKY_SEED=%d", seed)
	}
}
