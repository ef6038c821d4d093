package github

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/flaketender/flaketender/internal/redact"
)

// States of an issue or pull request, and filters for lists of them.
const (
	Open   = "open"
	Closed = "closed"
	All    = "all"
)

// Reasons for closing an issue.
const (
	Completed  = "completed"
	NotPlanned = "not_planned"
	Duplicate  = "duplicate"
)

// Issue is an issue, or the conversation of a pull request.
type Issue struct {
	ID          int64
	Number      int
	Title, Body string
	Author      User
	Labels      []string
	State       string
	StateReason string
	Locked      bool
	Assignees   []string
	Comments    int
	CreatedAt   time.Time
	UpdatedAt   time.Time
	ClosedAt    time.Time
	IsPull      bool
	HTMLURL     string
}

// HasLabel ignores letter case, as GitHub does.
func (i Issue) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, name) })
}

// redacted masks secrets in what a person wrote, just as in the names of tests, so that the two still match.
func redacted(text *string) string {
	if text == nil {
		return ""
	}
	return redact.Name(*text)
}

func toIssue(i *gh.Issue) Issue {
	issue := Issue{
		ID: i.GetID(), Number: i.GetNumber(), Title: redacted(i.Title), Body: redacted(i.Body), Author: toUser(i.User),
		State: i.GetState(), StateReason: i.GetStateReason(), Locked: i.GetLocked(), Comments: i.GetComments(),
		CreatedAt: i.GetCreatedAt().Time, UpdatedAt: i.GetUpdatedAt().Time, ClosedAt: i.GetClosedAt().Time,
		IsPull: i.IsPullRequest(), HTMLURL: i.GetHTMLURL(),
	}
	for _, label := range i.Labels {
		issue.Labels = append(issue.Labels, label.GetName())
	}
	for _, assignee := range i.Assignees {
		issue.Assignees = append(issue.Assignees, assignee.GetLogin())
	}
	return issue
}

// Issue reads an issue. A deleted one gives ErrGone, a transferred one *Moved.
func (r *Repo) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := r.s.api.Issues.Get(ctx, r.owner, r.name, number)
	return convertOne(issue, err, toIssue)
}

// IssuesSince lists the issues, without pull requests, that are Open, Closed
// or All and were updated at or after a time, oldest first. The zero time lists all.
func (r *Repo) IssuesSince(ctx context.Context, state string, since time.Time) ([]Issue, error) {
	// In order of creation, an issue that is updated meanwhile cannot jump between pages.
	options := &gh.IssueListByRepoOptions{
		State: state, Since: since.UTC(), Sort: "created", Direction: "asc", ListOptions: *fullPages(),
	}
	issues, err := collect(r.s.api.Issues.ListByRepoIter(ctx, r.owner, r.name, options), toIssue)
	return slices.DeleteFunc(issues, func(i Issue) bool { return i.IsPull }), err
}

// CreateIssue opens an issue.
func (r Writer) CreateIssue(ctx context.Context, title, body string, labels []string) (Issue, error) {
	request := gh.CreateIssueRequest{Title: title, Body: &body, Labels: labels}
	issue, _, err := r.s.api.Issues.Create(ctx, r.owner, r.name, request)
	return convertOne(issue, err, toIssue)
}

// CloseIssue closes an issue. For Duplicate, originalID is the other issue's ID, not its number.
func (r Writer) CloseIssue(ctx context.Context, number int, reason string, originalID int64) error {
	update := gh.UpdateIssueRequest{State: new(Closed), StateReason: &reason}
	if reason == Duplicate {
		update.DuplicateIssueID = new(int(originalID))
	}
	_, _, err := r.s.api.Issues.Update(ctx, r.owner, r.name, number, update)
	return err
}

// ReopenIssue reopens an issue.
func (r Writer) ReopenIssue(ctx context.Context, number int) error {
	update := gh.UpdateIssueRequest{State: new(Open), StateReason: new("reopened")}
	_, _, err := r.s.api.Issues.Update(ctx, r.owner, r.name, number, update)
	return err
}

// Labels lists the names of the repository's labels.
func (r *Repo) Labels(ctx context.Context) ([]string, error) {
	return collect(r.s.api.Issues.ListLabelsIter(ctx, r.owner, r.name, fullPages()), (*gh.Label).GetName)
}

// AddLabels labels an issue, creating labels that the repository lacks.
func (r Writer) AddLabels(ctx context.Context, number int, labels ...string) error {
	if len(labels) == 0 {
		return nil
	}
	_, _, err := r.s.api.Issues.AddLabelsToIssue(ctx, r.owner, r.name, number, labels)
	return err
}

// RemoveLabel takes a label off an issue. One that is already off is no error.
func (r Writer) RemoveLabel(ctx context.Context, number int, label string) error {
	_, err := r.s.api.Issues.RemoveLabelForIssue(ctx, r.owner, r.name, number, segment(label))
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Comment is a comment on an issue or pull request.
type Comment struct {
	ID        int64
	Body      string
	Author    User
	CreatedAt time.Time
	UpdatedAt time.Time
}

func toComment(c *gh.IssueComment) Comment {
	return Comment{c.GetID(), redacted(c.Body), toUser(c.User), c.GetCreatedAt().Time, c.GetUpdatedAt().Time}
}

// Comments lists an issue's comments, oldest first.
func (r *Repo) Comments(ctx context.Context, number int) ([]Comment, error) {
	options := &gh.IssueListCommentsOptions{ListOptions: *fullPages()}
	return collect(r.s.api.Issues.ListCommentsIter(ctx, r.owner, r.name, number, options), toComment)
}

// CreateComment posts a comment.
func (r Writer) CreateComment(ctx context.Context, number int, body string) (Comment, error) {
	comment, _, err := r.s.api.Issues.CreateComment(ctx, r.owner, r.name, number, gh.IssueCommentRequest{Body: body})
	return convertOne(comment, err, toComment)
}

// UpdateComment replaces a comment's text. A deleted one gives ErrNotFound.
func (r Writer) UpdateComment(ctx context.Context, commentID int64, body string) error {
	_, _, err := r.s.api.Issues.UpdateComment(ctx, r.owner, r.name, commentID, gh.IssueCommentRequest{Body: body})
	return err
}

// React puts a reaction such as "+1", "eyes" or "confused" on a comment. It is safe to repeat.
func (r Writer) React(ctx context.Context, commentID int64, content string) error {
	_, _, err := r.s.api.Reactions.CreateIssueCommentReaction(ctx, r.owner, r.name, commentID, content)
	return err
}

// DeleteComment deletes a comment. One that is already gone gives ErrNotFound.
func (r Writer) DeleteComment(ctx context.Context, id int64) error {
	_, err := r.s.api.Issues.DeleteComment(ctx, r.owner, r.name, id)
	return err
}
