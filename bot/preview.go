package bot

import (
	"errors"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
	"github.com/flaketender/flaketender/templates"
)

// Triage is what the bot would make of a thread.
type Triage struct {
	Flaky   bool         `json:"flaky"`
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

// Preview triages a thread as the server would, but with no GitHub to ask:
// every poster is taken at their word, and no link is followed.
func Preview(thread triage.Thread, project kit.Project, cfg config.Repo) Triage {
	return preview(thread, nil, project, cfg)
}

func preview(thread triage.Thread, links map[string]store.LinkedLog, project kit.Project, cfg config.Repo) Triage {
	options := triageOptions(cfg)
	options.Linked = linkedRuns(links)
	report := triage.Read(thread, options)
	result := Triage{Flaky: report.Flaky, Reason: report.Reason, Labels: []string{}, Seeds: []string{}, Links: []string{}, Tests: []TriageTest{}}
	if !report.Flaky {
		return result
	}
	rec := previewRecord(thread, report, project)
	rec.Links = links
	view := previewStatus(rec, project, cfg)
	result.Labels = append(result.Labels, wantedLabels(cfg, "", thread.Labels)...)
	result.Comment, _ = templates.Status(view)
	for n, test := range view.Tests {
		seeds := seedValues(reportedSeeds(rec.Subjects[n]))
		result.Seeds = append(result.Seeds, seeds...)
		result.Tests = append(result.Tests, TriageTest{
			ID: test.Test.ID, Name: test.Test.Name, Runner: test.Test.Runner, File: test.Test.File, Seeds: seeds,
			Kinds:      append([]flake.Kind{}, rec.Subjects[n].Kinds...),
			Repro:      append([]string{}, nonEmpty(append(slices.Clone(test.Repro.Replay), test.Repro.Repeat))...),
			PowerShell: test.Repro.PowerShell,
		})
	}
	for _, sighting := range report.Unplaced {
		result.Seeds = append(result.Seeds, seedValues(sighting.Seeds)...)
	}
	result.Seeds = append([]string{}, distinct(result.Seeds)...)
	for _, link := range report.Links {
		result.Links = append(result.Links, link.URL)
	}
	return result
}

func seedValues(seeds []flake.Seed) []string {
	values := []string{}
	for _, seed := range distinctValues(seeds) {
		values = append(values, seed.Value)
	}
	return values
}

// previewEpoch stands in for the dates that a thread file lacks. None of them is shown.
var previewEpoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func previewRecord(thread triage.Thread, report triage.Report, project kit.Project) store.Issue {
	rec := store.Issue{TrackedAt: previewEpoch, Thread: store.Thread{Open: true, Report: report, Posts: map[int]store.Post{}}}
	t := &rec.Thread
	for n, post := range thread.Posts {
		t.Posts[n] = store.Post{Author: post.Author, At: previewEpoch.Add(time.Duration(n) * time.Second), Trusted: true}
	}
	for _, l := range mergeLeads(saidLeads(*t, wishes{})) {
		l.conclude(policy.Fix{At: l.saidAt, PR: l.pull}, t)
	}
	rec.Subjects = carryOver(subjectsOf(rec, wishes{}, nil), nil)
	tests := make([]flake.Test, len(rec.Subjects))
	for n, s := range rec.Subjects {
		tests[n] = s.Test
	}
	project = runner.Expect(project, tests...)
	for n := range rec.Subjects {
		s := &rec.Subjects[n]
		var err error
		s.Test, err = runner.Resolve(project, s.Test)
		s.Source.Found, s.Source.Missing = err == nil, errors.Is(err, runner.ErrNotFound)
	}
	rec.Subjects = mergeResolved(rec.Subjects)
	return rec
}

func previewStatus(rec store.Issue, project kit.Project, cfg config.Repo) status.Issue {
	facts := threadFacts(rec, wishes{}, nil)
	for _, s := range rec.Subjects {
		facts.Tests = append(facts.Tests, testFacts(s, store.History{}, rec, wishes{}, nil))
	}
	view := statusOf(rec, facts, policy.Decide(facts, cfg, previewEpoch.Add(time.Hour)))
	view.Undated = true
	for n := range view.Links {
		if view.Links[n].State == status.LinkPending {
			view.Links[n].State = status.LinkUnreadable
		}
	}
	for n := range view.Tests {
		test := &view.Tests[n]
		test.Repro = runner.Reproduce(project, test.Test, failingOf(*test))
		test.Evidence.QuietUntil = time.Time{}
		for s := range test.Evidence.Streaks {
			test.Evidence.Streaks[s].Unreachable = false
		}
	}
	return view
}
