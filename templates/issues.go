package templates

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/issue"
)

var ownerName = regexp.MustCompile(`^@[A-Za-z0-9][A-Za-z0-9-]*(?:/[A-Za-z0-9._-]+)?$`)

// NewIssue is an issue that the bot opens.
type NewIssue struct{ Title, Body string }

func flakyTitle(flakes ...issue.Flake) string {
	more := when(len(flakes) > 1, fmt.Sprintf(" and %d more", len(flakes)-1))
	return clip("Flaky test: "+defuse(flakes[0].Test.Name), maxTitle) + more
}

// FiledIssue is for flakes with one cause. It is the one place where owners are mentioned.
func FiledIssue(flakes []issue.Flake, owners []string) NewIssue {
	lines := some(flakes, maxTests, func(f issue.Flake) string {
		line := code(f.Test.ID) + " " + link("failed", f.URL)
		if f.Failure != nil && code(f.Failure.Message) != "" {
			line += ": " + code(f.Failure.Message)
		}
		return line
	})
	var mentions []string
	for _, owner := range owners {
		if ownerName.MatchString(owner) && len(mentions) < maxListed {
			mentions = append(mentions, owner)
		}
	}
	return NewIssue{flakyTitle(flakes...), paragraphs(
		either(len(flakes) > 1, "These tests are flaky: each", "This test is flaky: it")+
			" both failed and passed in CI on the same commit.",
		"- "+strings.Join(lines, "\n- "),
		when(len(mentions) > 0, "Code owners: "+strings.Join(mentions, " ")),
	)}
}

// RefiledIssue follows an earlier one that is locked or long closed.
func RefiledIssue(earlier int, f issue.Flake) NewIssue {
	body := fmt.Sprintf("%s %s. It was tracked in #%d, which is locked or was closed long ago.",
		code(f.Test.ID), link("failed again", f.URL), earlier)
	return NewIssue{flakyTitle(f), body}
}

// ConfigProblem is the one report of a bad config file. With held, nothing more is written until it is mended.
func ConfigProblem(path string, problem config.Error, held bool) NewIssue {
	inForce := "The last good version stays in force until then, and this issue closes once the file reads."
	if held {
		inForce = "The file may ask for a dry run, so nothing else is written until then. " +
			"This issue closes once the file reads and asks for none."
	}
	return NewIssue{"flaketender cannot read its config", paragraphs(
		code(path)+when(problem.Line > 0, fmt.Sprintf(", line %d", problem.Line))+": "+code(problem.Problem),
		when(problem.Mend != "", "To mend it: "+code(problem.Mend)),
		inForce+" `flaketender config check` checks it before a push.",
	)}
}
