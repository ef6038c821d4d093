package gather

import (
	"context"
	"slices"
	"sync"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
)

// Namesakes asks the default branch which test a name means. It makes no API call until it has to.
type Namesakes struct {
	reader  Reader
	matcher *runner.Matcher
	tree    *lazyTree
}

// lazyTree is the default branch, which is empty if there is none or it cannot be read.
type lazyTree struct {
	tree
	load func()
}

func (t *lazyTree) Files() ([]string, error) {
	t.load()
	return t.tree.Files()
}

func (t *lazyTree) Read(path string) ([]byte, error) {
	t.load()
	return t.tree.Read(path)
}

// Namesakes starts a round of questions.
func (r Reader) Namesakes(ctx context.Context) *Namesakes {
	t := &lazyTree{tree: tree{read: map[string]string{}}}
	t.load = sync.OnceFunc(func() { t.source, t.failure = r.source(ctx) })
	return &Namesakes{r, runner.NewMatcher(r.Config.Project(t)), t}
}

// Err is the first look-up that failed. Every match since then has been Unsure.
func (n *Namesakes) Err() error { return n.tree.failure }

// Match says whether a reported name is a known test's.
func (n *Namesakes) Match(known, reported flake.Test) flake.Match {
	if match := n.matcher.Match(known, reported); n.Err() == nil {
		return match
	}
	return flake.Unsure
}

// Place gives a test its file where only the report's origin tells it from namesakes.
func (n *Namesakes) Place(test flake.Test, from runner.Origin) flake.Test {
	n.tree.reads = 0
	return n.matcher.Place(test, from)
}

// History returns a test's runs without those of its namesakes.
// It asks only about names that matches lacks, and adds them.
func (n *Namesakes) History(ctx context.Context, test flake.Test, matches issue.Matches) (issue.History, error) {
	n.tree.reads = 0
	return n.reader.Store.HistoryBy(ctx, n.reader.ID, test, func(stored flake.Test) flake.Match {
		key := issue.MatchKey(test, stored)
		match, known := matches[key]
		if !known {
			if match = n.Match(test, stored); n.Err() == nil {
				matches[key] = match
			}
		}
		return match
	})
}

// Issues lists the watches of the issues whose test matches a reported name in one of some ways.
func (n *Namesakes) Issues(ctx context.Context, reported flake.Test, ways ...flake.Match) ([]issue.Watch, error) {
	n.tree.reads = 0
	return n.reader.issuesAbout(ctx, issue.WatchTest, reported, func(tracked flake.Test) bool {
		return slices.Contains(ways, n.Match(tracked, reported))
	})
}

// Suspected reports whether an issue waits for a reported test to flake.
func (n *Namesakes) Suspected(ctx context.Context, reported flake.Test) (bool, error) {
	watches, err := n.reader.issuesAbout(ctx, issue.WatchSuspect, reported, func(named flake.Test) bool {
		return n.Match(named, reported) == flake.Identical
	})
	return len(watches) > 0, err
}

// issuesAbout lists the watches of the issues that watch a test by its name and that keep admits, oldest first.
func (r Reader) issuesAbout(
	ctx context.Context, kind issue.WatchKind, test flake.Test, keep func(flake.Test) bool,
) ([]issue.Watch, error) {
	watches, err := r.Store.Watchers(ctx, r.ID, kind, flake.Key(test))
	return list.Filter(watches, func(w issue.Watch) bool {
		tracked, err := w.Test()
		return err == nil && flake.Same(tracked, test) && keep(tracked)
	}), err
}
