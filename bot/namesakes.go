package bot

import (
	"context"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
)

// namesakes asks the default branch which test a name means. It makes no API call until it has to.
type namesakes struct {
	*runner.Matcher
	load func() (*remoteTree, error)
	tree *remoteTree
	// loaded is true once tree and failure hold the answer of load.
	loaded  bool
	failure error
}

func (r *repository) namesakes(ctx context.Context) *namesakes {
	n := &namesakes{load: func() (*remoteTree, error) {
		tree, _, err := r.tree(ctx)
		return tree, err
	}}
	n.Matcher = runner.NewMatcher(r.cfg.Project(n))
	return n
}

// source returns the default branch, which is empty if there is none or it cannot be read.
func (n *namesakes) source() *remoteTree {
	if !n.loaded {
		n.loaded = true
		if n.tree, n.failure = n.load(); n.tree == nil {
			n.tree = &remoteTree{listing: &listing{}, read: map[string]string{}}
		}
	}
	return n.tree
}

func (n *namesakes) Files() ([]string, error) { return n.source().Files() }

func (n *namesakes) Read(path string) ([]byte, error) { return n.source().Read(path) }

// err is the first look-up that failed. What was answered after it is a guess.
func (n *namesakes) err() error {
	if n.failure != nil || n.tree == nil {
		return n.failure
	}
	return n.tree.failure
}

// nextTest gives the next search all of the reads that one may make.
func (n *namesakes) nextTest() {
	if n.tree != nil {
		n.tree.reads = 0
	}
}

// match is Match, but never sure of a guess.
func (n *namesakes) match(known, reported flake.Test) flake.Match {
	match := n.Match(known, reported)
	if n.err() != nil {
		return flake.Unsure
	}
	return match
}

// historyOf returns a test's runs without those of its namesakes. It asks only about the names that matches lacks.
func (r *repository) historyOf(ctx context.Context, n *namesakes, t flake.Test, matches store.Matches) (store.History, error) {
	n.nextTest()
	return r.store.HistoryBy(ctx, r.ID, t, func(reported flake.Test) flake.Match {
		match, known := matches.Of(t, reported)
		if !known {
			if match = n.match(t, reported); n.err() == nil {
				matches.Set(t, reported, match)
			}
		}
		return match
	})
}
