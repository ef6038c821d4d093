package templates

import (
	"fmt"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
)

// RemedyPR describes a pull request that applies or lifts a remedy.
type RemedyPR struct {
	Issue      int
	Remedy     flake.Remedy
	Lift, Gate bool
	Tests      []RemedyTest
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
	why := when(!pr.Lift, pr.Reason)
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
	failed := when(e.Failures > 0, " It has failed "+rate(e.Failures, e.Runs)+".")
	switch {
	case pr.Lift:
		return fmt.Sprintf("%s has %s without the %s; verifying it takes %d in a row.",
			name, cleanRuns(e), pr.Remedy, e.Needed)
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

func consequence(pr RemedyPR) string {
	if pr.Lift {
		return fmt.Sprintf("To keep the %s, decline this pull request: the issue then ends as accepted.", pr.Remedy)
	}
	return fmt.Sprintf("**This is not a fix: the bug remains**, and the issue stays open. "+
		"Sweeps run the test without the %s, and a second pull request lifts it once they come back clean.", pr.Remedy)
}

// KnownFlakes is the one comment on a pull request whose checks hit flaky tests.
func KnownFlakes(check issue.Check) string {
	tests, unexplained := check.Failed, check.Unexplained
	if len(tests) == 0 && !unexplained {
		return "The checks that hit known flaky tests have since passed."
	}
	allKnown := !unexplained
	for _, t := range tests {
		allKnown = allKnown && t.Familiar
	}
	lines := some(tests, maxTests, func(t issue.FailedTest) string {
		switch {
		case t.Familiar:
			return fmt.Sprintf("%s failed as it does in #%d.", code(t.ID), t.Issue)
		case t.Issue != 0:
			return fmt.Sprintf("%s is flaky (#%d), but **this failure is new**: %s", code(t.ID), t.Issue, code(t.Message))
		default:
			return code(t.ID) + " is not known to be flaky."
		}
	})
	if unexplained {
		lines = append(lines, "A job failed with no failed test in its output.")
	}
	list := "- " + strings.Join(lines, "\n- ")
	if !allKnown {
		return paragraphs("**Not every failure here is a known flake.**", list)
	}
	rerun := when(check.CanRerun, "`/flaky rerun` re-runs the failed jobs, with no push.")
	return paragraphs("**Every failed test here is a known flake.**", list, rerun)
}
