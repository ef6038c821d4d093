package cli

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

func terminal(w io.Writer) (*os.File, bool) {
	file, ok := w.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// printable drops what a terminal would obey.
func printable(untrusted string) string {
	return strings.Join(strings.FieldsFunc(ansi.Strip(untrusted), unicode.IsControl), " ")
}
