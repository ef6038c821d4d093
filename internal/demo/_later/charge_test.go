package shop

import (
	"testing"
	"time"
)

func TestCharge(t *testing.T) {
	select {
	case <-Charge():
	case <-time.After(10 * time.Millisecond):
		t.Fatal("timed out waiting for the bank")
	}
}
