package runner

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxOriginFiles is how many of a report's files are enough to tell where it was written.
const maxOriginFiles = 200

// Origin is what shows where a report or log was written. Two services of a
// monorepo may give their tests the very same names, and only this tells them apart.
type Origin struct {
	// Dir is the folder that the tests ran in, if that is known.
	Dir string
	// Labels are what the report, its artifact and its job are called, the closest first.
	Labels []string
	files  map[string]bool
}

// Saw notes a test of the report.
func (o *Origin) Saw(t flake.Test) {
	if t.File == "" || len(o.files) >= maxOriginFiles {
		return
	}
	if o.files == nil {
		o.files = map[string]bool{}
	}
	o.files[t.File] = true
}

// Place gives a reported test its file, if the name fits several and its origin
// picks one. It reads files only for a test that is named by more than a path.
func (m *Matcher) Place(t flake.Test, from Origin) flake.Test {
	if t.Resolved {
		return t
	}
	files := m.homes(t)
	switch {
	case len(files) > 1 && t.File != "":
		files = m.likeliestPaths(files, t, from)
	case len(files) > 1:
		inDir := func(file string) bool { return strings.HasPrefix(file, path.Clean(from.Dir)+"/") }
		files = kit.Prefer(from.labelled(files), inDir)
	}
	if len(files) == 1 && files[0] != t.File {
		t.File = files[0]
		return Identify(t)
	}
	return t
}

// homes returns the files that a test may be in, or none if there is no choice to make.
func (m *Matcher) homes(t flake.Test) []string {
	logged := kit.CleanPath(t.File)
	fits := func(file string) bool { return logged == "" || endsWith(file, logged) }
	if logged != "" {
		alike, _ := m.project.Files(fits) // A tree that cannot answer leaves the name as it is.
		if len(alike) <= 1 {
			return nil
		} else if t.Package == "" {
			return alike
		}
	}
	t.File = ""
	files := list.Filter(list.Distinct(list.Map(m.Definitions(t), func(d flake.Test) string { return d.File })), fits)
	if logged == "" && len(files) == 1 {
		return nil
	}
	return files
}

// likeliestPaths narrows the files that end in a test's path. A report's paths all start in one folder.
func (m *Matcher) likeliestPaths(files []string, t flake.Test, from Origin) []string {
	logged := kit.CleanPath(t.File)
	held, most := map[string]int{}, 0
	for _, file := range files {
		for other := range from.files {
			if m.project.Has(strings.TrimSuffix(file, logged) + other) {
				held[file]++
			}
		}
		most = max(most, held[file])
	}
	files = kit.Prefer(files, func(file string) bool { return held[file] == most })
	if named := from.labelled(files); len(named) == 1 {
		// A path that is right from the root gives way only to a project of its own.
		if t.File = named[0]; !slices.Contains(files, logged) || useDepth(m.project, t) > len(".") {
			return named
		}
	}
	if from.Dir == "" {
		return files
	}
	return kit.Prefer(files, func(file string) bool { return file == path.Join(from.Dir, logged) })
}

// labelled keeps the files whose own folder is named by the first label that names any.
func (o Origin) labelled(files []string) []string {
	for _, label := range o.Labels {
		said := make(map[string]string, len(files))
		for _, file := range files {
			said[file] = namedFolder(phrase(label), file, files)
		}
		// "api-gateway" does not name "api".
		kept := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return said[file] == "" || slices.ContainsFunc(files, func(other string) bool {
				return said[other] != said[file] && strings.Contains(said[other], said[file])
			})
		})
		if len(kept) > 0 {
			return kept
		}
	}
	return files
}

// commonFolders are in the names of jobs and reports whatever they test.
var commonFolders = []string{
	"test", "tests", "spec", "specs", "src", "lib", "main", "build", "ci", "target", junit.Format, "reports", "results",
}

// namedFolder returns the phrase of a folder that the label names and that no other file is in, or "".
func namedFolder(label, file string, files []string) string {
	folders := func(file string) []string { return strings.Split(path.Dir(file), "/") }
	for _, folder := range folders(file) {
		words := phrase(folder)
		if !strings.Contains(label, words) || slices.Contains(commonFolders, strings.TrimSpace(words)) {
			continue
		}
		inOther := func(other string) bool { return other != file && slices.Contains(folders(other), folder) }
		if strings.TrimSpace(words) != "" && !slices.ContainsFunc(files, inOther) {
			return words
		}
	}
	return ""
}

// phrase writes a name's words in lower case, with a space on each side of each.
func phrase(name string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), " ") + " "
}
