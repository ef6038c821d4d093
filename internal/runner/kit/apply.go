package kit

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/userfile"
)

// Apply makes all of the changes in a folder, or none. No path or link leads
// outside it or into git's own files, and folders left empty go.
func Apply(dir string, changes []Change) error {
	root, err := userfile.Resolve(dir)
	if err != nil {
		return err
	}
	var files []userfile.File
	var made []string
	defer func() {
		for _, folder := range slices.Backward(made) {
			_ = os.Remove(folder) // It stays if a file was written there.
		}
	}()
	for i, c := range changes {
		if slices.ContainsFunc(changes[i+1:], func(later Change) bool { return later.Path == c.Path }) {
			continue
		}
		name := filepath.Join(dir, filepath.FromSlash(c.Path))
		reached := name
		if c.Content == nil {
			reached = filepath.Dir(name)
		}
		if reached, err = userfile.Resolve(reached); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.Path, err)
		}
		if !editable(root, reached) {
			return fmt.Errorf("%s leads outside the checkout's own files; edit it where it lives", c.Path)
		}
		if c.Content != nil {
			made = append(made, makeFolders(filepath.Dir(reached))...)
		}
		files = append(files, userfile.File{Name: name, Content: c.Content})
	}
	if err := userfile.Write(files...); err != nil {
		return err
	}
	for _, c := range changes {
		removeEmptyFolders(root, path.Dir(c.Path))
	}
	return nil
}

func editable(root, name string) bool {
	inside, err := filepath.Rel(root, name)
	isGit := func(part string) bool { return strings.EqualFold(part, ".git") }
	parts := strings.Split(filepath.ToSlash(inside), "/")
	return err == nil && filepath.IsLocal(inside) && !slices.ContainsFunc(parts, isGit)
}

// makeFolders returns those that it made, outermost first. If one cannot be made, the write that needs it says so.
func makeFolders(dir string) (made []string) {
	if _, err := os.Lstat(dir); err == nil || dir == filepath.Dir(dir) {
		return nil
	}
	if made = makeFolders(filepath.Dir(dir)); os.Mkdir(dir, 0o755) == nil {
		made = append(made, dir)
	}
	return made
}

func removeEmptyFolders(root, dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		// Remove spares a folder that holds files, but not a link to one.
		name := filepath.Join(root, filepath.FromSlash(dir))
		if info, err := os.Lstat(name); err != nil || !info.IsDir() || os.Remove(name) != nil {
			return
		}
	}
}
