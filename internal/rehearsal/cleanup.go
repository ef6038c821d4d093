package rehearsal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/github"
)

// cleaner removes what one rehearsal made. It looks each thing up by the
// rehearsal's own name, since a write whose reply was lost may have been made.
type cleaner struct {
	*play
	left []string
}

// cleanUp returns what it could not remove.
func (p *play) cleanUp(ctx context.Context) []string {
	c := &cleaner{play: p, left: []string{}}
	c.closeIssues(ctx)
	// The bot may be in the middle of a command.
	p.letServerHear(ctx)
	c.cancelRuns(ctx)
	c.dropBranches(ctx)
	c.note("the label "+p.name, github.UnlessAbsent(p.person.DeleteLabel(ctx, p.name)))
	c.deleteFiles(ctx)
	return c.left
}

func (c *cleaner) note(what string, err error) {
	if err != nil {
		c.left = append(c.left, what+": "+forPerson(err))
	}
}

func (c *cleaner) closeIssues(ctx context.Context) {
	issues, err := c.person.IssuesSince(ctx, github.Open, time.Time{})
	c.note("any open issue that names "+c.name, err)
	for _, i := range issues {
		if i.Author.Login == c.operator && strings.Contains(i.Body, strings.TrimSpace(c.signed(""))) {
			c.note("the open issue "+i.HTMLURL, c.person.CloseIssue(ctx, i.Number, github.NotPlanned, 0))
		}
	}
}

func (c *cleaner) cancelRuns(ctx context.Context) {
	runs, err := c.person.Runs(ctx, github.RunFilter{Workflow: c.workflow})
	c.note("any unfinished run of "+c.workflow, github.UnlessAbsent(err))
	for _, run := range runs {
		if run.Status != "completed" && c.isBot(run.Actor) {
			c.note("the unfinished run "+run.HTMLURL, c.person.CancelRun(ctx, run.ID))
		}
	}
}

// dropBranches thereby closes their pull requests.
func (c *cleaner) dropBranches(ctx context.Context) {
	branches, err := c.person.Branches(ctx)
	c.note("any branch named "+c.name+" or under "+github.BranchPrefix, err)
	for _, branch := range branches {
		if branch == c.name || c.isBotBranch(branch) {
			c.note("the branch "+branch+" and its pull request", c.person.DropBranch(ctx, branch))
		}
	}
}

// deleteFiles keeps any that somebody else has changed.
func (c *cleaner) deleteFiles(ctx context.Context) {
	names := slices.Sorted(maps.Keys(c.files))
	head, err := c.person.Head(ctx, c.repo.DefaultBranch)
	if err != nil {
		c.note("the files "+strings.Join(names, ", "), err)
		return
	}
	var changes []github.Change
	var ours []string
	for _, name := range names {
		switch text, err := c.person.File(ctx, name, head); {
		case err != nil:
			c.note("the file "+name, github.UnlessAbsent(err))
		case string(text) == c.files[name], name == sourceFile && string(text) == c.fixed:
			changes, ours = append(changes, github.Change{Path: name, Delete: true}), append(ours, name)
		default:
			c.note("the file "+name, errors.New("somebody else has written to it"))
		}
	}
	if len(changes) > 0 {
		_, err = c.person.Push(ctx, c.repo.DefaultBranch, head, "Remove the rehearsal's files", changes)
		c.note("the files "+strings.Join(ours, ", "), err)
	}
}
