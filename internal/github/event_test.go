package github_test

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

func TestEventsAgreeWithTheAPI(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	last := func() github.Event {
		events := w.heard()
		return events[len(events)-1]
	}
	issue := w.widgets.OpenIssue("reporter", "Flaky", "", "bug")
	e := last()
	equal(t, []string{e.Name, e.Action, e.Label, e.Account, e.Sender.Login},
		[]string{"issues", "labeled", "bug", "acme", "reporter"})
	equal(t, e.InstallationID, w.install.ID)
	equal(t, e.Repo, must(w.repo.Info(ctx)))
	equal(t, *e.Issue, must(w.repo.Issue(ctx, 1)))

	comment := must(w.repo.Writer().CreateComment(ctx, 1, "Hello"))
	e = last()
	equal(t, *e.Comment, comment)
	equal(t, e.Sender, github.User{ID: comment.Author.ID, Login: botLogin, Bot: true})

	pull := w.widgets.OpenPull(sandbox.PullOptions{Title: "Fix", Files: map[string]string{"x": "y"}})
	equal(t, *last().Pull, must(w.repo.Pull(ctx, 2)))
	run := w.widgets.CompleteRun(sandbox.RunOptions{Pull: pull}, sandbox.Result{Conclusion: "failure"})
	equal(t, *last().Run, must(w.repo.Run(ctx, run.ID)))

	before := w.widgets.Head("")
	after := w.widgets.Push(sandbox.Push{
		By: "contributor", Message: "Tidy",
		Files: map[string]string{"new": "", "README.md": ""}, Delete: []string{"pkg/a/a_test.go"},
	})
	equal(t, last().Push, &github.Push{
		Ref: "refs/heads/main", Branch: "main", Before: before, After: after,
		Commits: []github.PushedCommit{{
			SHA: after, Message: "Tidy", Author: "contributor", At: start,
			Paths: []string{"new", "README.md", "pkg/a/a_test.go"},
		}},
	})

	tools := w.install.CreateRepo("tools", sandbox.RepoOptions{Private: true})
	equal(t, last().Added, []github.Repository{{ID: tools.ID, FullName: "acme/tools", Private: true}})
	moved := issue.Transfer("maintainer", tools)
	transfer := w.heard()[0].Transfer
	equal(t, []int64{transfer.Repo.ID, int64(transfer.Number), transfer.IssueID}, []int64{tools.ID, 1, moved.ID})

	w.install.Uninstall()
	e = last()
	equal(t, e.Account, "acme")
	equal(t, len(e.Removed), 2)
	w.sb.Install("acme", tools)
	equal(t, last().Added[0].ID, tools.ID)
}

const sparseEvent = `{"issue": {"number": 1, "body": null, "user": null, "labels": [null]}, "commits": [null],
	"repository": {"id": 5, "created_at": 1700000000}, "workflow_run": {"head_branch": null, "head_repository": null,
	"repository": {"id": 5}, "path": ".github/workflows/ci.yml@refs/heads/a/b",
	"pull_requests": [null, {"number": 7, "base": {"repo": {"id": 6}}}, {"number": 8, "base": {"repo": {"id": 5}}}]}}`

func TestSparseEvents(t *testing.T) {
	e := must(github.ParseEvent("push", []byte(sparseEvent)))
	equal(t, e.Issue.Author.Login, "ghost")
	equal(t, e.Run.Workflow, "ci.yml")
	equal(t, e.Run.Fork, true) // a deleted fork
	equal(t, e.Run.Pulls, []int{8})
	equal(t, must(github.ParseEvent("ping", []byte(`{"zen": "Keep it simple."}`))).Name, "ping")
	if _, err := github.ParseEvent("issues", []byte(`{"issue": `)); err == nil {
		t.Error("a cut-off payload gave no error")
	}
}

func FuzzParseEvent(f *testing.F) {
	f.Add("push", []byte(sparseEvent))
	f.Add("issues", []byte(`{"changes": {"new_issue": {}}, "pull_request": {"head": null}, "comment": {}}`))
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		if e, err := github.ParseEvent(name, body); err == nil && (e.Name != name || (e.Push != nil) != (name == "push")) {
			t.Errorf("got %+v", e)
		}
	})
}

func BenchmarkParseEvent(b *testing.B) {
	sb := sandboxtest.New(b, sandbox.Options{})
	repo := sb.Install("acme").CreateRepo("widgets", sandbox.RepoOptions{})
	hook := sb.Capture(func() { repo.OpenIssue("reporter", "Flaky", strings.Repeat("a log line\n", 380)) })[0]
	b.SetBytes(int64(len(hook.Body)))
	for b.Loop() {
		must(github.ParseEvent(hook.Event, hook.Body))
	}
}
