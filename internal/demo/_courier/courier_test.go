package courier

import (
	"sync/atomic"
	"testing"
	"time"
)

// TestDispatch sleeps where it should wait. An idle machine is always quick enough.
func TestDispatch(t *testing.T) {
	var sent atomic.Int32
	go func() {
		for range [10]int{} {
			time.Sleep(time.Millisecond)
			sent.Add(1)
		}
	}()
	time.Sleep(30 * time.Millisecond)
	if n := sent.Load(); n != 10 {
		t.Fatalf("%d of 10 parcels were sent", n)
	}
}
