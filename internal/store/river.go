package store

import (
	"context"
	"database/sql"
	"log/slog"
	"slices"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// River's two queues. Urgent jobs have workers of their own, so that slow
// background work cannot delay them.
const (
	urgentQueue   = "urgent"
	ordinaryQueue = "default"
)

// localDriver wakes this process's workers from memory. River's own signal
// costs a write per job, and on SQLite is polled. Other replicas find the job
// by polling, which matters only when this one is busy or dead.
type localDriver struct {
	riverdriver.Driver[*sql.Tx]
	doorbell *doorbell
}

func (s *Store) riverDriver() riverdriver.Driver[*sql.Tx] {
	return localDriver{s.engine.river(), s.doorbell}
}

func (localDriver) SupportsListener() bool     { return true }
func (localDriver) SupportsListenNotify() bool { return false }

func (d localDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.doorbell
}

func (d localDriver) GetExecutor() riverdriver.Executor { return localExecutor{d.Driver.GetExecutor()} }

// localExecutor does not mark jobs as completed: runner.Work has already
// deleted them, and looking for each cost a seventh of the queue's time.
type localExecutor struct{ riverdriver.Executor }

func (e localExecutor) JobSetStateIfRunningMany(ctx context.Context, params *riverdriver.JobSetStateIfRunningManyParams) ([]*rivertype.JobRow, error) {
	if slices.ContainsFunc(params.State, func(state rivertype.JobState) bool { return state != rivertype.JobStateCompleted }) {
		return e.Executor.JobSetStateIfRunningMany(ctx, params)
	}
	return nil, nil
}

// doorbell is a riverdriver.Listener that hears only of inserted jobs.
type doorbell struct{ urgent, ordinary signal }

func newDoorbell() *doorbell { return &doorbell{newSignal(), newSignal()} }

func (d *doorbell) ring(tasks []task) {
	for _, t := range tasks {
		if t.Job.Urgent {
			d.urgent.raise()
		} else {
			d.ordinary.raise()
		}
	}
}

func (d *doorbell) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	queue := ordinaryQueue
	select {
	case <-d.urgent:
		queue = urgentQueue
	case <-d.ordinary:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + queue + `"}`}, nil
}

func (*doorbell) Close(context.Context) error            { return nil }
func (*doorbell) Connect(context.Context) error          { return nil }
func (*doorbell) Listen(context.Context, string) error   { return nil }
func (*doorbell) Ping(context.Context) error             { return nil }
func (*doorbell) Schema() string                         { return "" }
func (*doorbell) SetAfterConnectExec(string)             {}
func (*doorbell) Unlisten(context.Context, string) error { return nil }

// signal remembers that it was raised until someone receives from it.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// riverLog drops River's routine chatter.
func (s *Store) riverLog() *slog.Logger { return slog.New(warningsOnly{s.log.Handler()}) }

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
