package kit

import (
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

// survey is a tree that knows which files answer the searches that were noted ahead of time.
// It keeps the names of those files, and nothing of what it read.
type survey struct {
	Tree
	// noting is true while searches are noted and not made.
	noting bool
	noted  []notedSearch
	hits   map[string][]string
	memos  map[any]any
}

type notedSearch struct {
	Search
	key string
}

// Ahead prepares for many look-ups with one reading of each file. It calls
// lookUps with a project in which every search of a whole FileSet finds
// nothing, and then makes all of those searches together. The same look-ups in
// the project that it returns read only the files with an answer. That project
// is for one goroutine, and for files that do not change.
func (p Project) Ahead(lookUps func(Project)) Project {
	if _, prepared := p.Tree.(*survey); prepared || !ReadsAreFree(p.Tree) {
		return p
	}
	s := &survey{Tree: p.Tree, noting: true, hits: map[string][]string{}, memos: map[any]any{}}
	p.Tree = s
	lookUps(p)
	s.noting = false
	s.search()
	return p
}

func searchKey(t flake.Test, search Search) string {
	return fmt.Sprintf("%p %q %#v", search.Among, search.Needle, t)
}

// files returns the files that a search has to read, if the survey knows.
func (s *survey) files(t flake.Test, search Search) (files []string, known bool) {
	if search.Among == nil {
		return nil, false
	}
	key := searchKey(t, search)
	if files, known = s.hits[key]; !known && s.noting {
		s.hits[key], s.noted = nil, append(s.noted, notedSearch{search, key})
		return nil, true
	}
	return files, known
}

// needleGroup is the searches of one FileSet for one needle.
type needleGroup struct {
	needle   string
	searches []notedSearch
}

func (s *survey) search() {
	groups := map[*FileSet][]needleGroup{}
	for _, n := range s.noted {
		i := slices.IndexFunc(groups[n.Among], func(g needleGroup) bool { return g.needle == n.Needle })
		if i < 0 {
			i, groups[n.Among] = len(groups[n.Among]), append(groups[n.Among], needleGroup{needle: n.Needle})
		}
		groups[n.Among][i].searches = append(groups[n.Among][i].searches, n)
	}
	s.noted = nil
	if len(groups) == 0 {
		return
	}
	files, err := s.Files()
	if err != nil {
		clear(s.hits) // Each search will meet the error for itself.
	}
	var wanted []needleGroup
	for _, file := range files {
		wanted = wanted[:0]
		for set, group := range groups {
			if set.Holds(file) {
				wanted = append(wanted, group...)
			}
		}
		if len(wanted) > 0 {
			s.searchFile(file, wanted)
		}
	}
}

func (s *survey) searchFile(file string, groups []needleGroup) {
	content, err := s.Read(file)
	var src *Source
	for _, group := range groups {
		if err == nil && !mayHold(content, group.needle) {
			continue
		}
		for _, n := range group.searches {
			if n.Match != nil && !n.Match(file) {
				continue
			}
			if src == nil {
				src = NewSource(file, content)
			}
			// A file that cannot be read is left for the search itself to report.
			if err != nil || len(n.in(src)) > 0 {
				s.hits[n.key] = append(s.hits[n.key], file)
			}
		}
	}
}

// Remember works something out about a project. One that Ahead prepared does so only once for each key.
func Remember[T any](p Project, key any, work func() T) T {
	s, ok := p.Tree.(*survey)
	if !ok {
		return work()
	}
	value, known := s.memos[key].(T)
	if !known {
		value = work()
		s.memos[key] = value
	}
	return value
}
