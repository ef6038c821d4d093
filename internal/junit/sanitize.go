package junit

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

const (
	maxDeclaration = 256
	maxReference   = len("&#x0010FFFF;")
	// visibleEscape stands for the escape byte, so that colour codes can still be taken out.
	visibleEscape = '␛'
)

var declaration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*<\?xml[^>]*>`) })

// sanitize returns r as encoding/xml accepts it. It drops the declaration: the text is
// UTF-8 by now, and encoding/xml refuses version 1.1.
func sanitize(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(maxDeclaration)               // A failing reader fails again.
	_, _ = buffered.Discard(len(declaration().Find(head))) // Already in memory.
	return transform.NewReader(buffered, legalXML{})
}

// legalXML replaces the characters that XML forbids and reports hold anyway, raw or as references.
type legalXML struct{ transform.NopResetter }

func (legalXML) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if written+utf8.UTFMax > len(dst) {
			return written, read, transform.ErrShortDst
		}
		if c := src[read]; c >= ' ' && c < utf8.RuneSelf && c != '&' || c == '\n' {
			dst[written] = c
			written, read = written+1, read+1
			continue
		}
		if !atEOF && len(src)-read < maxReference {
			return written, read, transform.ErrShortSrc
		}
		r, size := nextCharacter(src[read:])
		if r == '\x1b' {
			r = visibleEscape
		}
		if legal(r) {
			written += utf8.EncodeRune(dst[written:], r)
		}
		read += size
	}
	return written, read, nil
}

// nextCharacter reads a rune, or a reference to a forbidden character.
func nextCharacter(src []byte) (rune, int) {
	if reference, ok := bytes.CutPrefix(src[:min(len(src), maxReference)], []byte("&#")); ok {
		digits, _, closed := strings.Cut(string(reference), ";")
		number, base := strings.TrimPrefix(digits, "x"), 10
		if number != digits {
			base = 16
		}
		if r, err := strconv.ParseInt(number, base, 32); closed && err == nil && !legal(rune(r)) {
			return rune(r), len("&#;") + len(digits)
		}
	}
	return utf8.DecodeRune(src)
}

func legal(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}
