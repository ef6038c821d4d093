package runner

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// repeatRounds is how often a repeat line tries: enough to see a failure rate of 0.5% 99 times in 100.
	repeatRounds = 1000
	// roundSeed stands in a command for each round's seed. Every runner takes it as it is.
	roundSeed = "86423"

	plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=+"
)

// script is commands that share a folder, each run only if the one before passed.
type script struct {
	steps []kit.Command
	// loop repeats the steps until one fails; fresh puts the round's number in the place of roundSeed.
	loop, fresh bool
	// rounds replaces repeatRounds, if it is more.
	rounds int
	// exitsOne makes any failure's exit code 1. Runners differ.
	exitsOne bool
}

// Paste writes a run as a line that exits 1 if the test fails. With rounds, it goes on until the test does or that
// many have passed, and gives each round its own seed if the spec has one.
func Paste(p kit.Project, spec kit.Spec, rounds int) (string, error) {
	s := script{loop: rounds > 0, fresh: rounds > 0 && spec.Seed.Value != "", rounds: rounds, exitsOne: true}
	if s.fresh {
		spec.Seed.Value = roundSeed
	}
	c, err := Command(p, spec)
	if err != nil {
		return "", err
	}
	s.steps = []kit.Command{c}
	return s.posix(), nil
}

// Words writes arguments as a POSIX shell reads them.
func Words(words ...string) string { return script{}.posixWords(words) }

// Line writes a command as a POSIX shell line to paste at the repository root.
func Line(c kit.Command) string { return script{steps: []kit.Command{c}}.posix() }

func (s script) before() [][]string {
	var all [][]string
	for _, step := range s.steps {
		for _, words := range step.Before {
			if !slices.ContainsFunc(all, func(seen []string) bool { return slices.Equal(seen, words) }) {
				all = append(all, words)
			}
		}
	}
	return all
}

func (s script) posix() string {
	var parts, runs []string
	dir := s.steps[0].Dir
	if dir != "." {
		parts = append(parts, "cd "+quotePOSIX(kit.Operand(dir)))
	}
	for _, words := range s.before() {
		parts = append(parts, s.posixWords(words))
	}
	for _, step := range s.steps {
		runs = append(runs, s.posixWords(slices.Concat(step.Env, step.Args)))
	}
	run := strings.Join(runs, " && ")
	if s.exitsOne {
		run += " || exit 1"
	} else if s.loop {
		run += " || exit"
	}
	if rounds := max(s.rounds, repeatRounds); s.fresh {
		run = fmt.Sprintf(`for seed in $(seq %d); do echo "seed $seed"; %s; done`, rounds, run)
	} else if s.loop {
		run = fmt.Sprintf(`for i in $(seq %d); do %s; done`, rounds, run)
	}
	line := strings.Join(append(parts, run), " && ")
	if dir != "." || s.loop || s.exitsOne {
		// The subshell keeps cd and exit from the user's own shell.
		return "(" + line + ")"
	}
	return line
}

func (s script) posixWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quotePOSIX(word)
		if before, after, found := strings.Cut(word, roundSeed); found && s.fresh {
			quoted[i] = quotePart(before) + `"$seed"` + quotePart(after)
		}
	}
	return strings.Join(quoted, " ")
}

func quotePart(part string) string {
	if part == "" {
		return ""
	}
	return quotePOSIX(part)
}

// quotePOSIX leaves the name in NAME=value and --flag=value outside the quotes.
func quotePOSIX(word string) string {
	if word != "" && word[0] != '=' && strings.Trim(word, plainCharacters+",") == "" {
		return word
	}
	name, value, found := strings.Cut(word, "=")
	if found && name != "" && strings.Trim(name, plainCharacters) == "" {
		return name + "=" + quotePOSIX(value)
	}
	quoted, err := syntax.Quote(word, syntax.LangPOSIX)
	// Single quotes also stop what only an interactive shell or zsh expands, such as ! and ^.
	if err != nil || quoted[0] != '\'' && (quoted[0] != '"' || strings.Contains(word, "!")) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}
