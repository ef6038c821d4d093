package gather

import (
	"context"
	"errors"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/triage"
)

// Local gathers from a thread and a checkout, with no server. Every poster is taken at their word.
type Local struct {
	Project kit.Project
	Config  config.Repo
	// Links, if set, follows the links of a flaky-test report.
	Links *LinkReader
}

// Issue returns the snapshot of a thread as a new issue. Its posts keep their order, and take now as their date.
func (l Local) Issue(ctx context.Context, thread triage.Thread, now time.Time) *Snapshot {
	s := &Snapshot{Repo: Repo{Config: l.Config}, Live: &github.Issue{Labels: thread.Labels}}
	s.Machines.WorkflowUnread, s.Pace.Off = true, true
	rec := &s.Record
	if rec.Triage(thread, l.Config); l.Project.Tree != nil && rec.Thread.Report.TurnsOnSource() {
		rec.Weigh(inSource(l.Project, rec.Thread.Report))
	}
	if rec.Thread.Report.Flaky && l.Links != nil {
		l.Links.follow(ctx, rec, time.Now)
		rec.Triage(thread, l.Config)
	}
	if !rec.Thread.Report.Flaky {
		return s
	}
	rec.TrackedAt, rec.Thread.Open, rec.Thread.Posts = now, true, map[int]issue.Post{}
	for n, post := range thread.Posts {
		at := now.Add(time.Duration(n-len(thread.Posts)) * time.Second)
		rec.Thread.Posts[n] = issue.Post{Author: post.Author, At: at, Trusted: true}
	}
	rec.Subjects = l.resolve(rec.ListSubjects(issue.Requests{}, nil))
	candidates := rec.FixCandidates(issue.Requests{}, thread.Repo, issue.Leads{}, nil, nil)
	rec.Thread.Changes = rec.Judge(list.Map(candidates, issue.FixCandidate.Word))
	l.noteMarks(rec, now)
	s.Tests = make([]issue.KnownTest, len(rec.Subjects))
	return s
}

func (l Local) resolve(subjects []issue.Subject) []issue.Subject {
	project := runner.Expect(l.Project, list.Map(subjects, func(s issue.Subject) flake.Test { return s.Test })...)
	for n := range subjects {
		var err error
		s := &subjects[n]
		s.Test, err = runner.Resolve(project, s.Test)
		s.Source.Found, s.Source.Missing = err == nil, errors.Is(err, runner.ErrNotFound)
	}
	return issue.MergeResolved(subjects)
}

// noteMarks finds the pins and skips in the checkout, which a command must get past.
func (l Local) noteMarks(rec *issue.Record, now time.Time) {
	for n := range rec.Subjects {
		if s := &rec.Subjects[n]; s.Source.Found {
			marks, _ := runner.Marks(l.Project, s.Test) // The test has just been read.
			s.NoteSearch(issue.Search{Found: true, Test: s.Test, Marks: marks}, rec.Thread.SaidRemedies, now)
		}
	}
}

// Answer adds to a snapshot what a plan asked for. With no commands and no runs, that is only how to reproduce.
func (l Local) Answer(s *Snapshot, questions []Question) {
	for _, q := range questions {
		if q, ok := q.(Repro); ok {
			s.Repros.add(s, q, runner.Reproduce(l.Project, q.Test, q.Failing), nil)
		}
	}
}
