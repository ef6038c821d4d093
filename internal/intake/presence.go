package intake

import (
	"context"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// keptNeighbours is how many of the passes before a test are remembered with it.
	keptNeighbours    = 3
	maxNeighbourBytes = 1 << 10
)

// presence is who a build's reports list, so that a test's absence can be told from a report that would not hold it.
type presence struct {
	// keys and groups are those of the tests that passed. targets holds the CTest entries.
	keys, groups, targets nameSet
	// broken is true when some report was incomplete or unread, so that the test may have been in it.
	broken bool
}

func newPresence() presence { return presence{keys: nameSet{}, groups: nameSet{}, targets: nameSet{}} }

func (p *presence) add(run flake.Run, key string) {
	if flake.NamingOf(run.Test.Runner).Entries {
		p.targets.add(run.Test.Name)
	}
	if run.Passed() {
		p.keys.add(key)
		for _, group := range groupsOf(run.Test) {
			p.groups.add(group)
		}
	}
}

// nameSet holds the hashes of up to maxNames names. One that is left out can only withhold a conclusion.
type nameSet map[uint64]struct{}

const maxNames = 200_000

var nameSeed = maphash.MakeSeed()

func (s nameSet) add(name string) {
	if len(s) < maxNames {
		s[maphash.String(nameSeed, name)] = struct{}{}
	}
}

func (s nameSet) has(name string) bool {
	_, found := s[maphash.String(nameSeed, name)]
	return found
}

// groupsOf names what a test shares with its neighbours.
func groupsOf(t flake.Test) []string {
	var groups []string
	if t.File != "" {
		groups = append(groups, "file:"+path.Base(t.File))
	}
	if t.Package != "" {
		groups = append(groups, "package:"+t.Package)
	}
	if len(t.Suite) > 0 {
		groups = append(groups, "suite:"+t.Suite[0])
	}
	for _, starter := range []string{t.Runner, t.Wrapper} {
		if flake.NamingOf(starter).Entries {
			groups = append(groups, "runner:"+starter)
		}
	}
	return groups
}

// storeAbsences notes, once a day, the tracked tests that the default branch's reports leave out.
// It returns their issues.
func (r *reading) storeAbsences(ctx context.Context) ([]int, error) {
	if !r.build.OnDefault || r.presence.broken || len(r.presence.keys) == 0 {
		return nil, nil
	}
	var notes []store.TestRuns
	var issues []int
	var names []string
	for _, key := range slices.Sorted(maps.Keys(r.watched)) {
		for _, w := range list.Filter(r.watched[key], func(w *watched) bool { return w.open && !w.listed }) {
			outcome, err := r.absence(ctx, w.test)
			if err != nil {
				return nil, err
			}
			if outcome != "" {
				notes = append(notes, store.TestRuns{Test: w.test, Runs: []policy.Run{r.build.Run(flake.Run{Outcome: outcome})}})
				issues, names = append(issues, w.issue), append(names, w.test.ID+string(outcome))
			}
		}
	}
	if len(notes) == 0 {
		return nil, nil
	}
	name := "absent-" + r.build.At.UTC().Format(time.DateOnly) + "-" + digest.Of(strings.Join(names, "\n"))
	_, err := r.Store.AddBatch(ctx, r.ID, store.Batch{Digest: name, Tests: notes})
	return issues, err
}

// absence says what it means that the build does not list a test: nothing, if it lists none of its neighbours.
func (r *reading) absence(ctx context.Context, test flake.Test) (flake.Outcome, error) {
	if test.Target != "" && r.presence.targets.has(test.Target) {
		return issue.Listed, nil
	}
	if slices.ContainsFunc(groupsOf(test), r.presence.groups.has) {
		return issue.Missing, nil
	}
	neighbours, err := r.Store.Neighbours(ctx, r.ID, test)
	if slices.ContainsFunc(neighbours, r.presence.keys.has) {
		return issue.Missing, err
	}
	return "", err
}
