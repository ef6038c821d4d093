package fetch

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net"
)

const gzipMagic = "\x1f\x8b"

// cappedLog ends with ErrTooLarge once its size or time is used up.
type cappedLog struct {
	io.Closer
	text      io.Reader
	left      int64
	cancelled func() error
}

func newLog(ctx context.Context, body io.ReadCloser, maxBytes int64) (io.ReadCloser, error) {
	buffered := bufio.NewReader(body)
	log := &cappedLog{Closer: body, text: buffered, left: maxBytes, cancelled: ctx.Err}
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) == gzipMagic {
		if log.text, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return log, nil
}

func (l *cappedLog) Read(p []byte) (int, error) {
	if l.left < 0 {
		return 0, ErrTooLarge
	}
	// One byte more tells a log of exactly the cap from a longer one.
	n, err := l.text.Read(p[:min(int64(len(p)), l.left+1)])
	if l.left -= int64(n); l.left < 0 {
		return n - 1, ErrTooLarge
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() && l.cancelled() == nil {
		return n, ErrTooLarge
	}
	return n, err
}
