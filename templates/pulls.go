package templates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// RemedyPR describes a pull request that applies or lifts a remedy.
type RemedyPR struct {
	Issue      int
	Remedy     flake.Remedy
	Lift, Gate bool
	// Unproved marks a lift whose fix only builds can prove.
	Unproved bool
	Tests    []RemedyTest
	Config   config.Repo
	// AskedBy is who gave the command, with their Why; both are empty if the bot acts alone.
	AskedBy, Why string
	// Reason is the bot's own.
	Reason string
}

// RemedyTest is one test in a RemedyPR.
type RemedyTest struct {
	issue.TestStatus
	// Seed is the pinned seed, and SeedPasses how often runs have seen it pass.
	Seed       string
	SeedPasses int
	// SeedRuns links the sweep or build that showed it.
	SeedRuns  string
	SuiteWide bool
	// Builds holds the addresses of those whose failures call for the remedy.
	Builds []string
}

// Title is also the commit's subject, so it must hold no closing keyword.
func (pr RemedyPR) Title() string {
	const maxName = 100
	name := plural(len(pr.Tests), "flaky test")
	if len(pr.Tests) == 1 {
		name = defuse(clip(pr.Tests[0].Test.Name, maxName))
	}
	var title string
	switch {
	case pr.Remedy == flake.Pin:
		title = either(pr.Lift, "Unpin the seed of ", "Pin a good seed for ") + name
	case pr.Lift:
		title = "Take " + name + " out of quarantine"
	default:
		title = "Quarantine " + name
	}
	prefix := pr.Config.PullRequests.TitlePrefix
	if strings.HasSuffix(prefix, ":") {
		// Checks of conventional commits refuse a capital there.
		title = strings.ToLower(title[:1]) + title[1:]
	}
	return sentences(prefix, title)
}

// CommitMessage is the message of a pull request's one commit.
func (pr RemedyPR) CommitMessage() string {
	signer := pr.Config.PullRequests.SignOff
	return paragraphs(pr.Title(), fmt.Sprintf("Refs #%d", pr.Issue), when(signer != "", "Signed-off-by: "+signer)) + "\n"
}

// Body gives its reviewer all that they need to decide.
func (pr RemedyPR) Body() string {
	why := when(!pr.Lift || pr.Unproved, pr.Reason)
	if pr.AskedBy != "" {
		why = code(pr.AskedBy) + " asked for it" + when(pr.Why != "", ": "+code(defuse(pr.Why))) + "."
	}
	return paragraphs(
		sentences(fmt.Sprintf("Refs #%d.", pr.Issue), pr.purpose(), why),
		fitting(some(pr.Tests, maxTests, pr.describe)),
		when(!pr.Lift, "**After a merge:** "+pr.afterwards()),
		"**To decline,** close this pull request. "+pr.declined(),
		"<sub>The bot deletes this branch after a merge or a close. Restore it to reopen.</sub>",
	)
}

func (pr RemedyPR) purpose() string {
	tests := either(len(pr.Tests) > 1, plural(len(pr.Tests), "flaky test"), "a flaky test")
	const noFix = " **This is not a fix: the bug remains.**"
	switch {
	case pr.Lift && pr.Remedy == flake.Quarantine:
		return "This takes " + tests + " out of quarantine, so that a failure fails the build again."
	case pr.Lift:
		return "This unpins the random seed of " + tests + "."
	case pr.Remedy == flake.Pin:
		return "This pins the random seed of " + tests + ", to keep CI green." + noFix
	case pr.Gate:
		return "This quarantines " + tests + ": builds that run their tests through `flaketender gate -- COMMAND` " +
			"still run them all, but stay green on these failures." + noFix
	}
	return "This quarantines (skips) " + tests + ", to keep CI green." + noFix
}

// describe lists a test's failure, the builds that show it, and the proof.
func (pr RemedyPR) describe(t RemedyTest) string {
	failure, e := mainFailure(t.TestStatus), t.Evidence
	builds := t.Builds
	if len(builds) == 0 {
		for _, f := range t.Failures {
			builds = slices.Concat(builds, f.RunLinks, f.Links)
		}
	}
	var links []string
	for n, url := range list.First(builds, maxListed) {
		links = append(links, link(strconv.Itoa(n+1), url))
	}
	return paragraphs(code(defuse(t.Test.ID)), join("\n",
		when(failure.Message != "", "- **Failure"+onPlatforms(failure)+":** "+code(defuse(failure.Message))),
		when(len(links) > 0, "- **Failed builds:** "+series(links)),
		when(e.Failures > 0, "- **How often:** "+sentences(rate(e.Failures, e.Runs)+".", leftOut(t.TestStatus))),
		when(pr.Lift && t.Fix.Commit != "" && fixStands(t.TestStatus), "- **Fix:** "+fixName(t.Fix)),
		"- **Proof:** "+pr.proof(t),
	))
}

func (pr RemedyPR) proof(t RemedyTest) string {
	switch e := t.Evidence; {
	case pr.Lift && e.State == policy.Lifting:
		return "it " + proved(e) + "."
	case pr.Lift:
		return "none that it is fixed. If it fails again, the bot says so on the issue."
	case pr.Remedy == flake.Pin:
		return seedProof(t)
	case e.Way != nil:
		return "it failed " + rate(e.Way.Failed, e.Way.Runs) + " when repeated" + under(e.Way.Recipe) + "."
	}
	return "none beyond " + either(len(t.Builds) > 0, "those builds", "the issue") +
		". The bot has not made it fail itself."
}

func seedProof(t RemedyTest) string {
	good := "no run has tried seed " + code(t.Seed) + " yet, so let this pull request's checks finish."
	if t.SeedPasses > 0 {
		good = "seed " + code(t.Seed) + " " + link("passed "+everyTime(t.SeedPasses), t.SeedRuns) + "."
	}
	return sentences(good,
		when(t.Finding.BadRuns > 0, "Seed "+code(t.Finding.BadSeed.Value)+" failed "+everyTime(t.Finding.BadRuns)+"."),
		when(t.SuiteWide,
			"The pin is in the runner's config, so it affects every test, and adding tests can change the order."))
}

func (pr RemedyPR) afterwards() string {
	undo := fmt.Sprintf("`/flaky un%s` on the issue undoes this at any time.", pr.Remedy)
	if !pr.Config.Automatic.Lift {
		return undo
	}
	ready := either(pr.Gate && pr.Remedy == flake.Quarantine, "verified", "merged and the test stays quiet")
	return fmt.Sprintf("put `Refs #%d` in the pull request that fixes the bug. Once that is %s, the bot opens another "+
		"that takes the %s out. %s", pr.Issue, ready, mark(pr.Remedy), undo)
}

func (pr RemedyPR) declined() string {
	then, key := "The bot will not propose it again for this issue.", string(pr.Remedy)
	if pr.Lift {
		unproved := slices.ContainsFunc(pr.Tests, func(t RemedyTest) bool { return t.Evidence.State != policy.Lifting })
		accepted := when(!unproved, ", and the bot takes it as accepted")
		then, key = "The "+mark(pr.Remedy)+" then stays"+accepted+".", "lift"
	}
	return sentences(then, when(pr.AskedBy == "",
		"To stop such pull requests, set `automatic."+key+"` to `false` in `"+config.Path+"`."))
}
