// Package textfile reads text as people and tools really save it.
package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sniffBytes is how much of the start decides the encoding.
const sniffBytes = 512

// NewReader returns r as UTF-8 with no byte-order mark and "\n" for every line
// ending. It knows UTF-16 of either byte order, with or without a mark. Bytes
// that are not UTF-8 pass through; Repair mends them.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, sniffBytes)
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
	return &newlines{r: r}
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
type newlines struct {
	r       io.Reader
	afterCR bool
}

func (n *newlines) Read(p []byte) (int, error) {
	for {
		size, err := n.r.Read(p)
		if !n.afterCR && bytes.IndexByte(p[:size], '\r') < 0 {
			return size, err
		}
		out := p[:0]
		for _, c := range p[:size] {
			switch {
			case n.afterCR && (c == '\r' || c == '\n'):
			case c == '\r':
				out = append(out, '\n')
			default:
				out = append(out, c)
			}
			n.afterCR = c == '\r'
		}
		if len(out) > 0 || size == 0 || err != nil {
			return len(out), err
		}
	}
}
