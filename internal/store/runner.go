package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

const (
	// jobTimeout is the longest that one job may run.
	jobTimeout = 30 * time.Minute
	// fetchCooldown caps throughput at Options.Workers jobs in this time.
	fetchCooldown = 5 * time.Millisecond
	// tickInterval is how often to look for jobs that have come due.
	tickInterval = 250 * time.Millisecond
	// idlePoll is how often WaitIdle looks at work in other processes.
	idlePoll = 25 * time.Millisecond
	// interruptWait is how long interrupted jobs get to put themselves back.
	interruptWait = 5 * time.Second
)

// Work says what the queue does.
type Work struct {
	// Handle runs one job. After an error the job is retried, with growing
	// delays, and in the end set aside. See also Snooze.
	Handle   func(context.Context, Job) error
	Periodic []Periodic
}

// runner works the queue. River hands out the jobs that are ready. Waiting is
// done here, because River's scheduler looks only every 5 s, at the wall clock,
// and forgets ticks that were missed.
type runner struct {
	river.WorkerDefaults[task]
	*Store
	handle    func(context.Context, Job) error
	schedules []schedule

	client     *river.Client[*sql.Tx]
	running    sync.Map // River's job id -> nothing
	settled    signal
	stopChores func()
}

// Start begins to work the queue, until Stop. On SQLite it fails with ErrInUse
// if another process does.
func (s *Store) Start(ctx context.Context, work Work) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runner != nil {
		return errors.New("the queue is already started")
	}
	r := &runner{Store: s, handle: work.Handle, settled: newSignal()}
	if err := s.engine.join(ctx); err != nil {
		return err
	}
	if r.schedules, err = s.register(ctx, work.Periodic); err != nil {
		return err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, r)
	lane := river.QueueConfig{MaxWorkers: s.workers}
	r.client, err = river.NewClient(s.riverDriver(), &river.Config{
		Queues:                 map[string]river.QueueConfig{urgentQueue: lane, ordinaryQueue: lane},
		Workers:                workers,
		FetchCooldown:          fetchCooldown,
		JobTimeout:             -1, // attempt sets its own, to tell it from a shutdown
		LeaderElectionDisabled: true,
		Logger:                 s.riverLog(),
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := r.client.Start(ctx); err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	r.startChores(ctx)
	s.runner = r
	return nil
}

func (r *runner) startChores(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var chores sync.WaitGroup
	every := func(interval time.Duration, name string, chore func(context.Context) error) {
		chores.Go(func() {
			for failing := false; ctx.Err() == nil; _ = sleep(ctx, interval) {
				err := chore(ctx)
				if err != nil && !failing && ctx.Err() == nil {
					r.log.ErrorContext(ctx, "queue upkeep failed", "chore", name, "error", err)
				}
				failing = err != nil
			}
		})
	}
	every(tickInterval, "wake", r.tick)
	every(heartbeatInterval, "heartbeat", r.heartbeat)
	every(pruneInterval, "prune", r.prune)
	r.stopChores = func() {
		cancel()
		chores.Wait()
	}
}

// Stop takes no more jobs and waits for those that are running. When ctx ends
// it interrupts them, and they go back to the queue.
func (s *Store) Stop(ctx context.Context) error {
	s.mu.Lock()
	r := s.runner
	s.runner = nil
	s.mu.Unlock()
	if r == nil {
		return nil
	}
	defer r.stopChores()
	if r.client.Stop(ctx) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), interruptWait)
	defer cancel()
	if err := r.client.StopAndCancel(ctx); err != nil {
		return fmt.Errorf("stop the queue: %w", err)
	}
	return nil
}

// WaitIdle returns once no job is running or due, by the store's clock, on
// any replica.
func (s *Store) WaitIdle(ctx context.Context) error {
	s.mu.Lock()
	r := s.runner
	s.mu.Unlock()
	if r == nil {
		return errors.New("the queue is not started")
	}
	for {
		if err := r.tick(ctx); err != nil {
			return err
		}
		var busy bool
		err := s.read.QueryRowContext(ctx, `SELECT
			EXISTS (SELECT 1 FROM river_job WHERE state IN ('available', 'running'))
			OR EXISTS (SELECT 1 FROM waiting_jobs WHERE due_at <= $1)`, s.now().UnixMilli()).Scan(&busy)
		if err != nil || !busy {
			return err
		}
		select {
		case <-r.settled:
		case <-time.After(idlePoll):
		case <-ctx.Done():
			return ctx.Err()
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
