package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// idlePoll is how often WaitIdle looks at the queue.
const idlePoll = 25 * time.Millisecond

// Depth counts the jobs in each state.
type Depth struct {
	Ready   int `json:"ready"`
	Running int `json:"running"`
	// Waiting jobs are snoozed, or between retries.
	Waiting int `json:"waiting"`
	Failed  int `json:"failed"`
}

// jobReady takes the time as $1. River makes a job available a few seconds before it is due.
const jobReady = `(state = 'available' AND scheduled_at <= $1)`

// QueueDepth counts the jobs of all replicas.
func (s *Store) QueueDepth(ctx context.Context) (d Depth, err error) {
	err = s.read.QueryRowContext(ctx, `SELECT
		(SELECT count(*) FROM river_job WHERE `+jobReady+`),
		(SELECT count(*) FROM river_job WHERE state = 'running'),
		(SELECT count(*) FROM river_job WHERE state IN ('available', 'scheduled', 'retryable') AND NOT `+jobReady+`),
		(SELECT count(DISTINCT args ->> 'job') FROM river_job WHERE state = 'discarded')`,
		s.engine.riverTime(s.now())).Scan(&d.Ready, &d.Running, &d.Waiting, &d.Failed)
	return d, err
}

// backlog says which sorts of job there are: running, ready in each queue, and done waiting.
type backlog struct{ running, urgent, ordinary, due bool }

func (s *Store) backlog(ctx context.Context) (b backlog, err error) {
	err = s.read.QueryRowContext(ctx, `SELECT
		EXISTS (SELECT 1 FROM river_job WHERE state = 'running'),
		EXISTS (SELECT 1 FROM river_job WHERE `+jobReady+` AND queue = $2),
		EXISTS (SELECT 1 FROM river_job WHERE `+jobReady+` AND queue = $3),
		EXISTS (SELECT 1 FROM river_job WHERE state IN ('scheduled', 'retryable') AND scheduled_at <= $1)`,
		s.engine.riverTime(s.now()), urgentQueue, ordinaryQueue).Scan(&b.running, &b.urgent, &b.ordinary, &b.due)
	return b, err
}

// WaitIdle returns once no job is running or due, by the store's clock, on any replica.
func (s *Store) WaitIdle(ctx context.Context) error {
	s.mu.Lock()
	started := s.working != nil
	s.mu.Unlock()
	if !started {
		return errors.New("the queue is not started")
	}
	if s.simulation != nil {
		return s.simulation.runDue(ctx)
	}
	for {
		if idle, err := s.idle(ctx); err != nil || idle {
			return err
		}
		if err := sleep(ctx, idlePoll); err != nil {
			return err
		}
	}
}

// idle reads the clock after the queue. A job that is put back during the query is due by a later time than its start.
func (s *Store) idle(ctx context.Context) (bool, error) {
	var running bool
	var next sql.NullTime
	err := s.read.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM river_job WHERE state = 'running'),
		(SELECT scheduled_at FROM river_job WHERE state IN ('available', 'scheduled', 'retryable')
			ORDER BY scheduled_at LIMIT 1)`).Scan(&running, &next)
	return !running && (!next.Valid || next.Time.After(s.now())), err
}
