package templates

import (
	"fmt"
	"strconv"
	"strings"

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
	// Unproved marks a lift whose fix only builds can prove. Swept is true if the repository has sweeps.
	Unproved, Swept bool
	Tests           []RemedyTest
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
	switch {
	case pr.Lift:
		return fmt.Sprintf("Lift the %s of %s", pr.Remedy, name)
	case pr.Remedy == flake.Pin:
		return "Pin a good seed for " + name
	default:
		return "Quarantine " + name
	}
}

// CommitMessage is the message of a pull request's one commit.
func (pr RemedyPR) CommitMessage() string {
	return fmt.Sprintf("%s\n\nRefs #%d\n", pr.Title(), pr.Issue)
}

// Body describes it to its reviewer.
func (pr RemedyPR) Body() string {
	why := when(!pr.Lift || pr.Unproved, pr.Reason)
	if pr.AskedBy != "" {
		why = "Asked for by " + code(pr.AskedBy) + when(pr.Why != "", ": "+code(defuse(pr.Why))) + "."
	}
	return paragraphs(
		sentences(fmt.Sprintf("Refs #%d.", pr.Issue), why),
		"- "+strings.Join(some(pr.Tests, maxTests, func(t RemedyTest) string { return remedyLine(pr, t) }), "\n- "),
		consequence(pr),
	)
}

func remedyLine(pr RemedyPR, t RemedyTest) string {
	name, e := code(defuse(t.Test.ID)), t.Evidence
	failed := when(e.Failures > 0, " It has failed "+rate(e.Failures, e.Runs)+".") + failingBuilds(t)
	switch {
	case pr.Lift && e.State == policy.Lifting:
		return name + " " + proved(e) + "."
	case pr.Lift:
		return name + " is not proved to be fixed. If it fails again, the issue says so."
	case pr.Remedy == flake.Pin:
		proof := "No run has tried that seed yet, so let this pull request's checks finish."
		if t.SeedPasses > 0 {
			proof = "That seed " + link("passed "+everyTime(t.SeedPasses), t.SeedRuns) + "."
		}
		bad := when(t.Finding.BadRuns > 0, "Seed "+code(t.Finding.BadSeed.Value)+" failed "+everyTime(t.Finding.BadRuns)+".")
		wide := when(t.SuiteWide,
			"The pin is in the runner's config, so it affects every test, and adding tests can change the order.")
		return sentences(name+" gets seed "+code(t.Seed)+"."+failed, proof, bad, wide)
	case pr.Gate:
		return name + " keeps running, " +
			"and a build that runs its tests through `flaketender gate -- COMMAND` ignores its failures." + failed
	default:
		return name + " is skipped." + failed
	}
}

// failingBuilds lets a reviewer see the failures for themselves.
func failingBuilds(t RemedyTest) string {
	var links []string
	for n, url := range list.First(t.Builds, maxListed) {
		links = append(links, link(strconv.Itoa(n+1), url))
	}
	var message string
	if len(t.Failures) > 0 && len(links) > 0 {
		message = code(defuse(t.Failures[0].Message))
	}
	return when(len(links) > 0, " See builds "+series(links)+when(message != "", ": "+message)+".")
}

func consequence(pr RemedyPR) string {
	switch {
	case pr.Lift && pr.Unproved:
		return ""
	case pr.Lift:
		return fmt.Sprintf("To keep the %s, decline this pull request: the issue then ends as accepted.", pr.Remedy)
	}
	lifted := "Once a fix has merged, a second pull request lifts the " + string(pr.Remedy) + "."
	if pr.Swept {
		lifted = fmt.Sprintf("Sweeps run the test without the %s, and a second pull request lifts it after a fix.", pr.Remedy)
	}
	return "**This is not a fix: the bug remains**, and the issue stays open. " + lifted
}
