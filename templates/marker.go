// Package templates holds every word that people read: comments, pull
// requests, the sweep workflow and the web pages. Untrusted text is escaped here.
package templates

import "strings"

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
