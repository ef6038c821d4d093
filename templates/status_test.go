package templates

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
)

func reported(ids ...string) issue.Status {
	view := issue.Status{Number: ownNumber, State: policy.Reported}
	for _, id := range ids {
		view.Tests = append(view.Tests, issue.TestStatus{
			Test: flake.Test{ID: id, Runner: "pytest"}, Repro: runner.Repro{Repeat: "repeat " + id, HowToLog: "Log it."},
			Failures: []issue.Failure{{Kind: flake.Assertion, Message: "NameError: no cart", Reports: 1}},
			Evidence: policy.Evidence{State: policy.Reported, Needs: []policy.Need{{Kind: policy.NeedPasses, Goal: 1058}}},
		})
	}
	return view
}

// shown returns the part of the status comment that is in sight, and all of it.
func shown(view issue.Status) (open, all string) {
	all, _ = Status(view)
	open, _, _ = strings.Cut(all, "<details>")
	return open, all
}

// expect checks that a text has each part, or lacks one that starts with "!".
func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			t.Errorf("%q should be absent: %t, in:\n%s", part, unwanted, text)
		}
	}
}

func TestArithmeticAndAdviceFoldAway(t *testing.T) {
	view := reported("test_a")
	open, all := shown(view)
	expect(t, open, "NameError: no cart", "```sh\nrepeat test_a\n```", "**Next:** fix", "Refs #7", "!1058", "!Log it.")
	expect(t, all, "1058", "Log it.", "!Assertion", "!quiet lately")

	view.State = policy.Closed
	open, all = shown(view)
	expect(t, open, "!```")
	expect(t, all, "```sh\nrepeat test_a\n```", "!Log it.", "!1058")
}

func TestManyTestsGetATable(t *testing.T) {
	var ids []string
	for n := range 15 {
		ids = append(ids, fmt.Sprintf("test_%d[a|b]", n))
	}
	view := reported(ids...)
	view.Tests[0].Evidence.Ending = policy.Fixed
	open, all := shown(view)
	expect(t, open, "**15 flaky tests: 1 fixed and 14 reported.**",
		"| `test_14[a\\|b]` | reported | `NameError: no cart` |", "repeat test_1[", "!repeat test_0[", "!repeat test_2[")
	for _, id := range ids {
		if n := strings.Count(all, "```sh\nrepeat "+id); n != 1 {
			t.Errorf("%s has %d commands", id, n)
		}
	}
}

func TestALogThatIsThereIsNotAskedFor(t *testing.T) {
	nameless, commandless := reported(), reported("test_a")
	commandless.Tests[0] = issue.TestStatus{Test: flake.Test{ID: "test_a"}}
	for _, view := range []issue.Status{nameless, commandless} {
		_, all := shown(view)
		expect(t, all, "paste")
		view.HasLog = true
		_, all = shown(view)
		expect(t, all, "runner is unknown", "`runner: custom`", "!paste")
	}
}

func TestFiguresSayWhatTheyLeaveOut(t *testing.T) {
	view := reported("test_a")
	test := &view.Tests[0]
	test.Failures[0].Runs, test.Evidence.Failures, test.Evidence.Runs = 56, 50, 245
	test.Evidence.Chosen = []policy.Run{{At: time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)}}
	_, all := shown(view)
	expect(t, all, "56 failed runs", "50 of 245 runs ("+percent(50, 245)+")", "leaves out 6 failed runs",
		"as of 2026-01-05 09:30 UTC")
}

func TestALaterDateIsNews(t *testing.T) {
	view, until := reported("test_a"), time.Date(2026, 1, 7, 23, 0, 0, 0, time.UTC)
	view.Tests[0].Evidence.Needs[0] = policy.Need{Kind: policy.NeedQuiet, Until: until}
	_, before := Status(view)
	view.Tests[0].Evidence.Needs[0].Until = until.Add(2 * time.Hour)
	if _, after := Status(view); after == before {
		t.Error("the comment would keep the earlier date for a day")
	}
}

func TestACommandWithNoAuthorNamesNone(t *testing.T) {
	view := reported("test_a")
	view.Posted = []issue.Posted{{Command: "make check"}}
	_, all := shown(view)
	expect(t, all, "Posted in this thread, and not checked")
}

var (
	named        = regexp.MustCompile("(?s)```.*?```|`[^`]*`|the sweep workflow")
	privateWords = regexp.MustCompile(`(?i)\b(?:stopgap|remed[yi]|lift|leg\b|scope|contrast|recipe|sweep|swept|trial)` +
		`|Next:\*\* nothing`)
)

func TestEveryStateHasANextStepInPlainWords(t *testing.T) {
	texts, _ := everyText("a")
	texts = append(texts, Help())
	fix, skip := policy.Fix{At: time.Unix(1, 0), Commit: "abc"}, policy.Remedy{Kind: flake.Quarantine, Liftable: true}
	for _, state := range []policy.State{
		policy.Reported, policy.Failing, policy.Broken, policy.Quarantined, policy.Verifying, policy.Lifting,
	} {
		for _, sweeps := range []issue.Sweeps{issue.SweepsReady, issue.SweepsMissing, issue.SweepsOff} {
			for kind := range needWords {
				view := reported("test_a")
				test := &view.Tests[0]
				view.State, view.Sweeps, view.Fix, test.Fix = state, sweeps, fix, fix
				test.Evidence = policy.Evidence{State: state, Needs: []policy.Need{{Kind: kind}}}
				if state == policy.Quarantined || state == policy.Lifting {
					test.Remedies = []policy.Remedy{skip}
				}
				open, all := shown(view)
				expect(t, open, "**Next:** ")
				texts = append(texts, all)
			}
		}
	}
	for _, text := range texts {
		if word := privateWords.FindString(named.ReplaceAllString(text, "")); word != "" {
			t.Fatalf("%q is in:\n%s", word, text)
		}
	}
}
