package cli

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
)

func (a *app) reconcileCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reconcile OWNER/REPO",
		Short: "Show what the bot would do to a repository's open issues",
		Long: "Show what the bot would do to a repository's open issues. Nothing is written, and no App is needed.\n\n" +
			"It reads with GITHUB_TOKEN, from GITHUB_API_URL if that is set.",
		Args: wantArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.reconcile(cmd, args[0]) },
	}
}

func (a *app) reconcile(cmd *cobra.Command, name string) error {
	api, token := strings.TrimSpace(os.Getenv("GITHUB_API_URL")), strings.TrimSpace(os.Getenv("GITHUB_TOKEN"))
	name, err := repositoryName(name, api)
	if err != nil {
		return err
	}
	if token == "" {
		return errors.New("GITHUB_TOKEN is not set; " +
			"give a token that can read the repository's issues and contents, such as that of `gh auth token`")
	}
	client, err := github.NewClient(github.Options{APIURL: api}, token)
	if err != nil {
		return fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	progress, finish := surveyBar(cmd.ErrOrStderr())
	backlog, err := bot.Survey(cmd.Context(), client.Repo(name), config.Server{GitHubAPIURL: api}, progress)
	finish()
	if err != nil {
		err = fmt.Errorf("%s: %w", name, explainSurvey(cmd, err))
		if len(backlog.Actions)+len(backlog.Unsure) == 0 {
			return err
		}
	}
	return errors.Join(a.print(cmd, backlog, describeBacklog(backlog)), err)
}

// repositoryName also takes the repository's address, if that is on the GitHub that the token goes to.
func repositoryName(given, api string) (string, error) {
	name := strings.TrimPrefix(given, github.WebURL(api)+"/")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git")
	switch {
	case regexp.MustCompile(`^[\w-]+/\.*[\w-][\w.-]*$`).MatchString(name):
		return name, nil
	case strings.Contains(name, "://"):
		return "", fmt.Errorf("%s is not on %s; set GITHUB_API_URL, such as https://HOST/api/v3", given, github.WebURL(api))
	default:
		return "", fmt.Errorf("%q is not a repository; give OWNER/REPO, such as acme/widgets", given)
	}
}

// explainSurvey gives the mend for somebody with a token, where the error's own is for an App.
func explainSurvey(cmd *cobra.Command, err error) error {
	missing, lacks := errors.AsType[*github.MissingPermission](err)
	_, unreachable := errors.AsType[net.Error](err)
	switch {
	case cmd.Context().Err() != nil:
		return errors.New("interrupted")
	case errors.Is(err, github.ErrUnauthorized):
		return errors.New("GitHub refused GITHUB_TOKEN; " +
			"check that it has not expired, and that it is for the GitHub at GITHUB_API_URL")
	case lacks:
		return fmt.Errorf("GITHUB_TOKEN lacks a permission (%s); let it read issues, pull requests, contents and Actions",
			missing.Name)
	case errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("%w; check the name, and that GITHUB_TOKEN can read the repository", err)
	case unreachable:
		return fmt.Errorf("%w; check the network and GITHUB_API_URL", err)
	default:
		return err
	}
}

// surveyBar draws on a terminal only. A bar that cannot be drawn stops nothing.
func surveyBar(w io.Writer) (progress func(done, total int), finish func()) {
	screen, ok := terminal(w)
	if !ok {
		return func(int, int) {}, func() {}
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(screen), progressbar.OptionShowCount(),
		progressbar.OptionSetDescription("Listing issues"), progressbar.OptionSetRenderBlankState(true))
	return func(done, total int) {
		if done == 0 && total > 0 {
			_ = bar.Clear()
			bar.ChangeMax(total)
			bar.Describe("Reading issues")
		}
		_ = bar.Set(done)
	}, func() { _, _ = bar.Exit(), bar.Clear() }
}

func describeBacklog(b bot.Backlog) string {
	var text strings.Builder
	issues := 0
	for n, action := range b.Actions {
		if n == 0 || action.Issue != b.Actions[n-1].Issue {
			issues++
			fmt.Fprintf(&text, "#%d %s\n", action.Issue, printable(action.Title))
		}
		fmt.Fprintf(&text, "    %-8s %s\n", action.Kind, printable(action.Reason))
	}
	if issues > 0 {
		text.WriteString("\n")
	}
	if len(b.Unsure) > 0 {
		text.WriteString("These may be about flaky tests. The bot leaves each alone until a maintainer comments /flaky:\n")
		for _, doubt := range b.Unsure {
			fmt.Fprintf(&text, "#%d %s\n    %s\n", doubt.Issue, printable(doubt.Title), doubt.Reason)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "The bot would act on %d of the %d open issues in %s. Nothing was written.\n",
		issues, b.Open, b.Repo)
	if issues > b.PerDay {
		fmt.Fprintf(&text, "Once installed, it takes %d old issues a day; close.backlog_per_day sets that.\n", b.PerDay)
	}
	if b.Unread > 0 {
		fmt.Fprintf(&text, "This list is not whole: it stopped with %d left to read.\n", b.Unread)
	}
	return text.String()
}
