package fetch

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/archive/archivetest"
)

func TestReadUnpacksArchives(t *testing.T) {
	const maxBytes = 8000
	files := []string{
		"logs/", "", "logs/1_test.TXT", "one", "shot.png", "picture", "__MACOSX/._a.log", "fork", "report.xml", "two",
	}
	large := strings.Repeat("0", maxBytes-1)
	for name, c := range map[string]struct {
		body string
		want []string
		err  error
	}{
		"plain":       {"one", []string{"one"}, nil},
		"zip":         {archivetest.Zip(files...), []string{"one", "two"}, nil},
		"tar.gz":      {archivetest.Gzip(archivetest.Tar(files...)), []string{"one", "two"}, nil},
		"one cap":     {archivetest.Zip("a.log", large, "b.log", large, "c.log", "left out"), []string{large, "0"}, nil},
		"damaged zip": {archivetest.Zip(files...)[:100], nil, ErrNotLog},
	} {
		ci := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.body) })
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
