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
)

func TestOneWritesFailureLeavesTheOthers(t *testing.T) {
	r := newRig(t)
	r.ok(r.exec(t.Context(), `CREATE TABLE numbers (n BIGINT PRIMARY KEY)`))
	const writes, kinds = 200, 5
	var wg sync.WaitGroup
	for n := range writes {
		wg.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := r.write(ctx, func(tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, `INSERT INTO numbers VALUES ($1)`, n)
				if err := errors.Join(err, r.enqueueTx(ctx, tx, Job{Kind: "number", Number: n})); err != nil {
					return err
				}
				switch n % kinds {
				case 1:
					err = errors.New("changed its mind")
				case 2:
					_, err = tx.ExecContext(ctx, `INSERT INTO numbers VALUES ($1)`, n)
				case 3:
					panic("bug")
				case 4:
					// Cancelled while a slow statement runs.
					time.AfterFunc(time.Millisecond, cancel)
					_, err = tx.ExecContext(ctx, `INSERT INTO numbers WITH RECURSIVE c(i) AS
						(SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 5000) SELECT i FROM c WHERE i < 0`)
					<-ctx.Done()
					err = errors.Join(err, ctx.Err())
				}
				return err
			})
			if (err == nil) != (n%kinds == 0) {
				t.Errorf("write %d: %v", n, err)
			}
		})
	}
	wg.Wait()

	var want, enqueued []int
	for n := 0; n < writes; n += kinds {
		want = append(want, n)
	}
	stored, err := selectAll(t.Context(), r.read, itself[int], `SELECT n FROM numbers ORDER BY n`)
	r.ok(err)
	r.start(succeed)
	for _, job := range r.after(0) {
		enqueued = append(enqueued, job.Number)
	}
	slices.Sort(enqueued)
	if !slices.Equal(stored, want) || !slices.Equal(enqueued, want) {
		t.Errorf("stored %v\nenqueued %v\nwant %v", stored, enqueued, want)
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
		r.ok((&runner{Store: r.Store}).prune(ctx))
		for guid, want := range map[string]bool{"finished": step.finished, "unfinished": step.unfinished} {
			if has, err := r.HasDelivery(ctx, guid); has != want || err != nil {
				t.Errorf("%s later, has %s = %t, %v", step.after, guid, has, err)
			}
		}
	}
}

func BenchmarkEnqueue10000(b *testing.B) {
	r := newRig(b)
	jobs := slices.Repeat([]Job{{Kind: "issue", Installation: 1, Repo: 2, Number: 3}}, 10_000)
	for b.Loop() {
		r.ok(r.Enqueue(b.Context(), jobs...))
	}
}

// BenchmarkDelivery takes 12 KB deliveries from 32 senders to their finish.
func BenchmarkDelivery(b *testing.B) {
	r := newRig(b)
	r.workers = defaultWorkers
	r.start(func(ctx context.Context, job Job) error { return r.FinishDelivery(ctx, job.Delivery) })
	payload := make([]byte, 12<<10)
	var sent atomic.Int64
	var wg sync.WaitGroup
	b.ResetTimer()
	for range 32 {
		wg.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				if _, err := r.SaveDelivery(b.Context(), Delivery{GUID: fmt.Sprint(n), Payload: payload}, Job{Kind: "event"}); err != nil {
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
