// Package textfile reads text as people and tools really save it.
package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// sniffBytes is how much of the start decides the encoding.
	sniffBytes  = 512
	bufferBytes = 32 << 10
)

// NewReader returns r as UTF-8 with no byte-order mark and "\n" for every line
// ending. It knows UTF-16 of either byte order, with or without a mark. Bytes
// that are not UTF-8 pass through; Repair mends them.
func NewReader(r io.Reader) io.Reader {
	size := bufferBytes
	if _, inMemory := r.(interface{ Len() int }); inMemory {
		size = sniffBytes
	}
	buffered := bufio.NewReaderSize(r, size)
	head, err := buffered.Peek(sniffBytes)
	r = buffered
	if err != nil {
		// Peek hands an error over only once.
		r = io.MultiReader(bytes.NewReader(head), failing{err})
	}
	if order, ok := utf16Order(head); ok {
		r = transform.NewReader(r, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
	} else if bytes.HasPrefix(head, []byte("\uFEFF")) {
		_, _ = io.CopyN(io.Discard, r, int64(len("\uFEFF"))) // Already in memory.
	}
	return transform.NewReader(r, newlines{})
}

// Decode returns data as NewReader would, repaired to valid UTF-8.
func Decode(data []byte) string {
	text, _ := io.ReadAll(NewReader(bytes.NewReader(data))) // Memory cannot fail to read.
	return Repair(string(text))
}

// utf16Order tells UTF-16 by its mark, or by the zero half of each ASCII character.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}):
		return unicode.BigEndian, true
	}
	var little, big int
	for i := 0; i+1 < len(head); i += 2 {
		switch {
		case head[i] != 0 && head[i+1] == 0:
			little++
		case head[i] == 0 && head[i+1] != 0:
			big++
		}
	}
	if quarter := len(head) / 2 / 4; max(little, big) <= quarter || min(little, big)*4 > max(little, big) {
		return unicode.LittleEndian, false
	}
	if big > little {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, true
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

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
