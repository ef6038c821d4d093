package testjob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

var (
	shellName    = kit.Lazy(`^(?:(?:ba|da|a|k|z)?sh|pwsh|powershell|cmd)$`)
	scriptOption = kit.Lazy(`^(?:-[a-z]*c|-Command|/[cC])$`)
	// chores holds the commands that neither run tests nor check anything.
	chores = strings.Fields(": true exit return break continue echo printf cat tail tee set export unset trap cd " +
		"pushd popd mkdir rm mv cp kill sleep")
)

// Steps returns in order what a command would start, through the repository's scripts and recipes.
func Steps(p kit.Project, args []string, dir string) []runner.Step {
	// No variable is read, since a step may be printed and they hold secrets.
	f := follower{Project: p, value: func(string) string { return shell.Unknown }, followed: map[string]bool{}}
	return f.steps(shell.Call{Words: args, Dir: dir})
}

func (f *follower) steps(c shell.Call) (steps []runner.Step) {
	if slices.Contains(chores, c.Words[0]) {
		return nil
	}
	r, isRunner := started(c)
	var inner []shell.Call
	if id := fmt.Sprint(c.Dir, c.Words); !isRunner && !f.followed[id] && len(f.followed) <= maxFollowed {
		f.followed[id], inner = true, f.inside(c)
	}
	for _, call := range inner {
		call.Looped, call.Handles = call.Looped || c.Looped, call.Handles || c.Handles
		steps = append(steps, f.steps(call)...)
	}
	if len(inner) > 0 {
		return steps
	}
	return []runner.Step{{
		Text: shown(strings.Join(c.Words, " ")), Tests: (isRunner || soundsLikeTests(c)) && !skipsTests(c),
		Runner: r.runner, Looped: c.Looped, Handles: c.Handles,
	}}
}

// inside returns the calls that one stands for: those of its tasks, or of a script that it gives a shell.
func (f *follower) inside(c shell.Call) (calls []shell.Call) {
	for _, t := range f.tasks(c) {
		calls = slices.Concat(calls, t.calls, t.post)
	}
	inShell := false
	for i := 0; i < len(c.Words)-1 && len(calls) == 0; i++ {
		if inShell && scriptOption().MatchString(c.Words[i]) {
			return shell.Read(c.Words[i+1], c.After(i+2), f.value.variable)
		}
		inShell = inShell || shellName().MatchString(c.After(i).Program())
	}
	return calls
}
