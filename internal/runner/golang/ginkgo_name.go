package golang

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func ginkgoSeed(value string, all bool) flake.Seed {
	if all {
		return flake.Seed{Value: value, By: randomizeAll}
	}
	return flake.Seed{Value: value}
}

// newSpec reads a spec's text, in which Ginkgo tags the node that failed. It
// drops closing tags, since a log does not show whether they are text or labels.
func newSpec(text string) flake.Test {
	text = strings.TrimSpace(text)
	test := flake.Test{Runner: ginkgoName}
	if at := specNode().FindStringIndex(text); at != nil {
		before, after := text[:at[0]], text[at[1]:]
		if before != "" && strings.Contains(text[at[0]:at[1]], "[It]") {
			test.Suite, text = []string{before}, after
		} else {
			text = strings.TrimSpace(before + " " + after)
		}
	}
	test.Name = withoutLabels(text)
	return test
}

func withoutLabels(text string) string {
	if !strings.HasSuffix(text, "]") {
		return text
	}
	return cmp.Or(specLabels().ReplaceAllString(text, ""), text)
}

func specID(t flake.Test) string { return strings.Join(kit.Titles(t), " ") }

func parseSpec(name string) (flake.Test, bool) {
	return newSpec(name), strings.Contains(name, "[It] ")
}

func specFromCase(c junit.Case) (flake.Test, bool) {
	_, signed := c.Properties["SuiteSucceeded"]
	return newSpec(c.Name), signed || strings.HasPrefix(c.Name, "[It] ")
}
