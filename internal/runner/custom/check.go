package custom

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Fault is what keeps a rule of the config from working, by the key that is to blame.
type Fault struct{ Key, Problem, Mend string }

var (
	placeLike = kit.Lazy(`(?:^|[^$\\])(\{[a-z][a-z_-]{2,}\})`)
	// code matches what is left of a word without its places, if that is more than a value's separators.
	code = kit.Lazy("[\"'`;&<>]|\\$[({\\w]|\\w\\(|\\w.*\\s|\\s.*\\w")
	// interpreter matches the programs that run their first operand, or what follows a codeOption.
	interpreter = kit.Lazy(`^(?:(?:ba|da|z|k|c|tc|a|fi)?sh|python|node|bun|deno|perl|ruby|php|lua|luajit|r|rscript|` +
		`julia|elixir|tclsh|awk|sbt)[\d.]*$`)
	codeOption = kit.Lazy(`^(?:-[a-z]*[ceE]|-[pr]|--(?:eval|print|command)|eval)$`)
	// joiners run their arguments together, and hand them to a shell.
	joiners = []string{"ssh", "su", "watch", "script", "parallel", "make", "gmake", "just", "cmd", "powershell", "pwsh"}
)

const asArgument = `pass the place as an argument, as in sh -c 'run "$1"' sh {test}, or to a script of your own`

// Check finds the first fault in what a rule says of this runner. It takes the rules of other runners too.
func Check(s kit.Settings) *Fault {
	const example = "write one such as run-tests --junit {report} --name {test} {file}"
	placed := uses(s.Command, reportPlace, folderPlace)
	switch {
	case s.Runner != name && s.Report != "":
		return &Fault{"report", "only a runner that the config describes reads it", "add runner: custom, or remove the key"}
	case s.Runner != name:
		return nil
	case len(s.Command) == 0:
		return &Fault{"runner", "the runner custom needs a command", example}
	case s.Report == "" && !placed:
		return &Fault{"command", "nothing says where its JUnit report lands",
			"put {report} or {report_dir} in it, or set report to the path that it writes"}
	case !doublestar.ValidatePattern(s.Report), placed && strings.ContainsAny(s.Report, "*?[{"):
		return &Fault{"report", fmt.Sprintf("%.60q cannot name the report", s.Report),
			"write a path such as build/junit.xml; a pattern is only for a command with no place for its report"}
	}
	for i := range s.Command {
		if bad := checkWord(s.Command[:i], s.Command[i]); bad != nil {
			return bad
		}
	}
	return nil
}

func checkWord(before []string, word string) *Fault {
	for _, m := range placeLike().FindAllStringSubmatch(word, -1) {
		if !slices.Contains(places, m[1]) {
			return &Fault{"command", fmt.Sprintf("there is no place %.60s", m[1]), "use " + strings.Join(places, ", ")}
		}
	}
	first := place().FindString(word)
	assigns := func(word string) bool { return strings.Contains(strings.Split(word, "{")[0], "=") }
	launches := func(word string) bool { return program(word) == "env" || assigns(word) }
	switch {
	case first == "":
	case !assigns(word) && !slices.ContainsFunc(before, func(word string) bool { return !launches(word) }):
		return &Fault{"command", first + " would name the program", "start with the runner's own program"}
	case code().MatchString(place().ReplaceAllString(word, "")), runsAsCode(before, word):
		return &Fault{"command", first + " would be read as code, and a test's name can come from anyone", asArgument}
	}
	return nil
}

// runsAsCode reports whether the words before a test's name would have it run.
func runsAsCode(before []string, word string) bool {
	if len(before) == 0 || !kit.Contains(word, testPlace, patternPlace, suitePlace, filePlace) {
		return false
	}
	interprets := func(word string) bool { return interpreter().MatchString(program(word)) }
	before = slices.DeleteFunc(slices.Clone(before), func(word string) bool { return word == "--" })
	option, _, _ := strings.Cut(strings.Split(word, "{")[0], "=")
	first := slices.IndexFunc(before, interprets)
	switch {
	case slices.ContainsFunc(before, func(word string) bool { return slices.Contains(joiners, program(word)) }):
		return true
	case first < 0:
		return false
	case first == len(before)-1 && word != filePlace && !strings.HasPrefix(word, "-"):
		return true
	}
	return codeOption().MatchString(kit.Last(before)) || codeOption().MatchString(option)
}

func program(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(kit.CleanPath(word))), ".exe")
}
