package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

// rig is a store on a manual clock, and a record of the jobs that it ran.
type rig struct {
	*Store
	t     testing.TB
	url   string
	clock *clock.Manual

	mu  sync.Mutex
	ran []Job
}

func newClock() *clock.Manual { return clock.NewManual(time.Date(2026, 3, 1, 12, 30, 0, 0, time.UTC)) }

func newRig(t testing.TB) *rig {
	t.Helper()
	return rigAt(t, database.URL(t), newClock())
}

// rigAt with no clock is on the real one, where River has a leader.
func rigAt(t testing.TB, url string, c *clock.Manual) *rig {
	t.Helper()
	r, o := &rig{t: t, url: url, clock: c}, Options{Workers: 4}
	if c != nil {
		o.Clock = c.Now
	}
	var err error
	r.Store, err = Open(t.Context(), url, o)
	r.ok(err)
	t.Cleanup(func() { r.ok(r.Close()) })
	return r
}

// another opens the same database again, as a second process would.
func (r *rig) another() *rig { return rigAt(r.t, r.url, r.clock) }

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func succeed(context.Context, Job) error { return nil }

func (r *rig) start(handle func(context.Context, Job) error, periodic ...Periodic) {
	r.t.Helper()
	r.ok(r.Start(r.t.Context(), Work{Periodic: periodic, Handle: func(ctx context.Context, job Job) error {
		r.mu.Lock()
		r.ran = append(r.ran, job)
		r.mu.Unlock()
		return handle(ctx, job)
	}}))
}

// after moves the clock, waits for the queue, and returns the jobs that ran
// since the last call.
func (r *rig) after(d time.Duration) []Job {
	r.t.Helper()
	if d > 0 {
		r.clock.Advance(d)
	}
	r.ok(r.WaitIdle(r.t.Context()))
	r.mu.Lock()
	defer r.mu.Unlock()
	ran := r.ran
	r.ran = nil
	return ran
}

func (r *rig) wantRuns(d time.Duration, want ...Job) {
	r.t.Helper()
	if diff := cmp.Diff(want, r.after(d)); diff != "" {
		r.t.Fatalf("jobs run after %s (-want +got):\n%s", d, diff)
	}
}

func (r *rig) wantDepth(want Depth) {
	r.t.Helper()
	got, err := r.QueueDepth(r.t.Context())
	r.ok(err)
	if got != want {
		r.t.Fatalf("depth = %+v, want %+v", got, want)
	}
}

func (r *rig) count(table string) (n int) {
	r.t.Helper()
	r.ok(r.read.QueryRowContext(r.t.Context(), `SELECT count(*) FROM `+table).Scan(&n))
	return n
}

func TestJobRunsOnce(t *testing.T) {
	r := newRig(t)
	r.start(succeed)
	job := Job{Kind: "issue", Installation: 1 << 40, Repo: 1<<53 + 1, Number: 7, Key: `é "x"`, Delivery: "d", Urgent: true}
	r.ok(r.Enqueue(t.Context(), job))
	r.wantRuns(0, job)
	r.wantRuns(time.Hour)
	r.wantDepth(Depth{})
}

func TestJobRunsWhenTheClockStandsBetweenTwoMicroseconds(t *testing.T) {
	r := rigAt(t, database.Postgres(t), clock.NewManual(releasedAt.Add(900*time.Nanosecond)))
	r.start(succeed)
	job := Job{Kind: "issue"}
	r.ok(r.Enqueue(t.Context(), job))
	r.wantRuns(0, job)
}

func TestWaitIdleFollowsAChainOfJobs(t *testing.T) {
	r := newRig(t)
	r.start(func(ctx context.Context, job Job) error {
		if job.Number == 30 {
			return nil
		}
		return r.Enqueue(ctx, Job{Kind: "link", Number: job.Number + 1})
	})
	r.ok(r.Enqueue(t.Context(), Job{Kind: "link", Number: 1}))
	if ran := r.after(0); len(ran) != 30 {
		t.Errorf("%d jobs ran, want 30", len(ran))
	}
}

func TestSnoozeWaitsForTheClockAndIsNoFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(func(context.Context, Job) error { return fmt.Errorf("rate limit: %w", Snooze(time.Hour)) })
	job := Job{Kind: "issue"}
	r.ok(r.EnqueueAfter(t.Context(), time.Hour, job))
	for range maxAttempts + 1 {
		r.wantDepth(Depth{Waiting: 1})
		r.wantRuns(59 * time.Minute)
		r.wantRuns(time.Minute, job)
	}
}

func TestFailingJobIsSetAsideAndCanBeRetried(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var mended atomic.Bool
	r.start(func(context.Context, Job) error {
		if !mended.Load() {
			panic("bad \x00\xff input")
		}
		return nil
	})
	job := Job{Kind: "issue", Number: 1}
	// Equal jobs are listed, and retried, as one.
	r.ok(r.Enqueue(t.Context(), job, job))
	r.wantRuns(0, job, job, job, job)
	r.wantDepth(Depth{Waiting: 2})
	r.wantRuns(time.Second, job, job)
	for range 11 {
		r.wantRuns(6*time.Hour, job, job)
	}
	r.wantRuns(24 * time.Hour)
	r.wantDepth(Depth{Failed: 1})

	failed, err := r.FailedJobs(t.Context())
	r.ok(err)
	if len(failed) != 1 || failed[0].Job != job || !strings.HasPrefix(failed[0].Error, "panic: bad  input") {
		t.Fatalf("failed = %+v", failed)
	}
	mended.Store(true)
	r.ok(r.RetryJobs(t.Context(), failed[0].ID))
	r.wantRuns(0, job)
	r.wantDepth(Depth{})
	if err := r.RetryJobs(t.Context(), failed[0].ID); !errors.Is(err, errNoJob) {
		t.Errorf("second retry: %v", err)
	}
}

func TestUrgentJobRunsWhileAllOtherWorkersAreBusy(t *testing.T) {
	r := newRig(t)
	urgentRan := make(chan struct{})
	r.start(func(_ context.Context, job Job) error {
		if job.Urgent {
			close(urgentRan)
		}
		<-urgentRan
		return nil
	})
	r.ok(r.Enqueue(t.Context(), slices.Repeat([]Job{{Kind: "slow"}}, 12)...))
	r.ok(r.Enqueue(t.Context(), Job{Kind: "command", Urgent: true}))
	if ran := r.after(0); len(ran) != 13 {
		t.Errorf("%d jobs ran, want 13", len(ran))
	}
}

func TestOneInstallationsBacklogGoesLast(t *testing.T) {
	r := newRig(t)
	r.workers = 1
	r.ok(r.Enqueue(t.Context(), slices.Repeat([]Job{{Kind: "issue", Installation: 1}}, 2*fairShare)...))
	small, delivery := Job{Kind: "issue", Installation: 2}, Job{Kind: "event", Installation: 1, Delivery: "d"}
	r.ok(r.Enqueue(t.Context(), small, delivery))
	r.start(succeed)
	ran := r.after(0)
	if d, s := slices.Index(ran, delivery), slices.Index(ran, small); d != 0 || s != fairShare+1 {
		t.Errorf("the delivery ran at %d and the small installation at %d; want 0 and %d", d, s, fairShare+1)
	}
}

func TestScheduleFollowsASimulatedClock(t *testing.T) {
	r := newRig(t)
	hourly := Periodic{Spec: "0 * * * *", Job: Job{Kind: "pass"}}
	r.start(succeed, hourly)
	r.wantRuns(29 * time.Minute)
	r.wantRuns(time.Minute, hourly.Job)
	r.wantRuns(10*time.Hour, hourly.Job)
	r.wantRuns(59 * time.Minute)
}

func TestSchedulesAreInUTC(t *testing.T) {
	schedules, err := parseSchedules([]Periodic{{Spec: "41 2 * * *"}})
	if err != nil {
		t.Fatal(err)
	}
	next := schedules[0].Next(releasedAt.In(time.FixedZone("east", 5*60*60)))
	if got := next.UTC().Format(time.DateTime); got != "2026-03-03 02:41:00" {
		t.Errorf("the next tick is at %s", got)
	}
}

func TestOnTheRealClockJobsAreRetriedWokenAndScheduled(t *testing.T) {
	t.Parallel()
	r := rigAt(t, database.URL(t), nil)
	var tries atomic.Int32
	var waiting sync.WaitGroup
	done := map[string]func(){}
	for _, kind := range []string{"retried", "delayed", "periodic"} {
		waiting.Add(1)
		done[kind] = sync.OnceFunc(waiting.Done)
	}
	r.ok(r.Enqueue(t.Context(), Job{Kind: "retried"}))
	r.ok(r.EnqueueAfter(t.Context(), time.Millisecond, Job{Kind: "delayed"}))
	r.start(func(_ context.Context, job Job) error {
		if job.Kind == "retried" && tries.Add(1) == 1 {
			return errors.New("not yet")
		}
		done[job.Kind]()
		return nil
	}, Periodic{Spec: "@every 1s", Job: Job{Kind: "periodic"}})
	waiting.Wait()
	r.ok(r.Stop(t.Context()))
	if tries.Load() != 2 {
		t.Errorf("%d tries, want 2", tries.Load())
	}
}

func TestStopDrains(t *testing.T) {
	r := newRig(t)
	started := make(chan struct{})
	r.start(func(ctx context.Context, _ Job) error {
		close(started)
		return sleep(ctx, 100*time.Millisecond)
	})
	r.ok(r.Enqueue(t.Context(), Job{Kind: "slow"}))
	<-started
	r.ok(r.Stop(t.Context()))
	r.wantDepth(Depth{})
}

func TestStopPutsBackWhatItInterrupts(t *testing.T) {
	r := newRig(t)
	deadline, expire := context.WithCancel(t.Context())
	r.start(func(ctx context.Context, _ Job) error {
		expire()
		<-ctx.Done()
		return ctx.Err()
	})
	r.ok(r.Enqueue(t.Context(), Job{Kind: "endless"}))
	<-deadline.Done()
	r.ok(r.Stop(deadline))
	r.wantDepth(Depth{Ready: 1})
}
