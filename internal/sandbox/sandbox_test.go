package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// scene returns a sandbox, acme/widgets in it, and the App's client for that.
func scene(t testing.TB, o sandbox.Options) (*sandbox.Sandbox, *sandbox.Repo, *github.Repo) {
	t.Helper()
	sb := sandboxtest.New(t, o)
	in := sb.Install("acme")
	repo := in.CreateRepo("widgets", sandbox.RepoOptions{Files: map[string]string{"a_test.go": "1\n2\n3\n"}})
	return sb, repo, must(github.NewApp(sandboxtest.ClientOptions(sb))).Repo(in.ID, "acme/widgets")
}

func TestTranscript(t *testing.T) {
	now := clock.NewManual(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC))
	_, repo, client := scene(t, sandbox.Options{Clock: now.Now})
	issue := repo.OpenIssue("reporter", "TestA fails", "Now and then.\r\n\r\nOn Linux.", "bug")
	status := must(client.Writer().CreateComment(t.Context(), 1, "Tracking."))
	equal(t, client.Writer().React(t.Context(), issue.Comment("maintainer", "/flaky sweep").ID, "+1"), nil)
	issue.Edit("maintainer", "TestA is flaky", issue.State().Body)
	issue.Assign("maintainer", "contributor")
	now.Advance(48 * time.Hour)
	must(repo.OpenPull(sandbox.PullOptions{
		By: "contributor", Title: "Wait, for #1", Body: "Fixes #1", Files: map[string]string{"a_test.go": ""},
	}).Squash("maintainer"))
	equal(t, client.Writer().UpdateComment(t.Context(), status.ID, "Fixed: "+issue.State().URL), nil)
	again := repo.OpenIssue("newcomer", "TestA again", "")
	equal(t, client.Writer().CloseIssue(t.Context(), again.Number, github.Duplicate, issue.ID), nil)
	testenv.Golden(t, "testdata/transcript.txt", repo.Transcript())
}

func TestATranscriptGoesOnPastSkippedNumbers(t *testing.T) {
	_, repo, _ := scene(t, sandbox.Options{})
	first := repo.OpenIssue("reporter", "First", "")
	repo.SkipTo(40)
	later := repo.OpenIssue("reporter", "Later", "")
	equal(t, repo.Transcript(), first.Transcript()+"\n========\n"+later.Transcript())
}

func TestMentionsAndClosingKeywords(t *testing.T) {
	sb, repo, _ := scene(t, sandbox.Options{})
	for body, want := range map[string]string{
		"Fixes #N":                           "closes",
		"this RESOLVED: acme/widgets#N.":     "closes",
		"close URL":                          "closes",
		"Refs #N":                            "links",
		"Prefixes GH-N":                      "links",
		"[the issue](URL)":                   "links",
		"<details>\n\nsee <URL>\n</details>": "links",
		"Fixes `#N`":                         "",
		"````\n```\nFixes #N\n````":          "",
		"<!-- fixes #N -->":                  "",
		"color#N, &#N; other/repo#N":         "",
	} {
		issue := repo.OpenIssue("reporter", "Flaky", "")
		number := fmt.Sprint(issue.Number)
		text := strings.NewReplacer("#N", "#"+number, "-N", "-"+number, "URL",
			sb.WebURL()+"/acme/widgets/issues/"+number).Replace(body)
		must(repo.OpenPull(sandbox.PullOptions{
			Title: "Change", Body: text, Files: map[string]string{number: ""},
		}).Merge("maintainer"))
		got := ""
		if !issue.State().Open {
			got = "closes"
		} else if strings.Contains(issue.Transcript(), "mentioned this") {
			got = "links"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestACommitClosesOnlyOnTheDefaultBranch(t *testing.T) {
	_, repo, _ := scene(t, sandbox.Options{})
	issue := repo.OpenIssue("reporter", "Flaky", "")
	repo.Push(sandbox.Push{Branch: "fix", Message: "Fix #1"})
	equal(t, issue.State().Open, true)
	must(repo.OpenPull(sandbox.PullOptions{Title: "Change", Branch: "fix"}).Merge("maintainer"))
	equal(t, issue.State().Open, false)
}

func TestMerging(t *testing.T) {
	_, repo, client := scene(t, sandbox.Options{})
	open := func(content string) *sandbox.Pull {
		return repo.OpenPull(sandbox.PullOptions{Title: "Change", Files: map[string]string{"a_test.go": content}})
	}
	top, bottom, clash := open("one\n2\n3\n"), open("1\n2\nthree\n"), open("uno\n2\n3\n")
	must(top.Merge("maintainer"))
	head := must(bottom.Squash("maintainer"))
	equal(t, repo.Files("")["a_test.go"], "one\n2\nthree\n")
	equal(t, must(client.Contains(t.Context(), head, top.State().Head)), true)
	equal(t, must(client.Contains(t.Context(), head, bottom.State().Head)), false)

	_, err := clash.Merge("maintainer")
	equal(t, errors.Is(err, sandbox.ErrConflict), true)
	equal(t, clash.State().Open, true)
	equal(t, repo.Head(""), head)
}

func TestDispatchRunsOnACheckout(t *testing.T) {
	sb, repo, client := scene(t, sandbox.Options{})
	repo.Push(sandbox.Push{Executable: []string{"bin/run"}, Files: map[string]string{
		"bin/run":                        "script",
		".github/workflows/name.yml":     "on: workflow_dispatch",
		".github/workflows/list.yml":     "on: [push, workflow_dispatch]",
		".github/workflows/bare.yml":     "on:\n  schedule:\n    - cron: '0 0 * * *'\n  workflow_dispatch:\n",
		".github/workflows/onlypush.yml": "on:\n  push:\n",
	}})
	repo.Push(sandbox.Push{
		Branch: "side", Files: map[string]string{".github/workflows/side.yml": "on: workflow_dispatch"},
	})
	dir := t.TempDir()
	sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		equal(t, d.Checkout(filepath.Join(dir, d.Workflow)), nil)
		return sandbox.Result{Lost: d.Workflow == "bare.yml"}
	})
	for file, accepted := range map[string]bool{
		"name.yml": true, "list.yml": true, "bare.yml": true, "onlypush.yml": false, "side.yml": false,
	} {
		if _, err := client.Writer().Dispatch(t.Context(), file, "side", nil); (err == nil) != accepted {
			t.Errorf("%s: got %v", file, err)
		}
	}
	sandboxtest.Settle(t, sb)

	conclusions := map[string]string{}
	for _, run := range repo.Runs() {
		conclusions[run.Workflow] = run.State().Conclusion
	}
	equal(t, conclusions, map[string]string{"name.yml": "success", "list.yml": "success", "bare.yml": ""})
	script := filepath.Join(dir, "name.yml", "bin", "run")
	equal(t, string(must(os.ReadFile(script))), "script")
	equal(t, must(os.Stat(script)).Mode()&0o100 != 0, runtime.GOOS != "windows")
}

func BenchmarkLabelAndComment(b *testing.B) {
	const issues, connections = 5000, 32
	_, repo, client := scene(b, sandbox.Options{})
	for range issues {
		repo.OpenIssue("reporter", "Flaky", "")
	}
	b.SetParallelism(max(1, connections/runtime.GOMAXPROCS(0)))
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for n := 0; pb.Next(); n++ {
			equal(b, client.Writer().AddLabels(b.Context(), n%issues+1, "flaky"), nil)
			must(client.Writer().CreateComment(b.Context(), n%issues+1, "Tracking."))
		}
	})
}
