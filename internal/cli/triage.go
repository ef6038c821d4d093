package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/triage"
)

func (a *app) triageCommand() *cobra.Command {
	var repo string
	cmd := &cobra.Command{
		Use:   "triage [--repo DIR] FILE|URL|-",
		Short: "Show the labels and the comment that an issue would get",
		Long: "Show the labels and the comment that an issue would get. Nothing is written.\n\n" +
			"FILE is the output of `gh issue view N --json title,body,comments`, or text with the title on its\n" +
			"first line and [login] lines between comments, or a log. URL is an issue's address, read with\n" +
			"GITHUB_TOKEN and GITHUB_API_URL. Only for a URL are links followed: to the repository's Actions\n" +
			"runs, to attachments, and to logs on the hosts in LOG_HOSTS.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one thread: a file, an issue's URL, or - for standard input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.triage(cmd, args[0], repo) },
	}
	cmd.Flags().StringVar(&repo, "repo", "", "a checkout whose config to use and in which to look the tests up")
	return cmd
}

func (a *app) triage(cmd *cobra.Command, source, repo string) error {
	// The working folder is no guess: a thread is as often another project's.
	w := workingTree{config: config.Default(), project: config.Default().Project(nil)}
	if repo != "" {
		sayFlawsIn(cmd, repo, configFiles)
		var err error
		if w, err = openWorkingTree(repo); err != nil {
			return err
		}
		w = w.asInCI(cmd)
	}
	result, err := w.triage(cmd, source)
	if err != nil {
		return err
	}
	if result.Unsure {
		return a.print(cmd, result, "Perhaps a flaky-test report, so it is left for a maintainer. "+result.Reason+"\n")
	}
	if !result.Flaky {
		return a.print(cmd, result, "Not a flaky-test report. "+result.Reason+"\n")
	}
	comment := strings.TrimSpace(result.Comment)
	if strings.HasPrefix(comment, triage.Marker) {
		_, comment, _ = strings.Cut(comment, "-->")
	}
	labels := cmp.Or(strings.Join(result.Labels, ", "), "none")
	text := fmt.Sprintf("A flaky-test report. %s\nLabels: %s\n\n%s\n", result.Reason, labels, strings.TrimSpace(comment))
	return a.print(cmd, result, text)
}

func (w workingTree) triage(cmd *cobra.Command, source string) (bot.Triage, error) {
	if isAddress(source) {
		return w.triageIssue(cmd.Context(), source)
	}
	thread, err := loadThread(cmd, source)
	if err != nil {
		return bot.Triage{}, err
	}
	return bot.Preview(cmd.Context(), thread, gather.Local{Project: w.project, Config: w.config}), nil
}

// loadThread reads a thread from a file, an issue's address or standard input.
func loadThread(cmd *cobra.Command, source string) (triage.Thread, error) {
	if isAddress(source) {
		thread, _, err := fetchIssue(cmd.Context(), source)
		return thread, err
	}
	if _, err := os.Stat(source); source != "-" && errors.Is(err, fs.ErrNotExist) {
		return triage.Thread{}, fmt.Errorf("%s: no such file; give a thread's file, an issue's URL, or -", source)
	}
	return readInput(cmd, source, func(in io.Reader) (triage.Thread, error) {
		data, err := io.ReadAll(io.LimitReader(in, triage.MaxFileBytes+1))
		if err != nil {
			return triage.Thread{}, err
		}
		return triage.ParseFile(data)
	})
}
