package gitstore

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrConflict says that both sides changed the same lines.
var ErrConflict = errors.New("merge conflict")

// Merge returns the tree that holds both commits' changes.
func (s *Store) Merge(ours, theirs *Commit) (string, error) {
	base, merged, other := s.Files(MergeBase(ours, theirs)), s.Files(ours), s.Files(theirs)
	added, modified, removed := Diff(base, other)
	for _, path := range slices.Concat(added, modified, removed) {
		entry, ok := s.mergeFile(base[path], merged[path], other[path])
		switch {
		case !ok:
			return "", fmt.Errorf("%w in %s", ErrConflict, path)
		case entry == Entry{}:
			delete(merged, path)
		default:
			merged[path] = entry
		}
	}
	return s.PutTree(merged), nil
}

// mergeFile takes the zero Entry for a file that is absent.
func (s *Store) mergeFile(base, ours, theirs Entry) (Entry, bool) {
	if ours == base || ours == theirs {
		return theirs, true
	}
	if slices.Contains([]Entry{base, ours, theirs}, Entry{}) {
		return Entry{}, false
	}
	lines := func(e Entry) []string { return strings.SplitAfter(string(s.Blobs[e.SHA]), "\n") }
	text, ok := mergeLines(lines(base), lines(ours), lines(theirs))
	if ours.Mode == base.Mode {
		ours.Mode = theirs.Mode
	}
	return Entry{ours.Mode, s.PutBlob([]byte(strings.Join(text, "")))}, ok
}

// mergeLines is diff3: between lines that both sides kept, at most one side may differ.
func mergeLines(base, ours, theirs []string) ([]string, bool) {
	inOurs, inTheirs := match(base, ours), match(base, theirs)
	var merged []string
	var b, o, t int
	for i := range len(base) + 1 {
		if inOurs[i] < 0 || inTheirs[i] < 0 {
			continue
		}
		was, our, their := base[b:i], ours[o:inOurs[i]], theirs[t:inTheirs[i]]
		switch {
		case slices.Equal(our, was):
			merged = append(merged, their...)
		case slices.Equal(their, was), slices.Equal(our, their):
			merged = append(merged, our...)
		default:
			return nil, false
		}
		merged = append(merged, base[i:min(i+1, len(base))]...)
		b, o, t = i+1, inOurs[i]+1, inTheirs[i]+1
	}
	return merged, true
}

// match gives each line of a its place in b along a longest common
// subsequence, or -1. One more entry pairs the two ends.
func match(a, b []string) []int {
	longest := make([][]int32, len(a)+1)
	longest[len(a)] = make([]int32, len(b)+1)
	for i := range slices.Backward(a) {
		longest[i] = make([]int32, len(b)+1)
		for j := range slices.Backward(b) {
			longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			if a[i] == b[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			}
		}
	}
	places := append(slices.Repeat([]int{-1}, len(a)), len(b))
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			places[i] = j
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return places
}
