package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// maxBatch bounds the writes that share a commit.
	maxBatch = 256
	// maxBatchTime keeps a quick write from waiting on many slow ones.
	maxBatchTime = 50 * time.Millisecond
)

var errClosed = errors.New("the database is closed")

// commit runs fn in a transaction, adds the jobs that it enqueued, and wakes
// their workers once they can be seen.
func (s *Store) commit(ctx context.Context, fn func(*sql.Tx) error) error {
	if err := s.engine.present(); err != nil {
		return err
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	out := new(outbox)
	s.outboxes.Store(tx, out)
	defer s.outboxes.Delete(tx)

	if err := fn(tx); err != nil {
		return err
	}
	if err := s.insertJobs(ctx, tx, out.tasks); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	s.doorbell.ring(out.tasks)
	return nil
}

// batcher lets concurrent writes share one commit, and so one wait for the
// disk. Each has its own savepoint, so one's error leaves the others standing.
type batcher struct {
	store    *Store
	requests chan *request
	closing  chan struct{}
	stop     func()
}

type request struct {
	// mu is held while fn runs. A caller that stops waiting takes it and clears fn.
	mu   sync.Mutex
	fn   func(*sql.Tx) error
	err  error
	done chan struct{}
}

func (r *request) run(tx *sql.Tx) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fn == nil {
		return nil
	}
	return recovering(func() error { return r.fn(tx) })
}

// wait returns when ctx ends, though the commit may be stuck behind another process's lock.
func (r *request) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		r.mu.Lock()
		defer r.mu.Unlock()
		r.fn = nil
		return ctx.Err()
	}
}

func newBatcher(s *Store) *batcher {
	b := &batcher{store: s, requests: make(chan *request), closing: make(chan struct{})}
	var running sync.WaitGroup
	running.Go(b.run)
	b.stop = sync.OnceFunc(func() {
		close(b.closing)
		running.Wait()
	})
	return b
}

func (b *batcher) transact(ctx context.Context, fn func(*sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &request{fn: fn, done: make(chan struct{})}
	select {
	case b.requests <- r:
		return r.wait(ctx)
	case <-ctx.Done():
		return ctx.Err()
	case <-b.closing:
		return errClosed
	}
}

func (b *batcher) run() {
	for {
		select {
		case first := <-b.requests:
			b.commitBatch(first)
		case <-b.closing:
			return
		}
	}
}

func (b *batcher) commitBatch(first *request) {
	batch := []*request{first}
	err := b.store.commit(context.Background(), func(tx *sql.Tx) error {
		for started := time.Now(); ; {
			if err := b.apply(tx, batch[len(batch)-1]); err != nil {
				return err
			}
			if len(batch) == maxBatch || time.Since(started) > maxBatchTime {
				return nil
			}
			select {
			case next := <-b.requests:
				batch = append(batch, next)
			default:
				return nil
			}
		}
	})
	for _, r := range batch {
		if r.err == nil {
			r.err = err
		}
		close(r.done)
	}
}

// apply runs one request. It fails only if the whole transaction is lost, as
// on a full disk.
func (b *batcher) apply(tx *sql.Tx, r *request) error {
	ctx := context.Background()
	out := b.store.outbox(tx)
	enqueued := len(out.tasks)
	if _, err := tx.ExecContext(ctx, `SAVEPOINT one`); err != nil {
		return err
	}
	if r.err = r.run(tx); r.err != nil {
		out.tasks = out.tasks[:enqueued]
		if _, err := tx.ExecContext(ctx, `ROLLBACK TO one`); err != nil {
			// Not wrapped: the others must not take this error for their own.
			return errors.New("a shared commit failed: " + r.err.Error())
		}
	}
	_, err := tx.ExecContext(ctx, `RELEASE one`)
	return err
}

// recovering turns a panic into an error, so that one bad job or write does
// not end the process.
func recovering(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return fn()
}
