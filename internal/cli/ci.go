package cli

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/testjob"
)

// asInCI starts tests as the checkout's test job does, unless the config says how. Nobody has approved those rules,
// so they yield to this machine: its variables stand, and a command that it lacks, or that installs, is not used.
func (w workingTree) asInCI(cmd *cobra.Command) workingTree {
	if len(w.config.Paths) > 0 {
		return w
	}
	found, _ := testjob.Find(w.project.Tree, "") // Workflows that cannot be read give no rules.
	for _, rule := range found.Rules() {
		if testjob.Installs(rule) || !w.canStart(rule) {
			continue
		}
		maps.DeleteFunc(rule.Env, func(name, _ string) bool { return os.Getenv(name) != "" })
		w.config.Paths = append(w.config.Paths, rule)
		if words := strings.Join(list.NonEmpty([]string{rule.Command, rule.Args}), " "); words != "" {
			cmd.PrintErrf("As in the job %q: %q. A rule under paths in the config overrules that.\n", found.Job.Name, words)
		}
	}
	w.project = w.config.Project(w.project.Tree)
	return w
}

func (w workingTree) canStart(rule config.PathRule) bool {
	program, _, _ := strings.Cut(rule.Command, " ")
	if strings.Contains(program, "/") {
		program = filepath.Join(w.root, rule.Dir) + string(filepath.Separator) + program
	}
	_, err := exec.LookPath(program)
	return program == "" || err == nil
}
