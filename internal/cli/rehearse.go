package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/rehearsal"
	"github.com/flaketender/flaketender/internal/release"
)

func (a *app) rehearseCommand() *cobra.Command {
	o := rehearsal.Options{Getenv: os.Getenv, Clock: time.Now, Sleep: sleep}
	var confirmed, source string
	cmd := &cobra.Command{
		Use:   "rehearse OWNER/REPO",
		Short: "Play one issue's life on a scratch repository, and say which assumptions about GitHub held",
		Long: `Play a report, commands, two test runs in Actions, two pull requests and a close against your App and
its running server. Then clean up, and say which of the bot's assumptions about GitHub held.

Run it with the server's environment, and your own token in GITHUB_TOKEN: the bot ignores its own events.
The repository must hold only a README, and have the App installed. Closed issues and pull requests,
commits and finished runs stay in it. It exits with 1 if an assumption did not hold.`,
		Args:              wantArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.Repo, err = repositoryName(args[0], strings.TrimSpace(os.Getenv("GITHUB_API_URL"))); err != nil {
				return err
			}
			if err := a.prepareRehearsal(cmd, &o, source); err != nil {
				return err
			}
			if err := confirm(cmd, o.Repo, confirmed); err != nil {
				return err
			}
			return a.rehearse(cmd, o)
		},
	}
	cmd.Flags().StringVar(&confirmed, "confirm", "", "the `OWNER/REPO` again, in place of typing it when asked")
	cmd.Flags().StringVar(&source, "source", "", "where the workflow gets flaketender, as for init")
	cmd.Flags().StringVar(&o.RunsOn, "runs-on", config.Default().Sweep.RunsOn["linux"], "the label of a Linux runner")
	cmd.Flags().DurationVar(&o.Wait, "wait", 20*time.Minute, "how long to wait for a run in Actions, or for anything else")
	return cmd
}

func (a *app) prepareRehearsal(cmd *cobra.Command, o *rehearsal.Options, source string) (err error) {
	switch o.Token = strings.TrimSpace(os.Getenv("GITHUB_TOKEN")); {
	case o.Token == "":
		return errors.New("GITHUB_TOKEN is not set; give your own token, such as that of `gh auth token`")
	case o.Wait <= 0:
		return errors.New("--wait must be more than 0, such as 20m")
	case strings.TrimSpace(o.RunsOn) == "":
		return errors.New("--runs-on is empty; give a runner's label, such as ubuntu-latest")
	}
	if o.Source, err = release.Parse(source); err != nil {
		return fmt.Errorf("--source: %w", err)
	}
	remark := func(text string) {
		if !a.json {
			fmt.Fprintln(cmd.ErrOrStderr(), text)
		}
	}
	var pinned initResult
	o.Source = pinned.pin(cmd.Context(), o.Source)
	for _, note := range pinned.Notes {
		remark("Note: " + note)
	}
	o.OnCheck = func(name string) { remark("... " + name) }
	o.Manifest, err = config.ParseManifest(a.manifest)
	return err
}

func (a *app) rehearse(cmd *cobra.Command, o rehearsal.Options) error {
	report, err := rehearsal.Run(cmd.Context(), o)
	if len(report.Checks) == 0 {
		return err
	}
	if len(report.Left) > 0 {
		err = errors.Join(err, fmt.Errorf("the clean-up is not whole; remove what the output lists, or delete %s", o.Repo))
	}
	err = errors.Join(err, a.print(cmd, report, report.String()))
	if err == nil && len(report.With(rehearsal.Broken)) > 0 {
		return errTestsFailed
	}
	return err
}

// confirm has the repository named a second time: by the flag, or else at a terminal.
func confirm(cmd *cobra.Command, repo, again string) error {
	if in, ok := cmd.InOrStdin().(*os.File); again == "" && ok && term.IsTerminal(int(in.Fd())) {
		fmt.Fprintf(cmd.ErrOrStderr(), "This commits to %s as you, opens issues and pull requests there, "+
			"and uses Actions minutes.\nType its name to go on: ", repo)
		typed := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(in).ReadString('\n') // An input that ends confirms nothing.
			typed <- line
		}()
		select {
		case again = <-typed:
		case <-cmd.Context().Done():
		}
	}
	if !strings.EqualFold(strings.TrimSpace(again), repo) {
		return fmt.Errorf("not confirmed, so nothing was written; type %s when asked, or add --confirm %[1]s", repo)
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
