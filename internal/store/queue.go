package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/robfig/cron/v3"
)

const (
	// fetchCooldown caps throughput at Options.Workers jobs in this time.
	fetchCooldown = 5 * time.Millisecond
	// fetchInterval finds the jobs that River does not announce, such as those snoozed for a moment.
	fetchInterval = 250 * time.Millisecond
	// interruptWait is how long interrupted jobs get to go back to the queue.
	interruptWait = 5 * time.Second
	// keepFailed is how long a job that was set aside can be retried.
	keepFailed = 30 * day
	// atOnce stands for no wait, where River takes zero for its default.
	atOnce = time.Millisecond
)

// Work says what the queue does.
type Work struct {
	// Handle runs one job. After an error the job is retried, with growing
	// delays, and in the end set aside. See also Snooze.
	Handle   func(context.Context, Job) error
	Periodic []Periodic
}

// Periodic enqueues Job on a cron schedule, in UTC, once among all replicas.
// Ticks that no server is there for are left out.
type Periodic struct {
	Spec string
	Job  Job
}

type schedule struct {
	cron.Schedule
	job Job
}

func parseSchedules(periodic []Periodic) ([]schedule, error) {
	schedules := make([]schedule, len(periodic))
	for i, p := range periodic {
		parsed, err := cron.ParseStandard("CRON_TZ=UTC " + p.Spec)
		if err != nil {
			return nil, fmt.Errorf("schedule %q of job %s: %w", p.Spec, p.Job.Kind, err)
		}
		schedules[i] = schedule{parsed, p.Job}
	}
	return schedules, nil
}

func (s schedule) periodicJob() *river.PeriodicJob {
	return river.NewPeriodicJob(s, func() (river.JobArgs, *river.InsertOpts) {
		return jobArgs{s.job}, placement(s.job, 1)
	}, nil)
}

// riverConfig is enough to insert and list jobs.
func (s *Store) riverConfig() *river.Config {
	config := &river.Config{FetchCooldown: fetchCooldown, Logger: s.riverLog()}
	if s.simulation != nil {
		config.Test.Time = s.simulation
	}
	return config
}

func (s *Store) workingClient(w *worker, schedules []schedule) (*river.Client[*sql.Tx], error) {
	config, lane := s.riverConfig(), river.QueueConfig{MaxWorkers: s.workers}
	config.ID = w.process
	config.Queues = map[string]river.QueueConfig{urgentQueue: lane, ordinaryQueue: lane}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, w)
	config.FetchPollInterval = fetchInterval
	config.CompletedJobRetentionPeriod, config.DiscardedJobRetentionPeriod = atOnce, keepFailed
	// worker.Timeout decides which jobs are rescued.
	config.JobTimeout, config.RescueStuckJobsAfter = -1, atOnce
	if s.simulation != nil {
		return river.NewClient(s.simulation.takeOver(config, schedules), config)
	}
	for _, schedule := range schedules {
		config.PeriodicJobs = append(config.PeriodicJobs, schedule.periodicJob())
	}
	return river.NewClient(s.engine.river(), config)
}

// Start begins to work the queue, until Stop. On SQLite it fails with errInUse
// if another process does.
func (s *Store) Start(ctx context.Context, work Work) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.working != nil {
		return errors.New("the queue is already started")
	}
	schedules, err := parseSchedules(work.Periodic)
	if err != nil {
		return err
	}
	w := &worker{store: s, process: rand.Text(), handle: work.Handle}
	if err := s.engine.join(ctx, w.process); err != nil {
		return err
	}
	client, err := s.workingClient(w, schedules)
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	s.working = client
	return nil
}

// Stop takes no more jobs and waits for those that are running. When ctx ends
// it interrupts them, and they go back to the queue.
func (s *Store) Stop(ctx context.Context) error {
	s.mu.Lock()
	client := s.working
	s.working = nil
	s.mu.Unlock()
	if client == nil || client.Stop(ctx) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), interruptWait)
	defer cancel()
	if err := client.StopAndCancel(ctx); err != nil {
		return fmt.Errorf("stop the queue: %w", err)
	}
	return nil
}

// riverLog drops River's routine chatter.
func (s *Store) riverLog() *slog.Logger { return slog.New(warningsOnly{s.log.Handler()}) }

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
