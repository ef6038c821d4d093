package kit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestDeletingAFileTakesItsEmptyFoldersButNoLink(t *testing.T) {
	root := t.TempDir()
	if err := Apply(root, []Change{{Path: "shared/kept", Content: []byte("kept")}}); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("shared", filepath.Join(root, "spec")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	const made = "spec/support/jasmine.json"
	if err := Apply(root, []Change{{Path: made, Content: []byte("{}")}, {Path: made}}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(root, "shared", "support")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the empty folder gave %v", err)
	}
	if _, err := os.Stat(filepath.Join(root, "spec", "kept")); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
}
