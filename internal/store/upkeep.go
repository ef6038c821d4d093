package store

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	heartbeatInterval = 5 * time.Second
	// deadAfter is how long a process may be silent before it loses its jobs
	// and locks.
	deadAfter = 30 * time.Second

	pruneInterval = time.Hour
	// keepGUIDs matches the longest time for which GitHub can redeliver.
	keepGUIDs = 7 * 24 * time.Hour
	// keepFailed is how long a job that was set aside can be retried.
	keepFailed = 30 * 24 * time.Hour
	// keepPayloads outlasts any job that could still need one.
	keepPayloads = keepFailed + keepGUIDs
)

// heartbeat marks this process's jobs as alive, however long they run, and
// gives those of a dead process back to the queue.
func (r *runner) heartbeat(ctx context.Context) error {
	r.engine.heartbeat(ctx)
	var ids []string
	for id := range r.running.Range {
		ids = append(ids, fmt.Sprint(id))
	}
	if len(ids) > 0 {
		err := r.exec(ctx, `UPDATE river_job SET attempted_at = `+r.engine.ago(0)+` WHERE id IN (`+strings.Join(ids, ",")+`)`)
		if err != nil {
			return err
		}
	}
	return r.exec(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running' AND attempted_at < `+r.engine.ago(deadAfter))
}

func (r *runner) prune(ctx context.Context) error {
	before := func(age time.Duration) int64 { return r.now().Add(-age).UnixMilli() }
	err := r.exec(ctx, `DELETE FROM deliveries WHERE received_at < $1 AND (payload IS NULL OR received_at < $2)`,
		before(keepGUIDs), before(keepPayloads))
	if err != nil {
		return err
	}
	return r.exec(ctx, `DELETE FROM failed_jobs WHERE failed_at < $1`, before(keepFailed))
}
