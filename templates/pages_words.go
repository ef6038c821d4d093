package templates

import (
	"bytes"
	"cmp"
	"html/template"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/yuin/goldmark"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/status"
)

// pageFuncs are the functions that pages may call.
func pageFuncs() template.FuncMap {
	return template.FuncMap{
		"asset": assetURL, "join": strings.Join, "repoPath": repoPath, "testPath": testPath,
		"plural": plural, "count": count, "percent": percent, "add": func(a, b int) int { return a + b },
		"day": dayName, "stamp": func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":   func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"oneLine": func(text string) string { return clip(oneLine(text), maxSpan) },
		"isWeb":   isWeb, "prose": prose, "platform": platformLabel, "kind": kindName,
		"state": stateBadge, "seedState": seedBadge, "remedied": remedied, "deed": deed,
		"filters": dashboard.Filters, "filterName": filterName, "orders": dashboard.Orders, "orderName": orderName,
		"commands": TestPage.commands, "needs": TestPage.needs, "pulls": TestPage.pulls, "column": RepoPage.column,
		"breakable": breakable, "chart": newChart, "sparkline": newSparkline, "periodName": periodName, "markName": markName,
		"recentDays": func() int { return status.RecentDays },
	}
}

// prose shows the Markdown of a comment on a page. Goldmark leaves out raw HTML and unsafe links.
func prose(markdown string) (template.HTML, error) {
	var html bytes.Buffer
	err := goldmark.Convert([]byte(markdown), &html)
	return template.HTML(html.String()), err
}

var namePart = regexp.MustCompile(`[^/:.]*[/:.]*`)

// breakable cuts a test's name after each separator, where a line may end.
func breakable(name string) []string { return namePart.FindAllString(clip(oneLine(name), maxSpan), -1) }

func isWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
}

func dayName(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

// count writes 12345 as 12,345.
func count(n int) string {
	const group = 3
	text := strconv.Itoa(n)
	for at := len(text) - group; at > 0; at -= group {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// percent is empty for too few runs. It never rounds to 0% or 100%.
func percent(failures, runs int) string {
	share := 100 * float64(failures) / float64(max(runs, 1))
	switch {
	case runs < dashboard.EnoughRuns:
		return ""
	case failures > 0 && share < 0.1:
		return "<0.1%"
	case failures > 0 && share < 9.95:
		return strconv.FormatFloat(share, 'f', 1, 64) + "%"
	case failures < runs:
		share = min(share, 99)
	}
	return strconv.FormatFloat(share, 'f', 0, 64) + "%"
}

func platformLabel(p flake.Platform) string {
	return cmp.Or(strings.ReplaceAll(platformName(p), "`", ""), "Unknown platform")
}

// badge is a short label. Tone is a class in style.css.
type badge struct{ Label, Tone string }

func stateBadge(state policy.State, ending policy.Ending) badge {
	switch state {
	case policy.NeedsTest:
		return badge{"No test named", "plain"}
	case policy.Reported:
		return badge{"Reported", "plain"}
	case policy.Failing:
		return badge{"Failing", "bad"}
	case policy.Broken:
		return badge{"Broken", "bad"}
	case policy.Pinned:
		return badge{"Pinned", "warn"}
	case policy.Quarantined:
		return badge{"Quarantined", "warn"}
	case policy.Verifying:
		return badge{"Verifying", "info"}
	case policy.Lifting:
		return badge{"Ready to lift", "info"}
	}
	switch ending {
	case policy.Fixed:
		return badge{"Fixed", "good"}
	case policy.NoLongerFailing:
		return badge{"No longer failing", "good"}
	case policy.Stale:
		return badge{"Closed as stale", "plain"}
	case policy.Gone:
		return badge{"Test gone", "plain"}
	case policy.Accepted:
		return badge{"Accepted", "plain"}
	case policy.Duplicate:
		return badge{"Duplicate", "plain"}
	default:
		return badge{"Closed, unverified", "plain"}
	}
}

func seedBadge(state dashboard.SeedState) badge {
	return map[dashboard.SeedState]badge{
		dashboard.SeedFailing:  {"Failed", "bad"},
		dashboard.SeedReplayed: {"Passes now", "good"},
		dashboard.SeedReported: {"Reported", "plain"},
		dashboard.SeedGood:     {"Good seed", "info"},
	}[state]
}

func remedied(remedy flake.Remedy) string {
	if remedy == flake.Pin {
		return "Pinned"
	}
	return "Quarantined"
}

func filterName(f dashboard.Filter) string {
	return cmp.Or(map[dashboard.Filter]string{
		dashboard.Open: "Open", dashboard.All: "Open and closed", dashboard.Mitigated: "Pinned or quarantined",
		dashboard.Verified: "Closed as verified", dashboard.Filter(policy.Closed): "Closed",
	}[f], stateBadge(policy.State(f), "").Label)
}

func orderName(o dashboard.Order) string {
	return map[dashboard.Order]string{
		dashboard.ByHarm: "Most harm", dashboard.ByRate: "Highest failure rate", dashboard.ByRecent: "Latest failure",
		dashboard.ByRemedy: "Oldest remedy", dashboard.ByName: "Name",
	}[o]
}

// deed names a kind of action. One that it does not know keeps its own name.
func deed(kind string) string {
	return cmp.Or(map[string]string{
		"label": "Labelled the issue", "unlabel": "Took a label off", "comment": "Posted the status comment",
		"edit": "Updated the status comment", "reply": "Replied", "command": "Took a command", "file": "Filed the issue",
		"withdraw": "Withdrew its pull request", "rerun": "Re-ran failed jobs",
		string(policy.Close): "Closed the issue", string(policy.Reopen): "Reopened the issue", string(policy.Refile): "Opened a linked issue",
		string(policy.WarnStale): "Warned of a stale close", string(policy.Apply): "Proposed a remedy",
		string(policy.Lift): "Proposed lifting the remedy", string(policy.Sweep): "Asked for a sweep",
		string(policy.RemedyFailed): "Said that the remedy did not help", string(policy.Remind): "Sent a reminder",
	}[kind], strings.ReplaceAll(kind, "_", " "))
}
