// Package userfile writes the files that belong to a user. A file is replaced in one step and keeps its mode, its
// owner and the links to it. Where that cannot be done, nothing is changed.
package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks is as many symbolic links in a row as Linux follows.
const maxLinks = 40

// File is the new content of a file. Nil content deletes it.
type File struct {
	Name    string
	Content []byte
	// Private makes it readable by its owner alone.
	Private bool
}

// Write changes all of the files, or none. Their folders must exist.
func Write(files ...File) error {
	var edits []*edit
	defer func() {
		for _, e := range edits {
			e.discard()
		}
	}()
	for i, file := range files {
		e := &edit{File: file}
		edits = append(edits, e)
		// Nothing can fail after the last one, so it needs no way back.
		if err := e.prepare(i < len(files)-1); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Name, err)
		}
		if twin := slices.IndexFunc(edits[:i], func(o *edit) bool { return o.target == e.target }); twin >= 0 {
			return fmt.Errorf("%s and %s are one file; make one a copy of the other", files[twin].Name, file.Name)
		}
	}
	return commit(edits)
}

func commit(edits []*edit) error {
	for i, e := range edits {
		err := e.commit()
		if err == nil {
			continue
		}
		err = fmt.Errorf("cannot write %s: %w", e.Name, err)
		for _, done := range slices.Backward(edits[:i]) {
			err = errors.Join(err, done.undo())
		}
		return err
	}
	return nil
}

// Check returns the error that Write would, before the work of making the content.
func Check(name string) error {
	e := &edit{File: File{Name: name, Content: []byte("\n")}}
	defer e.discard()
	if err := e.prepare(false); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// Resolve returns the absolute path, free of links, that a write to name would reach. It need not exist.
func Resolve(name string) (string, error) {
	if !filepath.IsAbs(name) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = join(here, name)
	}
	for range maxLinks {
		actual, err := filepath.EvalSymlinks(name)
		dir, base := filepath.Split(strings.TrimRight(filepath.FromSlash(name), string(filepath.Separator)))
		if !errors.Is(err, fs.ErrNotExist) || dir == "" {
			return actual, err
		}
		if dir, err = Resolve(dir); err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(dir, base))
		if err != nil {
			return filepath.Join(dir, base), nil
		}
		name = join(dir, link)
	}
	return "", fmt.Errorf("%s is a loop of links", name)
}

// join leaves ".." in, since after a link it does not undo the name before it.
func join(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + name
}
