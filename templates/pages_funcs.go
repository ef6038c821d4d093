package templates

import (
	"bytes"
	"html/template"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/yuin/goldmark"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/issue"
)

// pageFuncs are the functions that pages may call.
func pageFuncs() template.FuncMap {
	return template.FuncMap{
		"asset": assetURL, "join": strings.Join, "repoPath": repoPath, "testPath": testPath,
		"plural": plural, "count": count, "percent": percent, "add": func(a, b int) int { return a + b },
		"numbers": numbers, "ago": ago, "since": since, "permissionReason": permissionReason,
		"day": date, "stamp": func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":   clockTime,
		"oneLine": func(text string) string { return clip(oneLine(text), maxSpan) },
		"isWeb":   isWeb, "prose": prose, "platform": platformLabel, "kind": kindName,
		"state": stateBadge, "seedState": seedBadge, "remedied": remedied, "actionName": actionName,
		"filters": dashboard.Filters, "filterName": filterName, "sorts": dashboard.Sorts, "sortName": sortName,
		"commands": testView.commands, "needs": testView.needs, "pulls": testView.pulls, "column": repoView.column,
		"breakable": breakable, "chart": newChart, "sparkline": newSparkline, "periodName": periodName, "markName": markName,
		"attempts": testView.attempts, "comparisons": testView.comparisons,
		"recentDays": func() int { return issue.RecentDays },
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
	_, ok := webAddress(address)
	return ok
}

func ago(t, now time.Time) string {
	if now.Sub(t) < time.Minute {
		return "just now"
	}
	return since(t, now) + " ago"
}

// since says how long something has lasted.
func since(t, now time.Time) string {
	const day = 24 * time.Hour
	switch d := now.Sub(t); {
	case d < time.Hour:
		return plural(max(1, int(d/time.Minute)), "minute")
	case d < day:
		return plural(int(d/time.Hour), "hour")
	default:
		return plural(int(d/day), "day")
	}
}

func clockTime(t time.Time) string { return date(t) + t.UTC().Format(" 15:04 UTC") }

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
