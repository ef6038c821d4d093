package kit

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// Apply makes changes in a folder. Each file is replaced in one step and keeps
// its mode. No path or link leads outside, and folders left empty go.
func Apply(dir string, changes []Change) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, c := range changes {
		if c.Content == nil {
			err = remove(root, c.Path)
		} else {
			err = write(root, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		// Remove spares a folder that holds files, but not a link to one.
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			break
		}
	}
	return nil
}

func write(root *os.Root, c Change) error {
	mode := fs.FileMode(0o644)
	if info, err := root.Lstat(c.Path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace the link, not the file behind it.
		return root.WriteFile(c.Path, c.Content, mode)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	if err := root.MkdirAll(path.Dir(c.Path), 0o755); err != nil {
		return err
	}
	draft := c.Path + ".flaketender"
	if err := errors.Join(root.WriteFile(draft, c.Content, mode), root.Chmod(draft, mode)); err != nil {
		_ = root.Remove(draft) // It may never have been made.
		return err
	}
	return root.Rename(draft, c.Path)
}
