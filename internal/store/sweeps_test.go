package store

import (
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
)

func TestASweepFromTheWishToTheAnswer(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	queue := func(issue int, key string, seconds int) Task {
		r.clock.Advance(time.Second)
		task := Task{Task: sweep.Task{Issue: issue, Test: discount(), Seconds: seconds}, Key: key, State: TaskQueued, At: r.now()}
		r.ok(r.QueueTask(ctx, shop, task, Job{Kind: "dispatch"}))
		return task
	}
	r.same("seconds", must(r.SweepSecondsToday(ctx, shop)), 0)
	tasks := []Task{queue(2, "z", 60), queue(1, "a", 30)}
	queue(2, "z", 999)
	r.same("queued", must(r.TasksIn(ctx, shop, TaskQueued)), tasks)
	r.same("seconds", must(r.SweepSecondsToday(ctx, shop)), 90)

	sw := Sweep{Plan: sweep.Plan{ID: "nonce"}, Keys: []string{"z", "a"}, At: r.now()}
	tasks[0].State, tasks[1].State = TaskRunning, TaskRunning
	r.ok(r.SaveSweep(ctx, shop, sw, tasks...))
	sw.Sent, sw.Run = true, shop
	r.ok(r.SaveSweep(ctx, shop, sw))
	r.same("sweeps", must(r.Sweeps(ctx, shop)), []Sweep{sw})
	r.same("running", must(r.TasksIn(ctx, shop, TaskRunning)), tasks)

	tasks[0].State, tasks[0].Result, tasks[1].State = TaskDone, &sweep.Result{Seconds: 12}, TaskLost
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
