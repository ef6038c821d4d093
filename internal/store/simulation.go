package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// simulation runs the queue on a clock that tests and the demo move. River can
// read such a clock, but its leader waits on real timers. So there is no
// leader, and WaitIdle does its work at a moment that the caller knows.
type simulation struct {
	store *Store
	// ready names a queue that has jobs. River would take up to 50 ms to hear of them on SQLite.
	ready chan string
	// finished tells WaitIdle that a job has.
	finished chan struct{}

	mu        sync.Mutex
	schedules []schedule
	next      []time.Time
}

func newSimulation(s *Store) *simulation {
	return &simulation{store: s, ready: make(chan string, 2), finished: make(chan struct{}, 1)}
}

func (m *simulation) Now() time.Time       { return m.store.now() }
func (m *simulation) NowOrNil() *time.Time { return new(m.store.now()) }

// takeOver changes how River is to work, and returns the driver that it needs for that.
func (m *simulation) takeOver(config *river.Config, schedules []schedule) riverdriver.Driver[*sql.Tx] {
	config.LeaderElectionDisabled = true
	config.FetchCooldown, config.FetchPollInterval = atOnce, river.FetchPollIntervalDefault
	m.mu.Lock()
	defer m.mu.Unlock()
	m.schedules, m.next = schedules, nil
	for _, s := range schedules {
		m.next = append(m.next, s.Next(m.Now()))
	}
	return simulatedDriver{m.store.engine.river(), m.ready}
}

type simulatedDriver struct {
	riverdriver.Driver[*sql.Tx]
	ready chan string
}

func (d simulatedDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return simulatedListener{d.Driver.GetListener(params), d.ready}
}

type simulatedListener struct {
	riverdriver.Listener
	ready chan string
}

func (l simulatedListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-l.ready:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + queue + `"}`}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// complete spares WaitIdle the 250 ms for which River gathers finished jobs.
func (m *simulation) complete(ctx context.Context, row *river.Job[jobArgs]) error {
	defer offer(m.finished, struct{}{})
	ctx = context.WithoutCancel(ctx)
	return m.store.write(ctx, func(tx *sql.Tx) error {
		// The driver's type only says that tx is a *sql.Tx.
		_, err := river.JobCompleteTx[*riverdatabasesql.Driver](ctx, tx, row)
		return err
	})
}

// runDue returns once the schedules and jobs whose time has come have run.
func (m *simulation) runDue(ctx context.Context) error {
	if err := m.tick(ctx); err != nil {
		return err
	}
	for {
		b, err := m.store.backlog(ctx)
		if err != nil || b == (backlog{}) {
			return err
		}
		if err := m.wake(ctx, b); err != nil {
			return err
		}
		select {
		case <-m.finished:
		case <-time.After(idlePoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tick enqueues one job for each schedule whose time has come.
func (m *simulation) tick(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var due []Job
	for i, s := range m.schedules {
		if now := m.Now(); !m.next[i].After(now) {
			due, m.next[i] = append(due, s.job), s.Next(now)
		}
	}
	return m.store.Enqueue(ctx, due...)
}

// wake sets going the jobs that are due.
func (m *simulation) wake(ctx context.Context, b backlog) error {
	if b.due {
		// This is the leader's own query.
		params := &riverdriver.JobScheduleParams{Max: insertChunk, Now: m.NowOrNil()}
		if _, err := m.store.engine.river().GetExecutor().JobSchedule(ctx, params); err != nil {
			return err
		}
	}
	if b.due || b.urgent {
		offer(m.ready, urgentQueue)
	}
	if b.due || b.ordinary {
		offer(m.ready, ordinaryQueue)
	}
	return nil
}

// offer sends if there is room.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
