package runner

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// SafeInBatch reports whether a test's name may pass through cmd.exe, which
// reads the arguments of launchers such as gradlew.bat and npx.cmd once more.
func SafeInBatch(t flake.Test) bool {
	return !strings.ContainsAny(strings.Join(untrusted(t), ""), `&|<>%"`)
}

// WindowsProgram returns the Windows form of a launcher.
func WindowsProgram(program string) string {
	if path.Base(program) == "python3" {
		program = strings.TrimSuffix(program, "3")
	}
	program += ProgramCalled(path.Base(program)).WindowsSuffix
	return strings.ReplaceAll(program, "/", `\`)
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
	parts := list.Map(s.before(), s.powerShellWords)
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
		seeded := s.fresh && strings.Contains(word, roundSeed)
		if quoted[i] = word; special || seeded || strings.Trim(word, plainCharacters+`\`) != "" {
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
