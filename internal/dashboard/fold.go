package dashboard

import (
	"cmp"
	"slices"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// identity tells tests apart. An issue that names none stands for itself.
type identity struct {
	test, file string
	issue      int
}

// byTest groups the entries that are of one test, with the one that speaks for it first.
func byTest(entries []issue.Entry) map[identity][]*issue.Entry {
	onIssue := map[int][]*issue.Entry{}
	for n := range entries {
		onIssue[entries[n].Issue] = append(onIssue[entries[n].Issue], &entries[n])
	}
	groups := make(map[identity][]*issue.Entry, len(entries))
	for n := range entries {
		e := &entries[n]
		id := identity{test: e.Test, file: e.File}
		// Two issues may spell one test in two ways.
		if same := list.Filter(onIssue[e.SameAs], func(o *issue.Entry) bool { return o.Key == e.Key }); len(same) == 1 {
			id = identity{test: same[0].Test, file: same[0].File}
		} else if e.Test == "" {
			id.issue = e.Issue
		}
		groups[id] = append(groups[id], e)
	}
	for _, group := range groups {
		slices.SortFunc(group, speaksFirst)
	}
	return groups
}

// speaksFirst prefers the oldest open issue, as the bot does, and then the latest that was closed on its own account.
func speaksFirst(a, b *issue.Entry) int {
	closed := func(e *issue.Entry) int { return oneIf(e.State == policy.Closed) + oneIf(e.Ending == policy.Duplicate) }
	age := a.Issue - b.Issue
	if a.State == policy.Closed {
		age = -age
	}
	return cmp.Or(closed(a)-closed(b), age, a.Position-b.Position)
}
