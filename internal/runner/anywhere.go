package runner

import (
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// locateAnywhere asks each runner. Of those that claim one definition, the one that the project uses there wins.
func locateAnywhere(p kit.Project, t flake.Test) (hits []flake.Test, failure error) {
	for _, s := range searchOrder(p, t) {
		if len(hits) > 0 && !kit.ReadsAreFree(p.Tree) && s.first != hits[0].File {
			continue
		}
		found, err := locate(p, s.runner, t)
		if failure == nil || errors.Is(err, kit.ErrPartial) {
			failure = err
		}
		for _, hit := range found {
			i := slices.IndexFunc(hits, func(h flake.Test) bool { return samePlace(h, hit) })
			if i < 0 {
				hits = append(hits, hit)
			} else if hit.Runner != hits[i].Runner && useDepth(p, hit) > useDepth(p, hits[i]) {
				hits[i] = hit
			}
		}
	}
	return hits, failure
}

// searcher is a runner and the file that it would read first.
type searcher struct {
	runner kit.Runner
	first  string
}

// firstRead notes the first file asked for, and answers nothing.
type firstRead struct {
	kit.Tree
	path *string
}

func (f firstRead) Read(path string) ([]byte, error) {
	if *f.path == "" {
		*f.path = path
	}
	return nil, kit.ErrLookup
}

// searchOrder puts first the runner whose best file is the likeliest, so that
// another language's tests do not use up the reads.
func searchOrder(p kit.Project, t flake.Test) []searcher {
	order := make([]searcher, len(runners))
	var firsts []string
	for i, r := range runners {
		if order[i].runner = r; !kit.ReadsAreFree(p.Tree) {
			_, _ = locate(kit.Project{Tree: firstRead{p.Tree, &order[i].first}, For: p.For}, r, t)
		}
		firsts = append(firsts, order[i].first)
	}
	t.File = ""
	firsts = kit.Rank(firsts, t)
	rank := func(s searcher) int { return slices.Index(firsts, s.first) }
	slices.SortStableFunc(order, func(a, b searcher) int { return rank(a) - rank(b) })
	return order
}
