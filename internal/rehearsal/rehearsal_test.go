package rehearsal_test

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/rehearsal"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv"
)

func (w *world) allHold() rehearsal.Report {
	w.t.Helper()
	report := w.rehearse()
	if len(report.With(rehearsal.Held)) != len(report.Checks) {
		w.t.Fatalf("%s\n%s", report, w.repo.Issue(1).Transcript())
	}
	w.isClean(report)
	return report
}

func TestEveryAssumptionHoldsInTheSandboxAndAgainInTheSameRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sandbox.Options{})
	w.startServer()
	testenv.Golden(t, "testdata/held.txt", w.allHold().String())
	w.allHold()
}

func TestTheyHoldOnAnEnterpriseServerThatIsPolled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sandbox.Options{Enterprise: true})
	w.env["POLL_INTERVAL"], w.RunsOn, w.Source = "1m", "self-hosted", "example.com/ft@v1.2.3"
	w.at["run"] = func() {
		workflow := w.repo.Files("")[".github/workflows/"+config.Default().Sweep.Workflow]
		runner := w.repo.Runs()[0].Inputs[sweep.InputRunner]
		for _, want := range []string{"upload-artifact@v3", "setup-go", "example.com/ft@v1.2.3"} {
			if !strings.Contains(workflow, want) || runner != "self-hosted" {
				t.Errorf("want %s on self-hosted, got on %s:\n%s", want, runner, workflow)
			}
		}
	}
	w.startServer()
	w.allHold()
}

func refuse(method, suffix string) func(*world) {
	return func(w *world) { w.sb.FailAll(sandbox.Forbidden, method, suffix) }
}

func twisted(twists ...twist) func(*world) { return func(w *world) { w.twist(twists...) } }

func runsEnd(result sandbox.Result) func(*world) {
	return func(w *world) { w.runner = func(*sandbox.Run) sandbox.Result { return result } }
}

// A case breaks several assumptions where none builds on another, since each play runs the test for real.
var breakages = []struct {
	name    string
	sandbox sandbox.Options
	spoil   []func(*world)
	// seen holds a part of what each broken check must say that it saw.
	seen       map[string]string
	notReached string
}{
	{name: "webhooks go astray", spoil: []func(*world){func(w *world) {
		w.at["role"] = func() { w.sb.SetWebhookURL(w.srv.URL() + "/elsewhere") }
		w.Wait = 1
	}},
		seen: map[string]string{"report": "no comment by flaketender[bot]", "deliveries": "issues"},
		notReached: "marker label command dispatch run workflow log artifact run-name edit push pull fix timeline linked " +
			"own-branch verdict merge keyword duplicate not-planned"},
	{name: "markers are stripped", spoil: []func(*world){
		twisted(twist{"/comments$", `flaketender:v1`, ""}, twist{"/permission$", `"write"|true`, "null"},
			twist{`/issues/\d+$`, `"labels"`, `"gone"`})},
		seen: map[string]string{"role": "role none", "marker": "0 comments", "label": "without rehearsal-"},
		notReached: "command dispatch run workflow log artifact run-name edit push pull fix timeline linked " +
			"own-branch verdict merge keyword duplicate not-planned"},
	{name: "comments are not heard", spoil: []func(*world){func(w *world) { w.at["command"] = w.sb.Hold }},
		seen: map[string]string{"command": "0 replies to /flaky status"},
		notReached: "dispatch run workflow log artifact run-name edit push pull fix timeline linked " +
			"own-branch verdict merge keyword duplicate not-planned"},
	{name: "the App is barred", sandbox: sandbox.Options{NoCrossReferences: true}, spoil: []func(*world){
		refuse(http.MethodPost, "/dispatches"),
		func(w *world) {
			w.at["push"] = func() { w.install.SetPermission("contents", "read") }
			w.at["duplicate"] = func() { w.install.SetPermission("issues", "read") }
		},
		twisted(twist{`/pulls/\d+$`, `"merge_commit_sha"`, `"gone"`}, twist{"/graphql$", `"nodes"`, `"none"`})},
		seen: map[string]string{
			"dispatch": "started no run", "push": "no new branch", "timeline": "no fitting cross-referenced event",
			"linked": "gives []", "merge": `names commit ""`, "duplicate": "is open", "not-planned": "is open",
		},
		notReached: "run workflow log artifact run-name edit pull own-branch verdict keyword"},
	{name: "no runner comes", spoil: []func(*world){func(w *world) { w.runner = nil },
		twisted(twist{"/git/commits/", `flaketender\[bot\]`, "GitHub"}, twist{"/files$", "coin", "other"})},
		seen:       map[string]string{"run": "still queued", "push": `by "GitHub"`, "fix": "other.go"},
		notReached: "workflow log artifact run-name edit pull timeline linked own-branch verdict merge keyword"},
	{name: "the workflow fails", spoil: []func(*world){
		runsEnd(sandbox.Result{Jobs: []sandbox.Job{{Conclusion: "failure", Log: "##[error]no such module\n"}}}),
		twisted(twist{"/pulls$", "flaketender:v1", ""}, twist{`/issues/\d+$`, `"state_reason"`, `"gone"`})},
		seen: map[string]string{
			"workflow": "said: no such module", "pull": "is by flaketender[bot], and starts", "keyword": `the reason ""`,
			"duplicate": `the reason ""`, "not-planned": `the reason ""`,
		},
		notReached: "log artifact run-name edit own-branch verdict"},
	{name: "downloads are empty", spoil: []func(*world){runsEnd(sandbox.Result{})},
		seen:       map[string]string{"log": "the log starts", "artifact": "no artifact", "verdict": "no artifact"},
		notReached: "run-name edit"},
	{name: "runs are told of wrongly", spoil: []func(*world){refuse(http.MethodPatch, "/comments/{comment_id}"),
		twisted(twist{"/runs", `"flaketender sweep \w+"`, `"sweep"`},
			twist{"/runs", `"head_branch":"rehearsal-\w+"`, `"head_branch":"main"`})},
		seen:       map[string]string{"run-name": `named "sweep"`, "edit": "last edited", "own-branch": `on "main"`},
		notReached: "verdict"},
}

func TestEachBrokenAssumptionIsReported(t *testing.T) {
	for _, c := range breakages {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, c.sandbox)
			w.startServer()
			for _, spoil := range c.spoil {
				spoil(w)
			}
			report := w.rehearse()
			for _, got := range report.Checks {
				want, broken := c.seen[got.Name]
				told := strings.Contains(got.Seen, want) && got.Breaks != "" && strings.Contains(report.String(), got.Seen)
				if broken != (got.Status == rehearsal.Broken) || broken && !told {
					t.Errorf("got %+v, want broken: %t, with %q", got, broken, want)
				}
			}
			if got := strings.Join(report.With(rehearsal.NotReached), " "); got != c.notReached {
				t.Errorf("not reached: %s\nwant: %s", got, c.notReached)
			}
			w.isClean(report)
		})
	}
}

func TestEveryCheckHasACaseThatBreaksIt(t *testing.T) {
	covered := map[string]string{}
	for _, c := range breakages {
		maps.Copy(covered, c.seen)
	}
	for _, c := range newWorld(t, sandbox.Options{}).rehearse().Checks {
		if covered[c.Name] == "" {
			t.Errorf("no case breaks %s", c.Name)
		}
	}
}

func TestWhatLooksLikeRealWorkOrIsSetUpWronglyGetsNoWrite(t *testing.T) {
	other := func(name string, files map[string]string) func(*world) {
		return func(w *world) {
			w.Repo = w.install.CreateRepo(name, sandbox.RepoOptions{Files: files}).FullName()
		}
	}
	for says, spoil := range map[string]func(*world){
		"the file go.mod":   func(w *world) { w.repo.Push(sandbox.Push{Files: map[string]string{"go.mod": "module m"}}) },
		"the branch work":   func(w *world) { w.repo.Push(sandbox.Push{Branch: "work", Files: readme}) },
		"issue #1":          func(w *world) { w.repo.OpenIssue(operator, "Plans", "").Close(operator, "completed") },
		"speak for all of":  other(".github", readme),
		"add a README":      other("empty", nil),
		"is not installed":  func(w *world) { w.install.Remove(w.repo) },
		"has not approved":  func(w *world) { w.install.SetPermission("actions", "read") },
		"would hide":        func(w *world) { w.install.SetPermission("workflows", "write") },
		"ALLOWED_ACCOUNTS":  func(w *world) { w.env["ALLOWED_ACCOUNTS"] = "others" },
		"APP_ID":            func(w *world) { w.env["APP_ID"] = "99" },
		"that GITHUB_TOKEN": func(w *world) { w.Token = w.sb.Token("stranger") },
		"pull request #1": func(w *world) {
			fork := w.repo.Fork("friend")
			w.repo.OpenPull(sandbox.PullOptions{Title: "Work", Fork: fork, Files: map[string]string{"a": "a"}})
		},
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t, sandbox.Options{})
			spoil(w)
			report, err := rehearsal.Run(t.Context(), w.Options)
			if err == nil || !strings.Contains(err.Error(), says) || len(report.Checks)+len(w.sb.Calls().Writes()) > 0 {
				t.Errorf("got %v, after:\n%s", err, w.sb.Calls().Writes())
			}
		})
	}
}

func TestAFileThatAppearsAfterTheVettingIsNotOverwritten(t *testing.T) {
	theirs := map[string]string{"go.mod": "module theirs\n"}
	var w *world
	w = newWorld(t, sandbox.Options{OnExchange: func(x sandbox.Exchange) {
		if x.Request.Method == http.MethodPost && strings.HasSuffix(x.Route, "/git/trees") {
			w.repo.Push(sandbox.Push{Files: theirs})
		}
	}})
	report, err := rehearsal.Run(t.Context(), w.Options)
	if files := w.repo.Files(""); err == nil || len(files) != 2 || files["go.mod"] != theirs["go.mod"] {
		t.Errorf("got %v and %v\n%s", err, files, report)
	}
}

func TestAnInterruptionIsCleanedUp(t *testing.T) {
	// A run is queued at the first, and the bot has a command in hand at the second. At the last, two pulls are open.
	for _, check := range []string{"run", "push", "merge"} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, sandbox.Options{})
			w.startServer()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			w.runner = nil
			if w.at[check] = interrupt; check == "push" {
				w.at[check] = func() { w.repo.Issue(1).Comment(operator, "/flaky quarantine"); interrupt() }
			}
			report, err := rehearsal.Run(ctx, w.Options)
			if err == nil || err.Error() != "interrupted" || !slices.Contains(report.With(rehearsal.NotReached), check) {
				t.Errorf("got %v\n%s", err, report)
			}
			w.isClean(report)
		})
	}
}

func TestAnOutageOrALostReplyIsAnErrorAndIsCleanedUp(t *testing.T) {
	for says, spoil := range map[string]func(*sandbox.Sandbox){
		"could not commit": func(sb *sandbox.Sandbox) { sb.FailNext(sandbox.LostReply, http.MethodPatch, "/{ref}") },
		"could not play":   func(sb *sandbox.Sandbox) { sb.FailNext(sandbox.LostReply, http.MethodPost, "/issues") },
		"role could not be checked": func(sb *sandbox.Sandbox) {
			sb.FailAll(sandbox.UntimedLimit, http.MethodGet, "/permission")
		},
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t, sandbox.Options{})
			spoil(w.sb)
			report, err := rehearsal.Run(t.Context(), w.Options)
			if err == nil || !strings.Contains(err.Error(), says) || len(report.With(rehearsal.Broken)) > 0 {
				t.Errorf("got %v\n%s", err, report)
			}
			w.isClean(report)
		})
	}
}

func TestTheCleanUpKeepsWhatOthersMadeAndSaysWhatItCouldNotRemove(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	var theirs *sandbox.Issue
	w.at["clean-up"] = func() {
		theirs = w.repo.OpenIssue(operator, "A note", "")
		w.repo.Push(sandbox.Push{Files: map[string]string{"coin.go": "package mine\n", "notes": "mine"}})
		w.repo.Push(sandbox.Push{Branch: "flaketender/quarantine-2-abcdef", Files: readme})
		w.sb.FailNext(sandbox.Forbidden, http.MethodPatch, "/issues/{issue_number}")
	}
	report := w.rehearse()
	files := slices.Sorted(maps.Keys(w.repo.Files("")))
	if !theirs.State().Open || len(w.repo.Branches()) != 2 || strings.Join(files, " ") != "README.md coin.go notes" {
		t.Errorf("got the files %v and the branches %v", files, w.repo.Branches())
	}
	for _, want := range []string{"Not removed: the open issue " + w.repo.Issue(1).State().URL, "coin.go: somebody else"} {
		if len(report.Left) != 2 || !strings.Contains(report.String(), want) {
			t.Errorf("want %q in:\n%s", want, report)
		}
	}
}
