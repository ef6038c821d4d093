package bot

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
)

// watchesOf lists what should bring a tracked issue to mind.
func watchesOf(rec store.Issue) []store.Watch {
	if rec.Status.Ending == policy.Duplicate {
		return []store.Watch{{Kind: store.WatchOriginal, Value: strconv.Itoa(rec.Status.DuplicateOf)}}
	}
	var watches []store.Watch
	add := func(kind store.WatchKind, value, detail string) {
		watches = append(watches, store.Watch{Kind: kind, Value: value, Detail: detail})
	}
	for _, s := range rec.Subjects {
		test, _ := json.Marshal(s.Test) //nolint:errchkjson // A Test always encodes.
		add(store.WatchTest, flake.Key(s.Test), string(test))
		if !rec.Thread.Open && len(s.Source.Stopgaps) == 0 {
			continue
		}
		if !s.Source.Found {
			add(store.WatchFile, anyFile, s.Source.LookedAt.UTC().Format(time.DateOnly)+s.Source.Commit)
		}
		for path, blob := range s.Source.Files {
			add(store.WatchFile, path, blob)
		}
	}
	for _, test := range rec.Status.Tests {
		for _, signature := range signaturesOf(test) {
			add(store.WatchSignature, signature, "")
		}
	}
	for _, name := range changeNames(rec.Thread.Fix) {
		add(store.WatchFix, name, "")
	}
	for _, number := range rec.Thread.Pulls {
		add(store.WatchPull, strconv.Itoa(number), "")
	}
	for _, pr := range rec.PRs {
		if mayChange(pr) {
			add(store.WatchPull, strconv.Itoa(pr.Number), "")
		}
		if pr.State == policy.PROpen && pr.Automatic && !pr.Lift {
			add(store.WatchAutomaticPR, strconv.Itoa(pr.Number), "")
		}
	}
	return distinct(watches)
}

// signaturesOf lists the failures that are telling enough to join two issues.
func signaturesOf(test status.Test) []string {
	const most = 5
	var signatures []string
	for _, f := range first(test.Failures, most) {
		if f.Signature != "" {
			signatures = append(signatures, f.Signature)
		}
	}
	return signatures
}

func watchedTest(w store.Watch) (test flake.Test, err error) {
	err = json.Unmarshal([]byte(w.Detail), &test)
	return test, err
}

// issuesAbout lists the watches of the issues that track a test, oldest first.
func (r *repository) issuesAbout(ctx context.Context, test flake.Test) ([]store.Watch, error) {
	watches, err := r.store.Watchers(ctx, r.ID, store.WatchTest, flake.Key(test))
	return filter(watches, func(w store.Watch) bool {
		other, err := watchedTest(w)
		return err == nil && flake.Same(other, test)
	}), err
}

// issuesMatching is issuesAbout for a name from a report, which the repository may show to be a namesake's.
func (r *repository) issuesMatching(ctx context.Context, names *namesakes, reported flake.Test, wanted ...flake.Match) ([]store.Watch, error) {
	watches, err := r.issuesAbout(ctx, reported)
	names.nextTest()
	return filter(watches, func(w store.Watch) bool {
		tracked, _ := watchedTest(w) // issuesAbout has read it.
		return slices.Contains(wanted, names.match(tracked, reported))
	}), err
}

func issuesOf(watches []store.Watch) []int {
	numbers := make([]int, len(watches))
	for i, w := range watches {
		numbers[i] = w.Number
	}
	return numbers
}
