// Package archive unpacks gzip, zip and tar as streams, within one set of limits.
// No entry is written to disk, so the names inside are only ever text.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// The limits on one archive, far above any real set of reports.
const (
	maxEntries  = 20000
	maxUnpacked = 1 << 30
	// maxIndex bounds a zip's list of entries, which archive/zip holds in memory.
	maxIndex = 8 << 20
)

// Errors to test for with errors.Is.
var (
	ErrDamaged  = errors.New("the archive is damaged or cut off")
	ErrTooLarge = errors.New("the archive is too large")
)

var (
	errEntries  = tooLarge("it has over %d entries", maxEntries)
	errUnpacked = tooLarge("it unpacks to over %d MB", maxUnpacked>>20)
	errIndex    = tooLarge("its list of entries is over %d MB", maxIndex>>20)
)

func tooLarge(format string, limit int) error {
	return fmt.Errorf("%w: "+format+"; pack only the test reports, in several archives if need be", ErrTooLarge, limit)
}

const (
	gzipMagic   = "\x1f\x8b"
	tarMagicAt  = 257
	headBytes   = 512
	bufferBytes = 32 << 10
)

// Walk hands use each file of a zip or tar archive, or else the one file, named "".
// It takes gzip off the whole, and off each entry named *.gz. What is not packed may have any size.
func Walk(from io.Reader, use func(name string, file io.Reader) error) error {
	file, head, err := peek(from)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		unzipped, err := gzip.NewReader(file)
		if err != nil {
			return explain(err)
		}
		if file, head, err = peek(unpacking{unzipped, new(int64)}); err != nil {
			return err
		}
	}
	w := walker{use: use}
	switch magic := head[min(len(head), tarMagicAt):]; {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return w.zip(file)
	case bytes.HasPrefix(magic, []byte("ustar\x00")), bytes.HasPrefix(magic, []byte("ustar  \x00")):
		return w.tar(file)
	}
	return use("", file)
}

// MayBeLog reports whether an entry's name suits a log or a report, and not a source or a picture.
func MayBeLog(name string) bool {
	endings := []string{"", ".log", ".txt", ".out", ".xml", ".json", ".jsonl"}
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

func peek(r io.Reader) (io.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(r, bufferBytes)
	head, err := buffered.Peek(headBytes)
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return buffered, head, nil
	case len(head) == 0:
		return nil, nil, err
	}
	// Peek hands an error over only once, and what came before it is still good.
	return io.MultiReader(bytes.NewReader(head), failing{err}), head, nil
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

type walker struct {
	use      func(name string, file io.Reader) error
	unpacked int64
}

func (w *walker) entry(name string, file io.Reader) error {
	if strings.HasPrefix(path.Base(name), "._") {
		return nil // macOS adds one beside each file.
	}
	if strings.EqualFold(path.Ext(name), ".gz") {
		name, file = name[:len(name)-len(".gz")], &gzipped{packed: file}
	}
	return w.use(name, unpacking{file, &w.unpacked})
}

// gzipped opens on the first read, so that an entry which nobody wants cannot be at fault.
type gzipped struct {
	packed io.Reader
	opened *gzip.Reader
}

func (g *gzipped) Read(p []byte) (n int, err error) {
	if g.opened == nil {
		if g.opened, err = gzip.NewReader(g.packed); err != nil {
			return 0, err
		}
	}
	return g.opened.Read(p)
}

func (w *walker) tar(from io.Reader) error {
	source := &watched{from: from}
	files := tar.NewReader(source)
	for range maxEntries + 1 {
		header, err := files.Next()
		switch {
		case errors.Is(err, io.EOF) && source.dry:
			// archive/tar accepts a cut between two entries, which leaves no end mark.
			return explain(io.ErrUnexpectedEOF)
		case errors.Is(err, io.EOF):
			// A gzip's checksum comes after the tar's end.
			_, err = io.Copy(io.Discard, from)
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return explain(err)
		case header.Typeflag != tar.TypeReg:
			continue
		}
		if err := w.entry(header.Name, files); err != nil {
			return err
		}
	}
	return errEntries
}

// watched notes whether a read found nothing left.
type watched struct {
	from io.Reader
	dry  bool
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.from.Read(p)
	w.dry = errors.Is(err, io.EOF) && n < len(p)
	return n, err
}

func (w *walker) zip(from io.Reader) error {
	// A zip's index is at its end, so it needs a file.
	spool, err := os.CreateTemp("", "flaketender-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, from)
	if err != nil {
		return err
	}
	entries, err := zipEntries(spool, size)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.FileInfo().IsDir() {
			continue
		}
		file, err := entry.Open()
		if err != nil {
			return badZip(err)
		}
		if err := errors.Join(w.entry(entry.Name, file), explain(file.Close())); err != nil {
			return err
		}
	}
	return nil
}

// zipEntries refuses a zip that is past a limit before any of it is unpacked.
func zipEntries(file io.ReaderAt, size int64) ([]*zip.File, error) {
	metered := &indexReader{ReaderAt: file, size: size}
	index, err := zip.NewReader(metered, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, badZip(err)
	}
	metered.done = true
	if len(index.File) > maxEntries {
		return nil, errEntries
	}
	var total uint64
	for _, entry := range index.File {
		if total += min(entry.UncompressedSize64, maxUnpacked+1); total > maxUnpacked {
			return nil, errUnpacked
		}
	}
	return index.File, nil
}

// indexReader stops at maxIndex, until the index is done, and refuses an offset that is outside the file.
type indexReader struct {
	io.ReaderAt
	size int64
	read int
	done bool
}

func (r *indexReader) ReadAt(p []byte, at int64) (int, error) {
	if at < 0 || at > r.size-int64(len(p)) {
		return 0, zip.ErrFormat
	}
	if r.read += len(p); r.read > maxIndex && !r.done {
		return 0, errIndex
	}
	return r.ReaderAt.ReadAt(p, at)
}

// unpacking adds what it reads to a total, which it holds to maxUnpacked.
type unpacking struct {
	from  io.Reader
	total *int64
}

func (u unpacking) Read(p []byte) (int, error) {
	n, err := u.from.Read(p)
	if *u.total += int64(n); *u.total > maxUnpacked {
		return 0, errUnpacked
	}
	return n, explain(err)
}

// explain marks the errors that mean a broken archive. The rest come from its source, and pass as they are.
func explain(err error) error {
	if err == nil || errors.Is(err, ErrDamaged) {
		return err
	}
	_, broken := errors.AsType[flate.CorruptInputError](err)
	for _, known := range []error{
		zip.ErrFormat, zip.ErrChecksum, zip.ErrAlgorithm, gzip.ErrHeader, gzip.ErrChecksum,
		tar.ErrHeader, tar.ErrFieldTooLong, io.ErrUnexpectedEOF,
	} {
		broken = broken || errors.Is(err, known)
	}
	if broken {
		return damaged(err)
	}
	return err
}

// badZip is explain for a zip's index and headers. They are on disk by then, so all else is the zip's own fault.
func badZip(err error) error {
	if _, disk := errors.AsType[*fs.PathError](err); disk || errors.Is(err, ErrTooLarge) {
		return err
	}
	return damaged(err)
}

func damaged(err error) error { return fmt.Errorf("%w (%w); pack it again", ErrDamaged, err) }
