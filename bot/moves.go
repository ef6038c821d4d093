package bot

import (
	"cmp"
	"context"
	"errors"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
)

// followMove looks for a test that left its file in the files that have changed since.
// A namesake that was there before is another test. A failed look-up is left in tree.failure.
func (i *issue) followMove(ctx context.Context, tree *remoteTree, s store.Subject) (flake.Test, bool) {
	before, err := i.treeAt(ctx, s.Source.Commit)
	if err != nil {
		tree.failure = unlessAbsent(err)
		return flake.Test{}, false
	}
	changed := *tree
	changed.reads, changed.listing = 0, &listing{
		files: tree.files, truncated: tree.truncated,
		paths: filter(tree.paths, func(path string) bool { return tree.files[path].SHA != before.files[path].SHA }),
	}
	name := flake.Test{Runner: s.Test.Runner, Suite: s.Test.Suite, Name: s.Test.Name, Params: s.Test.Params}
	test, err := runner.Resolve(i.project(&changed), name)
	var hits []flake.Test
	if several, ok := errors.AsType[*runner.Ambiguous](err); ok {
		hits = several.Tests
	} else if err == nil {
		hits = []flake.Test{test}
	}
	hits = filter(hits, func(hit flake.Test) bool {
		if _, existed := before.files[hit.File]; !existed {
			return true
		}
		_, err := runner.Resolve(i.project(before), hit)
		return errors.Is(err, runner.ErrNotFound)
	})
	if tree.failure = cmp.Or(changed.failure, before.failure); tree.failure != nil || len(hits) != 1 {
		return flake.Test{}, false
	}
	// The whole tree says how it is run in its new place.
	tree.reads = 0
	test, err = runner.Resolve(i.project(tree), hits[0])
	return test, err == nil
}
