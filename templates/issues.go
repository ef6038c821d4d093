package templates

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/message"
)

var ownerName = regexp.MustCompile(`^@[A-Za-z0-9][A-Za-z0-9-]*(?:/[A-Za-z0-9._-]+)?$`)

func flakyTitle(flakes ...message.Flake) string {
	return clip("Flaky test: "+defuse(flakes[0].Test.Name), maxTitle) + when(len(flakes) > 1, fmt.Sprintf(" and %d more", len(flakes)-1))
}

func filedIssue(m message.FiledIssue) string {
	lines := some(m.Flakes, maxTests, func(f message.Flake) string {
		line := code(f.Test.ID) + " " + link("failed", f.URL)
		if f.Failure != nil && code(f.Failure.Message) != "" {
			line += ": " + code(f.Failure.Message)
		}
		return line
	})
	var mentions []string
	for _, owner := range m.Owners {
		if ownerName.MatchString(owner) && len(mentions) < maxListed {
			mentions = append(mentions, owner)
		}
	}
	return paragraphs(
		"CI saw a failure and a pass on the same commit.",
		"- "+strings.Join(lines, "\n- "),
		when(len(mentions) > 0, "Code owners: "+strings.Join(mentions, " ")),
	)
}

func refiledIssue(m message.RefiledIssue) string {
	return fmt.Sprintf("%s %s. It was tracked in #%d, which is locked or was closed long ago.", code(m.Flake.Test.ID), link("failed again", m.Flake.URL), m.Earlier)
}

func configProblem(m message.ConfigProblem) string {
	inForce := "The last good version stays in force until then, and this issue closes once the file reads."
	if m.DryRun {
		inForce = "The file may ask for a dry run, so nothing else is written until then. " +
			"This issue closes once the file reads and asks for none."
	}
	return paragraphs(
		code(m.Path)+when(m.Line > 0, fmt.Sprintf(", line %d", m.Line))+": "+code(m.Problem),
		when(m.Mend != "", "To mend it: "+code(m.Mend)),
		inForce+" `flaketender config check` checks it before a push.",
	)
}
