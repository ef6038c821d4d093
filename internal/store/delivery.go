package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/internal/redact"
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

// SaveDelivery stores a delivery and its job in one commit. For a GUID that it
// already has, it stores nothing and fresh is false. It does not keep Payload
// after it returns.
func (s *Store) SaveDelivery(ctx context.Context, d Delivery, job Job) (fresh bool, err error) {
	defer s.rush.join()()
	job.Delivery, d.Payload = d.GUID, redact.JSON(d.Payload)
	err = s.write(ctx, func(tx *sql.Tx) (err error) {
		fresh, err = changed(tx.ExecContext(ctx, insertDelivery, d.GUID, d.Event, d.Installation, s.now().UnixMilli(), d.Payload))
		if !fresh {
			return err
		}
		return s.enqueueTx(ctx, tx, job)
	})
	if err != nil {
		return false, fmt.Errorf("store delivery %s: %w", d.GUID, err)
	}
	return fresh, nil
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
