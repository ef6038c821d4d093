package bot_test

import (
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/templates"
)

// The people of every scenario, named for their rights.
const (
	maintainer = "maintainer"
	triager    = "triager"
	stranger   = "stranger"
)

const (
	day          = 24 * time.Hour
	workflowFile = ".github/workflows/flaketender-sweep.yml"
)

// world is the real server, a sandbox with one repository, and a clock.
type world struct {
	t       *testing.T
	clock   *clock.Manual
	sb      *sandbox.Sandbox
	install *sandbox.Installation
	repo    *sandbox.Repo
	srv     *server.Server
	builds  int

	machine machine
}

type scene struct {
	files map[string]string
	// config is the repository's config file, and sweeps adds the sweep workflow.
	config   string
	sweeps   bool
	bug      bug
	labels   []string
	sandbox  sandbox.Options
	settings func(*config.Server)
	log      *slog.Logger
	// ahead is how far the server's clock is ahead of GitHub's.
	ahead time.Duration
}

func newWorld(t *testing.T, s scene) *world {
	t.Helper()
	testenv.Long(t)
	w := &world{t: t, clock: clock.NewManual(time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC))}
	s.sandbox.Clock = func() time.Time { return w.clock.Now().Add(-s.ahead) }
	w.sb = sandboxtest.New(t, s.sandbox)
	w.setBug(s.bug)
	w.sb.OnDispatch(w.scriptedSweep)
	settings := servertest.Settings(t, w.sb)
	if s.settings != nil {
		s.settings(&settings)
	}
	w.srv = servertest.Start(t, w.sb, server.Options{Settings: settings, Clock: w.clock.Now, Log: s.log})

	files := maps.Clone(s.files)
	if files == nil {
		files = cartProject()
	}
	if s.config != "" {
		files[config.Path] = s.config
	}
	if s.sweeps {
		files[workflowFile] = templates.Workflow(templates.WorkflowOptions{})
	}
	w.install = w.sb.Install("acme")
	w.repo = w.install.CreateRepo("shop", sandbox.RepoOptions{
		Files: files, Labels: s.labels, Roles: map[string]string{maintainer: "write", triager: "triage"},
	})
	w.step()
	return w
}

// step lets the server finish, and moves on a minute so that no two steps share a time.
func (w *world) step() {
	w.t.Helper()
	w.settle()
	w.wait(time.Minute)
}

func (w *world) settle() {
	w.t.Helper()
	servertest.Settle(w.t, w.sb, w.srv)
}

func (w *world) wait(d time.Duration) {
	w.t.Helper()
	w.clock.Advance(d)
	w.settle()
}

// days lets days pass one at a time, so that every schedule fires.
func (w *world) days(n int) {
	w.t.Helper()
	for range n {
		w.wait(day)
	}
}

// weeks costs less, and still lets a close follow its warning.
func (w *world) weeks(n int) {
	w.t.Helper()
	for range n {
		w.wait(7 * day)
	}
}

func (w *world) open(by, title, body string) *sandbox.Issue {
	w.t.Helper()
	issue := w.repo.OpenIssue(by, title, body)
	w.step()
	return issue
}

// say posts a comment, and returns the bot's reactions to it and its new comments.
func (w *world) say(issue *sandbox.Issue, by, body string) (reactions, reply string) {
	w.t.Helper()
	before := len(issue.AppComments())
	comment := issue.Comment(by, body)
	w.step()
	for _, c := range issue.AppComments()[before:] {
		if templates.MarkerKey(c.Body) != "status" {
			reply += c.Body
		}
	}
	return strings.Join(comment.State().Reactions, ","), reply
}

// status returns the text of the one status comment.
func (w *world) status(issue *sandbox.Issue) string {
	w.t.Helper()
	comments := list.Filter(issue.AppComments(), func(c sandbox.CommentState) bool {
		return templates.MarkerKey(c.Body) == "status"
	})
	if len(comments) != 1 {
		w.t.Fatalf("%d status comments, want 1:\n%s", len(comments), issue.Transcript())
	}
	return comments[0].Body
}

func (w *world) record(issue *sandbox.Issue) issue.Record {
	w.t.Helper()
	rec, _, err := w.srv.Store.Issue(w.t.Context(), w.repo.ID, issue.Number)
	if err != nil {
		w.t.Fatal(err)
	}
	return rec
}

// A commit's id changes with any byte of an edit, which the runners' own tests check. Runs and comments are numbered
// along with the bot's writes, whose order may vary.
var anID = regexp.MustCompile("(commit |at `)[0-9a-f]{7}\\b|(runs/|command-)\\d+")

func (w *world) golden(name, transcript string) {
	w.t.Helper()
	testenv.Golden(w.t, filepath.Join("testdata", name+".golden"), anID.ReplaceAllString(transcript, "${1}${2}ID"))
}

func (w *world) contains(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *world) lacks(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// expect checks an issue's state: "open", or the reason that it was closed for.
func (w *world) expect(issue *sandbox.Issue, want string) {
	w.t.Helper()
	state, got := issue.State(), "open"
	if !state.Open {
		got = state.Reason
	}
	if got != want {
		w.t.Fatalf("the issue is %s, want %s:\n%s", got, want, issue.Transcript())
	}
}

// botPulls lists the pull requests that the App opened.
func (w *world) botPulls() []*sandbox.Pull {
	return list.Filter(w.repo.Pulls(), func(p *sandbox.Pull) bool { return p.State().Author == w.sb.Credentials().Login })
}

func isOpen(issue *sandbox.Issue) bool { return issue.State().Open }

func (w *world) onlyOpenPull() *sandbox.Pull {
	w.t.Helper()
	open := list.Filter(w.botPulls(), func(p *sandbox.Pull) bool { return p.State().Open })
	if len(open) != 1 {
		w.t.Fatalf("%d open pull requests, want 1:\n%s", len(open), w.repo.Transcript())
	}
	return open[0]
}

func (w *world) merge(pull *sandbox.Pull) string {
	w.t.Helper()
	commit, err := pull.Merge(maintainer)
	if err != nil {
		w.t.Fatal(err)
	}
	w.step()
	return commit
}

// mergeFix merges a pull request that mends the test, without closing the issue.
func (w *world) mergeFix(issue *sandbox.Issue) {
	w.t.Helper()
	w.merge(w.openFix(fmt.Sprintf("Refs #%d", issue.Number)))
}

func (w *world) openFix(body string) *sandbox.Pull {
	w.t.Helper()
	w.builds++
	pull := w.repo.OpenPull(sandbox.PullOptions{
		By: maintainer, Title: "Fix the flaky test", Body: body,
		Branch: fmt.Sprint("fix-", w.builds), Files: map[string]string{mendedFile: fmt.Sprintln("#", w.builds)},
	})
	w.step()
	return pull
}

// mergeEmptyFix merges one that only says so.
func (w *world) mergeEmptyFix(body string) {
	w.t.Helper()
	w.mergePull(sandbox.PullOptions{Title: "Fix the flaky test", Body: body})
}
