package templates

import (
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
)

// Frame is what every page of the dashboard knows.
type Frame struct {
	// Login is who is signed in, and CSRF the secret that their forms send back.
	Login, CSRF string
	// JSON is the address of the page's data.
	JSON string
	Now  time.Time
}

// Ago says how long ago something was.
func (f Frame) Ago(t time.Time) string {
	if f.Now.Sub(t) < time.Minute {
		return "just now"
	}
	return f.Since(t) + " ago"
}

// Since says how long something has lasted.
func (f Frame) Since(t time.Time) string {
	const day = 24 * time.Hour
	switch d := f.Now.Sub(t); {
	case d < time.Hour:
		return plural(max(1, int(d/time.Minute)), "minute")
	case d < day:
		return plural(int(d/time.Hour), "hour")
	default:
		return plural(int(d/day), "day")
	}
}

// HomePage lists the repositories that a person can read.
type HomePage struct {
	Frame
	dashboard.Home
	// GitHub is the root of its web pages.
	GitHub string
}

func (HomePage) file() string { return "home.html" }

// RepoPage ranks a repository's tests.
type RepoPage struct {
	Frame
	dashboard.Ranking
}

func (RepoPage) file() string { return "repo.html" }

func repoPath(r dashboard.Repository) string { return "/repos/" + r.FullName }

func testPath(r dashboard.Repository, issue, position int) string {
	return repoPath(r) + "/issues/" + strconv.Itoa(issue) + when(position > 1, "?test="+strconv.Itoa(position))
}

func (p RepoPage) link(q dashboard.Query) string {
	return join("?", repoPath(p.Repository), q.Encode())
}

// SortedBy is the address of this list in another order.
func (p RepoPage) SortedBy(order dashboard.Order) string {
	q := p.Query
	q.Sort, q.Page = order, 1
	return p.link(q)
}

// Only is the address of all the tests that a filter admits.
func (p RepoPage) Only(filter dashboard.Filter) string {
	q := dashboard.DefaultQuery()
	if q.State = filter; filter == dashboard.Mitigated {
		q.Sort = dashboard.ByRemedy
	}
	return p.link(q)
}

// Turn is the address of the page that many further on, or empty if there is none.
func (p RepoPage) Turn(pages int) string {
	q := p.Query
	if q.Page += pages; q.Page < 1 || q.Page > p.Pages {
		return ""
	}
	return p.link(q)
}

// Filtered reports whether anything but the order has been chosen.
func (p RepoPage) Filtered() bool {
	q := p.Query
	q.Sort = dashboard.ByHarm
	return q != dashboard.DefaultQuery()
}

// Range says which of the matches are on the page.
func (p RepoPage) Range() string {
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
func (p RepoPage) column(label string, order dashboard.Order) column {
	c := column{Label: label, Link: p.SortedBy(order)}
	if p.Query.Sort == order {
		c.Sorted = "descending"
		if order == dashboard.ByName {
			c.Sorted = "ascending"
		}
	}
	return c
}

// TokensPage lets an admin make and revoke a repository's upload tokens.
type TokensPage struct {
	Frame
	Repository dashboard.Repository
	Tokens     []dashboard.Token
	// Server is the address that CI uploads to.
	Server string
	// Secret is that of the token which was just made.
	Secret string
	// Name is what was typed, and Problem what is wrong with it.
	Name, Problem string
}

func (TokensPage) file() string { return "tokens.html" }
