package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/triage"
)

// TriageOptions is what a repository's config says about reading a thread.
func TriageOptions(cfg config.Repo) triage.Options {
	return triage.Options{FlakyLabels: list.NonEmpty([]string{cfg.Labels.Flaky}), PlatformTags: cfg.Platforms.Tags}
}

// MayReport says, from one text of an issue, whether the whole thread is worth reading.
func MayReport(live github.Issue, body string, cfg config.Repo) bool {
	return triage.Mentions(live.Title, body, live.Labels, TriageOptions(cfg))
}

// Triage reads a thread, with the linked logs that have been read.
func (r *Record) Triage(thread triage.Thread, cfg config.Repo) {
	options := TriageOptions(cfg)
	options.Linked = map[string][]flake.Run{}
	for url, log := range r.Links {
		options.Linked[url] = log.Failed
	}
	// The bot's own labels prove nothing.
	thread.Labels = list.Filter(thread.Labels, func(name string) bool { return !list.ContainsFold(r.LabelsAdded, name) })
	r.Thread.Report = triage.Read(thread, options).Judge(r.Standing)
}

// Weigh judges the thread again with what the repository knows of its tests.
func (r *Record) Weigh(standing triage.Standing) {
	r.Standing, r.Thread.Report = standing, r.Thread.Report.Judge(standing)
}

// Wanted says whether to track the issue. Once runs or a remedy bear a report out, only a maintainer can take it back.
func (r Record) Wanted(requests Requests, duplicates []Record) bool {
	if requests.Track != nil {
		return *requests.Track
	}
	borneOut := r.Confirmed || len(r.PRs) > 0
	// Doubt writes nothing, so it takes no label off either.
	reported := r.Thread.Report.Flaky || r.Thread.Report.Unsure && r.Tracked()
	return reported || len(r.Filed) > 0 || len(duplicates) > 0 || borneOut
}

// Untrack stops looking after an issue. A person's word that it is no report also ends any doubt.
func (r *Record) Untrack(dismissed bool) {
	r.TrackedAt, r.Confirmed, r.Status = time.Time{}, false, Status{}
	if dismissed {
		r.Thread.Report.Unsure, r.Thread.Report.Failing = false, false
	}
}

// Suspected reports whether the issue is not tracked, but will be once CI shows one of its tests to be flaky.
func (r Record) Suspected() bool {
	report := r.Thread.Report
	return len(report.Tests) > 0 && (r.Unsure() || report.Failing && r.Thread.Open && !r.Tracked() && !r.Gone)
}

// Unsure reports whether the issue waits for a maintainer to say if it is about a flaky test.
func (r Record) Unsure() bool {
	return r.Thread.Report.Unsure && r.Thread.Open && !r.Tracked() && !r.Gone
}

// Kept reports whether the issue is worth a record for what it says.
func (r Record) Kept() bool { return r.Tracked() || r.Unsure() || r.Suspected() }

// Track begins to look after an issue. One from before the bot saw its repository is backlog.
func (r *Record) Track(createdAt, repoSeenAt, now time.Time) {
	r.TrackedAt = now
	r.Backlog = r.Backlog && createdAt.Before(repoSeenAt) || createdAt.Before(repoSeenAt.Add(-day))
}

// WhyTracked is a sentence for the record.
func (r Record) WhyTracked() string {
	switch {
	case r.Thread.Report.Flaky:
		return r.Thread.Report.Reason
	case len(r.Filed) > 0:
		return "CI showed the flake."
	default:
		return "A maintainer asked for it to be tracked."
	}
}

// CitedPosts lists the posts that the report rests on, whose authors' rights matter.
func (t Thread) CitedPosts() []int {
	sightings := slices.Clone(t.Report.Unplaced)
	for _, named := range t.Report.Tests {
		sightings = append(sightings, named.Sightings...)
	}
	return list.Distinct(slices.Concat(
		list.Map(sightings, func(s triage.Sighting) int { return s.Post }),
		list.Map(t.Report.Statements, func(s triage.Statement) int { return s.Post }),
		list.Map(t.Report.Posted, func(p triage.Posted) int { return p.Post }),
	))
}

// weigh gives each sighting its author's trust and the time of its failure.
func (r Record) weigh(sightings []triage.Sighting) []Sighting {
	return list.Map(sightings, func(s triage.Sighting) Sighting {
		post := r.Thread.Posts[s.Post]
		return Sighting{Sighting: s, At: r.failedAt(s), Trusted: post.Trusted || post.Reporter}
	})
}

// failedAt is when a sighting's failure happened. One that tells of no new failure takes
// the time of the first report: its seeds and platform count, but it resets and reopens nothing.
func (r Record) failedAt(s triage.Sighting) time.Time {
	at := r.Thread.Posts[s.Post].At
	unread := slices.ContainsFunc(s.Links, func(url string) bool { return r.Links[url].State != LinkRead })
	if s.Recalled || s.Unsaid && s.Failure == nil && !unread {
		return r.Thread.firstPost(at)
	}
	var built time.Time
	for _, url := range s.Links {
		if r.Links[url].EndedAt.IsZero() {
			return at
		}
		built = clock.Latest(built, r.Links[url].EndedAt)
	}
	return clock.Earliest(at, built)
}

// firstPost returns the time of the first cited post, or latest if that is earlier.
func (t Thread) firstPost(latest time.Time) time.Time {
	for _, post := range t.Posts {
		latest = clock.Earliest(latest, post.At)
	}
	return latest
}
