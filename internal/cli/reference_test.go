package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flaketender/flaketender/internal/testenv"
)

const referenceIntro = `# Command line

Every command exits with 0 on success, and with 2 on an error, whose cause and mend go to standard error. ` +
	"`reproduce`, `verify`, `sweep` and `gate`" + ` exit with 1 when tests failed, and ` + "`rehearse`" +
	` when an assumption did not hold. With ` + "`--json`" +
	`, standard output is one JSON value and nothing else.

This page is the commands' own help. ` + "`go test ./internal/cli -run Reference -update`" + ` writes it again.
`

func describeCommand(page *strings.Builder, cmd *cobra.Command) {
	if cmd.HasParent() && !cmd.HasSubCommands() {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		fmt.Fprintf(page, "\n## %s\n\n%s.\n\n```text\n%s\n```\n",
			strings.TrimPrefix(cmd.CommandPath(), "flaketender "), cmd.Short, usage)
		header := "\n| Flag | Meaning |\n|---|---|\n"
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value, meaning := pflag.UnquoteUsage(f)
			if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
				meaning += " (default `" + f.DefValue + "`)"
			}
			row := "`" + strings.TrimSpace("--"+f.Name+" "+value) + "`\x00" + meaning
			fmt.Fprintf(page, "%s| %s |\n", header, strings.NewReplacer("|", `\|`, "\x00", " | ").Replace(row))
			header = ""
		})
	}
	for _, sub := range cmd.Commands() {
		describeCommand(page, sub)
	}
}

func TestReferenceMatchesTheCommands(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceIntro)
	describeCommand(&page, newRoot(nil))
	testenv.Golden(t, filepath.Join(testenv.Root(), "docs", "cli.md"), page.String())
}

var (
	documentedCommand = regexp.MustCompile("(?m)(?:^|`|\\(|')(?:flaketender|go run \\.) ([a-z][^`\n|>#)]*)")
	longFlag          = regexp.MustCompile(`\s--([a-z][a-z-]*)`)
	codeInDocs        = regexp.MustCompile("(?s)```(?:sh|groovy)\n.*?```|```.*?```|`[^`\n]+`")
)

func TestDocsUseOnlyRealCommandsAndFlags(t *testing.T) {
	root, seen := newRoot(nil), 0
	root.InitDefaultCompletionCmd()
	for _, page := range testenv.Docs(t) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, code := range codeInDocs.FindAllString(string(text), -1) {
			if strings.HasPrefix(code, "```\n") {
				continue // It is output.
			}
			for _, match := range documentedCommand.FindAllStringSubmatch(code, -1) {
				seen++
				cmd, _, err := root.Find(strings.Fields(match[1]))
				if err != nil {
					t.Errorf("%s: %q: %v", page, match[1], err)
					continue
				}
				ours, _, _ := strings.Cut(match[1], " -- ")
				for _, flag := range longFlag.FindAllStringSubmatch(ours, -1) {
					if cmd.Flag(flag[1]) == nil && flag[1] != "help" {
						t.Errorf("%s: %s has no --%s", page, cmd.CommandPath(), flag[1])
					}
				}
			}
		}
	}
	if seen == 0 {
		t.Error("the docs show no command")
	}
}

func TestTheReadmeShowsARealComment(t *testing.T) {
	var out strings.Builder
	code := Main(nil, []string{"triage", filepath.Join(testenv.Root(), "examples", "thread.txt")}, nil, &out, &out)
	if code != 0 {
		t.Fatal(out.String())
	}
	readme, err := os.ReadFile(filepath.Join(testenv.Root(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, comment, _ := strings.Cut(out.String(), "\n\n")
	quoted := strings.ReplaceAll("> "+strings.ReplaceAll(strings.TrimSpace(comment), "\n", "\n> "), "> \n", ">\n")
	if !strings.Contains(string(readme), quoted) {
		t.Errorf("the README should hold:\n%s", quoted)
	}
}
