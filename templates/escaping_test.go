package templates

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
)

// ownNumber is the one issue number that these texts may refer to.
const ownNumber = 7

// testWith holds s in every field that a thread, a log or an upload can fill.
func testWith(s string) issue.TestStatus {
	seed, platform := flake.Seed{Value: s, By: s}, flake.Platform(s+"+"+s)
	return issue.TestStatus{
		Test:  flake.Test{ID: s, Name: s, File: s + ".py", Runner: "pytest"},
		Repro: runner.Repro{Replay: []string{s}, Repeat: s, PowerShell: []string{s}, Caveat: s},
		Seeds: []flake.Seed{seed}, OwnCommand: s,
		Failures: []issue.Failure{{
			Kind: flake.Crash, Message: s, Reports: 1, Seeds: []string{s}, Platforms: []flake.Platform{platform},
			Links: []string{s, "https://ci.example.org/" + s}, RunLinks: []string{"https://ci.example.org/?" + s},
		}},
		Evidence: policy.Evidence{
			Needed: 300, SetupBroken: s, Streaks: []policy.Streak{{Platform: platform, Passes: 1}},
			Needs:  []policy.Need{{Kind: policy.NeedPasses, Platform: platform, Job: s, Unreachable: true}},
			Way:    &policy.Way{Recipe: recipe.Recipe(s), Platform: platform, Count: proof.Count{Runs: 9, Failed: 1}},
			InVain: policy.Searched{Runs: 9, Parts: []string{s}},
			Proofs: []policy.Proof{{Contrast: contrastWith(s), Platform: platform, URL: s}},
		},
		Reproduction: &proof.Reproduction{
			Reproduced: true, Recipe: recipe.Recipe(s), Count: proof.Count{Runs: 9, Failed: 1}, Command: s, Hint: s, Reason: s,
		},
		Advice:   &flake.Advice{Setting: s, Needed: 1, Suggested: 2},
		Finding:  flake.Finding{Cause: flake.BySeed, GoodSeed: seed, BadSeed: seed, BadRuns: 1},
		Remedies: []policy.Remedy{{Kind: flake.Pin, Seed: s}},
	}
}

func contrastWith(s string) proof.Contrast {
	side := proof.Side{Commit: s, Count: proof.Count{Runs: 9, Failed: 1}, Failure: &flake.Failure{Message: s}}
	return proof.Contrast{Verdict: proof.Unknown, Reason: s, Recipe: recipe.Recipe(s), Before: side, After: side}
}

// everyText writes each kind of body, and each kind of title, around s.
func everyText(s string) (bodies, titles []string) {
	test := testWith(s)
	view := issue.Status{
		State: policy.Failing, Tests: []issue.TestStatus{test, test}, Posted: []issue.Posted{{Author: s, Command: s}},
		Links: []issue.Link{{URL: "https://ci.example.org/#" + s, State: issue.LinkExpired}},
		Fix:   policy.Fix{At: time.Unix(1, 0), Commit: s},
	}
	comment, _ := Status(view)
	table, _ := Status(issue.Status{Tests: slices.Repeat(view.Tests, 2)})
	action := policy.Action{Remedy: flake.Pin, URL: "https://ci.example.org/" + s}
	flaked := issue.Flake{Test: test.Test, Failure: &flake.Failure{Message: s}, URL: s}
	result := sweep.Result{
		Test: test.Test, Failed: 1, FailingSeeds: []string{s},
		Bisection:    &sweep.Bisection{Polluters: []string{s}, Command: s},
		Reproduction: test.Reproduction, Contrast: new(contrastWith(s)),
	}
	pr := RemedyPR{Issue: ownNumber, Remedy: flake.Pin, AskedBy: s, Why: s}
	pr.Tests = []RemedyTest{{TestStatus: test, Seed: s, SeedPasses: 1, SeedRuns: s}}
	bodies, titles = []string{
		comment, table, StatusReply(view), ReproReply(view.Tests, false),
		SetupReply(s, WorkflowOptions{Source: release.Source(s)}),
		Closing(view), ClosingOnCommand(view, s, s), StaleWarning(view),
		Reopening(view, action), RemedyFailed(test, action), Reminder(test, action),
		KnownFlakes(issue.Check{Failed: []issue.FailedTest{{ID: s, Issue: ownNumber, Message: s}, {ID: s}}}),
		SweptPR(ownNumber, result), Searched(result), Contrasted(result, s),
		PullContrast(ownNumber, issue.Tasks{{State: issue.TaskDone, PR: 1, Commit: s, URL: s, Result: &result}}),
		Bisected(result), SweepLost(s),
		WhichTest(view.Tests), NotFound(test.Test), NoSuchPull(12),
		Refusal(issue.Command{Command: command.Command{Number: 12}, Refusal: issue.NoSuchIssue}),
		NoSafeEdit(test.Test, "", s), CannotLift(test.Test, s), AlreadyOpen(ownNumber),
		GitHubRefused(errors.New(s)), GitHubRefused(&github.MissingPermission{Name: s + "."}), pr.Body(),
	}, []string{pr.Title()}
	for _, opened := range []NewIssue{
		FiledIssue([]issue.Flake{flaked}, nil), RefiledIssue(ownNumber, flaked),
		ConfigProblem(s, config.Error{Problem: s, Mend: s}, false),
	} {
		bodies, titles = append(bodies, opened.Body), append(titles, opened.Title)
	}
	return bodies, titles
}

var (
	ownHTML       = regexp.MustCompile(`^(?:</?sub>|</details>|<details><summary>[\w ,]+</summary>)\s*$`)
	liveReference = regexp.MustCompile(`(?i)@\w|(?:#|\bgh-|/issues/|/pull/)\d+`)
)

// effects lists what GitHub would make of a body beyond showing it.
func effects(body string) []string {
	const end = "THE END"
	source := []byte(body + "\n\n" + end)
	var found []string
	var prose strings.Builder
	html := func(lines *text.Segments) {
		if tag := string(lines.Value(source)); !ownHTML.MatchString(tag) {
			found = append(found, "HTML "+tag)
		}
	}
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.CodeSpan:
			prose.WriteByte(' ')
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			prose.Write(n.Value(source))
		case *ast.RawHTML:
			html(n.Segments)
		case *ast.HTMLBlock:
			html(n.Lines())
		case *ast.Link:
			if to := string(n.Destination); !strings.HasPrefix(strings.ToLower(to), "http") {
				found = append(found, "link to "+to)
			}
		case *ast.AutoLink, *ast.Image, *ast.Heading, *ast.Blockquote, *ast.ThematicBreak:
			found = append(found, node.Kind().String())
		default:
			prose.WriteByte(' ')
		}
		return ast.WalkContinue, nil
	})
	if !strings.HasSuffix(prose.String(), end) {
		found = append(found, "an open block")
	}
	return append(found, references(prose.String())...)
}

func references(prose string) []string {
	own := fmt.Sprint("#", ownNumber)
	return list.Filter(liveReference.FindAllString(prose, -1), func(r string) bool { return r != own })
}

func checkStaysText(t *testing.T, s string) {
	t.Helper()
	const gitHubBody, gitHubTitle = 65536, 256
	bodies, titles := everyText(s)
	for _, body := range bodies {
		if found := effects(body); len(found) > 0 {
			t.Fatalf("%q gives %q in:\n%s", s, found, body)
		}
	}
	if n := max(utf8.RuneCountInString(bodies[0]), utf8.RuneCountInString(bodies[1])); n > gitHubBody {
		t.Fatalf("the status comment has %d characters", n)
	}
	for _, title := range titles {
		if len(references(title)) > 0 || strings.ContainsAny(title, "\r\n") || utf8.RuneCountInString(title) > gitHubTitle {
			t.Fatalf("%q gives the title %q", s, title)
		}
	}
}

var markdownPieces = []string{
	"@octocat", "@acme/team", "#12", "fixes #12", "acme/shop#12", "GH-12",
	"https://github.com/acme/shop/issues/12", "www.example.org", "a@example.org",
	"`", "``", "```", "~~~", "\n", "\n\n", "\r", "\\", "<img src=x>", "</details>",
	"<!--", "-->", "![a](https://example.org/a.png)", "[a](javascript:a)",
	"](", ")", "# ", "> ", "- ", "+ ", "1. ", "---", "===", "|", "&#64;a",
	"**", "    ", "\x00", "\xff", "\u202e", "a", " ",
}

func TestTheCheckSeesEachEffect(t *testing.T) {
	bodies := []string{
		"@octocat", "fixes #12", "<img src=x>", "```\nopen", "www.example.org", "[a](javascript:a)", "# Heading",
	}
	for _, body := range bodies {
		if len(effects(body)) == 0 {
			t.Errorf("%q passed as plain text", body)
		}
	}
}

func TestUntrustedTextStaysText(t *testing.T) {
	for _, piece := range markdownPieces {
		checkStaysText(t, piece)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var s strings.Builder
		for range 1 + random.IntN(6) {
			s.WriteString(markdownPieces[random.IntN(len(markdownPieces))])
		}
		checkStaysText(t, s.String())
	}
	checkStaysText(t, strings.Repeat("é`", 40000))
}

func FuzzUntrustedTextStaysText(f *testing.F) {
	for _, piece := range markdownPieces {
		f.Add(piece)
	}
	f.Fuzz(checkStaysText)
}

func TestALongCommentDropsWholeTests(t *testing.T) {
	tests := slices.Repeat([]issue.TestStatus{testWith(strings.Repeat("a", 1900))}, maxTests)
	view := issue.Status{State: policy.Failing, Tests: tests}
	comment, _ := Status(view)
	if len(comment) > maxBody+1 || !strings.Contains(comment, "did not fit here") || len(effects(comment)) > 0 {
		t.Errorf("%d bytes, with %q", len(comment), effects(comment))
	}
}

func TestCountsAreNoNews(t *testing.T) {
	test := testWith("a")
	before, shape := Status(issue.Status{Tests: []issue.TestStatus{test}})
	test.Evidence.Needs[0].Have++
	after, same := Status(issue.Status{Tests: []issue.TestStatus{test}})
	test.Remedies = nil
	_, other := Status(issue.Status{Tests: []issue.TestStatus{test}})
	if before == after || shape != same || shape == other {
		t.Errorf("a pass changed the text: %t, and the shape: %t; a lifted pin changed the shape: %t",
			before != after, shape != same, shape != other)
	}
}

func TestMarkersAreReadBack(t *testing.T) {
	for body, want := range map[string]string{
		Marked("status", "Text"):                   "status",
		"<!-- flaketender:v1 status -->\r\nEdited": "status",
		"> " + Marked("status", "Quoted"):          "",
		"<!-- flaketender:v1 cut off":              "",
	} {
		if got := MarkerKey(body); got != want {
			t.Errorf("MarkerKey(%q) = %q, want %q", body, got, want)
		}
	}
}

func TestEveryNeedHasWords(t *testing.T) {
	source, err := os.ReadFile("../internal/policy/needs.go")
	kinds := regexp.MustCompile(`NeedKind = "(\w+)"`).FindAllSubmatch(source, -1)
	if err != nil || len(kinds) != len(needWords) {
		t.Errorf("%d kinds of need, and words for %d: %v", len(kinds), len(needWords), err)
	}
	for _, kind := range kinds {
		if words := needWords[policy.NeedKind(kind[1])]; words.phrase == nil || words.label == "" {
			t.Errorf("%s has no words", kind[1])
		}
	}
}

func TestSeveralMessagesAreSaidOnceEach(t *testing.T) {
	if got, want := Reply("", noTest, Reply(), noTest), noTest; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
