package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// wantedLabels names an issue's labels, reusing the repository's own for "flaky".
func wantedLabels(cfg config.Repo, repoLabel string, has []string) []string {
	flaky := cfg.Labels.Flaky
	if flaky == config.Default().Labels.Flaky {
		if own := filter(has, triage.FlakyLabel); len(own) > 0 {
			flaky = own[0]
		} else if repoLabel != "" {
			flaky = repoLabel
		}
	}
	return nonEmpty([]string{flaky, cfg.Labels.Test})
}

func (i *issue) addLabels(ctx context.Context) error {
	if i.wishes.trackedAt.After(i.rec.LabelsAskedAt) {
		i.rec.LabelsAskedAt, i.rec.LabelsSeen = i.wishes.trackedAt, nil
	} else if (!i.cfg.Automatic.Label || !i.rec.Thread.Open) && i.wishes.trackedAt.IsZero() {
		return nil
	}
	wanted := wantedLabels(i.cfg, i.setup.FlakyLabel, i.live.Labels)
	if slices.ContainsFunc(i.rec.LabelsSeen, triage.FlakyLabel) && !slices.ContainsFunc(i.live.Labels, triage.FlakyLabel) {
		// Somebody took a flaky label off, so it does not come back under another name.
		wanted = filter(wanted, func(name string) bool { return !triage.FlakyLabel(name) })
	}
	missing := filter(wanted, func(name string) bool { return !i.live.HasLabel(name) && !containsFold(i.rec.LabelsSeen, name) })
	if len(missing) > 0 {
		if !i.dryRun() {
			// Stored first, so that after a crash the bot does not take its own labels for a person's.
			i.rec.LabelsAdded = distinct(append(i.rec.LabelsAdded, missing...))
			if err := i.checkpoint(ctx); err != nil {
				return err
			}
		}
		action := store.Action{Number: i.rec.Number, Key: "label", Kind: "label", Reason: i.whyTracked() + " Labels: " + strings.Join(missing, ", ") + "."}
		if err := i.repeatable(ctx, action, func() error { return i.gh.AddLabels(ctx, i.rec.Number, missing...) }); err != nil || i.dryRun() {
			return err
		}
		i.live.Labels = append(i.live.Labels, missing...)
	}
	i.rec.LabelsSeen = distinct(append(i.rec.LabelsSeen, filter(wanted, i.live.HasLabel)...))
	return nil
}

// takeLabelsOff removes the bot's own labels. On /flaky not, it removes the flaky label whoever put it on.
func (i *issue) takeLabelsOff(ctx context.Context) error {
	labels := i.rec.LabelsAdded
	justDismissed := slices.ContainsFunc(i.commands, func(c order) bool { return c.dismisses() })
	if justDismissed {
		labels = append(filter(i.live.Labels, func(name string) bool { return triage.FlakyLabel(name) || strings.EqualFold(name, i.cfg.Labels.Flaky) }), labels...)
	}
	for _, name := range distinct(filter(labels, i.live.HasLabel)) {
		action := store.Action{Number: i.rec.Number, Key: "unlabel-" + fingerprint(name), Kind: "unlabel", Reason: "The issue is not about a flaky test. Label: " + name + "."}
		if err := i.repeatable(ctx, action, func() error { return i.gh.RemoveLabel(ctx, i.rec.Number, name) }); err != nil {
			return i.putUpWith(err)
		}
		i.rec.LabelsSeen = filter(i.rec.LabelsSeen, func(seen string) bool { return !strings.EqualFold(seen, name) })
	}
	i.rec.LabelsAdded = nil
	return nil
}
