package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/flaketender/flaketender/internal/archive"
)

// downloadTime bounds one download.
const downloadTime = 5 * time.Minute

// budget is the bytes that may still be read. Past it, reads fail with ErrTooLarge.
type budget struct{ left, limit int64 }

func budgetOf(bytes int64) *budget { return &budget{left: bytes, limit: bytes} }

func (r *repository) newBudget() *budget { return budgetOf(int64(r.cfg.CI.MegabytesPerRun) << 20) }

type budgetReader struct {
	*budget
	from io.Reader
}

func (b *budget) reader(from io.Reader) io.Reader { return budgetReader{b, from} }

func (r budgetReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if r.left -= int64(n); r.left < 0 {
		return n, fmt.Errorf("%w: it is past the limit of %d MB", ErrTooLarge, r.limit>>20)
	}
	return n, err
}

// read hands one download to use, within the budget and a time limit.
func (b *budget) read(ctx context.Context, open func(context.Context) (io.ReadCloser, error), use func(io.Reader) error) error {
	if b.left <= 0 {
		return fmt.Errorf("%w: the %d MB that may be downloaded are spent", ErrTooLarge, b.limit>>20)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	body, err := open(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	return use(b.reader(body))
}

// eachFile is archive.Walk, with its refusals marked as the sender's to mend.
func eachFile(body io.Reader, use func(name string, file io.Reader) error) error {
	switch err := archive.Walk(body, use); {
	case errors.Is(err, archive.ErrTooLarge):
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	case errors.Is(err, archive.ErrDamaged):
		return fmt.Errorf("%w: %w", ErrBadInput, err)
	default:
		return err
	}
}
