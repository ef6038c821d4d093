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

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/flaketender/flaketender/internal/testenv/database"
)

const victimVariable = "FLAKETENDER_TEST_VICTIM"

var realWait = flag.Bool("real-wait", false, "wait out a killed leader's term, in place of ending it")

// TestKilledProcessLosesItsJobAndLock runs itself again as the victim.
func TestKilledProcessLosesItsJobAndLock(t *testing.T) {
	t.Parallel()
	job := Job{Kind: "issue", Number: 1}
	if url := os.Getenv(victimVariable); url != "" {
		r := rigAt(t, url, nil)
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

	r := rigAt(t, database.URL(t), nil)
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
		r.ok(r.exec(t.Context(), `DELETE FROM river_leader`))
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

func TestOnlyADeadReplicasJobsAreRescued(t *testing.T) {
	leader := rigAt(t, database.Postgres(t), newClock())
	other := leader.another()
	engine, _ := other.engine.(*postgresEngine)
	other.ok(engine.join(t.Context(), "other"))
	wait := func(holders ...string) time.Duration {
		w := &worker{store: leader.Store, process: "leader"}
		return w.Timeout(&river.Job[jobArgs]{JobRow: &rivertype.JobRow{AttemptedBy: holders}})
	}
	endSession := func() {
		engine.mu.Lock()
		defer engine.mu.Unlock()
		leader.ok(leader.exec(t.Context(), `SELECT pg_terminate_backend($1, 60000)`, engine.session.PgConn().PID()))
	}
	if wait("dead", "leader") != jobTimeout || wait("dead", "other") != jobTimeout || wait("other", "dead") != atOnce {
		t.Error("the wait should be long only if the last to take the job is alive")
	}
	endSession()
	// The first notices the loss, and the second connects again.
	engine.heartbeat(t.Context())
	engine.heartbeat(t.Context())
	if wait("other") != jobTimeout {
		t.Error("a replica that connected again is taken for dead")
	}
	engine.stopHeartbeat()
	endSession()
	if wait("other") != atOnce {
		t.Error("a replica with no session is taken for alive")
	}
}

func TestJobThatKeepsKillingTheServerIsSetAside(t *testing.T) {
	t.Parallel()
	r := rigAt(t, database.URL(t), nil)
	r.ok(r.Enqueue(t.Context(), Job{Kind: "poison"}))
	r.ok(r.exec(t.Context(), `UPDATE river_job SET state = 'running', attempt = max_attempts, attempted_at = $1`,
		r.engine.riverTime(releasedAt)))
	r.start(succeed)
	r.wantRuns(0)
	if failed := must(r.FailedJobs(t.Context())); len(failed) != 1 || failed[0].Error == "" {
		t.Errorf("set aside: %+v", failed)
	}
}

// replicas gives three stores on Postgres, or the only one on SQLite.
func replicas(t *testing.T) []*rig {
	first := newRig(t)
	if !IsPostgres(first.url) {
		return []*rig{first}
	}
	return []*rig{first, first.another(), first.another()}
}

func TestReplicasShareJobsAndLocks(t *testing.T) {
	all := replicas(t)
	var holders, locked atomic.Int32
	for _, r := range all {
		r.start(func(ctx context.Context, _ Job) error {
			return r.Lock(ctx, "one issue", func(ctx context.Context) error {
				if holders.Add(1) != 1 {
					t.Error("two hold the lock")
				}
				defer holders.Add(-1)
				locked.Add(1)
				return sleep(ctx, time.Millisecond)
			})
		})
	}
	const jobs = 60
	for n := range jobs {
		r := all[n%len(all)]
		r.ok(r.Enqueue(t.Context(), Job{Kind: "issue", Number: n}))
	}
	var wg sync.WaitGroup
	for _, r := range all {
		wg.Go(func() {
			if err := r.WaitIdle(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if locked.Load() != jobs {
		t.Errorf("%d jobs, want %d", locked.Load(), jobs)
	}
}

func TestReplicasHaveOneLeaderAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	first := rigAt(t, database.Postgres(t), nil)
	second, ticks := first.another(), make(chan string, 1000)
	// Each enqueues under its own name, so a job says which of them led.
	start := func(r *rig, name string) {
		r.start(func(_ context.Context, job Job) error { ticks <- job.Kind; return nil },
			Periodic{Spec: "@every 1s", Job: Job{Kind: name}})
	}
	start(first, "first")
	<-ticks
	start(second, "second")
	for range 3 {
		if leader := <-ticks; leader != "first" {
			t.Fatalf("the %s replica enqueued too", leader)
		}
	}
	first.ok(first.Stop(t.Context()))
	for leader := range ticks {
		if leader == "second" {
			break
		}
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
	ran := make(chan bool, postgresWriters)
	r.start(func(ctx context.Context, _ Job) error {
		return r.Lock(ctx, "a", func(context.Context) error { ran <- true; return nil })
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
