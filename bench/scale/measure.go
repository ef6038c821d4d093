package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/upload"
)

type figures struct {
	idlePass, enqueued, decided, upload time.Duration
	calls                               int
}

func (w *world) measure(ctx context.Context) (f figures, err error) {
	log.Print("measuring")
	w.sb.ResetCalls()
	started := time.Now()
	w.clock.Advance(time.Minute)
	if err := w.server.Store.WaitIdle(ctx); err != nil {
		return f, err
	}
	f.idlePass = time.Since(started)
	if f.enqueued, f.decided, err = w.passWithAllDue(ctx, time.Minute); err != nil {
		return f, err
	}
	f.calls = len(w.sb.Calls())
	f.upload, err = w.upload(ctx)
	return f, err
}

// passWithAllDue is the worst tick of the schedule: every issue is due, and is decided afresh from all of its runs.
func (w *world) passWithAllDue(ctx context.Context, after time.Duration) (enqueued, decided time.Duration, err error) {
	if _, err := w.db.ExecContext(ctx, `UPDATE issues SET due_at = 1`); err != nil {
		return 0, 0, err
	}
	started, idle := time.Now(), make(chan error, 1)
	w.clock.Advance(after)
	go func() { idle <- w.server.Store.WaitIdle(ctx) }()
	if err := rig.Await(ctx, 10*time.Millisecond, func() (claimed bool, err error) {
		const noneDue = `SELECT NOT EXISTS (SELECT 1 FROM issues WHERE due_at > 0 AND due_at <= 1)`
		err = w.db.QueryRowContext(ctx, noneDue).Scan(&claimed)
		return claimed, err
	}); err != nil {
		return 0, 0, err
	}
	enqueued = time.Since(started)
	if err := <-idle; err != nil {
		return 0, 0, err
	}
	return enqueued, time.Since(started), w.checkDecided(ctx)
}

// checkDecided makes sure that the pass did the work that it is timed for.
func (w *world) checkDecided(ctx context.Context) error {
	depth, err := w.server.Store.QueueDepth(ctx)
	if err != nil {
		return err
	}
	issues, err := w.server.Store.Issues(ctx, w.repo.ID)
	if err != nil {
		return err
	}
	decided := 0
	for _, issue := range issues {
		tests := issue.Status.Tests
		if issue.Thread.Open && len(tests) == 1 && tests[0].Evidence.Failures >= w.runsEach/failEvery {
			decided++
		}
	}
	if decided != w.issues || depth != (store.Depth{}) {
		return fmt.Errorf("%d of %d issues are open and count their failures; jobs left: %+v", decided, w.issues, depth)
	}
	return nil
}

// upload times one POST of a report in which the tracked tests are among many more, until its answer.
func (w *world) upload(ctx context.Context) (time.Duration, error) {
	_, token, err := w.server.Store.CreateToken(ctx, w.repo.ID, "benchmark")
	if err != nil {
		return 0, err
	}
	cases := make([]string, w.cases)
	for n := range cases {
		cases[n] = rig.Case(n, "")
	}
	address := w.server.URL() + "/api/results?branch=main&platform=linux&commit=" + commit("upload")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(rig.JUnit(cases...)))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	started := time.Now()
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	took := time.Since(started)
	var receipt upload.Receipt
	if err := json.NewDecoder(reply.Body).Decode(&receipt); err != nil {
		return 0, err
	}
	stored, err := w.server.Store.History(ctx, w.repo.ID, rig.Test(w.issues-1))
	if err == nil && (receipt.Passed != w.cases || len(stored.Runs) != w.runsEach+1) {
		err = fmt.Errorf("the upload got %s and %+v, and a test now has %d runs", reply.Status, receipt, len(stored.Runs))
	}
	return took, err
}
