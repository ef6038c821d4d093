package dashboard_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

const day = 24 * time.Hour

var now = time.Date(2026, time.March, 31, 12, 0, 0, 0, time.UTC)

func ago(days int) time.Time { return now.Truncate(day).Add(-time.Duration(days) * day) }

func TestRank(t *testing.T) {
	broke := func(daysAgo, builds int) []issue.Day { return []issue.Day{{Date: ago(daysAgo), Builds: builds}} }
	entries := []issue.Entry{
		{
			Issue: 1, Test: "TestOld", State: policy.Quarantined, FailedBuilds: 90, Days: broke(30, 90),
			Failures: 90, Runs: 300, Remedy: flake.Quarantine, RemedySince: ago(29), LastFailure: ago(30),
		},
		{
			Issue: 2, Test: "testCart", State: policy.Failing, FailedBuilds: 5, Days: broke(29, 5),
			Failures: 5, Runs: 100, Owners: []string{"@acme/Web"}, LastFailure: ago(29),
		},
		{
			Issue: 3, Test: "TestÜber", State: policy.Pinned, FailedBuilds: 1, Days: broke(0, 1),
			Failures: 1, Runs: 1, Remedy: flake.Pin, RemedySince: ago(0), LastFailure: ago(0),
		},
		{Issue: 4, Title: "Builds are flaky", State: policy.NeedsTest, Reports: 3},
		{Issue: 14, Test: "TestFixed", State: policy.Closed, Ending: policy.Fixed, Days: broke(9, 2)},
		{
			Issue: 15, Test: "TestAccepted", State: policy.Closed, Ending: policy.Accepted,
			Remedy: flake.Pin, RemedySince: ago(400),
		},
		{
			Issue: 16, Test: "TestOld", State: policy.Closed, Ending: policy.Duplicate,
			Days: broke(1, 7), Remedy: flake.Quarantine,
		},
	}
	for query, want := range map[string]string{
		"":                            "[2 3 1 4]",
		"sort=rate":                   "[1 2 3 4]",
		"sort=recent":                 "[3 2 1 4]",
		"sort=name":                   "[4 2 1 3]",
		"sort=remedy":                 "[1 3 2 4]",
		"sort=remedy&state=mitigated": "[15 1 3]",
		"state=verified":              "[14]",
		"state=Closed":                "[14 15]",
		"state=pinned":                "[3]",
		"owner=acme/web":              "[2]",
		"owner=none":                  "[3 1 4]",
		"q=über":                      "[3]",
		"q=CART+web":                  "[2]",
		"q=cart+old":                  "[]",
		"q=%234&state=all":            "[4]",
		"q=%2316":                     "[1]",
		"q=%25":                       "[]",
		"page=2":                      "[]",
	} {
		values, _ := url.ParseQuery(query)
		q, err := dashboard.ParseQuery(values)
		if err != nil {
			t.Fatal(err)
		}
		ranking := dashboard.Rank(dashboard.Repository{}, entries, q, now)
		var issues []int
		for _, row := range ranking.Tests {
			issues = append(issues, row.Issue)
		}
		if fmt.Sprint(issues) != want {
			t.Errorf("%q gives %v, want %s", query, issues, want)
		}
		if ranking.Totals != (dashboard.Totals{All: 6, Open: 4, Mitigated: 3, Verified: 1, Harm: 8}) {
			t.Errorf("%q has the totals %+v", query, ranking.Totals)
		}
		values, _ = url.ParseQuery(q.Encode())
		if again, err := dashboard.ParseQuery(values); again != q {
			t.Errorf("%+v came back from its address as %+v, %v", q, again, err)
		}
	}
}

func TestATestCountsOnceHoweverManyIssuesItHas(t *testing.T) {
	ranking := dashboard.Rank(dashboard.Repository{}, []issue.Entry{
		{Issue: 1, Test: "TestA", State: policy.Closed, Ending: policy.Stale},
		{Issue: 2, Test: "TestA", State: policy.Closed, Ending: policy.Fixed},
		{Issue: 3, Test: "TestA", State: policy.Closed, Ending: policy.Duplicate},
		{Issue: 4, Test: "TestA", File: "namesake_test.go", State: policy.Failing},
		{Issue: 5, Test: "cart.TestB", Key: "testb", State: policy.Failing},
		{Issue: 5, Test: "cart.TestC", Key: "testc", State: policy.Failing, Position: 2},
		{Issue: 6, Test: "TestC", Key: "testc", State: policy.Reported, SameAs: 5},
		{Issue: 7, State: policy.NeedsTest},
		{Issue: 8, State: policy.NeedsTest},
	}, dashboard.Query{State: dashboard.All, Sort: dashboard.ByHarm, Page: 1}, now)
	var rows []string
	for _, row := range ranking.Tests {
		rows = append(rows, fmt.Sprint(row.Issue, row.Others))
	}
	if got, want := fmt.Sprint(rows), "[8 [] 7 [] 5 [] 5 [6] 4 [] 2 [1 3]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
