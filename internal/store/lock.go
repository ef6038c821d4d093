package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// lockWait is how long Lock waits for the holder.
	lockWait = time.Second
	lockPoll = 20 * time.Millisecond
)

// Lock runs fn as the only holder of key among all replicas. If key stays
// taken it returns Snooze(0), which sends a job to the back of the queue.
// fn's context ends if the lock is lost. Locks do not nest on one key.
func (s *Store) Lock(ctx context.Context, key string, fn func(context.Context) error) error {
	waiting, stopWaiting := context.WithTimeoutCause(ctx, lockWait, Snooze(0))
	defer stopWaiting()
	unlock, err := s.locks.lock(waiting, key)
	if err != nil {
		return err
	}
	defer unlock()

	ctx, lost := context.WithCancelCause(ctx)
	defer lost(nil)
	for {
		release, err := s.engine.tryLock(ctx, key, lost)
		if err != nil {
			return fmt.Errorf("lock %s: %w", key, err)
		}
		if release != nil {
			defer release()
			return fn(ctx)
		}
		if sleep(waiting, lockPoll) != nil {
			return context.Cause(waiting)
		}
	}
}

// keyedLocks is a mutex per key within this process.
type keyedLocks struct {
	held sync.Map // key -> a channel closed on release
}

func (l *keyedLocks) lock(ctx context.Context, key string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		theirs, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.held.Delete(key)
				close(mine)
			}, nil
		}
		released, _ := theirs.(chan struct{})
		select {
		case <-released:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
