package store

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// rushSize is how many deliveries waiting to be stored at once make a rush.
	rushSize = 8
	// rushLasts bridges the gap between one commit of a rush and the next.
	rushLasts = 50 * time.Millisecond
	// longestGiveWay keeps the queue moving through a rush that never ends.
	longestGiveWay = time.Second
)

// rush lets a burst of webhooks go ahead of background jobs. A job can wait,
// but GitHub gives a webhook 10 s and does not send it again.
type rush struct {
	waiting atomic.Int32
	lastAt  atomic.Pointer[time.Time]
}

// join counts a delivery until leave is called.
func (r *rush) join() (leave func()) {
	r.waiting.Add(1)
	return func() {
		if r.waiting.Add(-1) >= rushSize-1 {
			r.lastAt.Store(new(time.Now()))
		}
	}
}

func (r *rush) on() bool {
	last := r.lastAt.Load()
	return r.waiting.Load() >= rushSize || last != nil && time.Since(*last) < rushLasts
}

// giveWay returns when there is no rush, or after the longest wait.
func (r *rush) giveWay(ctx context.Context, longest time.Duration) {
	for started := time.Now(); r.on() && time.Since(started) < longest; {
		if sleep(ctx, rushLasts/2) != nil {
			return
		}
	}
}
