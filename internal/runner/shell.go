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
}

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
	if s.fresh {
		run = fmt.Sprintf(`for seed in $(seq %d); do echo "seed $seed"; %s || exit; done`, repeatRounds, run)
	} else if s.loop {
		run = fmt.Sprintf(`for i in $(seq %d); do %s || exit; done`, repeatRounds, run)
	}
	line := strings.Join(append(parts, run), " && ")
	if dir != "." || s.loop {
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

// powerShell keeps to what Windows PowerShell 5.1 knows, which has no &&.
func (s script) powerShell() string {
	var runs, cleanup []string
	for _, step := range s.steps {
		var statements []string
		for _, pair := range step.Env {
			name, value, _ := strings.Cut(pair, "=")
			statements = append(statements, "$env:"+name+" = "+s.powerShellString(value))
			cleanup = append(cleanup, "$env:"+name+" = $null")
		}
		runs = append(runs, strings.Join(append(statements, s.powerShellWords(step.Args)), "; "))
	}
	run := whilePassing(runs)
	if s.fresh {
		run = `"seed $seed"; ` + run
	}
	if s.loop {
		run = fmt.Sprintf("foreach ($seed in 1..%d) { %s; if ($LASTEXITCODE) { break } }", repeatRounds, run)
	}
	var parts []string
	for _, words := range s.before() {
		parts = append(parts, s.powerShellWords(words))
	}
	line := whilePassing(append(parts, run))
	if dir := s.steps[0].Dir; dir != "." {
		line = "Push-Location -LiteralPath " + s.powerShellString(dir) + "; " + line + "; Pop-Location"
	}
	slices.Sort(cleanup)
	return strings.Join(append([]string{line}, slices.Compact(cleanup)...), "; ")
}

func whilePassing(commands []string) string {
	if len(commands) == 1 {
		return commands[0]
	}
	return commands[0] + "; if (-not $LASTEXITCODE) { " + whilePassing(commands[1:]) + " }"
}

func (s script) powerShellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if i == 0 {
			word = WindowsProgram(word)
		}
		// PowerShell splits a bare -a.b or -a:b, and swallows a bare --.
		special := word == "--" || word == "" || word[0] == '-' && strings.ContainsAny(word, ".:")
		if quoted[i] = word; special || strings.Trim(word, plainCharacters+`\`) != "" || s.fresh && strings.Contains(word, roundSeed) {
			quoted[i] = s.powerShellString(word)
		}
	}
	if strings.HasPrefix(quoted[0], "'") {
		quoted[0] = "& " + quoted[0]
	}
	return strings.Join(quoted, " ")
}

func (s script) powerShellString(text string) string {
	if before, after, found := strings.Cut(text, roundSeed); found && s.fresh {
		if strings.Trim(before+after, plainCharacters) == "" {
			return `"` + before + "${seed}" + after + `"`
		}
		return "(" + script{}.powerShellString(before) + " + $seed + " + script{}.powerShellString(after) + ")"
	}
	// PowerShell takes typographic single quotes for plain ones.
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}
