package templates

import (
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/list"
)

type repoView dashboard.RepoPage

func repoPath(r dashboard.Repository) string { return "/repos/" + r.FullName }

func testPath(r dashboard.Repository, issue, position int) string {
	return repoPath(r) + "/issues/" + strconv.Itoa(issue) + when(position > 1, "?test="+strconv.Itoa(position))
}

func (p repoView) link(q dashboard.Query) string {
	return join("?", repoPath(p.Repository), q.Encode())
}

// SortedBy is the address of this list in another order.
func (p repoView) SortedBy(by dashboard.Sort) string {
	q := p.Query
	q.Sort, q.Page = by, 1
	return p.link(q)
}

// Only is the address of all the tests that a filter admits.
func (p repoView) Only(filter dashboard.Filter) string {
	q := dashboard.DefaultQuery()
	if q.State = filter; filter == dashboard.Mitigated {
		q.Sort = dashboard.ByRemedy
	}
	return p.link(q)
}

// InAnyState is the address of this search among open and closed tests.
func (p repoView) InAnyState() string {
	q := p.Query
	q.State, q.Page = dashboard.All, 1
	return p.link(q)
}

// Elsewhere offers the matches that the chosen state hides.
func (p repoView) Elsewhere() string {
	if p.Query.State == dashboard.Open {
		return "Show " + plural(p.OtherStates, "closed test") + when(p.Matches > 0, " too")
	}
	return "Show " + plural(p.OtherStates, "test") + " in other states" + when(p.Matches > 0, " too")
}

// Narrowed reports whether words or an owner were asked for.
func (p repoView) Narrowed() bool { return p.Query.Search != "" || p.Query.Owner != "" }

// OwnerChoices holds the owner that was asked for even if no test has it, so that the form says what the list is of.
func (p repoView) OwnerChoices() []string {
	return list.NonEmpty(append(slices.Clone(p.Owners), when(p.Query.Owner != dashboard.Nobody, p.Query.Owner)))
}

func numbers(issues []int) string {
	return series(some(issues, maxListed, func(n int) string { return "#" + strconv.Itoa(n) }))
}

// Turn is the address of the page that many further on, or empty if there is none.
func (p repoView) Turn(pages int) string {
	q := p.Query
	if q.Page += pages; q.Page < 1 || q.Page > p.Pages {
		return ""
	}
	return p.link(q)
}

// Filtered reports whether anything but the sort has been chosen.
func (p repoView) Filtered() bool {
	q := p.Query
	q.Sort = dashboard.ByHarm
	return q != dashboard.DefaultQuery()
}

// Range says which of the matches are on the page.
func (p repoView) Range() string {
	if p.Pages <= 1 {
		return plural(p.Matches, "test")
	}
	before := (p.Query.Page - 1) * dashboard.PageSize
	return count(before+1) + " to " + count(before+len(p.Tests)) + " of " + count(p.Matches) + " tests"
}

// column is the heading of a column that can be sorted by.
type column struct {
	Label, Link, Sorted string
}

// column describes a heading. Sorted is its aria-sort.
func (p repoView) column(label string, by dashboard.Sort) column {
	c := column{Label: label, Link: p.SortedBy(by)}
	if p.Query.Sort == by {
		c.Sorted = "descending"
		if by == dashboard.ByName {
			c.Sorted = "ascending"
		}
	}
	return c
}
