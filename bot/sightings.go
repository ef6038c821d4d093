package bot

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// weighed gives each sighting its author's trust and the time of its failure.
func weighed(sightings []triage.Sighting, rec store.Issue) []store.Sighting {
	all := make([]store.Sighting, len(sightings))
	for n, s := range sightings {
		all[n] = store.Sighting{Sighting: s, At: failedAt(s, rec), Trusted: rec.Thread.Posts[s.Post].Trusted}
	}
	return all
}

// failedAt is when a sighting's failure happened. One that tells of no new failure takes
// the time of the first report: its seeds and platform count, but it resets and reopens nothing.
func failedAt(s triage.Sighting, rec store.Issue) time.Time {
	at := rec.Thread.Posts[s.Post].At
	unread := slices.ContainsFunc(s.Links, func(url string) bool { return rec.Links[url].State != status.LinkRead })
	if s.Recalled || s.Unsaid && s.Failure == nil && !unread {
		for _, post := range rec.Thread.Posts {
			at = clock.Earliest(at, post.At)
		}
		return at
	}
	var built time.Time
	for _, url := range s.Links {
		if rec.Links[url].EndedAt.IsZero() {
			return at
		}
		built = clock.Latest(built, rec.Links[url].EndedAt)
	}
	return clock.Earliest(at, built)
}
