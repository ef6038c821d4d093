package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/internal/fetch"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/triage"
)

func isAddress(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

// triageIssue reads an issue on GitHub, and the logs that it links to.
func (w workingTree) triageIssue(ctx context.Context, address string) (bot.Triage, error) {
	thread, repo, err := fetchIssue(ctx, address)
	if err != nil {
		return bot.Triage{}, err
	}
	logs := fetch.New(fetch.Options{
		Hosts:  strings.Fields(strings.ReplaceAll(os.Getenv("LOG_HOSTS"), ",", " ")),
		WebURL: github.WebURL(os.Getenv("GITHUB_API_URL")),
	})
	links := &gather.LinkReader{
		Repo: thread.Repo, GitHub: repo, Logs: logs, Config: w.config, Log: slog.New(slog.DiscardHandler),
	}
	return bot.Preview(ctx, thread, gather.Local{Project: w.project, Config: w.config, Links: links}), nil
}

func fetchIssue(ctx context.Context, address string) (triage.Thread, *github.Repo, error) {
	at, ok := triage.ParseIssueURL(address)
	if !ok {
		return triage.Thread{}, nil, fmt.Errorf(
			"%s is not an issue's address, which looks like https://github.com/OWNER/REPO/issues/1", address)
	}
	// The token goes only where the environment says, never to a host taken from the address.
	api := os.Getenv("GITHUB_API_URL")
	if api == "" && !strings.EqualFold(strings.TrimPrefix(at.Host, "www."), "github.com") {
		return triage.Thread{}, nil, fmt.Errorf(
			"%s is not github.com; set GITHUB_API_URL, such as https://%[1]s/api/v3", at.Host)
	}
	client, err := github.NewClient(github.Options{APIURL: cmp.Or(api, github.DefaultAPIURL)}, os.Getenv("GITHUB_TOKEN"))
	if err != nil {
		return triage.Thread{}, nil, err
	}
	repo := client.Repo(at.Owner + "/" + at.Name)
	thread, err := fetchThread(ctx, repo, at)
	return thread, repo, err
}

func fetchThread(ctx context.Context, repo *github.Repo, at triage.IssueURL) (triage.Thread, error) {
	live, err := repo.Issue(ctx, at.Number)
	if errors.Is(err, github.ErrNotFound) {
		err = fmt.Errorf("%w; check the address, and for a private repository GITHUB_TOKEN", err)
	}
	var comments []github.Comment
	if live.Comments > 0 {
		comments, err = repo.Comments(ctx, at.Number)
	}
	return gather.Thread(at.Owner+"/"+at.Name, live, comments), err
}
