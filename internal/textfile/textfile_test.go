package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestSavedFormsReadAlike(t *testing.T) {
	want := strings.Repeat("café – ok\n\nnext\n", 100)
	must := func(text string, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	crlf := strings.ReplaceAll(want, "\n", "\r\n")
	for name, saved := range map[string]string{
		"plain":            want,
		"BOM":              "\uFEFF" + want,
		"CRLF":             crlf,
		"CR CR LF":         strings.ReplaceAll(want, "\n", "\r\r\n"),
		"CR":               strings.ReplaceAll(want, "\n", "\r"),
		"Windows-1252":     must(charmap.Windows1252.NewEncoder().String(want)),
		"UTF-16LE":         must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE":         must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(want)),
		"UTF-16LE, no BOM": must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(want)),
		"UTF-16BE, no BOM": must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(want)),
	} {
		if got := Decode([]byte(saved)); got != want {
			t.Errorf("%s: got %.40q", name, got)
		}
		slowly, err := io.ReadAll(iotest.OneByteReader(NewReader(iotest.OneByteReader(strings.NewReader(saved)))))
		if err != nil || Repair(string(slowly)) != want {
			t.Errorf("%s, a byte at a time: got %.40q, %v", name, slowly, err)
		}
	}
}

func TestReadErrorIsKept(t *testing.T) {
	broken := errors.New("connection lost")
	got, err := io.ReadAll(NewReader(io.MultiReader(strings.NewReader("start"), iotest.ErrReader(broken))))
	if string(got) != "start" || !errors.Is(err, broken) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("\xef\xbb\xbfcaf\xe9\r\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got := Decode(data)
		slowly, _ := io.ReadAll(iotest.OneByteReader(NewReader(bytes.NewReader(data))))
		if !utf8.ValidString(got) || strings.Contains(got, "\r") || Repair(string(slowly)) != got {
			t.Errorf("got %q, and a byte at a time %q", got, slowly)
		}
	})
}
