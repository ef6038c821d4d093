package store

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/testenv/database"
)

const victimVariable = "FLAKETENDER_TEST_VICTIM"

var realWait = flag.Bool("real-wait", false, "wait out a killed replica's silence, in place of faking it")

// TestKilledProcessLosesItsJobAndLock runs itself again as the victim.
func TestKilledProcessLosesItsJobAndLock(t *testing.T) {
	job := Job{Kind: "issue", Number: 1}
	if url := os.Getenv(victimVariable); url != "" {
		r := rigAt(t, url, newClock())
		r.start(func(ctx context.Context, _ Job) error {
			return r.Lock(ctx, "issue 1", func(ctx context.Context) error {
				fmt.Println("holding")
				return sleep(ctx, time.Hour)
			})
		})
		r.ok(r.Enqueue(t.Context(), job))
		r.after(0)
		return
	}

	r := newRig(t)
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimVariable+"="+r.url)
	out, err := victim.StdoutPipe()
	r.ok(errors.Join(err, victim.Start()))
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "holding\n" {
		t.Fatalf("the victim said %q, %v", line, err)
	}
	r.ok(victim.Process.Kill())
	_ = victim.Wait()
	r.wantDepth(Depth{Running: 1})

	killed := time.Now()
	if IsPostgres(r.url) && !*realWait {
		r.silenceRunningJobs()
	}
	var done atomic.Int32
	r.start(func(ctx context.Context, _ Job) error {
		return r.Lock(ctx, "issue 1", func(context.Context) error { done.Add(1); return nil })
	})
	r.after(0)
	t.Logf("finished %s after the kill", time.Since(killed))
	if done.Load() != 1 {
		t.Errorf("the job was finished %d times", done.Load())
	}
}

// silenceRunningJobs stands for deadAfter passing with no heartbeat.
func (r *rig) silenceRunningJobs() {
	r.ok(r.exec(r.t.Context(), `UPDATE river_job SET attempted_at = `+r.engine.ago(deadAfter+time.Second)))
}

func TestLongJobIsNotTakenForDead(t *testing.T) {
	r := newRig(t)
	started, finish := make(chan struct{}, 2), make(chan struct{})
	r.start(func(context.Context, Job) error {
		started <- struct{}{}
		<-finish
		return nil
	})
	r.runner.stopChores()
	r.ok(r.Enqueue(t.Context(), Job{Kind: "slow"}))
	<-started
	r.silenceRunningJobs()
	r.ok(r.runner.heartbeat(t.Context()))
	close(finish)
	r.wantRuns(0, Job{Kind: "slow"})
}

func TestJobThatKeepsKillingTheServerIsSetAside(t *testing.T) {
	r := newRig(t)
	r.ok(r.Enqueue(t.Context(), Job{Kind: "poison"}))
	r.ok(r.exec(t.Context(), `UPDATE river_job SET attempt = $1`, maxCrashes))
	r.start(succeed)
	r.wantRuns(0)
	r.wantDepth(Depth{Failed: 1})
}

// replicas gives three stores on Postgres, or the only one on SQLite.
func replicas(t *testing.T) []*rig {
	first := newRig(t)
	if !IsPostgres(first.url) {
		return []*rig{first}
	}
	return []*rig{first, first.another(), first.another()}
}

func TestReplicasShareJobsLocksAndSchedules(t *testing.T) {
	all := replicas(t)
	var holders, locked, ticks atomic.Int32
	for _, r := range all {
		r.start(func(ctx context.Context, job Job) error {
			if job.Kind == "pass" {
				ticks.Add(1)
				return nil
			}
			return r.Lock(ctx, "one issue", func(ctx context.Context) error {
				if holders.Add(1) != 1 {
					t.Error("two hold the lock")
				}
				defer holders.Add(-1)
				locked.Add(1)
				return sleep(ctx, time.Millisecond)
			})
		}, Periodic{Spec: "@hourly", Job: Job{Kind: "pass"}})
	}
	const jobs = 60
	for n := range jobs {
		r := all[n%len(all)]
		r.ok(r.Enqueue(t.Context(), Job{Kind: "issue", Number: n}))
	}
	all[0].clock.Advance(time.Hour)
	var wg sync.WaitGroup
	for _, r := range all {
		wg.Go(func() {
			if err := r.WaitIdle(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if locked.Load() != jobs || ticks.Load() != 1 {
		t.Errorf("%d jobs and %d ticks, want %d and 1", locked.Load(), ticks.Load(), jobs)
	}
}

func TestTakenLockSnoozesAndLeavesOtherKeysFree(t *testing.T) {
	t.Parallel()
	all := replicas(t)
	holder, other := all[0], all[len(all)-1]
	nothing := func(context.Context) error { return nil }
	holder.ok(holder.Lock(t.Context(), "a", func(ctx context.Context) error {
		if _, ok := errors.AsType[*SnoozeError](other.Lock(ctx, "a", nothing)); !ok {
			t.Error("a taken lock did not snooze")
		}
		return other.Lock(ctx, "b", nothing)
	}))
	other.ok(other.Lock(t.Context(), "a", nothing))
}

func TestLostConnectionEndsTheHoldersContext(t *testing.T) {
	r := rigAt(t, database.Postgres(t), newClock())
	engine, _ := r.engine.(*postgresEngine)
	err := r.Lock(t.Context(), "a", func(ctx context.Context) error {
		r.ok(r.exec(ctx, `SELECT pg_terminate_backend($1, 60000)`, engine.session.PgConn().PID()))
		engine.heartbeat(ctx)
		return context.Cause(ctx)
	})
	if !errors.Is(err, errLockLost) {
		t.Fatalf("the holder saw %v", err)
	}
	r.ok(r.Lock(t.Context(), "a", func(context.Context) error { return nil }))
}

func TestQueueCarriesOnAfterLosingEveryConnection(t *testing.T) {
	r := rigAt(t, database.Postgres(t), newClock())
	ran := newSignal()
	r.start(func(ctx context.Context, _ Job) error {
		return r.Lock(ctx, "a", func(context.Context) error { ran.raise(); return nil })
	})
	r.ok(r.Enqueue(t.Context(), Job{Kind: "before"}))
	<-ran
	r.after(0)
	r.ok(r.exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`))
	// Each dead connection may fail one caller.
	err := r.Enqueue(t.Context(), Job{Kind: "after"})
	for tries := 0; err != nil && tries < postgresWriters; tries++ {
		err = r.Enqueue(t.Context(), Job{Kind: "after"})
	}
	r.ok(err)
	<-ran
}
