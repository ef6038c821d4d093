package kit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
)

// Files lists the files that match, or all for a nil match. Without a tree there are none.
func (p Project) Files(match func(path string) bool) ([]string, error) {
	if p.Tree == nil {
		return nil, nil
	}
	files, err := p.Tree.Files()
	if err != nil || match == nil {
		return files, err
	}
	return list.Filter(files, match), nil
}

// In lists the files of a set. It is for hints: a tree that cannot answer gives none.
func (p Project) In(set *FileSet) []string {
	return Remember(p, set, func() []string {
		files, _ := p.Files(set.Holds)
		return files
	})
}

// Named matches the files whose base name fits one of the patterns, such as "*_test.go".
func Named(patterns ...string) func(path string) bool {
	return func(file string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, path.Base(file))
			return ok
		})
	}
}

// Has reports whether a file is known to exist. It costs no Read.
func (p Project) Has(file string) bool {
	files, _ := p.Files(nil)
	_, found := slices.BinarySearch(files, path.Clean(file))
	return found
}

// Holds is Has for a logged path. In a checkout it also sees what git does not list, such as a submodule's files.
func (p Project) Holds(logged string) bool {
	file := CleanPath(logged)
	if listed := p.Has(file); listed || !ReadsAreFree(p.Tree) {
		return listed
	}
	_, err := p.Tree.Read(file)
	return err == nil
}

// Text returns a file's text, or "" if it is missing or cannot be read. It is
// for hints: where "absent" would be a claim, use Open.
func (p Project) Text(file string) string {
	if !p.Has(file) {
		return ""
	}
	content, _ := p.Tree.Read(path.Clean(file))
	text, _ := decode(content)
	return text
}

// Contains reports whether a file is known to hold any of the texts.
func (p Project) Contains(file string, texts ...string) bool {
	return Contains(p.Text(file), texts...)
}

// Nearest returns the path of the closest file with one of the names, looking
// in the folder of file and then upwards. Names may be patterns ("*.csproj") or
// hold folders ("spec/support/jasmine.json"). It costs no Read.
func (p Project) Nearest(file string, names ...string) (string, bool) {
	_, found := p.nearest(file, names)
	return found, found != ""
}

// HasNear reports whether Nearest finds a file.
func (p Project) HasNear(file string, names ...string) bool {
	_, found := p.Nearest(file, names...)
	return found
}

// NearestDir is the folder in which Nearest succeeds, or else ".".
func (p Project) NearestDir(file string, names ...string) string {
	dir, _ := p.nearest(file, names)
	return dir
}

// OutermostDir is the highest folder around a file that has one of the names, or else ".".
func (p Project) OutermostDir(file string, names ...string) string {
	dir := p.NearestDir(file, names...)
	for dir != "." {
		above, found := p.nearest(dir, names)
		if found == "" {
			break
		}
		dir = above
	}
	return dir
}

func (p Project) nearest(file string, names []string) (dir, found string) {
	files, _ := p.Files(nil)
	for dir := range Upwards(file) {
		prefix := strings.TrimPrefix(dir+"/", "./")
		first, _ := slices.BinarySearch(files, prefix)
		for _, name := range names {
			if !strings.ContainsAny(name, "*?[") {
				if _, ok := slices.BinarySearch(files, prefix+name); ok {
					return dir, prefix + name
				}
				continue
			}
			for i := first; i < len(files) && strings.HasPrefix(files[i], prefix); i++ {
				if ok, _ := path.Match(name, files[i][len(prefix):]); ok {
					return dir, files[i]
				}
			}
		}
	}
	return ".", ""
}

// Open reads a source file. A missing one gives fs.ErrNotExist, and a missing tree ErrLookup.
func (p Project) Open(file string) (*Source, error) {
	if p.Tree == nil {
		return nil, fmt.Errorf("%w: there is no checkout", ErrLookup)
	}
	content, err := p.Tree.Read(file)
	if err != nil {
		return nil, err
	}
	return NewSource(file, content), nil
}

// OpenNearest opens the file that Nearest finds. It is nil if there is none.
func (p Project) OpenNearest(file string, names ...string) (*Source, error) {
	if found, ok := p.Nearest(file, names...); ok {
		return p.Open(found)
	}
	return nil, nil
}

// OpenOrNew is Open, but a missing file reads as empty. An edit then creates
// it, and undoing that edit deletes it.
func (p Project) OpenOrNew(file string) (*Source, error) {
	source, err := p.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		source, err = NewSource(file, nil), nil
		source.missing = true
	}
	return source, err
}

var vendored = Lazy(`(?:^|/)(?:vendor|deps|_build|node_modules|site-packages|\.?venv|\.tox)/`)

// Own narrows a match to the project's own files, leaving out installed packages.
func Own(match func(string) bool) func(string) bool {
	return func(file string) bool { return match(file) && !vendored().MatchString(file) }
}

// Folders groups the test files by the nearest folder with one of the names in it.
func (p Project) Folders(match func(string) bool, names ...string) ([]string, map[string][]string, error) {
	all, err := p.Files(Own(match))
	files, nearest := map[string][]string{}, map[string]string{}
	for _, file := range all {
		dir, known := nearest[path.Dir(file)]
		if !known {
			dir = p.NearestDir(file, names...)
			nearest[path.Dir(file)] = dir
		}
		files[dir] = append(files[dir], file)
	}
	return slices.Sorted(maps.Keys(files)), files, err
}
