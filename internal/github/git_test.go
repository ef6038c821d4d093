package github_test

import (
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestReadingFiles(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	first, large := w.widgets.Head(""), strings.Repeat("x", 1<<20+1)
	head := w.widgets.Push(sandbox.Push{
		Message: "More", Files: map[string]string{"a b/c#?.txt": "odd", "large": large, "empty": ""},
	})

	equal(t, must(w.repo.Head(ctx, "main")), head)
	commit := must(w.repo.Commit(ctx, head))
	equal(t, []string{commit.Message, commit.Parents[0]}, []string{"More", first})
	equal(t, commit.At, start)

	equal(t, string(must(w.repo.File(ctx, "a b/c#?.txt", ""))), "odd")
	equal(t, string(must(w.repo.File(ctx, "empty", "main"))), "")
	equal(t, len(must(w.repo.File(ctx, "large", head))), len(large))
	for _, absent := range []string{"large", "pkg", "../../../../app"} {
		is(t, second(w.repo.File(ctx, absent, first)), github.ErrNotFound)
	}

	tree := must(w.repo.Tree(ctx, first))
	equal(t, each(tree.Files, func(f github.TreeFile) string { return f.Path }),
		[]string{".github/workflows/sweep.yml", "README.md", "pkg/a/a_test.go"})
	equal(t, tree.Files[1].Size, len("widgets\n"))
	equal(t, tree.Truncated, false)
	equal(t, string(must(w.repo.Blob(ctx, tree.Files[1].SHA))), "widgets\n")

	w.install.CreateRepo("empty", sandbox.RepoOptions{})
	is(t, second(w.app.Repo(w.install.ID, "acme/empty").Head(ctx, "main")), github.ErrNotFound)
}

func TestContains(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	root := w.widgets.Head("")
	side := w.widgets.Push(sandbox.Push{Branch: "side", Message: "Side"})
	head := w.widgets.Push(sandbox.Push{Message: "Main"})
	equal(t, must(w.repo.Contains(ctx, head, root)), true)
	equal(t, must(w.repo.Contains(ctx, head, head)), true)
	equal(t, must(w.repo.Contains(ctx, "main", head)), true)
	equal(t, must(w.repo.Contains(ctx, root, head)), false)
	equal(t, must(w.repo.Contains(ctx, head, side)), false)
	is(t, second(w.repo.Contains(ctx, head, strings.Repeat("1", 40))), github.ErrNotFound)

	pages := w.install.CreateRepo("pages", sandbox.RepoOptions{})
	orphan, main := pages.Push(sandbox.Push{Branch: "gh-pages", Message: "Orphan"}), pages.Push(sandbox.Push{})
	equal(t, must(w.app.Repo(w.install.ID, "acme/pages").Contains(ctx, main, orphan)), false)
}

func TestPushBranch(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	base := w.widgets.Push(sandbox.Push{Files: map[string]string{"bin/test": "old"}, Executable: []string{"bin/test"}})
	const branch = "flaketender/pin-1"
	changes := []github.Change{
		{Path: "bin/test", Content: []byte("new")}, {Path: "new/latin1.py", Content: []byte("caf\xe9")}, {Path: "new/empty"},
		{Path: "README.md", Delete: true}, {Path: "never/there", Delete: true},
	}
	sha := must(w.repo.Writer().PushBranch(ctx, branch, base, "Pin", changes))
	equal(t, w.widgets.Files(branch), map[string]string{
		"bin/test": "new", "new/latin1.py": "caf\xe9", "new/empty": "", "pkg/a/a_test.go": "package a\n",
		".github/workflows/sweep.yml": sweepWorkflow,
	})
	equal(t, must(w.repo.Tree(ctx, sha)).Files[1].Mode, "100755")

	w.clock.Advance(time.Hour)
	equal(t, must(w.repo.Writer().PushBranch(ctx, branch, base, "Pin", changes)), sha)
	replaced := must(w.repo.Writer().PushBranch(ctx, branch, base, "Pin", changes[:1]))
	equal(t, w.widgets.Head(branch), replaced)
	equal(t, w.widgets.Files(branch)["README.md"], "widgets\n")

	theirs := w.widgets.Push(sandbox.Push{By: "maintainer", Branch: branch})
	is(t, second(w.repo.Writer().PushBranch(ctx, branch, base, "Pin", changes)), github.ErrBranchTaken)
	equal(t, w.widgets.Head(branch), theirs)
}

func TestPushBranchRefuses(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	base := w.widgets.Push(sandbox.Push{Symlinks: map[string]string{"link": "README.md"}})
	push := func(branch, path, content string) error {
		return second(w.repo.Writer().PushBranch(t.Context(), branch, base, "Pin",
			[]github.Change{{Path: path, Content: []byte(content)}}))
	}
	for _, c := range [][2]string{
		{"main", "x"}, {"flaketender", "x"}, {"flaketender/", "x"}, {"flaketender/../main", "x"},
		{"flaketender/a", "../x"}, {"flaketender/a", "link"}, {"flaketender/a", "pkg"}, {"flaketender/a", "README.md/x"},
	} {
		if err := push(c[0], c[1], "text"); err == nil || !strings.Contains(err.Error(), "not pushing") {
			t.Errorf("%s to %s: got %v", c[1], c[0], err)
		}
	}
	equal(t, len(w.sb.Calls().Writes()), 0)
	is(t, push("flaketender/a", "README.md", "widgets\n"), github.ErrNoChange)
	equal(t, as[*github.MissingPermission](t, push("flaketender/a", ".github/workflows/ci.yml", "x")).Name, "workflows")
	equal(t, w.widgets.Branches(), []string{"main"})
}

func TestTruncatedTree(t *testing.T) {
	w := newWorld(t, sandbox.Options{TreeSize: 2})
	base := w.widgets.Push(sandbox.Push{Files: map[string]string{"z/run": "old"}, Executable: []string{"z/run"}})
	equal(t, must(w.repo.Tree(t.Context(), base)).Truncated, true)
	// Were the mode lost, this would be a change.
	is(t, second(w.repo.Writer().PushBranch(t.Context(),
		"flaketender/a", base, "Pin", []github.Change{{Path: "z/run", Content: []byte("old")}})),
		github.ErrNoChange)
}

func TestPulls(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{PageSize: 1}), t.Context()
	const branch = "flaketender/pin-1"
	head := must(w.repo.Writer().PushBranch(ctx, branch, w.widgets.Head(""), "Pin",
		[]github.Change{{Path: "x", Content: []byte("y")}}))
	find := func() github.Pull {
		pull, found, err := w.repo.PullForBranch(ctx, branch)
		is(t, err, nil)
		equal(t, found, pull.Number != 0)
		return pull
	}
	fork := w.widgets.Fork("outsider")
	w.widgets.OpenPull(sandbox.PullOptions{
		By: "outsider", Title: "Same branch name", Fork: fork, Branch: branch, Files: map[string]string{"z": "z"},
	})
	equal(t, find().Number, 0)
	equal(t, must(w.repo.Pull(ctx, 1)).HeadRepoID, fork.ID)

	w.clock.Advance(time.Hour)
	must(w.repo.Writer().CreatePull(ctx, branch, "main", "Pin", "Refs #1"))
	equal(t, as[*github.APIError](t, second(w.repo.Writer().CreatePull(ctx, branch, "main", "Pin", ""))).Status, 422)
	is(t, w.repo.Writer().ClosePull(ctx, 2), nil)
	closed := find()
	equal(t, []string{closed.State, closed.MergeCommit}, []string{github.Closed, ""})
	equal(t, closed.Merged, false)

	must(w.repo.Writer().CreatePull(ctx, branch, "main", "Pin again", "Body"))
	w.clock.Advance(time.Hour)
	merge := must(w.widgets.Pulls()[2].Squash("maintainer"))
	now := w.clock.Now()
	want := github.Pull{
		Number: 3, Title: "Pin again", Body: "Body", Author: closed.Author, State: github.Closed,
		Merged: true, MergeCommit: merge, MergedAt: now, ClosedAt: now, HeadSHA: head, HeadRef: "flaketender/pin-1",
		HeadRepoID: w.widgets.ID, BaseRef: "main",
	}
	equal(t, find(), want)
	// A list does not count them.
	want.Commits = 1
	equal(t, must(w.repo.Pull(ctx, 3)), want)
	equal(t, each(must(w.repo.Pulls(ctx, start.Add(time.Hour))), func(p github.Pull) int { return p.Number }), []int{3, 2})

	w.widgets.OpenIssue("reporter", "Not a pull request", "")
	is(t, second(w.repo.Pull(ctx, 4)), github.ErrNotFound)
}
