package store

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
)

func TestASweepFromTheWishToTheAnswer(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	queue := func(rec int, key string, seconds int) issue.Task {
		r.clock.Advance(time.Second)
		task := issue.Task{
			Task: sweep.Task{Issue: rec, Test: discount(), Seconds: seconds}, Key: key, State: issue.TaskQueued, At: r.now(),
		}
		r.ok(r.QueueTask(ctx, shop, task, 600, Job{Kind: "dispatch"}))
		return task
	}
	r.same("seconds", must(r.SweepSecondsToday(ctx, shop)), 0)
	tasks := []issue.Task{queue(2, "z", 60), queue(1, "a", 30)}
	queue(2, "z", 99)
	r.same("queued", must(r.TasksIn(ctx, shop, issue.TaskQueued)), tasks)
	r.same("seconds", must(r.SweepSecondsToday(ctx, shop)), 120)

	sw := Sweep{Plan: sweep.Plan{ID: "nonce"}, Keys: []string{"z", "a"}, At: r.now()}
	tasks[0].State, tasks[1].State = issue.TaskRunning, issue.TaskRunning
	r.ok(r.SaveSweep(ctx, shop, sw, tasks...))
	sw.Sent, sw.Run = true, shop
	r.ok(r.SaveSweep(ctx, shop, sw))
	r.same("sweeps", must(r.Sweeps(ctx, shop)), []Sweep{sw})
	r.same("running", must(r.TasksIn(ctx, shop, issue.TaskRunning)), tasks)

	tasks[0].State, tasks[0].Result, tasks[1].State = issue.TaskDone, &sweep.Result{Seconds: 12}, issue.TaskLost
	runs := []policy.Run{r.run(flake.Passed, 0, "a")}
	for range 2 {
		r.ok(r.EndSweep(ctx, shop, "nonce", tasks, []TestRuns{{Test: discount(), Runs: runs}}, Job{Kind: "review"}))
	}
	r.same("sweeps", must(r.Sweeps(ctx, shop)), []Sweep(nil))
	r.same("an issue's tasks", must(r.Tasks(ctx, shop, 2)), tasks[:1])
	r.same("runs", r.runsOfTest(discount()), runs)
	r.same("seconds", must(r.SweepSecondsToday(ctx, shop)), 12)
	r.wantDepth(Depth{Ready: 5})
	r.clock.Advance(day)
	r.same("seconds the next day", must(r.SweepSecondsToday(ctx, shop)), 0)
}

func TestTasksQueuedAtOnceKeepToTheDaysBudget(t *testing.T) {
	r := newRig(t)
	r.ok(r.SaveRepo(t.Context(), Repo{ID: shop}))
	var queued atomic.Int32
	var wg sync.WaitGroup
	for n := range 20 {
		wg.Go(func() {
			err := r.QueueTask(t.Context(), shop, issue.Task{Task: sweep.Task{Issue: n, Seconds: 200}, Key: "a"}, 1800)
			if err == nil {
				queued.Add(1)
			} else if !errors.Is(err, ErrNoBudget) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	r.same("tasks of four minutes in thirty", int(queued.Load()), 7)
}
