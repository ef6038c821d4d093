package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
	"golang.org/x/text/transform"
)

func terminal(w io.Writer) (*os.File, bool) {
	file, ok := unguarded(w).(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// printable puts a name or message on one line, without its colours.
func printable(untrusted string) string {
	return strings.Join(strings.FieldsFunc(ansi.Strip(untrusted), unicode.IsControl), " ")
}

// guard stands before standard output and standard error, so that no command passes on what a terminal
// would obey. It spells a control character as \u001b, which inside JSON still means the same.
type guard struct {
	mu      sync.Mutex
	to      io.Writer
	escaped io.Writer
}

func guarded(w io.Writer) io.Writer {
	return &guard{to: w, escaped: transform.NewWriter(w, escapeControls{})}
}

func (g *guard) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.escaped.Write(p)
}

// unguarded is for what may drive the terminal: our own colours, and a program that the user named.
func unguarded(w io.Writer) io.Writer {
	if g, ok := w.(*guard); ok {
		return g.to
	}
	return w
}

type escapeControls struct{ transform.NopResetter }

func (escapeControls) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if written+len(`\u0000`) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		if c := src[read]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' {
			dst[written] = c
			written, read = written+1, read+1
			continue
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		if read += size; unicode.IsControl(r) {
			written += copy(dst[written:], fmt.Sprintf(`\u%04x`, r))
		} else {
			written += utf8.EncodeRune(dst[written:], r)
		}
	}
	return written, read, nil
}
