//go:build !windows

package userfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// enter moves to a new folder that holds these files, each with its own name in it.
func enter(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(name), 0o644))
	}
}

// listing gives each file's mode, owner and content, read through any link.
func listing(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.Walk(".", func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(name)
			owner := info.Sys().(*syscall.Stat_t)
			files[name] = fmt.Sprintf("%v %d:%d %s", info.Mode(), owner.Uid, owner.Gid, content)
		}
		return err
	}))
	return files
}

func TestAnEditKeepsModeOwnerLinksAndNeighbours(t *testing.T) {
	enter(t, "real/file", "real/inner/other", "real/file.flaketender", "link.flaketender")
	must(t, os.Symlink("real/inner", "short"), os.Symlink("short/../file", "link"))
	if os.Getuid() == 0 {
		must(t, os.Chown("real/file", 1234, 5678))
	}
	must(t, os.Chmod("real/file", 0o777|fs.ModeSetgid))
	reader, err := os.Open("real/file")
	must(t, err)
	defer reader.Close()
	want := listing(t)
	for _, name := range []string{"link", "real/file"} {
		want[name] = strings.Replace(want[name], "real/file", "new", 1)
	}
	must(t, Check("link"), Write(File{Name: "link", Content: []byte("new")}))
	if diff := cmp.Diff(want, listing(t)); diff != "" {
		t.Error(diff)
	}
	if old, _ := io.ReadAll(reader); string(old) != "real/file" {
		t.Errorf("the file was written in place: a reader saw %q", old)
	}
}

func TestALinkToNothingIsFollowedAndADeletedLinkIsNot(t *testing.T) {
	enter(t, "kept")
	must(t, os.Symlink("made", "dangling"), os.Symlink("kept", "doomed"))
	must(t, Write(File{Name: "dangling", Content: []byte("new"), Private: true}, File{Name: "doomed"}))
	files := listing(t)
	if len(files) != 4 || !strings.HasPrefix(files["made"], "-rw-------") || files["kept"] == "" {
		t.Error(files)
	}
}

func TestWhatCannotBeDoneWholeIsNotBegun(t *testing.T) {
	for name, says := range map[string]string{
		"linked": "hard links", "locked": "read-only", "folder": "not a plain file", "loop": "links",
		"nowhere/file": "must be a folder", "twin": "are one file", "/dev/full": "no space",
	} {
		if _, err := os.Stat(name); filepath.IsAbs(name) && err != nil {
			continue
		}
		enter(t, "first", "doomed", "linked", "locked", "folder/file")
		must(t, os.Link("linked", "other"), os.Chmod("locked", 0o444), os.Symlink("loop", "loop"),
			os.Symlink("first", "twin"))
		before, text := listing(t), []byte("new")
		// The device fails only once the others are in place, so they have to be put back.
		err := Write(File{Name: "first", Content: text}, File{Name: "made", Content: text}, File{Name: "doomed"},
			File{Name: name, Content: text})
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v", name, err)
		}
		if diff := cmp.Diff(before, listing(t)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAPipeIsWrittenToAndNotReplaced(t *testing.T) {
	enter(t)
	must(t, syscall.Mkfifo("pipe", 0o600), Check("pipe"))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, Write(File{Name: "pipe", Content: []byte("new")}))
	if got, err := io.ReadAll(reader); string(got) != "new" {
		t.Errorf("%q, %v", got, err)
	}
}
