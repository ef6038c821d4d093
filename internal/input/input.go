// Package input bounds and unpacks what others send to the server, or leave for it to download.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/flaketender/flaketender/internal/archive"
	"github.com/flaketender/flaketender/internal/github"
)

// Errors that the sender can mend.
var (
	ErrBad      = errors.New("bad input")
	ErrTooLarge = errors.New("too large")
)

// downloadTime bounds one download.
const downloadTime = 5 * time.Minute

// Budget is the bytes that may still be read. Past it, reads fail with ErrTooLarge.
type Budget struct{ left, limit int64 }

// Megabytes returns a fresh budget.
func Megabytes(n int) *Budget { return &Budget{left: int64(n) << 20, limit: int64(n) << 20} }

// Left is how many bytes it has.
func (b *Budget) Left() int64 { return b.left }

// Reader reads within the budget.
func (b *Budget) Reader(from io.Reader) io.Reader { return budgetReader{b, from} }

type budgetReader struct {
	*Budget
	from io.Reader
}

func (r budgetReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if r.left -= int64(n); r.left < 0 {
		return n, fmt.Errorf("%w: it is past the limit of %d MB", ErrTooLarge, r.limit>>20)
	}
	return n, err
}

// Opener starts the download of a log or an artifact.
type Opener func(ctx context.Context, id int64) (io.ReadCloser, error)

// Download hands one download to use, within the budget and a time limit.
func (b *Budget) Download(ctx context.Context, open Opener, id int64, use func(io.Reader) error) error {
	if b.left <= 0 {
		return fmt.Errorf("%w: the %d MB that may be downloaded are spent", ErrTooLarge, b.limit>>20)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	body, err := open(ctx, id)
	if err != nil {
		return err
	}
	defer body.Close()
	return use(b.Reader(body))
}

// EachFile is archive.Walk, with its refusals marked as the sender's to mend.
func EachFile(body io.Reader, use func(name string, file io.Reader) error) error {
	switch err := archive.Walk(body, use); {
	case errors.Is(err, archive.ErrTooLarge):
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	case errors.Is(err, archive.ErrDamaged):
		return fmt.Errorf("%w: %w", ErrBad, err)
	default:
		return err
	}
}

// Unusable is true of an error that reading the same input again will not mend.
func Unusable(err error) bool {
	return errors.Is(err, ErrBad) || errors.Is(err, ErrTooLarge) || github.Absent(err)
}
