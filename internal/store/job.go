package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
)

const (
	// insertChunk bounds the size of one INSERT.
	insertChunk = 500
	// fairShare is how many of one installation's jobs, enqueued together,
	// go ahead of the rest of any installation's.
	fairShare = 20
)

// River's priorities, first to last.
const (
	priorityDelivery = iota + 1
	priorityOrdinary
	priorityBulk
)

// Job names something to look at. It runs at least once, and equal jobs that
// are both snoozed become one.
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
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %d %q %q %t", j.Kind, j.Installation, j.Repo, j.Number, j.Key, j.Delivery, j.Urgent))
	return hex.EncodeToString(sum[:10])
}

// jobColumn stores a Job as JSON text.
type jobColumn struct{ job *Job }

func (c jobColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(c.job)
	return string(text), err
}

func (c jobColumn) Scan(value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("a stored job is %T, not text", value)
	}
	return json.Unmarshal([]byte(text), c.job)
}

// task is what River carries: a job, and how often it has failed.
type task struct {
	Job      Job `json:"job"`
	Failures int `json:"failures,omitempty"`
}

func (task) Kind() string { return "flaketender" }

// outbox holds a transaction's jobs, so that one statement inserts them all.
type outbox struct{ tasks []task }

// outbox returns that of a transaction begun by write.
func (s *Store) outbox(tx *sql.Tx) *outbox {
	stored, _ := s.outboxes.Load(tx)
	out, _ := stored.(*outbox)
	return out
}

// Enqueue adds jobs to the queue: all of them, or none.
func (s *Store) Enqueue(ctx context.Context, jobs ...Job) error {
	if len(jobs) == 0 {
		return nil
	}
	return s.write(ctx, func(tx *sql.Tx) error { return s.enqueueTx(ctx, tx, jobs...) })
}

// enqueueTx adds jobs to the queue if the write that owns tx commits.
func (s *Store) enqueueTx(ctx context.Context, tx *sql.Tx, jobs ...Job) error {
	for _, job := range jobs {
		if job.Kind == "" {
			return errors.New("enqueue: the job has no kind")
		}
		s.requeueTx(tx, task{Job: job})
	}
	return ctx.Err()
}

func (s *Store) requeueTx(tx *sql.Tx, tasks ...task) {
	out := s.outbox(tx)
	out.tasks = append(out.tasks, tasks...)
}

func (s *Store) insertJobs(ctx context.Context, tx *sql.Tx, tasks []task) error {
	perInstallation := map[int64]int{}
	for chunk := range slices.Chunk(tasks, insertChunk) {
		params := make([]river.InsertManyParams, len(chunk))
		for i, t := range chunk {
			perInstallation[t.Job.Installation]++
			params[i] = river.InsertManyParams{Args: t, InsertOpts: placement(t.Job, perInstallation[t.Job.Installation])}
		}
		if _, err := s.inserter.InsertManyFastTx(ctx, tx, params); err != nil {
			return fmt.Errorf("enqueue: %w", err)
		}
	}
	return nil
}

// placement says where the nth job of an installation in one commit goes.
func placement(job Job, nth int) *river.InsertOpts {
	opts := &river.InsertOpts{Queue: ordinaryQueue, Priority: priorityOrdinary}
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
