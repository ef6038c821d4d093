// Package templates holds every word that people read: comments, pull
// requests, the sweep workflow and the web pages. Untrusted text is escaped here.
package templates

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
)

// The marker is stored in users' threads, so later releases must still read it.
const (
	markerStart = "<!-- flaketender:v1 "
	markerEnd   = " -->"
)

// StatusKey is the key of the one status comment.
const StatusKey = "status"

// Marked starts a body with a hidden key, by which the bot finds it again.
func Marked(key, body string) string {
	return markerStart + key + markerEnd + "\n" + strings.TrimSuffix(body, "\n") + "\n"
}

// MarkerKey returns the key of a marked body, or "". Anyone can paste a
// marker, so the caller also checks the author.
func MarkerKey(body string) string {
	rest, ok := strings.CutPrefix(body, markerStart)
	if !ok {
		return ""
	}
	key, _, ok := strings.Cut(rest, markerEnd)
	return when(ok, key)
}

// ContrastKey is the key of the one comment on a pull request with its runs before and after.
const ContrastKey = "contrast"

// WithPart returns that comment with one issue's part added or replaced. The others' stay as far as they fit.
// No untrusted text starts a line there, so none can start a part.
func WithPart(body string, issue int, text string) string {
	const start = "\n<!-- for "
	own := strconv.Itoa(issue) + markerEnd
	parts := list.Map(strings.Split(body, start)[1:], strings.TrimSpace)
	n := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, own) })
	if n < 0 {
		n, parts = len(parts), append(parts, "")
	}
	parts[n] = own + "\n" + text
	return Marked(ContrastKey, fitting(list.Map(parts, func(part string) string { return start[1:] + part })))
}
