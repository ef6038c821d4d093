package gitstore

import (
	"maps"
	"slices"
)

func ancestry(c *Commit) map[*Commit]bool {
	seen := map[*Commit]bool{}
	for todo := []*Commit{c}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; next != nil && !seen[next] {
			seen[next] = true
			todo = append(todo, next.Parents...)
		}
	}
	return seen
}

// Between lists the commits that head has and base lacks, oldest first. Either may be nil.
func Between(base, head *Commit) []*Commit {
	only, old := ancestry(head), ancestry(base)
	maps.DeleteFunc(only, func(c *Commit, _ bool) bool { return old[c] })
	return slices.SortedFunc(maps.Keys(only), func(a, b *Commit) int { return a.order - b.order })
}

// MergeBase returns the newest commit that both hold, or nil.
func MergeBase(a, b *Commit) *Commit {
	var base *Commit
	other := ancestry(b)
	for c := range ancestry(a) {
		if other[c] && (base == nil || c.order > base.order) {
			base = c
		}
	}
	return base
}
