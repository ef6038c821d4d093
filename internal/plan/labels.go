package plan

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
)

func (p *planner) addLabels() {
	rec, askedAt := &p.Record, p.s.Requests.TrackedAt
	// A close does not wait for a label whose call failed, so that label is still owed after it.
	owed := slices.ContainsFunc(rec.LabelsAdded, func(name string) bool { return !slices.Contains(rec.LabelsSeen, name) })
	automatic := p.cfg.Automatic.Label && (rec.Thread.Open || owed)
	if p.s.Live == nil || !automatic && askedAt.IsZero() {
		return
	}
	if askedAt.After(rec.LabelsAskedAt) {
		rec.LabelsAskedAt, rec.LabelsSeen = askedAt, nil
	}
	wanted := issue.WantedLabels(p.cfg, p.s.Repo.FlakyLabel, p.s.Live.Labels)
	if missing := rec.MissingLabels(wanted, p.s.Live.Labels); len(missing) > 0 {
		reason := rec.WhyTracked() + " Labels: " + strings.Join(missing, ", ") + "."
		p.do(optional(newEffect("label", "label", reason, effect.AddLabels{Names: missing})))
	}
	rec.LabelsSeen = list.Distinct(slices.Concat(rec.LabelsSeen, list.Filter(wanted, p.s.Live.HasLabel)))
}

// removeLabels takes the bot's own labels off. On /flaky not, it takes the flaky label off whoever put it on.
func (p *planner) removeLabels() {
	if p.s.Live == nil {
		return
	}
	p.Record.LabelsAdded = list.Filter(p.Record.LabelsAdded, p.s.Live.HasLabel)
	labels := p.Record.LabelsAdded
	if slices.ContainsFunc(p.s.Commands, func(c issue.Command) bool { return c.Name == command.Not && c.Due() }) {
		flaky := func(name string) bool { return issue.MeansFlaky(name, p.cfg) }
		labels = append(list.Filter(p.s.Live.Labels, flaky), labels...)
	}
	for _, name := range list.Distinct(labels) {
		reason := "The issue is not about a flaky test. Label: " + name + "."
		p.do(newEffect("unlabel-"+digest.Of(name), "unlabel", reason, effect.RemoveLabel{Name: name}))
	}
}

func optional(e effect.Effect) effect.Effect {
	e.Optional = true
	return e
}
