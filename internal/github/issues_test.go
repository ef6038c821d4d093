package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestIssue(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	issue := w.widgets.OpenIssue("reporter", "TestA is flaky", "It fails.", "Bug")
	issue.Assign("maintainer", "contributor")
	issue.Comment("contributor", "Seen it.")
	w.clock.Advance(time.Hour)
	issue.Close("maintainer", github.NotPlanned)
	issue.Lock("maintainer")

	got := must(w.repo.Issue(t.Context(), 1))
	got.Author.ID = 0
	equal(t, got, github.Issue{
		ID: issue.ID, Number: 1, Title: "TestA is flaky", Body: "It fails.", Author: github.User{Login: "reporter"},
		Labels: []string{"Bug"}, State: github.Closed, StateReason: github.NotPlanned, Locked: true,
		Assignees: []string{"contributor"}, Comments: 1, CreatedAt: start, UpdatedAt: start.Add(time.Hour),
		ClosedAt: start.Add(time.Hour),
		HTMLURL:  w.sb.WebURL() + "/acme/widgets/issues/1",
	})
	equal(t, got.HasLabel("bug"), true)

	is(t, second(w.repo.Issue(t.Context(), 2)), github.ErrNotFound)
}

func TestWritingIssues(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	original := w.widgets.OpenIssue("reporter", "First", "")
	issue := must(w.repo.Writer().CreateIssue(ctx, "Second", "Body", []string{"flaky"}))
	equal(t, issue.Author.Bot, true)

	const awkward = "kind/flake? 100% #1"
	is(t, w.repo.Writer().AddLabels(ctx, 2, "FLAKY", "test", awkward), nil)
	is(t, w.repo.Writer().RemoveLabel(ctx, 2, awkward), nil)
	is(t, w.repo.Writer().RemoveLabel(ctx, 2, awkward), nil)
	equal(t, must(w.repo.Labels(ctx)), []string{"flaky", "test", awkward})

	comment := must(w.repo.Writer().CreateComment(ctx, 2, "one"))
	is(t, w.repo.Writer().UpdateComment(ctx, comment.ID, "two"), nil)
	is(t, w.repo.Writer().React(ctx, comment.ID, "+1"), nil)
	is(t, w.repo.Writer().React(ctx, comment.ID, "+1"), nil)
	is(t, w.repo.Writer().CloseIssue(ctx, 2, github.Duplicate, original.ID), nil)

	state := w.widgets.Issue(2).State()
	equal(t, state.Labels, []string{"flaky", "test"})
	equal(t, state.DuplicateOf, 1)
	equal(t, state.Comments, []sandbox.CommentState{
		{ID: comment.ID, Author: botLogin, Body: "two", CreatedAt: start, Edits: 1, Reactions: []string{"+1"}},
	})

	is(t, w.repo.Writer().ReopenIssue(ctx, 2), nil)
	equal(t, w.widgets.Issue(2).State().Open, true)

	tooLong := as[*github.APIError](t, second(w.repo.Writer().CreateComment(ctx, 2, strings.Repeat("é", 65537))))
	equal(t, tooLong.Status, 422)
	w.widgets.Comment(comment.ID).Delete("maintainer")
	is(t, w.repo.Writer().UpdateComment(ctx, comment.ID, "three"), github.ErrNotFound)
}

func TestIssuesSince(t *testing.T) {
	w := newWorld(t, sandbox.Options{PageSize: 2})
	for n := range 5 {
		w.widgets.OpenIssue("reporter", fmt.Sprint("Issue ", n), "")
	}
	w.clock.Advance(time.Hour)
	w.widgets.OpenPull(sandbox.PullOptions{Title: "Not an issue", Files: map[string]string{"x": "y"}})
	w.widgets.Issue(2).Close("maintainer", "")
	w.widgets.Issue(4).Comment("contributor", "Again")

	numbers := func(state string, since time.Time) []int {
		return each(must(w.repo.IssuesSince(t.Context(), state, since)), func(i github.Issue) int { return i.Number })
	}
	equal(t, numbers(github.Open, time.Time{}), []int{1, 3, 4, 5})
	equal(t, numbers(github.All, w.clock.Now().In(time.FixedZone("", 3600))), []int{2, 4})
	equal(t, must(w.repo.Issue(t.Context(), 6)).IsPull, true)
}

func TestTimeline(t *testing.T) {
	w := newWorld(t, sandbox.Options{PageSize: 3})
	issue := w.widgets.OpenIssue("reporter", "Flaky", "", "flaky")
	issue.Unlabel("maintainer", "flaky")
	issue.Comment("contributor", "Not an event that is kept.")
	issue.Edit("reporter", "Still flaky", "")
	issue.Assign("maintainer", "contributor")
	issue.Lock("maintainer")
	mention := w.widgets.Push(sandbox.Push{By: "contributor", Message: "Log more, see #1"})
	pull := w.widgets.OpenPull(sandbox.PullOptions{
		By: "contributor", Title: "Wait for the port", Body: "Fixes #1", Files: map[string]string{"x": "y"},
	})
	w.clock.Advance(time.Hour)
	must(pull.Merge("maintainer"))
	issue.Reopen("reporter")
	fix := w.widgets.Push(sandbox.Push{By: "contributor", Message: "Really fix #1"})

	events := must(w.repo.Timeline(t.Context(), 1))
	equal(t, each(events, func(e github.TimelineEvent) string {
		return strings.Join(strings.Fields(fmt.Sprintln(e.Actor.Login, e.Kind, e.Label, e.CommitRepo, e.Commit)), " ")
	}), []string{
		"reporter labeled flaky", "maintainer unlabeled flaky", "maintainer assigned",
		"contributor referenced acme/widgets " + mention,
		"contributor cross-referenced", "maintainer closed", "reporter reopened", "contributor closed acme/widgets " + fix,
	})
	source := events[4].Source
	equal(t, fmt.Sprintln(source.Repo, source.Number, source.IsPull, source.State, source.Author.Login, source.Body),
		"acme/widgets 2 true closed contributor Fixes #1\n")
	equal(t, []time.Time{events[4].At, source.MergedAt}, []time.Time{start, start.Add(time.Hour)})
}

func TestRole(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	for role, want := range map[string]github.Role{
		"": github.RoleRead, "read": github.RoleRead, "triage": github.RoleTriage, "gardener": github.RoleTriage,
		"write": github.RoleWrite, "maintain": github.RoleWrite, "admin": github.RoleAdmin,
	} {
		w.widgets.SetRole("sam", role)
		equal(t, must(w.repo.Role(t.Context(), "sam")), want)
	}
	equal(t, must(w.repo.Role(t.Context(), "ghost")), github.RoleNone)
	equal(t, must(w.repo.Role(t.Context(), "dependabot[bot]")), github.RoleNone)
	w.install.CreateRepo("secret", sandbox.RepoOptions{Private: true})
	equal(t, must(w.app.Repo(w.install.ID, "acme/secret").Role(t.Context(), "sam")), github.RoleNone)
}
