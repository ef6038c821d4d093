package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// runnerHint is the runner that commands name, or else the prose, or else a trace.
func runnerHint(posts []*post) string {
	spoken := ""
	for _, p := range posts {
		if i := slices.IndexFunc(p.commands, func(c shellCommand) bool { return c.runner != "" }); i >= 0 {
			return p.commands[i].runner
		}
		for _, s := range p.sentences {
			for _, t := range s.tokens {
				if spoken == "" && s.place != inUnticked {
					spoken = cmp.Or(runnerWords[t.word], runnerWords[strings.ToLower(t.text)])
				}
			}
		}
	}
	return cmp.Or(spoken, traceRunner(posts))
}

// traceRunner is the runner that the files in a stack trace point to.
func traceRunner(posts []*post) string {
	shown := func(sign string) bool {
		return slices.ContainsFunc(posts, func(p *post) bool {
			return slices.ContainsFunc(p.sections, func(s section) bool { return strings.Contains(s.text, sign) })
		})
	}
	for _, signs := range []func(kit.Thread) []string{
		func(t kit.Thread) []string { return t.TestFiles },
		func(t kit.Thread) []string { return t.LanguageSigns },
		func(t kit.Thread) []string { return t.FrameworkSigns },
	} {
		for r := range runner.All() {
			if slices.ContainsFunc(signs(r.Thread), shown) {
				return r.Name
			}
		}
	}
	return ""
}
