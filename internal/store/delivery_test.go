package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/testenv/database"
)

func TestFailedWriteEnqueuesNothing(t *testing.T) {
	r := newRig(t)
	refusal := errors.New("changed its mind")
	err := r.write(t.Context(), func(tx *sql.Tx) error {
		return errors.Join(r.enqueueTx(t.Context(), tx, Job{Kind: "issue"}), refusal)
	})
	if !errors.Is(err, refusal) {
		t.Errorf("the write gave %v", err)
	}
	r.wantDepth(Depth{})
}

func TestEveryAcknowledgedDeliveryIsStoredWithOneJob(t *testing.T) {
	all := replicas(t)
	const senders, guids = 300, 100
	var acknowledged sync.Map
	var wg sync.WaitGroup
	for n := range senders {
		wg.Go(func() {
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			// Some senders hang up, perhaps while they store the others.
			if n%7 == 0 {
				time.AfterFunc(time.Duration(n)*10*time.Microsecond, giveUp)
			}
			guid := fmt.Sprint(n % guids)
			if _, err := all[n%len(all)].SaveDelivery(ctx, Delivery{GUID: guid}, Job{Kind: "event"}); err == nil {
				acknowledged.Store(guid, nil)
			} else if n%7 != 0 {
				t.Errorf("sender %d, who waited, got %v", n, err)
			}
		})
	}
	wg.Wait()
	r, jobs := all[0], map[any]int{}
	r.start(succeed)
	for _, job := range r.after(0) {
		jobs[job.Delivery]++
	}
	for guid := range acknowledged.Range {
		if jobs[guid] != 1 {
			t.Errorf("delivery %s has %d jobs", guid, jobs[guid])
		}
	}
	if stored := r.count("deliveries"); stored != guids || len(jobs) != guids {
		t.Errorf("%d deliveries are stored and %d have jobs, want %d", stored, len(jobs), guids)
	}
}

func TestDeliveryCountsOncePerGUID(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	sent := Delivery{GUID: "g", Event: "issues", Installation: 9, Payload: []byte("{\x00\xff}")}
	var fresh atomic.Int32
	var wg sync.WaitGroup
	save := func() {
		if isNew, err := r.SaveDelivery(ctx, sent, Job{Kind: "event"}); err != nil {
			t.Error(err)
		} else if isNew {
			fresh.Add(1)
		}
	}
	for range 20 {
		wg.Go(save)
	}
	wg.Wait()
	got, err := r.Delivery(ctx, "g")
	r.ok(err)
	if fmt.Sprint(got) != fmt.Sprint(sent) {
		t.Errorf("read back %v, want %v", got, sent)
	}
	r.start(func(ctx context.Context, job Job) error { return r.FinishDelivery(ctx, job.Delivery) })
	r.wantRuns(0, Job{Kind: "event", Delivery: "g"})

	save()
	r.wantRuns(0)
	got, err = r.Delivery(ctx, "g")
	r.ok(err)
	if fresh.Load() != 1 || got.Payload != nil {
		t.Errorf("fresh %d times, with payload %q left", fresh.Load(), got.Payload)
	}
}

func TestPruneKeepsWhatIsStillNeeded(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	for _, guid := range []string{"finished", "unfinished"} {
		_, err := r.SaveDelivery(ctx, Delivery{GUID: guid, Payload: []byte("{}")}, Job{Kind: "event"})
		r.ok(err)
	}
	r.ok(r.FinishDelivery(ctx, "finished"))
	const day = 24 * time.Hour
	for _, step := range []struct {
		after                time.Duration
		finished, unfinished bool
	}{{7 * day, true, true}, {time.Hour, false, true}, {30 * day, false, false}} {
		r.clock.Advance(step.after)
		r.ok(r.PruneDeliveries(ctx))
		for guid, want := range map[string]bool{"finished": step.finished, "unfinished": step.unfinished} {
			if has, err := r.HasDelivery(ctx, guid); has != want || err != nil {
				t.Errorf("%s later, has %s = %t, %v", step.after, guid, has, err)
			}
		}
	}
}

func BenchmarkEnqueue10000(b *testing.B) {
	r := rigAt(b, database.URL(b), nil)
	jobs := slices.Repeat([]Job{{Kind: "issue", Installation: 1, Repo: 2, Number: 3}}, 10_000)
	for b.Loop() {
		r.ok(r.Enqueue(b.Context(), jobs...))
	}
}

// BenchmarkDelivery takes 12 KB deliveries from 32 senders to their finish.
func BenchmarkDelivery(b *testing.B) {
	r := rigAt(b, database.URL(b), nil)
	r.workers = defaultWorkers
	r.start(func(ctx context.Context, job Job) error { return r.FinishDelivery(ctx, job.Delivery) })
	payload := make([]byte, 12<<10)
	var sent atomic.Int64
	var wg sync.WaitGroup
	b.ResetTimer()
	for range 32 {
		wg.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				delivery := Delivery{GUID: fmt.Sprint(n), Payload: payload}
				if _, err := r.SaveDelivery(b.Context(), delivery, Job{Kind: "event"}); err != nil {
					b.Error(err)
				}
			}
		})
	}
	wg.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "saved/s")
	r.after(0)
}

func BenchmarkJobToIdle(b *testing.B) {
	r := newRig(b)
	r.start(succeed)
	for b.Loop() {
		r.ok(r.Enqueue(b.Context(), Job{Kind: "issue"}))
		r.after(0)
	}
}
