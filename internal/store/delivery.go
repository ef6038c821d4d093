package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/redact"
)

const (
	// maxArrivals bounds the deliveries that share a commit.
	maxArrivals = 256
	// sharedTimeout bounds that commit. GitHub has stopped waiting by then.
	sharedTimeout = 15 * time.Second
	// keepGUIDs matches the longest time for which GitHub can redeliver.
	keepGUIDs = 7 * day
	// keepPayloads outlasts any job that could still need one.
	keepPayloads = keepFailed + keepGUIDs
)

// Delivery is one webhook, as GitHub sent it but for secrets in its text.
type Delivery struct {
	GUID         string
	Event        string
	Installation int64
	// Payload is nil once the delivery is finished.
	Payload []byte
}

const insertDelivery = `INSERT INTO deliveries (guid, event, installation, received_at, payload)
	VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`

// arrival is a delivery on its way into the database.
type arrival struct {
	Delivery
	job   Job
	fresh bool
	// stored gets the outcome of the commit.
	stored chan error
}

// arrivals lets the deliveries that wait together share a commit. Each would
// otherwise queue for SQLite's one writer, among the jobs, and then for the disk.
type arrivals struct {
	// storing is held by the one that stores itself and those that are waiting.
	storing chan struct{}
	waiting chan *arrival
}

func newArrivals() arrivals { return arrivals{make(chan struct{}, 1), make(chan *arrival)} }

// gather adds those that are waiting now.
func (a arrivals) gather(batch []*arrival) []*arrival {
	for len(batch) < maxArrivals {
		select {
		case next := <-a.waiting:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

// SaveDelivery stores a delivery and its job in one commit. For a GUID that it
// already has, it stores nothing and fresh is false.
func (s *Store) SaveDelivery(ctx context.Context, d Delivery, job Job) (fresh bool, err error) {
	job.Delivery, d.Payload = d.GUID, redact.JSON(d.Payload)
	a := &arrival{Delivery: d, job: job, stored: make(chan error, 1)}
	select {
	case s.arrivals.storing <- struct{}{}:
		go s.storeArrivals(ctx, a)
	case s.arrivals.waiting <- a:
	case <-ctx.Done():
	}
	select {
	case err = <-a.stored:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return false, fmt.Errorf("store delivery %s: %w", d.GUID, err)
	}
	return a.fresh, nil
}

// storeArrivals commits first and those that wait with it. It outlives first's sender, as the others depend on it.
func (s *Store) storeArrivals(ctx context.Context, first *arrival) {
	defer func() { <-s.arrivals.storing }()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sharedTimeout)
	defer cancel()
	batch := []*arrival{first}
	err := s.write(ctx, func(tx *sql.Tx) error {
		batch = s.arrivals.gather(batch)
		return s.insertArrivals(ctx, tx, batch)
	})
	for _, a := range batch {
		a.stored <- err
	}
}

func (s *Store) insertArrivals(ctx context.Context, tx *sql.Tx, batch []*arrival) (err error) {
	// Replicas that insert in one order cannot deadlock.
	byGUID := func(a, b *arrival) int { return strings.Compare(a.GUID, b.GUID) }
	now := stamp(s.now())
	for _, a := range slices.SortedFunc(slices.Values(batch), byGUID) {
		a.fresh, err = changed(tx.ExecContext(ctx, insertDelivery, a.GUID, a.Event, a.Installation, now, a.Payload))
		if err != nil {
			return err
		}
	}
	var jobs []Job
	for _, a := range batch {
		if a.fresh {
			jobs = append(jobs, a.job)
		}
	}
	return s.enqueueTx(ctx, tx, jobs...)
}

// Writable says why a webhook could not be stored now. Only a write shows a
// lock, a full disk or a database that is read-only, so it makes one and takes it back.
func (s *Store) Writable(ctx context.Context) error {
	const usualPayload = 16 << 10
	guid, payload := rand.Text(), make([]byte, usualPayload)
	_, _ = rand.Read(payload) // Postgres would compress zeros. It never fails.
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, insertDelivery, guid, "", 0, 0, payload); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM deliveries WHERE guid = $1`, guid)
		return err
	})
}

// Delivery returns a stored delivery. One that is finished, or so old that it
// is forgotten, has no payload: nothing is left to do for it.
func (s *Store) Delivery(ctx context.Context, guid string) (Delivery, error) {
	d := Delivery{GUID: guid}
	err := s.read.QueryRowContext(ctx, `SELECT event, installation, payload FROM deliveries WHERE guid = $1`, guid).
		Scan(&d.Event, &d.Installation, &d.Payload)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Delivery{}, fmt.Errorf("read delivery %s: %w", guid, err)
	}
	return d, nil
}

// FinishDelivery drops the payload. The GUID stays for as long as GitHub could
// send it again.
func (s *Store) FinishDelivery(ctx context.Context, guid string) error {
	return s.exec(ctx, `UPDATE deliveries SET payload = NULL WHERE guid = $1`, guid)
}

// HasDelivery reports whether a delivery was stored, finished or not.
func (s *Store) HasDelivery(ctx context.Context, guid string) (has bool, err error) {
	err = s.read.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM deliveries WHERE guid = $1)`, guid).Scan(&has)
	return has, err
}

// PruneDeliveries forgets those that neither GitHub nor a job can come back to.
func (s *Store) PruneDeliveries(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM deliveries WHERE received_at < $1 AND (payload IS NULL OR received_at < $2)`,
		stamp(s.now().Add(-keepGUIDs)), stamp(s.now().Add(-keepPayloads)))
}
