package templates

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
)

func TestPercentClaimsNeitherNoneNorAll(t *testing.T) {
	for _, c := range []struct {
		failures, runs int
		want           string
	}{
		{1, 19, ""}, {0, 20, "0%"}, {1, 20, "5.0%"}, {1, 5000, "<0.1%"},
		{996, 10000, "10%"}, {999, 1000, "99%"}, {20, 20, "100%"},
	} {
		if got := percent(c.failures, c.runs); got != c.want {
			t.Errorf("%d of %d is %q, want %q", c.failures, c.runs, got, c.want)
		}
	}
}

func TestOneFailureAmongManyPassesIsInSight(t *testing.T) {
	from := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	c := newChart(dashboard.Timeline{
		From: from, Days: 1, Periods: 14,
		Lanes: []dashboard.Lane{
			{Periods: []dashboard.Period{{From: from, Counts: dashboard.Counts{Passed: 100_000, Failed: 1}}}},
		},
		Marks: []dashboard.Mark{
			{At: from, Remedy: flake.Pin}, {At: from.Add(time.Hour), PR: 7},
			{At: from.AddDate(0, 0, 13), Remedy: flake.Pin, Lifted: true},
		},
	})
	lane := c.Lanes[0]
	passed, failed := lane.Bars[0], lane.Bars[1]
	if passed.Y+passed.Height > lane.Baseline || failed.Y < lane.Baseline ||
		failed.Height < shortestBar || failed.Y+failed.Height > c.AxisY {
		t.Errorf("the bars are %+v, on a baseline of %d", lane.Bars, lane.Baseline)
	}
	if c.Marks[0].Y == c.Marks[1].Y || c.Marks[2].Anchor != "end" {
		t.Errorf("labels overlap or leave the chart: %+v", c.Marks)
	}
}

// Some of a page is rendered from the comment's Markdown, so html/template alone does not vouch for it.
func TestUntrustedTextMakesNoElementOrLink(t *testing.T) {
	const text = "`` <img src=x> ` [a](https://made.invalid) ![b](https://made.invalid) <https://made.invalid>\n\n<script>"
	const script = "javascript:alert(1)"
	now, seed := time.Now(), flake.Seed{Value: text, By: text}
	made := regexp.MustCompile(`<img src=x|<script>|(href|src)="(https://made|javascript|#Zgotmpl)`)
	test := issue.TestStatus{
		Test:  flake.Test{ID: text, Name: text, Params: text, Runner: text},
		Repro: runner.Repro{Replay: []string{text}, Repeat: text, PowerShell: []string{text}, Caveat: text},
		Failures: []issue.Failure{{
			Message: text, Platforms: []flake.Platform{text}, Links: []string{script}, RunLinks: []string{script},
		}},
		Finding:  flake.Finding{Cause: flake.BySeed, GoodSeed: seed, BadSeed: seed},
		Advice:   &flake.Advice{Setting: text, Needed: 1, Suggested: 2},
		Remedies: []policy.Remedy{{Kind: flake.Pin, Seed: text, Since: now}},
		Owners:   []string{text},
		Evidence: policy.Evidence{
			Needed: 9, SetupBroken: text, LastFailure: now, LastFailureURL: script, Streaks: []policy.Streak{{Platform: text}},
			Needs: []policy.Need{{Kind: policy.NeedPasses, Platform: text, Goal: 9}, {Kind: policy.NeedNoRemedy}},
		},
	}
	for _, filter := range dashboard.Filters() {
		facts := dashboard.Facts{
			Issue: issue.Heading{Title: text, Open: true},
			Status: issue.Status{
				State: policy.State(filter), Tests: []issue.TestStatus{test, test},
				Links: []issue.Link{{URL: script, State: issue.LinkExpired}},
			},
			Runs:    []policy.Run{{At: now, Outcome: flake.Failed, Count: 1, Platform: text}},
			Actions: []dashboard.Action{{Kind: text, Reason: text}},
		}
		query := dashboard.Query{State: dashboard.All, Sort: dashboard.ByHarm, Page: 1}
		for _, p := range []dashboard.Page{
			dashboard.TestPage{Frame: dashboard.Frame{Now: now}, Detail: dashboard.NewDetail(facts, now)},
			dashboard.RepoPage{
				Frame:   dashboard.Frame{Now: now},
				Ranking: dashboard.Rank(facts.Repository, facts.Status.Entries(facts.Issue), query, now),
			},
		} {
			var html strings.Builder
			if err := WritePage(&html, p); err != nil {
				t.Fatal(err)
			}
			if found := made.FindString(html.String()); found != "" || !strings.Contains(html.String(), "&lt;img src=x&gt;") {
				t.Fatalf("%T, %s: found %q in:\n%s", p, filter, found, html.String())
			}
		}
	}
}
