package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/flaketender/flaketender/internal/archive"
)

// Read hands use the log behind a link, or each log and report in the archive there. The cap on size holds for
// all of them together, unpacked: when it is reached, use sees ErrTooLarge and the rest is left out.
func (c *Client) Read(ctx context.Context, link string, use func(io.Reader) error) error {
	body, err := c.open(ctx, link)
	if err != nil {
		return fmt.Errorf("read %s: %w", link, err)
	}
	defer body.Close()
	unpacked := &capped{left: c.maxBytes, cancelled: ctx.Err}
	download := &capped{from: body, left: c.maxBytes + packingBytes, cancelled: ctx.Err}
	logs := 0
	err = archive.Walk(download, func(name string, file io.Reader) error {
		if !archive.MayBeLog(name) {
			return nil
		}
		if unpacked.left < 0 {
			return ErrTooLarge
		}
		logs, unpacked.from = logs+1, file
		return use(unpacked)
	})
	tooLarge := errors.Is(err, ErrTooLarge) || errors.Is(err, archive.ErrTooLarge)
	switch {
	case err == nil, tooLarge && logs > 0:
		return nil
	case tooLarge, errors.Is(err, archive.ErrDamaged) && !download.broken:
		err = fmt.Errorf("%w: %w", ErrNotLog, err)
	}
	return fmt.Errorf("read %s: %w", link, err)
}

// packingBytes is the room that a download has for an archive's own headers.
const packingBytes = 64 << 10

// capped ends with ErrTooLarge once its size or time is used up.
type capped struct {
	from      io.Reader
	left      int64
	cancelled func() error
	// broken is set by a failure to read, which may not happen a second time.
	broken bool
}

func (c *capped) Read(p []byte) (int, error) {
	if c.left < 0 {
		return 0, ErrTooLarge
	}
	// One byte more tells a log of exactly the cap from a longer one.
	n, err := c.from.Read(p[:min(int64(len(p)), c.left+1)])
	if c.left -= int64(n); c.left < 0 {
		return n - 1, ErrTooLarge
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() && c.cancelled() == nil {
		return n, ErrTooLarge
	}
	c.broken = c.broken || err != nil && !errors.Is(err, io.EOF)
	return n, err
}
