package bot

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const (
	// maxEntries and maxUnpacked bound one archive, far above any real set of reports.
	maxEntries  = 20000
	maxUnpacked = 1 << 30
	// downloadTime bounds one download.
	downloadTime = 5 * time.Minute
)

// budget is the bytes that may still be read. Past it, reads fail with ErrTooLarge.
type budget struct{ left int64 }

func (r *repository) newBudget() *budget { return &budget{left: int64(r.cfg.CI.MegabytesPerRun) << 20} }

type budgetReader struct {
	*budget
	from io.Reader
}

func (b *budget) reader(from io.Reader) io.Reader { return budgetReader{b, from} }

func (r budgetReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if r.left -= int64(n); r.left < 0 {
		return n, fmt.Errorf("%w: it is past the limit on bytes read", ErrTooLarge)
	}
	return n, err
}

// read hands one download to use, within the budget and a time limit.
func (b *budget) read(ctx context.Context, open func(context.Context) (io.ReadCloser, error), use func(io.Reader) error) error {
	if b.left <= 0 {
		return fmt.Errorf("%w: the download budget is spent", ErrTooLarge)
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

// eachFile hands use each file of a zip archive, or else the one file, named "".
// Nothing is unpacked to disk, so the names inside are only ever text.
func eachFile(body io.Reader, use func(name string, file io.Reader) error) error {
	buffered, unpacked := bufio.NewReader(body), &budget{left: maxUnpacked}
	start, _ := buffered.Peek(len("PK\x03\x04")) // A failure to read comes back with the next read.
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		file, err := gzip.NewReader(buffered)
		if err != nil {
			return badArchive(err)
		}
		return badArchive(use("", unpacked.reader(file)))
	case !bytes.Equal(start, []byte("PK\x03\x04")) && !bytes.Equal(start, []byte("PK\x05\x06")):
		return use("", buffered)
	}
	// A zip's index is at its end, so it needs a file.
	spool, err := os.CreateTemp("", "flaketender-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, buffered)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(spool, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return badArchive(err)
	}
	return eachEntry(archive, use)
}

func eachEntry(archive *zip.Reader, use func(name string, file io.Reader) error) error {
	if len(archive.File) > maxEntries {
		return fmt.Errorf("%w: the archive has over %d entries; send only the test reports", ErrTooLarge, maxEntries)
	}
	// The reader holds each entry to its stated size.
	var total uint64
	for _, entry := range archive.File {
		if total += min(entry.UncompressedSize64, maxUnpacked+1); total > maxUnpacked {
			return fmt.Errorf("%w: the archive unpacks to over %d MB; send only the test reports", ErrTooLarge, maxUnpacked>>20)
		}
	}
	for _, entry := range archive.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		file, err := entry.Open()
		if err == nil {
			err = errors.Join(use(entry.Name, file), file.Close())
		}
		if err != nil {
			return badArchive(err)
		}
	}
	return nil
}

func badArchive(err error) error {
	for _, broken := range []error{zip.ErrFormat, zip.ErrChecksum, zip.ErrAlgorithm, gzip.ErrHeader, gzip.ErrChecksum, io.ErrUnexpectedEOF} {
		if errors.Is(err, broken) && !errors.Is(err, ErrBadInput) {
			return fmt.Errorf("%w: the archive is damaged or cut off (%w); send it again", ErrBadInput, err)
		}
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt {
		return fmt.Errorf("%w: the archive is damaged (%w); send it again", ErrBadInput, err)
	}
	return err
}
