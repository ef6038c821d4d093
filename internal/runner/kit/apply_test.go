package kit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	if err := Apply(root, []Change{{Path: made, Content: []byte("{}")}}); err != nil {
		t.Fatal(err)
	}
	if err := Apply(root, []Change{{Path: made, Content: []byte("[]")}, {Path: made}}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(root, "shared", "support")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the empty folder gave %v", err)
	}
	if _, err := os.Stat(filepath.Join(root, "spec", "kept")); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
}

func TestNoEditLeavesTheCheckoutAndARefusalLeavesNothing(t *testing.T) {
	outside := t.TempDir()
	for name, link := range map[string]string{
		"link": filepath.Join(outside, "new"), "link/new": outside, "link/config": ".git", "../new": "nowhere",
	} {
		root := filepath.Join(t.TempDir(), "checkout")
		if err := os.MkdirAll(filepath.Join(root, ".git"), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(link, filepath.Join(root, "link")); err != nil {
			t.Skip("this system makes no links:", err)
		}
		err := Apply(root, []Change{{Path: "a/b/first", Content: []byte("1")}, {Path: name, Content: []byte("2")}})
		if err == nil || !strings.Contains(err.Error(), "leads outside") {
			t.Errorf("%s gave %v", name, err)
		}
		escaped, _ := os.ReadDir(outside)
		if left, _ := os.ReadDir(root); len(left) != 2 || len(escaped) != 0 {
			t.Errorf("%s left %v and %v", name, left, escaped)
		}
	}
}
