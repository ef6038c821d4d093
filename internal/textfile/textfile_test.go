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
		"plain":    want,
		"BOM":      "\uFEFF" + want,
		"CRLF":     crlf,
		"CR CR LF": strings.ReplaceAll(want, "\n", "\r\r\n"),
		"CR":       strings.ReplaceAll(want, "\n", "\r"),
		"UTF-16LE": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE": must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(want)),
	} {
		if got := Decode([]byte(saved)); got != want {
			t.Errorf("%s: got %.40q", name, got)
		}
		slowly, err := io.ReadAll(iotest.OneByteReader(NewReader(iotest.OneByteReader(strings.NewReader(saved)))))
		if err != nil || string(slowly) != want {
			t.Errorf("%s, a byte at a time: got %.40q, %v", name, slowly, err)
		}
	}
}

func TestNothingIsGuessed(t *testing.T) {
	must := func(text string, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	marked := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	unmarked := must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("--- FAIL: TestA"))
	xml := func(encoding, body string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` + body }
	long := strings.Repeat("ok\n", 5000)
	for name, c := range map[string]struct {
		saved, want string
		flaw        error
	}{
		"Windows-1251": {long + must(charmap.Windows1251.NewEncoder().String("да")),
			long + "\uFFFD\uFFFD", errBadBytes},
		"a bad byte after a BOM": {"\uFEFFcaf\xe9", "caf\uFFFD", errBadBytes},
		"U+FFFD itself":          {"caf\uFFFD", "caf\uFFFD", nil},
		"UTF-16 with no mark":    {unmarked, unmarked, ErrNotText},
		"UTF-16 appended":        {long + unmarked, long + unmarked, errNULs},
		"a test prints a NUL":    {"got \x00, want 1", "got \x00, want 1", nil},
		"declared Latin-1":       {xml("ISO-8859-1", "<caf\xe9/>"), "<café/>", nil},
		"declared Shift-JIS":     {"\n" + xml("Shift_JIS", "<\x93\xfa/>"), "<日/>", nil},
		"declared UTF-8 falsely": {xml("utf-8", "\xe9"), xml("utf-8", "\uFFFD"), errBadBytes},
		"saved again as UTF-8":   {xml("utf-16", "é"), xml("utf-16", "é"), nil},
		"saved again as UTF-16":  {must(marked.String(xml("utf-8", "é"))), xml("utf-8", "é"), nil},
		"a mark beats Latin-1":   {must(marked.String(xml("latin1", "é"))), xml("latin1", "é"), nil},
	} {
		for _, from := range []io.Reader{strings.NewReader(c.saved), iotest.OneByteReader(strings.NewReader(c.saved))} {
			text := NewReader(from)
			if got, err := io.ReadAll(text); string(got) != c.want || err != nil || !errors.Is(text.Flaw(), c.flaw) {
				t.Errorf("%s: got %.60q, %v, flaw %v", name, got, err, text.Flaw())
			}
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
	f.Add([]byte("<?xml encoding='gbk'?>\x93\xfa\x93"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got := Decode(data)
		slowly, _ := io.ReadAll(iotest.OneByteReader(NewReader(bytes.NewReader(data))))
		if !utf8.ValidString(got) || strings.Contains(got, "\r") || string(slowly) != got {
			t.Errorf("got %q, and a byte at a time %q", got, slowly)
		}
	})
}
