package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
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
			"GITHUB_TOKEN and GITHUB_API_URL.",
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
		var err error
		if w, err = openWorkingTree(repo); err != nil {
			return err
		}
	}
	thread, err := loadThread(cmd, source)
	if err != nil {
		return err
	}
	result := bot.Preview(thread, w.project, w.config)
	if !result.Flaky {
		return a.print(cmd, result, "Not a flaky-test report. "+result.Reason+"\n")
	}
	comment := strings.TrimSpace(result.Comment)
	if strings.HasPrefix(comment, triage.Marker) {
		_, comment, _ = strings.Cut(comment, "-->")
	}
	labels := cmp.Or(strings.Join(result.Labels, ", "), "none")
	return a.print(cmd, result, fmt.Sprintf("A flaky-test report. %s\nLabels: %s\n\n%s\n", result.Reason, labels, strings.TrimSpace(comment)))
}

// loadThread reads a thread from a file, an issue's address or standard input.
func loadThread(cmd *cobra.Command, source string) (triage.Thread, error) {
	if strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://") {
		return fetchThread(cmd.Context(), source)
	}
	in, name := cmd.InOrStdin(), "standard input"
	if source != "-" {
		file, err := os.Open(source)
		if err != nil {
			return triage.Thread{}, fmt.Errorf("%w; give a thread's file, an issue's URL, or -", err)
		}
		defer file.Close()
		in, name = file, source
	}
	data, err := io.ReadAll(io.LimitReader(in, triage.MaxFileBytes+1))
	if err != nil {
		return triage.Thread{}, fmt.Errorf("%w; give a thread's file, an issue's URL, or -", err)
	}
	thread, err := triage.ParseFile(data)
	if err != nil {
		return thread, fmt.Errorf("%s: %w", name, err)
	}
	return thread, nil
}

func fetchThread(ctx context.Context, address string) (triage.Thread, error) {
	at, ok := triage.ParseIssueURL(address)
	if !ok {
		return triage.Thread{}, fmt.Errorf("%s is not an issue's address, which looks like https://github.com/OWNER/REPO/issues/1", address)
	}
	// The token goes only where the environment says, never to a host taken from the address.
	api := os.Getenv("GITHUB_API_URL")
	if api == "" && !strings.EqualFold(strings.TrimPrefix(at.Host, "www."), "github.com") {
		return triage.Thread{}, fmt.Errorf("%s is not github.com; set GITHUB_API_URL, such as https://%[1]s/api/v3", at.Host)
	}
	client, err := github.NewClient(github.Options{APIURL: cmp.Or(api, "https://api.github.com")}, os.Getenv("GITHUB_TOKEN"))
	if err != nil {
		return triage.Thread{}, err
	}
	thread := triage.Thread{Repo: at.Owner + "/" + at.Name}
	repo := client.Repo(thread.Repo)
	issue, err := repo.Issue(ctx, at.Number)
	if errors.Is(err, github.ErrNotFound) {
		return thread, fmt.Errorf("%w; check the address, and for a private repository GITHUB_TOKEN", err)
	} else if err != nil {
		return thread, err
	}
	thread.Title, thread.Labels = issue.Title, issue.Labels
	thread.Posts = []triage.Post{{Author: issue.Author.Login, Body: issue.Body, Time: issue.CreatedAt}}
	if issue.Comments == 0 {
		return thread, nil
	}
	comments, err := repo.Comments(ctx, at.Number)
	for _, c := range comments {
		thread.Posts = append(thread.Posts, triage.Post{Author: c.Author.Login, Body: c.Body, Time: c.CreatedAt})
	}
	return thread, err
}
