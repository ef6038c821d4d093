package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// The kinds of TimelineEvent.
const (
	EventLabeled         = "labeled"
	EventUnlabeled       = "unlabeled"
	EventClosed          = "closed"
	EventReopened        = "reopened"
	EventCrossReferenced = "cross-referenced"
	EventReferenced      = "referenced"
	EventAssigned        = "assigned"
	// EventConnected is a link from the sidebar. It does not say to what: see LinkedPulls.
	EventConnected = "connected"
)

// TimelineEvent is something that happened to an issue.
type TimelineEvent struct {
	Kind       string
	Actor      User
	At         time.Time
	Label      string     // labeled, unlabeled
	Commit     string     // referenced; closed, if a commit did it
	CommitRepo string     // OWNER/NAME that holds Commit, which can be a fork
	Source     *Reference // cross-referenced
}

// Reference is an issue or pull request that mentions another, as it is now.
type Reference struct {
	Issue
	Repo     string    // OWNER/NAME
	MergedAt time.Time // zero unless a merged pull request
}

// Timeline lists an issue's events of the kinds above, oldest first.
func (r *Repo) Timeline(ctx context.Context, number int) ([]TimelineEvent, error) {
	path := r.path(fmt.Sprintf("issues/%d/timeline", number))
	events, err := collect(pages[gh.Timeline](ctx, r.s, path), toTimelineEvent)
	return slices.DeleteFunc(events, func(e TimelineEvent) bool {
		switch e.Kind {
		case EventLabeled, EventUnlabeled, EventClosed, EventReopened, EventReferenced, EventAssigned, EventConnected:
			return false
		}
		return e.Kind != EventCrossReferenced || e.Source == nil
	}), err
}

func toTimelineEvent(t gh.Timeline) TimelineEvent {
	event := TimelineEvent{
		Kind: t.GetEvent(), Actor: toUser(t.Actor), At: t.GetCreatedAt().Time, Label: t.GetLabel().GetName(),
		Commit: t.GetCommitID(), CommitRepo: repoOf(t.GetCommitURL()),
	}
	if source := t.GetSource().GetIssue(); source != nil {
		merged := source.GetPullRequestLinks().GetMergedAt().Time
		event.Source = &Reference{toIssue(source), repoOf(source.GetRepositoryURL()), merged}
	}
	return event
}

// repoOf returns the OWNER/NAME in an API address.
func repoOf(address string) string {
	_, rest, _ := strings.Cut(address, "/repos/")
	parts := strings.Split(rest, "/")
	return strings.Join(parts[:min(2, len(parts))], "/")
}
