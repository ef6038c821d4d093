package testjob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

var (
	// Actions reads names in any letter case. All of github, or a key that is computed, includes its token.
	secretRead = kit.Lazy(`(?i)(?:^|[^\w.'-])(secrets(?:\s*\.\s*[\w*-]+|\s*\[[^\]]*\])?` +
		`|github(?:\s*\.\s*(?:[\w-]+|\*)|\s*\[[^\]]*\])?)(?:$|[^\w-])`)
	harmlessOfGitHub = kit.Lazy(`(?i)^github\s*(?:\.\s*|\[\s*')([\w-]+)(?:'\s*\])?$`)
	quoted           = kit.Lazy(`(\[\s*)?'[^']*'`)
)

// secretsIn names the secrets that a value reads, or that are written out in it.
func secretsIn(value any) (names []string) {
	// Words in a string are not code, unless they are a key.
	code := quoted().ReplaceAllStringFunc(expressions(value), func(literal string) string {
		if literal[0] == '[' {
			return literal
		}
		return "''"
	})
	for rest := code; ; {
		at := secretRead().FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		name := rest[at[2]:at[3]]
		if key := harmlessOfGitHub().FindStringSubmatch(name); key == nil || strings.EqualFold(key[1], "token") {
			names = append(names, name)
		}
		rest = rest[at[3]:]
	}
	if written := fmt.Sprint(value); redact.Name(written) != written {
		names = append(names, "a secret that is written out")
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// testVariables drops secrets, which set-up may need but tests seldom do.
func (a *adapter) testVariables(env yaml.MapSlice) yaml.MapSlice {
	return slices.DeleteFunc(a.usable(env), func(item yaml.MapItem) bool {
		secret := secretsIn(item.Value) != nil
		if secret {
			a.note("Left out the secret %v, since a failing test's output is quoted on its issue.", item.Key)
		}
		return secret
	})
}

// announceSecrets notes each secret in what was copied. It looks at the finished Job, so no route can pass it by.
func (j *Job) announceSecrets() {
	announce := func(where string, value any) {
		if names := secretsIn(value); names != nil {
			j.note("Copied %s in %s. Take it out unless sweeps need it: a test that can read it may print it.",
				strings.Join(names, " and "), where)
		}
	}
	announce("the matrix", j.Matrix)
	announce("the container", j.Container)
	for _, service := range j.Services {
		announce(fmt.Sprint("the service ", service.Key), service.Value)
	}
	announce("the checkout", j.Checkout)
	for _, step := range j.Steps {
		announce(fmt.Sprintf("the step %q", labelOf(step)), step)
	}
	announce("the test step", []any{j.Shell, j.Prelude, j.Env, j.TestEnv})
}

var setting = kit.Lazy(`([A-Za-z_]\w*)["']?\s*[:=]`)

// SecretVariables names the variables that a checkout's workflows set from secrets, in env or in a script.
func SecretVariables(tree kit.Tree) (names []string) {
	// What cannot be read leaves the variables to be judged by their names.
	files, _ := tree.Files()
	for _, file := range slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isWorkflow(file) }) {
		data, _ := tree.Read(file)
		for line := range strings.Lines(textfile.Decode(data)) {
			if !strings.Contains(line, "${{") || secretsIn(line) == nil {
				continue
			}
			for _, match := range setting().FindAllStringSubmatch(line, -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}
