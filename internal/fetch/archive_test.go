package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// zipOf and tarOf take names and contents in turn.
func zipOf(files ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		entry, _ := w.Create(file[0])
		_, _ = io.WriteString(entry, file[1])
	}
	_ = w.Close()
	return out.Bytes()
}

func tarOf(files ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	_ = w.Close()
	return out.Bytes()
}

func TestReadUnpacksArchives(t *testing.T) {
	const maxBytes = 8000
	files := []string{"logs/", "", "logs/1_test.TXT", "one", "shot.png", "picture", "__MACOSX/._a.log", "fork", "report.xml", "two"}
	large := strings.Repeat("0", maxBytes-1)
	for name, c := range map[string]struct {
		body []byte
		want []string
		err  error
	}{
		"plain":       {[]byte("one"), []string{"one"}, nil},
		"zip":         {zipOf(files...), []string{"one", "two"}, nil},
		"tar.gz":      {zipped(string(tarOf(files...))), []string{"one", "two"}, nil},
		"one cap":     {zipOf("a.log", large, "b.log", large, "c.log", "left out"), []string{large, "0"}, nil},
		"damaged zip": {zipOf(files...)[:100], nil, ErrNotLog},
	} {
		ci := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(c.body) })
		var got []string
		err := New(Options{Hosts: []string{ci}, MaxBytes: maxBytes}).Read(t.Context(), ci, func(log io.Reader) error {
			text, err := io.ReadAll(log)
			got = append(got, string(text))
			return err
		})
		if !slices.Equal(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %.20q, %v", name, got, err)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(zipOf("a.log", strings.Repeat("0", 5000)))
	f.Add(tarOf("a.log", "one"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const maxBytes = 1000
		var total int64
		_ = unpack(bytes.NewReader(data), maxBytes, func(log io.Reader) error {
			n, err := io.Copy(io.Discard, log)
			total += n
			return err
		})
		if total > max(maxBytes, int64(len(data))) {
			t.Errorf("%d bytes came out of %d", total, len(data))
		}
	})
}
