package userfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// edit is a change to one file, made ready so that only a rename is left to do.
type edit struct {
	File
	// target is the file behind any links, or the link itself if that is to be deleted.
	target string
	// stream is true of a pipe or a device, which is written to and not replaced.
	stream bool
	// draft holds the new content, and backup the old. Both lie beside target.
	draft, backup string
}

func (e *edit) prepare(undoable bool) (err error) {
	if e.Content == nil {
		dir, err := Resolve(filepath.Dir(e.Name))
		e.target = filepath.Join(dir, filepath.Base(e.Name))
		return err
	}
	if e.stream = isStream(e.Name); e.stream {
		e.target = e.Name
		return nil
	}
	if e.target, err = Resolve(e.Name); err != nil {
		return err
	}
	old, err := replaceable(e.target)
	if err != nil {
		return err
	}
	if e.draft, err = e.save(e.Content, old); err != nil || old == nil || !undoable {
		return err
	}
	content, err := os.ReadFile(e.target)
	if err == nil {
		e.backup, err = e.save(content, old)
	}
	return err
}

func isStream(name string) bool {
	if name == "/dev/stdout" || name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/") {
		// These lead to a plain file if the shell has sent the output to one.
		return true
	}
	info, err := os.Stat(name)
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0
}

// replaceable describes a file that may be replaced, or returns nil if there is none.
func replaceable(name string) (fs.FileInfo, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file; give the name of one")
	case info.Mode().Perm()&0o222 == 0:
		return nil, errors.New("it is read-only; make it writable first")
	}
	// A rename asks only whether the folder may be written.
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%w; make it writable first", errors.Unwrap(err))
	}
	defer file.Close()
	if hardLinks(file, info) > 1 {
		return nil, errors.New("it has other hard links, which would keep the old content; " +
			"make it a copy or a symbolic link first")
	}
	return info, nil
}

func (e *edit) spareName() string {
	return filepath.Join(filepath.Dir(e.target), ".flaketender-"+rand.Text())
}

// save writes a new file beside the target, with the owner and mode of old. It returns the name of any that it made.
func (e *edit) save(content []byte, old fs.FileInfo) (string, error) {
	mode := fs.FileMode(0o644)
	if e.Private || old != nil {
		mode = 0o600
	}
	file, err := os.OpenFile(e.spareName(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", fmt.Errorf("%w; %s must be a folder in which you can make files",
			errors.Unwrap(err), filepath.Dir(e.target))
	}
	if _, err = file.Write(content); err != nil {
		err = errors.Unwrap(err)
	} else if old != nil {
		err = e.inherit(file, old)
	}
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}

func (e *edit) inherit(file *os.File, old fs.FileInfo) error {
	if keepOwner(file, old) != nil {
		return errors.New("it would lose its owner or group; run this as its owner, or make the file yours")
	}
	if e.Private {
		return nil
	}
	// A change of owner clears the set-id bits, so the mode comes second.
	return file.Chmod(old.Mode())
}

func (e *edit) commit() error {
	switch {
	case e.stream:
		file, err := os.OpenFile(e.target, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.Write(e.Content)
		return errors.Join(err, file.Close())
	case e.Content != nil:
		return os.Rename(e.draft, e.target)
	}
	if info, err := os.Lstat(e.target); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	e.backup = e.spareName()
	return os.Rename(e.target, e.backup)
}

func (e *edit) undo() error {
	if former := e.backup; former != "" {
		// If it cannot be put back it is kept, and the error names it.
		e.backup = ""
		return os.Rename(former, e.target)
	}
	if e.draft != "" {
		return os.Remove(e.target)
	}
	return nil
}

func (e *edit) discard() {
	for _, name := range []string{e.draft, e.backup} {
		if name != "" {
			_ = os.Remove(name) // It is gone if it was used.
		}
	}
}
