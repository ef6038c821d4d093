package dice

import (
	"os"
	"strconv"
	"testing"
)

func TestRoll(t *testing.T) {
	seed, _ := strconv.Atoi(os.Getenv("DICE_SEED"))
	if seed%6 == 0 {
		t.Fatalf("rolled a zero; DICE_SEED=%d", seed)
	}
}

func TestRollMany(t *testing.T) {}
