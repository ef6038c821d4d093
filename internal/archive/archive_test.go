package archive

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/flaketender/flaketender/internal/archive/archivetest"
)

// unpack gives names and contents in turn.
func unpack(from io.Reader) (files []string, err error) {
	err = Walk(from, func(name string, file io.Reader) error {
		content, err := io.ReadAll(file)
		files = append(files, name, string(content))
		return err
	})
	return files, err
}

var (
	packed = []string{
		"logs/", "", "logs/a.log", "one", "__MACOSX/._a.log", "fork", "../b.xml.GZ", archivetest.Gzip("two"),
	}
	unpacked = []string{"logs/a.log", "one", "../b.xml", "two"}
	archives = map[string]string{
		"zip":    archivetest.Zip(packed...),
		"zip.gz": archivetest.Gzip(archivetest.Zip(packed...)),
		"tar":    archivetest.Tar(packed...),
		"tar.gz": archivetest.Gzip(archivetest.Tar(packed...)),
	}
)

func TestWalk(t *testing.T) {
	for name, body := range archives {
		if got, err := unpack(iotest.OneByteReader(strings.NewReader(body))); err != nil || !slices.Equal(got, unpacked) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, text := range []string{"", "one", strings.Repeat("m", tarMagicAt) + "ustard"} {
		for _, body := range []string{text, archivetest.Gzip(text)} {
			if got, err := unpack(strings.NewReader(body)); err != nil || !slices.Equal(got, []string{"", text}) {
				t.Errorf("%q: got %q, %v", body, got, err)
			}
		}
	}
}

func TestNoCutLooksWhole(t *testing.T) {
	for name, body := range archives {
		for size := headBytes / 100; size < len(body); size += 7 {
			got, err := unpack(strings.NewReader(body[:size]))
			// Before its magic, a tar is one file that is no report.
			notYetTar := name == "tar" && size < headBytes
			if !errors.Is(err, ErrDamaged) && !slices.Equal(got, unpacked) && !notYetTar {
				t.Fatalf("%s cut at %d: got %q, %v", name, size, got, err)
			}
		}
	}
	// A tar that is cut between two entries lacks only its end mark.
	if got, err := unpack(strings.NewReader(archives["tar"][:3*headBytes])); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFailureOfTheSourceIsNoDamage(t *testing.T) {
	lost := errors.New("connection lost")
	for name, body := range archives {
		_, err := unpack(io.MultiReader(strings.NewReader(body[:len(body)/2]), iotest.ErrReader(lost)))
		if !errors.Is(err, lost) || errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRefusalsGiveTheirFigure(t *testing.T) {
	var bomb strings.Builder
	w := zip.NewWriter(&bomb)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "a.log", UncompressedSize64: maxUnpacked + 1})
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	many := slices.Repeat([]string{"a", ""}, maxEntries+1)
	for _, c := range []struct{ body, want string }{
		{archivetest.Zip(many...), "20000 entries"},
		{archivetest.Tar(many...), "20000 entries"},
		{archivetest.Zip(slices.Repeat([]string{strings.Repeat("a", 60000), ""}, 150)...), "8 MB"},
		{bomb.String(), "1024 MB"},
	} {
		_, err := unpack(strings.NewReader(c.body))
		if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	if _, err := io.ReadAll(unpacking{strings.NewReader("ab"), new(int64(maxUnpacked - 1))}); !errors.Is(err,
		errUnpacked) {
		t.Errorf("a stream past the limit: %v", err)
	}
}

func FuzzWalk(f *testing.F) {
	for _, body := range archives {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		err := Walk(strings.NewReader(body), func(_ string, file io.Reader) error {
			_, err := io.Copy(io.Discard, io.LimitReader(file, 1<<20))
			return err
		})
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTooLarge) {
			t.Errorf("an error of no known kind: %v", err)
		}
	})
}
