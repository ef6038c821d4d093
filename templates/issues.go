package templates

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// Flake is a test that CI saw both fail and pass.
type Flake struct {
	Test    flake.Test
	Failure *flake.Failure
	// URL is the build that failed.
	URL string
}

var ownerName = regexp.MustCompile(`^@[A-Za-z0-9][A-Za-z0-9-]*(?:/[A-Za-z0-9._-]+)?$`)

func flakyTitle(tests []flake.Test) string {
	return clip("Flaky test: "+defuse(tests[0].Name), maxTitle) + when(len(tests) > 1, fmt.Sprintf(" and %d more", len(tests)-1))
}

// FiledIssue is the issue for flakes with one cause. It is the one place where owners are mentioned.
func FiledIssue(flakes []Flake, owners []string) (title, body string) {
	var tests []flake.Test
	for _, f := range flakes {
		tests = append(tests, f.Test)
	}
	lines := some(flakes, maxTests, func(f Flake) string {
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
	return flakyTitle(tests), paragraphs(
		"CI saw a failure and a pass on the same commit.",
		"- "+strings.Join(lines, "\n- "),
		when(len(mentions) > 0, "Code owners: "+strings.Join(mentions, " ")),
	) + "\n"
}

// RefiledIssue follows an issue that is locked or long closed.
func RefiledIssue(earlier int, f Flake) (title, body string) {
	return flakyTitle([]flake.Test{f.Test}),
		fmt.Sprintf("%s %s. It was tracked in #%d, which is locked or was closed long ago.\n", code(f.Test.ID), link("failed again", f.URL), earlier)
}

// ConfigProblem is the one report of a bad config file.
func ConfigProblem(path string, line int, problem, mend string, hasLastGood bool) (title, body string) {
	inForce := "The defaults apply"
	if hasLastGood {
		inForce = "The last good version stays in force"
	}
	return "flaketender cannot read its config", paragraphs(
		code(path)+when(line > 0, fmt.Sprintf(", line %d", line))+": "+code(problem),
		when(mend != "", "To mend it: "+code(mend)),
		inForce+" until then, and this issue closes once the file reads. `flaketender config check` checks it before a push.",
	) + "\n"
}
