package bot_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
	"github.com/flaketender/flaketender/internal/sweep"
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

	mu     sync.Mutex
	trial  func(task sweep.Task, seed string) *flake.Failure
	plans  []sweep.Plan
	trials int
}

type scene struct {
	files map[string]string
	// config is the repository's config file, and sweeps adds the sweep workflow.
	config   string
	sweeps   bool
	labels   []string
	sandbox  sandbox.Options
	settings func(*config.Server)
	log      *slog.Logger
	// ahead is how far the server's clock is ahead of GitHub's.
	ahead time.Duration
}

func newWorld(t *testing.T, s scene) *world {
	t.Helper()
	w := &world{t: t, clock: clock.NewManual(time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC))}
	s.sandbox.Clock = func() time.Time { return w.clock.Now().Add(-s.ahead) }
	w.sb = sandboxtest.New(t, s.sandbox)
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

// commitID changes with any byte of an edit, which the runners' own tests check.
var commitID = regexp.MustCompile(`commit [0-9a-f]{7}\b`)

func (w *world) golden(name, transcript string) {
	w.t.Helper()
	testenv.Golden(w.t, filepath.Join("testdata", name+".golden"), commitID.ReplaceAllString(transcript, "commit ID"))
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

// mergeFix merges a pull request that says it fixes the test, without closing the issue.
func (w *world) mergeFix(issue *sandbox.Issue) {
	w.t.Helper()
	w.builds++
	pull := w.repo.OpenPull(sandbox.PullOptions{
		By: maintainer, Title: "Fix the flaky test", Body: fmt.Sprintf("Refs #%d", issue.Number),
		Branch: fmt.Sprint("fix-", w.builds), Files: map[string]string{fmt.Sprint("fix-", w.builds, ".txt"): "fixed\n"},
	})
	w.step()
	w.merge(pull)
}

// onTrial scripts what sweeps see: a trial passes unless it returns a failure.
func (w *world) onTrial(trial func(task sweep.Task, seed string) *flake.Failure) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trial = trial
}

func (w *world) sweeps() []sweep.Plan {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.plans)
}

func planOf(t *testing.T, d sandbox.Dispatch) (plan sweep.Plan) {
	t.Helper()
	if err := json.Unmarshal([]byte(d.Inputs[sweep.InputPlan]), &plan); err != nil {
		t.Error(err)
	}
	return plan
}

func (w *world) scriptedSweep(d sandbox.Dispatch) sandbox.Result {
	return sweepResult(w.t, w.scriptedReport(planOf(w.t, d), d.Inputs[sweep.InputRef]))
}

func (w *world) scriptedReport(plan sweep.Plan, commit string) sweep.Report {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.plans = append(w.plans, plan)
	report := sweep.Report{Format: sweep.Format, Plan: plan.ID, Commit: commit, Platform: plan.Platform}
	for _, task := range plan.Tasks {
		result := sweep.Result{Issue: task.Issue, Test: task.Test, Runs: task.Runs, Seconds: float64(task.Runs) / 10}
		for n := range task.Runs {
			w.trials++
			run := flake.Run{Test: task.Test, Outcome: flake.Passed, Scope: cmp.Or(task.Scope, flake.Alone), Seconds: 0.1}
			run.Seed = flake.Seed{Value: strconv.Itoa(1000 + w.trials), By: task.SeedBy}
			if run.Replay = n < len(task.Replay); run.Replay {
				run.Seed = task.Replay[n]
			}
			if w.trial != nil {
				run.Failure = w.trial(task, run.Value)
			}
			if run.Failure != nil {
				run.Outcome, result.Failed = flake.Failed, result.Failed+1
			} else {
				result.Passed++
			}
			result.Trials = append(result.Trials, run)
		}
		report.Results = append(report.Results, result)
	}
	return report
}

func sweepResult(t *testing.T, report sweep.Report) sandbox.Result {
	t.Helper()
	text, err := json.Marshal(report)
	if err != nil {
		t.Error(err)
	}
	files := map[string]string{sweep.ReportFile: string(text)}
	return sandbox.Result{Artifacts: []sandbox.Artifact{{Name: sweep.ArtifactName, Files: files}}}
}
