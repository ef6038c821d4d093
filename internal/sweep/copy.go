package sweep

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/userfile"
)

// maxRelocated is the largest generated build file whose paths are rewritten.
const maxRelocated = 64 << 20

// copier copies a checkout with its ignored files, since builds and installed packages live there.
type copier struct {
	from, to string
	// builds holds the CMake build folders seen so far.
	builds []string
}

func copyCheckout(ctx context.Context, from, to string) error {
	c := &copier{from: from, to: to}
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = c.copy(source, entry)
		}
		// What the user cannot read, or what has just vanished, no test of theirs reads either.
		if source != from && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)) {
			err = nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	})
}

func (c *copier) copy(source string, entry fs.DirEntry) error {
	target := c.to + strings.TrimPrefix(source, c.from)
	switch {
	case entry.IsDir():
		return c.folder(source, target)
	case entry.Name() == ".git":
		// As a file or a link, it leads to the real repository.
		return nil
	case entry.Type()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(c.relink(source, link), target)
	case !entry.Type().IsRegular():
		return nil
	case installedPackage(strings.TrimPrefix(source, c.from)) && os.Link(source, target) == nil:
		return nil
	}
	return c.file(source, target)
}

// relink returns where a link's copy points: into the copy if the link leads into the checkout, else to the same place.
func (c *copier) relink(source, link string) string {
	if !filepath.IsAbs(link) {
		absolute := filepath.Join(filepath.Dir(source), link)
		if within(c.from, absolute) {
			return link
		}
		link = absolute
	}
	// The way back in may be through another link.
	if actual, err := userfile.Resolve(link); err == nil && !within(c.from, link) && within(c.from, actual) {
		link = actual
	}
	if within(c.from, link) {
		return c.to + strings.TrimPrefix(link, c.from)
	}
	return link
}

func (c *copier) folder(source, target string) error {
	name := filepath.Base(source)
	switch {
	case source == c.from:
	case name == ".git", name == "__pycache__", within(source, c.to):
		return fs.SkipDir
	case exists(filepath.Join(source, "pyvenv.cfg")) && os.Symlink(source, target) == nil:
		// A virtual environment works only where it was made.
		return fs.SkipDir
	}
	if exists(filepath.Join(source, "CMakeCache.txt")) {
		c.builds = append(c.builds, source)
	}
	return os.MkdirAll(target, 0o755)
}

// installedPackage is true of files that nothing rewrites, and so can be shared. Dot folders there are caches.
func installedPackage(name string) bool {
	_, inside, found := strings.Cut(filepath.ToSlash(name), "/node_modules/")
	return found && (inside[0] != '.' || strings.HasPrefix(inside, ".pnpm/"))
}

// file keeps the time of the original, so that a build in the copy redoes only what changed.
func (c *copier) file(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = in
	inBuild := slices.ContainsFunc(c.builds, func(build string) bool { return within(build, source) })
	if inBuild && info.Size() <= maxRelocated {
		if content, err = c.relocated(in); err != nil {
			return err
		}
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}

// relocated points a CMake build at the copy. Left alone, it would compile the original's sources.
func (c *copier) relocated(r io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(r)
	if bytes.IndexByte(data, 0) < 0 {
		from, to := filepath.ToSlash(c.from), filepath.ToSlash(c.to)
		var pairs []string
		for _, end := range []string{"/", "\n", "\r", "\"", " ", ";"} {
			pairs = append(pairs, from+end, to+end)
		}
		return strings.NewReader(strings.NewReplacer(pairs...).Replace(string(data))), err
	}
	return bytes.NewReader(data), err
}

// removeAll deletes a scratch folder, even where a test has made a part of it read-only.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// Files keep their modes, since some are hard links to the checkout's.
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

func within(dir, name string) bool {
	return name == dir || strings.HasPrefix(name, dir+string(filepath.Separator))
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
