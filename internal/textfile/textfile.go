// Package textfile reads text: UTF-8, or what a byte order mark or an XML declaration says. It never guesses.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// ErrNotText is the flaw of a file that cannot be read at all.
var ErrNotText = errors.New("it is not UTF-8 text, but binary or UTF-16 with no byte order mark; save it as UTF-8")

var (
	errBadBytes = errors.New("it is not UTF-8, so each bad byte is read as U+FFFD; save it as UTF-8")
	errNULs     = errors.New("part of it is not UTF-8 text, but binary or UTF-16 with no byte order mark; " +
		"save all of it as UTF-8")
)

// Reader gives valid UTF-8, with no byte order mark and "\n" for every line ending. A bad byte becomes U+FFFD.
type Reader struct {
	text io.Reader
	mend utf8Repairer
}

// NewReader returns a Reader of r, which is r itself if that is one.
func NewReader(r io.Reader) *Reader {
	if already, ok := r.(*Reader); ok {
		return already
	}
	reader := &Reader{}
	reader.text = transform.NewReader(r, transform.Chain(unicode.BOMOverride(&declared{}), &reader.mend, newlines{}))
	return reader
}

func (r *Reader) Read(p []byte) (int, error) { return r.text.Read(p) }

// Flaw says what in the bytes read so far was not text, with the mend. It is nil if all were.
func (r *Reader) Flaw() error {
	switch {
	case !IsText(r.mend.head):
		return ErrNotText
	case r.mend.badBytes:
		return errBadBytes
	case r.mend.nuls > strayNULs:
		return errNULs
	}
	return nil
}

// Decode returns data as a Reader would.
func Decode(data []byte) string {
	text, _ := io.ReadAll(NewReader(bytes.NewReader(data))) // Memory cannot fail to read.
	return string(text)
}

// Flaw is that of a Reader which has read all of data.
func Flaw(data []byte) error {
	text := NewReader(bytes.NewReader(data))
	_, _ = io.Copy(io.Discard, text) // Memory cannot fail to read.
	return text.Flaw()
}

const (
	headBytes = 256
	// strayNULs is how many a text may have, since tests print them too.
	strayNULs = 8
)

// IsText reports whether the start of what a Reader gave is worth parsing: it is not riddled with NUL bytes.
func IsText(text []byte) bool {
	const oneIn = 5
	head := text[:min(len(text), headBytes)]
	return bytes.Count(head, []byte{0})*oneIn <= len(head)
}

// utf8Repairer replaces bad bytes, and notes what Flaw needs.
type utf8Repairer struct {
	transform.NopResetter
	head     []byte
	badBytes bool
	nuls     int
}

func (m *utf8Repairer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) { // Many times faster than the walk below.
		written, read = copy(dst, src), len(src)
	} else {
		written, read, err = runes.ReplaceIllFormed().Transform(dst, src, atEOF)
	}
	m.head = append(m.head, dst[:min(written, headBytes-len(m.head))]...)
	m.badBytes = m.badBytes || written != read
	m.nuls += bytes.Count(dst[:written], []byte{0})
	return written, read, err
}

// newlines turns "\r\n", "\r\r\n" (a terminal on Windows) and a lone "\r" into "\n".
type newlines struct{ transform.NopResetter }

func (newlines) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for {
		plain, _, found := bytes.Cut(src[read:], []byte("\r"))
		n := copy(dst[written:], plain)
		written, read = written+n, read+n
		switch rest := src[read:]; {
		case n < len(plain) || found && written == len(dst):
			return written, read, transform.ErrShortDst
		case !found:
			return written, read, nil
		case !atEOF && len(rest) < len("\r\r\n"):
			return written, read, transform.ErrShortSrc
		case bytes.HasPrefix(rest, []byte("\r\n")), bytes.HasPrefix(rest, []byte("\r\r\n")):
		default:
			dst[written] = '\n'
			written++
		}
		read++
	}
}
