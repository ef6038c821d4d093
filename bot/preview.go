package bot

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/plan"
	"github.com/flaketender/flaketender/internal/triage"
	"github.com/flaketender/flaketender/templates"
)

// Triage is what the bot would make of a thread.
type Triage struct {
	Flaky   bool         `json:"flaky"`
	Unsure  bool         `json:"unsure"`
	Reason  string       `json:"reason"`
	Labels  []string     `json:"labels"`
	Seeds   []string     `json:"seeds"`
	Links   []string     `json:"links"`
	Comment string       `json:"comment"`
	Tests   []TriageTest `json:"tests"`
}

// TriageTest is one of a thread's tests.
type TriageTest struct {
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	Runner string       `json:"runner"`
	File   string       `json:"file"`
	Seeds  []string     `json:"seeds"`
	Kinds  []flake.Kind `json:"kinds"`
	// Repro holds the seed replays, and then the command that repeats the test.
	Repro      []string `json:"repro"`
	PowerShell []string `json:"powershell,omitempty"`
}

// Preview triages a thread with the server's own plan, and applies none of it.
func Preview(ctx context.Context, thread triage.Thread, local gather.Local) Triage {
	now := time.Now()
	s := local.Issue(ctx, thread, now)
	p := plan.Issue(s, plan.Progress{}, now)
	if len(p.Questions) > 0 {
		local.Answer(s, p.Questions)
		p = plan.Issue(s, p.Progress, now)
	}
	rec, report := p.Record, p.Record.Thread.Report
	result := Triage{
		Flaky: report.Flaky, Unsure: report.Unsure, Reason: report.Reason,
		Labels: []string{}, Seeds: []string{}, Links: []string{}, Tests: []TriageTest{},
	}
	if !report.Flaky {
		return result
	}
	rec.Status.Preview = true
	result.Labels = append(result.Labels, issue.WantedLabels(local.Config, "", thread.Labels)...)
	result.Comment, _ = templates.Status(rec.Status)
	var seeds []flake.Seed
	for n, subject := range rec.Subjects {
		subject.Repro = rec.Status.Tests[n].Repro
		seeds, result.Tests = append(seeds, subject.ReportedSeeds()...), append(result.Tests, triageTest(subject))
	}
	for _, sighting := range report.Unplaced {
		seeds = append(seeds, sighting.Seeds...)
	}
	result.Seeds = seedValues(seeds)
	for _, link := range report.Links {
		result.Links = append(result.Links, link.URL)
	}
	return result
}

func triageTest(s issue.Subject) TriageTest {
	return TriageTest{
		ID: s.Test.ID, Name: s.Test.Name, Runner: s.Test.Runner, File: s.Test.File,
		Seeds: seedValues(s.ReportedSeeds()), Kinds: append([]flake.Kind{}, s.Kinds...),
		Repro:      append([]string{}, list.NonEmpty(append(slices.Clone(s.Repro.Replay), s.Repro.Repeat))...),
		PowerShell: s.Repro.PowerShell,
	}
}

func seedValues(seeds []flake.Seed) []string {
	return append([]string{}, list.Map(issue.DistinctSeeds(seeds), func(s flake.Seed) string { return s.Value })...)
}
