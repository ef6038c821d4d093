package gather

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/templates"
)

// Pull gathers what the new commands on a pull request need. It is nil if there are none, or it is gone.
func (r Reader) Pull(ctx context.Context, number int) (*Snapshot, error) {
	s := &Snapshot{}
	s.Record.Number = number
	if err := r.loadCommands(ctx, s); err != nil || !slices.ContainsFunc(s.Commands, issue.Command.Unfinished) {
		return nil, err
	}
	if err := r.NeedSetup(ctx); err != nil {
		return nil, err
	}
	pull, err := r.GitHub.Pull(ctx, number)
	if err != nil {
		return nil, github.UnlessAbsent(err)
	}
	s.Repo, s.Pull = r.describe(), &pull
	s.note(r.admitCommands(ctx, s))
	return s, r.Refresh(ctx, s)
}

func (r Reader) loadCommands(ctx context.Context, s *Snapshot) (err error) {
	s.Commands, err = r.Store.Commands(ctx, r.ID, s.Record.Number)
	return err
}

// AddUnheardCommands stores the commands in a listing, when polling.
// Whoever has write access can edit another's comment, so an edited one is only asked for again.
func (r Reader) AddUnheardCommands(ctx context.Context, number int, comments []github.Comment) error {
	var commands []issue.Command
	for _, c := range comments {
		found := issue.CommandsIn(c)
		if len(found) == 0 || c.CreatedAt.Before(r.OnGitHub(r.SeenAt).Truncate(time.Second)) {
			continue
		}
		if c.UpdatedAt.After(c.CreatedAt) {
			// The store keeps what it has, so this is not said of a comment that was read in time.
			found = found[:1]
			found[0].Command = command.Command{Problem: templates.EditedCommand}
		}
		commands = append(commands, found...)
	}
	if len(commands) == 0 {
		return nil
	}
	return r.Store.AddCommands(ctx, r.ID, number, commands)
}

// admitCommands judges the new commands in order, and stops at one that cannot be judged yet.
func (r Reader) admitCommands(ctx context.Context, s *Snapshot) error {
	roles := map[string]github.Role{}
	for n := range s.Commands {
		c := &s.Commands[n]
		if c.State != issue.CommandNew {
			continue
		}
		earlier, err := r.Store.CommandsBefore(ctx, r.ID, *c, time.Hour)
		if _, known := roles[c.Author]; err == nil && !known && c.RoleMatters(earlier) {
			roles[c.Author], err = r.role(ctx, c.Author)
		}
		if err != nil {
			return err
		}
		c.Role = roles[c.Author]
		refusal := c.Judge(earlier, s.isOwnBusiness(*c))
		if refusal == issue.NotRefused && s.Pull == nil {
			if refusal, err = r.checkNumber(ctx, c, s.Record.Number); err != nil {
				return err
			}
		}
		c.Settle(refusal)
	}
	return nil
}

// isOwnBusiness is true of a command that the author of an issue or a pull request may give with no rights.
func (s *Snapshot) isOwnBusiness(c issue.Command) bool {
	if s.Pull != nil {
		return c.Name == command.Rerun && c.Author == s.Pull.Author.Login
	}
	// They cannot overrule a maintainer, or take back what runs have shown.
	undisputed := issue.RequestsOf(s.Commands).Track == nil && !s.Record.Confirmed && len(s.Record.PRs) == 0
	return c.Name == command.Not && c.Author == s.Live.Author.Login && undisputed
}

// checkNumber says what is wrong with the #N of a command on an issue, before it becomes a fact.
func (r Reader) checkNumber(ctx context.Context, c *issue.Command, on int) (issue.Refusal, error) {
	switch c.Name {
	case command.FixedBy:
		if _, err := r.GitHub.Pull(ctx, c.Number); !github.Absent(err) {
			return issue.NotRefused, err
		}
		return issue.NoSuchPull, nil
	case command.Duplicate:
		original, err := r.GitHub.Issue(ctx, c.Number)
		if err != nil {
			return issue.NoSuchIssue, github.UnlessAbsent(err)
		}
		rec, _, err := r.Store.Issue(ctx, r.ID, c.Number)
		if original.IsPull || c.Number == on || rec.Thread.ClosedAsDuplicate() && rec.DuplicateOf != 0 {
			return issue.OwnDuplicate, nil
		}
		c.Original = original.ID
		return issue.NotRefused, err
	default:
		return issue.NotRefused, nil
	}
}
