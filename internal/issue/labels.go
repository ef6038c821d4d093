package issue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
)

// WantedLabels names an issue's labels. For "flaky" it reuses one that the issue has, or the repository's own.
func WantedLabels(cfg config.Repo, repoLabel string, has []string) []string {
	flaky := cfg.Labels.Flaky
	if flaky == config.Default().Labels.Flaky {
		flaky = cmp.Or(append(list.Filter(has, triage.FlakyLabel), repoLabel, flaky)...)
	}
	return list.NonEmpty([]string{flaky, cfg.Labels.Test})
}

// MissingLabels returns those of the wanted labels to add. One that somebody took off is not put back.
func (r Record) MissingLabels(wanted, has []string) []string {
	// Nor does a flaky label come back under another name.
	unflagged := slices.ContainsFunc(r.LabelsSeen, triage.FlakyLabel) && !slices.ContainsFunc(has, triage.FlakyLabel)
	return list.Filter(wanted, func(name string) bool {
		seen := list.ContainsFold(has, name) || list.ContainsFold(r.LabelsSeen, name)
		return !seen && (!unflagged || !triage.FlakyLabel(name))
	})
}

// NoteUnlabelling remembers the labels that people took off. own tells the bot from everybody else.
func (r *Record) NoteUnlabelling(events []github.TimelineEvent, cfg config.Repo, own func(github.User) bool) {
	for _, event := range events {
		if event.Kind != github.EventUnlabeled || own(event.Actor) {
			continue
		}
		if !list.ContainsFold(r.LabelsSeen, event.Label) {
			r.LabelsSeen = append(r.LabelsSeen, event.Label)
		}
		if MeansFlaky(event.Label, cfg) && !event.Actor.Bot {
			r.UnflaggedAt = event.At
		}
	}
}

// MeansFlaky reports whether a label marks an issue as about a flaky test.
func MeansFlaky(label string, cfg config.Repo) bool {
	return triage.FlakyLabel(label) || strings.EqualFold(label, cfg.Labels.Flaky)
}

// Unflagged is true while the last word is a person's taking the flaky label off, which says what /flaky not does.
// It leaves no remedy of the bot's untended.
func (r Record) Unflagged(requests Requests, cfg config.Repo) bool {
	flagged := slices.ContainsFunc(r.Thread.Labels, func(name string) bool { return MeansFlaky(name, cfg) })
	remedied := slices.ContainsFunc(r.Subjects, func(s Subject) bool {
		return slices.ContainsFunc(s.Source.Remedies, func(remedy policy.Remedy) bool { return remedy.Ours })
	})
	return !r.UnflaggedAt.IsZero() && requests.TrackedAt.Before(r.UnflaggedAt) && !flagged && !remedied
}
