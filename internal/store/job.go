package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

const (
	// insertChunk bounds the size of one INSERT.
	insertChunk = 500
	// fairShare is how many of one installation's jobs, enqueued together,
	// go ahead of the rest of any installation's.
	fairShare = 20
)

// River's two queues. Urgent jobs have workers of their own, so that slow
// background work cannot delay them.
const (
	urgentQueue   = "urgent"
	ordinaryQueue = "default"
)

// River's priorities, first to last.
const (
	priorityDelivery = iota + 1
	priorityOrdinary
	priorityBulk
)

// Job names something to look at. It runs at least once.
type Job struct {
	Kind string `json:"kind"`
	// The ids are JSON strings, as River's Postgres driver rounds numbers.
	Installation int64  `json:"installation,omitempty,string"`
	Repo         int64  `json:"repo,omitempty,string"`
	Number       int    `json:"number,omitempty"`
	Key          string `json:"key,omitempty"`
	// Delivery is the GUID of the webhook that led to the job.
	Delivery string `json:"delivery,omitempty"`
	// Urgent is for work that a person is waiting on.
	Urgent bool `json:"urgent,omitempty"`
}

// String gives the kind, and the fields that are set.
func (j Job) String() string {
	text := []byte(j.Kind)
	for _, field := range []struct{ name, value string }{
		{"installation", fmt.Sprint(j.Installation)}, {"repo", fmt.Sprint(j.Repo)}, {"number", fmt.Sprint(j.Number)},
		{"key", j.Key}, {"delivery", j.Delivery},
	} {
		if field.value != "" && field.value != "0" {
			text = fmt.Appendf(text, " %s=%s", field.name, field.value)
		}
	}
	return string(text)
}

// id is the same for equal jobs, and short enough to type.
func (j Job) id() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %d %q %q %t",
		j.Kind, j.Installation, j.Repo, j.Number, j.Key, j.Delivery, j.Urgent))
	return hex.EncodeToString(sum[:10])
}

// jobArgs is what River stores.
type jobArgs struct {
	Job Job `json:"job"`
}

func (jobArgs) Kind() string { return "flaketender" }

// Enqueue adds jobs to the queue: all of them, or none.
func (s *Store) Enqueue(ctx context.Context, jobs ...Job) error {
	if len(jobs) == 0 {
		return nil
	}
	return s.write(ctx, func(tx *sql.Tx) error { return s.enqueueTx(ctx, tx, jobs...) })
}

// EnqueueAfter adds a job that waits for the store's clock to move on by d.
func (s *Store) EnqueueAfter(ctx context.Context, d time.Duration, job Job) error {
	opts := placement(job, 1)
	opts.ScheduledAt = s.now().Add(d)
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := s.jobs.InsertTx(ctx, tx, jobArgs{job}, opts)
		return err
	})
}

// enqueueTx adds jobs to the queue if tx commits.
func (s *Store) enqueueTx(ctx context.Context, tx *sql.Tx, jobs ...Job) error {
	perInstallation := map[int64]int{}
	for chunk := range slices.Chunk(jobs, insertChunk) {
		params := make([]river.InsertManyParams, len(chunk))
		for i, job := range chunk {
			if job.Kind == "" {
				return errors.New("enqueue: the job has no kind")
			}
			perInstallation[job.Installation]++
			params[i] = river.InsertManyParams{Args: jobArgs{job}, InsertOpts: placement(job, perInstallation[job.Installation])}
		}
		if _, err := s.jobs.InsertManyFastTx(ctx, tx, params); err != nil {
			return fmt.Errorf("enqueue: %w", err)
		}
	}
	return nil
}

// eachJob visits the jobs that are in some states, in the order of their insertion.
func (s *Store) eachJob(
	ctx context.Context, tx *sql.Tx, states []rivertype.JobState, visit func(Job, *rivertype.JobRow) error,
) error {
	for params := river.NewJobListParams().States(states...).First(insertChunk); ; {
		page, err := s.jobs.JobListTx(ctx, tx, params)
		if err != nil || len(page.Jobs) == 0 {
			return err
		}
		for _, row := range page.Jobs {
			var args jobArgs
			if err := json.Unmarshal(row.EncodedArgs, &args); err != nil {
				return err
			}
			if err := visit(args.Job, row); err != nil {
				return err
			}
		}
		params = params.After(page.LastCursor)
	}
}

// restoreJob inserts a job with the state, times, attempts and errors that it had elsewhere.
func (s *Store) restoreJob(ctx context.Context, tx *sql.Tx, job Job, was *rivertype.JobRow) error {
	args, err := json.Marshal(jobArgs{job})
	if err != nil {
		return err
	}
	opts := placement(job, 1)
	params := &riverdriver.JobInsertFullParams{
		Kind: jobArgs{}.Kind(), EncodedArgs: args, Metadata: []byte("{}"), Tags: []string{},
		Queue: opts.Queue, Priority: opts.Priority, MaxAttempts: opts.MaxAttempts,
		State: was.State, Attempt: was.Attempt, ScheduledAt: &was.ScheduledAt, FinalizedAt: was.FinalizedAt,
	}
	for _, cause := range was.Errors {
		text, err := json.Marshal(cause)
		if err != nil {
			return err
		}
		params.Errors = append(params.Errors, text)
	}
	_, err = s.engine.river().UnwrapExecutor(tx).JobInsertFull(ctx, params)
	return err
}

// placement says where the nth job of an installation in one call goes.
func placement(job Job, nth int) *river.InsertOpts {
	opts := &river.InsertOpts{Queue: ordinaryQueue, Priority: priorityOrdinary, MaxAttempts: maxAttempts}
	if job.Urgent {
		opts.Queue = urgentQueue
	}
	switch {
	case job.Delivery != "":
		opts.Priority = priorityDelivery
	case nth > fairShare:
		opts.Priority = priorityBulk
	}
	return opts
}

// SnoozeError asks for a job to run again later, without counting a failure.
type SnoozeError struct{ For time.Duration }

func (e *SnoozeError) Error() string { return fmt.Sprintf("busy; try again in %s", e.For) }

// Snooze is what a job returns, wrapped or not, to run again once the store's
// clock has moved on by d.
func Snooze(d time.Duration) error { return &SnoozeError{For: d} }
