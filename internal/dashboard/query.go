package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

// Filter is a policy.State, or one of the groups below.
type Filter string

// The groups of states.
const (
	Open Filter = "open"
	All  Filter = "all"
	// Mitigated is pinned or quarantined, whether or not its issue is open.
	Mitigated Filter = "mitigated"
	// Verified is closed with runs to show it.
	Verified Filter = "verified"
)

// Filters lists every filter, the default first.
func Filters() []Filter {
	return []Filter{
		Open, Mitigated, Filter(policy.NeedsTest), Filter(policy.Reported), Filter(policy.Failing), Filter(policy.Broken),
		Filter(policy.Pinned), Filter(policy.Quarantined), Filter(policy.Verifying), Filter(policy.Lifting),
		Verified, Filter(policy.Closed), All,
	}
}

func (f Filter) admits(e *issue.Entry) bool {
	switch f {
	case All:
		return true
	case Open:
		return e.State != policy.Closed
	case Mitigated:
		return e.Remedy != "" && e.Ending != policy.Duplicate
	case Verified:
		return e.Ending.Verified()
	default:
		return e.State == policy.State(f)
	}
}

// Sort is what a list is sorted by.
type Sort string

// The sorts.
const (
	ByHarm   Sort = "harm"
	ByRate   Sort = "rate"
	ByRecent Sort = "recent"
	ByRemedy Sort = "remedy"
	ByName   Sort = "name"
)

// Sorts lists every sort, the default first.
func Sorts() []Sort { return []Sort{ByHarm, ByRate, ByRecent, ByRemedy, ByName} }

// Nobody is the owner of tests that have none. No login is written so, as each starts with "@".
const Nobody = "none"

const (
	maxSearch = 200
	maxPage   = 1_000_000
)

// Query picks and orders a repository's tests.
type Query struct {
	Search string `json:"q"`
	State  Filter `json:"state"`
	Owner  string `json:"owner"`
	Sort   Sort   `json:"sort"`
	Page   int    `json:"page"`
}

// DefaultQuery is the first page of open tests, by harm.
func DefaultQuery() Query { return Query{State: Open, Sort: ByHarm, Page: 1} }

// ParseQuery reads an address's parameters. Its error says what would be right.
func ParseQuery(values url.Values) (Query, error) {
	get := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	q := Query{
		Search: get("q"), Owner: get("owner"),
		State: cmp.Or(Filter(strings.ToLower(get("state"))), Open),
		Sort:  cmp.Or(Sort(strings.ToLower(get("sort"))), ByHarm),
	}
	var err error
	q.Page, err = strconv.Atoi(cmp.Or(get("page"), "1"))
	switch {
	case err != nil || q.Page < 1 || q.Page > maxPage:
		return Query{}, fmt.Errorf("page is %.40q; give a number from 1 to %d", get("page"), maxPage)
	case !slices.Contains(Filters(), q.State):
		return Query{}, fmt.Errorf("state is %.40q; give one of %v", q.State, Filters())
	case !slices.Contains(Sorts(), q.Sort):
		return Query{}, fmt.Errorf("sort is %.40q; give one of %v", q.Sort, Sorts())
	case len([]rune(q.Search)) > maxSearch:
		return Query{}, fmt.Errorf("the search is over %d characters; give a part of the name", maxSearch)
	}
	return q, nil
}

// Encode writes the parameters that differ from the default.
func (q Query) Encode() string {
	values := url.Values{}
	set := func(name, value, usual string) {
		if value != usual {
			values.Set(name, value)
		}
	}
	set("q", q.Search, "")
	set("state", string(q.State), string(Open))
	set("owner", q.Owner, "")
	set("sort", string(q.Sort), string(ByHarm))
	set("page", strconv.Itoa(q.Page), "1")
	return values.Encode()
}

// matcher admits a test whose name, title, issue number or owners hold every word of the search.
func (q Query) matcher() func(*issue.Entry) bool {
	words := strings.Fields(strings.ToLower(q.Search))
	return func(e *issue.Entry) bool {
		if len(words) == 0 {
			return true
		}
		text := strings.ToLower(e.Test + " " + e.Title + " " + strings.Join(e.Owners, " "))
		return !slices.ContainsFunc(words, func(word string) bool {
			return !strings.Contains(text, word) && strings.TrimPrefix(word, "#") != strconv.Itoa(e.Issue)
		})
	}
}

func ownedBy(e *issue.Entry, owner string) bool {
	if owner == Nobody {
		return len(e.Owners) == 0
	}
	return indexOwner(e.Owners, owner) >= 0
}

// indexOwner finds an owner in any letter case, with or without the "@".
func indexOwner(owners []string, typed string) int {
	return slices.IndexFunc(owners, func(o string) bool {
		return strings.EqualFold(o, typed) || strings.EqualFold(o, "@"+typed)
	})
}
