package gather

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
)

// Visit is why an issue is being looked at.
type Visit struct {
	// Read starts from GitHub. Otherwise the stored reading serves, unless something must be written.
	Read bool
	// Prompted is true when a person has just acted on the issue, which puts it ahead of the backlog.
	Prompted bool
	// Heard is the issue as a delivery gave it.
	Heard *github.Issue
	// Backlog is true for the first look at an old issue.
	Backlog bool
	// Batched leaves the handing out of sweep tasks to the caller.
	Batched bool
	// Asking is the platform of a machine outside Actions that is asking for work now.
	Asking *flake.Platform
}

// Snapshot is everything that a plan for an issue, or for the commands on a pull request, is made from.
type Snapshot struct {
	issue.Known
	Visit Visit
	Repo  Repo
	// Stored is false for an issue that had no record. Earlier holds the tests as the last visit left them.
	Stored  bool
	Earlier []issue.Subject
	// Waiting is true for an old issue whose turn has not come, and Gone for one that was deleted or moved.
	Waiting, Gone bool

	// Live is set once the issue has been read from GitHub, and Pull for a pull request.
	Live *github.Issue
	Pull *github.Pull
	// Doubles are the bot's comments that repeat an earlier one.
	Doubles    []github.Comment
	Commands   []issue.Command
	Duplicates []issue.Record
	// Readable holds the addresses of the thread's links that may be followed.
	Readable map[string]bool

	// Failed lists the look-ups that failed. Labels and the comment go ahead without them; decisions wait.
	Failed []error
	// SourceUnread is true when one was for a test's source.
	SourceUnread bool
	Answered

	comments []github.Comment
}

// Repo is what a plan needs to know of the repository.
type Repo struct {
	ID       int64
	FullName string
	Config   config.Repo
	// FlakyLabel is its own name for the label, if it has one.
	FlakyLabel   string
	WorkflowPath string
	// RunsOn maps each platform that Actions can sweep to its runner.
	RunsOn map[flake.Platform]string
	// Dashboard is the address of its pages there, if the server has any.
	Dashboard string
}

// LinksDue reports whether a link should be followed now.
func (s *Snapshot) LinksDue(now time.Time) bool {
	return s.Record.Tracked() && slices.ContainsFunc(s.Record.Thread.Report.Links, func(link triage.Link) bool {
		return s.Readable[link.URL] && s.Record.Links[link.URL].Due(now)
	})
}

// note lists an optional look-up that failed, and reports whether it worked.
func (s *Snapshot) note(err error) bool {
	if err != nil {
		s.Failed = append(s.Failed, err)
	}
	return err == nil
}

// Issue gathers what there is to know of an issue. It reads GitHub only if the stored reading will not do.
func (r Reader) Issue(ctx context.Context, number int, visit Visit) (s *Snapshot, err error) {
	s = &Snapshot{Visit: visit, Repo: r.describe()}
	if s.Record, s.Stored, err = r.Store.Issue(ctx, r.ID, number); err != nil {
		return nil, err
	}
	rec := &s.Record
	rec.Number, rec.Backlog, s.Earlier = number, rec.Backlog || visit.Backlog && !s.Stored, rec.Subjects
	if s.Waiting, err = r.waitsInBacklog(ctx, s); s.Waiting || err != nil {
		return s, err
	}
	if err := r.loadCommands(ctx, s); err != nil {
		return nil, err
	}
	s.Requests, s.Readable = issue.RequestsOf(s.Commands), r.links().readable(*rec)
	switch must, err := r.mustRead(ctx, s); {
	case err != nil:
		return nil, err
	case must:
		return s, Reading{}.answer(ctx, r, s)
	}
	return s, r.Refresh(ctx, s)
}

// mustRead reports whether the stored reading will not do.
func (r Reader) mustRead(ctx context.Context, s *Snapshot) (bool, error) {
	rec := s.Record
	incomplete := rec.Thread.ReadAt.IsZero() || rec.Thread.Partial || s.LinksDue(r.Now())
	must := s.Visit.Read || incomplete || slices.ContainsFunc(s.Commands, issue.Command.Unfinished)
	if must || !rec.Suspected() {
		return must, nil
	}
	return r.flaked(ctx, rec.Thread.Report)
}

// waitsInBacklog spares the API calls for an old issue on a day with no room for it.
func (r Reader) waitsInBacklog(ctx context.Context, s *Snapshot) (bool, error) {
	// With no webhooks, a change to the issue is all that tells of a person's act.
	prompted := s.Visit.Prompted || r.Polling() && s.Visit.Read && !s.Visit.Backlog
	if !s.Record.Backlog || !s.Record.Thread.ReadAt.IsZero() || prompted {
		return false, nil
	}
	pace, err := r.pace(ctx, s.Record.Number)
	return !pace.Allows(policy.BacklogAllowance(r.Config)), err
}

func (r Reader) describe() Repo {
	repo := Repo{
		ID: r.ID, FullName: r.FullName, Config: r.Config, FlakyLabel: r.Setup.FlakyLabel,
		WorkflowPath: r.WorkflowPath(), RunsOn: r.RunsOn(),
	}
	if r.Settings.PublicURL != "" && !r.Polling() {
		repo.Dashboard = r.Settings.PublicURL + "/repos/" + r.FullName
	}
	return repo
}
