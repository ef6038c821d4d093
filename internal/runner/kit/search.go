package kit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// namesakeReads is how many more files are read after a hit, to notice a namesake, when reads cost.
	namesakeReads = 3

	// A file named after the test's module or class outranks any number of shared words.
	scoreNamed   = 1000
	scoreSegment = 100
	scoreWord    = 10
)

// FileSet is the files that may define a runner's tests. Declare it once, so that searches can share it.
type FileSet struct{ Holds func(path string) bool }

// Search is how to look for a test's definition.
type Search struct {
	// Among and Match pick the files that may define the test. One may be nil.
	Among *FileSet
	Match func(path string) bool
	// Needle, if set, is text that such a file must hold; the others are not scanned.
	Needle string
	// Near, if set, stands in for the test's package when files are ranked.
	Near string

	fileIsSure bool
	// in returns the definitions in one file that the test could mean.
	in func(*Source) []flake.Test
}

// ErrPartial is returned with what a search for a bare name had found when the tree stopped answering.
var ErrPartial = fmt.Errorf("%w far enough to rule out a second test of this name; give the test's full id", ErrLookup)

// find reads the likeliest files first. A bare name could be in any, so for one it reads on as it would in a checkout.
func (p Project) find(t flake.Test, search Search) ([]flake.Test, error) {
	files, err := p.candidates(t, search)
	if err != nil {
		return nil, err
	}
	t.Package = cmp.Or(search.Near, t.Package)
	thorough := t.File == "" && t.Package == "" || ReadsAreFree(p.Tree)
	var found []flake.Test
	foundScore, readsSince := 0, 0
	for _, c := range rank(files, t) {
		if len(found) > 0 {
			// A file of the same name is the likeliest to hold a namesake, so each is read.
			if path.Base(c.path) != path.Base(found[0].File) {
				readsSince++
			}
			if foundScore >= scoreNamed && c.score < scoreNamed || readsSince > namesakeReads && !thorough {
				break
			}
		}
		content, err := p.Tree.Read(c.path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return found, cutShort(p, found, thorough, err)
		case !mayHold(content, search.Needle):
			continue
		}
		if hits := search.in(NewSource(c.path, content)); len(hits) > 0 {
			found, foundScore = append(found, hits...), max(foundScore, c.score)
		}
	}
	return found, nil
}

// cutShort is the error of a search that could not read a file.
func cutShort(p Project, found []flake.Test, thorough bool, err error) error {
	switch {
	case len(found) == 0:
		return err
	case thorough && !ReadsAreFree(p.Tree):
		return ErrPartial
	}
	return nil
}

func (s Search) picks(file string) bool {
	return (s.Among == nil || s.Among.Holds(file)) && (s.Match == nil || s.Match(file))
}

// candidates returns the files that the test's path can mean, or else all that may define it.
func (p Project) candidates(t flake.Test, search Search) ([]string, error) {
	if t.File != "" {
		files, err := p.FilesCalled(t.File, search.picks)
		if len(files) > 0 || err != nil || search.fileIsSure {
			return files, err
		}
	}
	if s, ok := p.Tree.(*survey); ok {
		if files, known := s.files(t, search); known {
			return files, nil
		}
	}
	return p.Files(search.picks)
}

// mayHold is true of a file with the needle in it, and of any that must be decoded to tell.
func mayHold(content []byte, needle string) bool {
	return encodingOf(content).order != nil || bytes.Contains(content, []byte(needle))
}

// Rank orders files by how likely each is to define the test. If the test's
// File matches some of them, only those are returned.
func Rank(files []string, t flake.Test) []string {
	return list.Map(rank(files, t), func(c candidate) string { return c.path })
}

type candidate struct {
	path  string
	score int
}

func rank(files []string, t flake.Test) []candidate {
	if t.File != "" {
		if matches := MatchPaths(files, t.File); len(matches) > 0 {
			files = matches
		}
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(`./:\`, r) }
	segments := strings.FieldsFunc(strings.ToLower(t.Package), isSeparator)
	joined := func(owner string) string { return strings.Join(words(owner), "") }
	owners := list.Map(slices.Concat(t.Suite, segments[max(0, len(segments)-1):]), joined)
	hints := words(strings.Join(append([]string{Stem(t.File), t.Target, t.Name}, t.Suite...), " "))
	ranked := make([]candidate, len(files))
	for i, file := range files {
		own := words(Stem(file))
		score := scoreWord*2*shared(own, hints) - len(own) + scoreWord*shared(words(path.Dir(file)), hints)
		score += scoreSegment * shared(strings.Split(strings.ToLower(path.Dir(file)), "/"), segments)
		if len(own) > 0 && slices.Contains(owners, strings.Join(own, "")) {
			score += scoreNamed + len(own)
		}
		ranked[i] = candidate{file, score}
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return b.score - a.score })
	return ranked
}

func shared(have, want []string) int {
	return len(list.Filter(have, func(word string) bool { return slices.Contains(want, word) }))
}

// Stem is a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// words splits snake_case and camelCase, and drops the words that every test has.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return slices.DeleteFunc(strings.Fields(spaced.String()), func(word string) bool {
		return word == "test" || word == "tests" || word == "spec"
	})
}
