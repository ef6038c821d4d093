package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	// PageSize is how many tests a page lists.
	PageSize = 50
	// EnoughRuns is the fewest of which a percentage does not claim too much.
	EnoughRuns = 20
)

// Ranking is one page of a repository's tests.
type Ranking struct {
	Repository Repository `json:"repository"`
	Query      Query      `json:"query"`
	// Totals and Owners are of the whole repository, whatever the query.
	Totals  Totals   `json:"totals"`
	Owners  []string `json:"owners"`
	Matches int      `json:"matches"`
	Pages   int      `json:"pages"`
	Tests   []Row    `json:"tests"`
	// OtherStates counts the tests that would match in any state, and do not in the query's.
	OtherStates int `json:"matches_in_other_states"`
	// Unsure holds the newest of the UnsureCount issues that may be about a flaky test.
	Unsure      []Unsure `json:"unsure,omitempty"`
	UnsureCount int      `json:"unsure_count,omitempty"`
}

// Unsure is an issue that waits for a maintainer to say if it is about a flaky test.
type Unsure struct {
	issue.Heading
	Reason string `json:"reason"`
}

// Totals counts tests.
type Totals struct {
	All       int `json:"all"`
	Open      int `json:"open"`
	Mitigated int `json:"mitigated"`
	Verified  int `json:"verified"`
	// Harm is the sum over the tests, so a build that two of them broke counts twice.
	Harm int `json:"harm"`
	// Withheld counts the tests whose harm a visitor is not shown.
	Withheld int `json:"-"`
}

// Row is one test in a list. Its Days are whole only after SetDays.
type Row struct {
	issue.Entry
	// Harm is the ordinary builds that it broke in the last issue.RecentDays.
	Harm int `json:"harm"`
	// Others are the other issues about the test.
	Others []int `json:"other_issues,omitempty"`
}

func newRow(e issue.Entry, now time.Time) Row {
	row := Row{Entry: e}
	row.SetDays(e.Days, now)
	return row
}

// SetDays gives the row those of its test's days that are recent.
func (r *Row) SetDays(days []issue.Day, now time.Time) {
	first := issue.FirstRecentDay(now)
	r.Days, r.Harm = nil, 0
	for _, d := range days {
		if !d.Date.Before(first) && !d.Date.After(now) {
			r.Days, r.Harm = append(r.Days, d), r.Harm+d.Builds
		}
	}
}

// Rank filters, sorts and pages a repository's tests. One that several issues are about counts once.
func Rank(repository Repository, entries []issue.Entry, q Query, now time.Time) Ranking {
	ranking := Ranking{Repository: repository, Query: q, Tests: []Row{}}
	matches, owners := q.matcher(), map[string]bool{}
	var rows []*Row
	for _, group := range byTest(entries) {
		row := newRow(*group[0], now)
		for _, other := range group[1:] {
			row.Others = append(row.Others, other.Issue)
		}
		ranking.Totals.add(&row)
		for _, owner := range row.Owners {
			owners[owner] = true
		}
		switch {
		case q.Owner != "" && !ownedBy(&row.Entry, q.Owner) || !slices.ContainsFunc(group, matches):
		case q.State.admits(&row.Entry):
			rows = append(rows, &row)
		default:
			ranking.OtherStates++
		}
	}
	ranking.Owners = slices.AppendSeq([]string{}, maps.Keys(owners))
	slices.SortFunc(ranking.Owners, func(a, b string) int { return cmp.Or(compareFold(a, b), cmp.Compare(a, b)) })

	// The form offers owners as they are listed, and would drop one spelt otherwise.
	if n := indexOwner(ranking.Owners, q.Owner); n >= 0 && q.Owner != Nobody {
		ranking.Query.Owner = ranking.Owners[n]
	}
	slices.SortFunc(rows, q.Sort.compare)
	ranking.Matches, ranking.Pages = len(rows), (len(rows)+PageSize-1)/PageSize
	for _, row := range rows[min(len(rows), (q.Page-1)*PageSize):min(len(rows), q.Page*PageSize)] {
		ranking.Tests = append(ranking.Tests, *row)
	}
	return ranking
}

func (t *Totals) add(row *Row) {
	count := func(f Filter) int { return oneIf(f.admits(&row.Entry)) }
	t.All++
	t.Withheld += oneIf(row.Withheld)
	t.Open += count(Open)
	t.Mitigated += count(Mitigated)
	t.Verified += count(Verified)
	// A duplicate's failures count on its original.
	if row.Ending != policy.Duplicate {
		t.Harm += row.Harm
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// compare breaks every tie, so that no test is on two pages or on none.
func (o Sort) compare(a, b *Row) int {
	var first int
	switch o {
	case ByRate:
		first = compareRates(a, b)
	case ByRecent:
		first = b.LastFailure.Compare(a.LastFailure)
	case ByRemedy:
		first = cmp.Or(oneIf(b.Remedy != "")-oneIf(a.Remedy != ""), a.RemedySince.Compare(b.RemedySince))
	case ByName:
		first = compareFold(cmp.Or(a.Test, a.Title), cmp.Or(b.Test, b.Title))
	}
	return cmp.Or(first, b.Harm-a.Harm, b.FailedBuilds-a.FailedBuilds, b.Reports-a.Reports, compareRates(a, b),
		b.Issue-a.Issue, a.Position-b.Position)
}

// compareRates puts the highest first, and a rate from few runs after any failure among enough.
func compareRates(a, b *Row) int {
	measured := func(r *Row) int { return oneIf(r.Runs >= EnoughRuns && r.Failures > 0) }
	return cmp.Or(measured(b)-measured(a), cmp.Compare(b.Rate(), a.Rate()))
}

// Rate is the share of runs that failed, or 0 if there are none.
func (r Row) Rate() float64 { return float64(r.Failures) / float64(max(r.Runs, 1)) }
