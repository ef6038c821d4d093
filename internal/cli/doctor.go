package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [OWNER/REPO...]",
		Short: "Check the App, its deliveries and its repositories, and say how to mend each fault",
		Long: `Check the credentials, database, permissions, events and recent deliveries, and
each repository's config and sweep workflow. Run it with the server's environment.

With no repository named it checks the first 20, and the current folder too if
that is a checkout. It exits with 2 if a check fails; warnings leave it at 0.`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, repos []string) error {
			for _, name := range repos {
				if err := checkRepoName(name); err != nil {
					return err
				}
			}
			manifest, err := config.ParseManifest(a.manifest)
			if err != nil {
				return err
			}
			o := doctor.Options{Getenv: os.Getenv, Manifest: manifest, Repos: repos, Now: time.Now()}
			if _, err := os.Stat(".github"); err == nil && len(repos) == 0 {
				o.Checkout = "."
				sayFlawsIn(cmd, o.Checkout, configFiles, workflowFiles)
			}
			report := doctor.Run(cmd.Context(), o)
			if err := a.print(cmd, report, report.String()); err != nil || report.Failed == 0 {
				return err
			}
			return fmt.Errorf("%d of %d checks failed; each has its mend in the output", report.Failed, len(report.Findings))
		},
	}
}

func checkRepoName(name string) error {
	if owner, repo, _ := strings.Cut(name, "/"); owner == "" || repo == "" || strings.ContainsAny(repo, "/ ") {
		return fmt.Errorf("%q is not a repository; write it as OWNER/REPO", name)
	}
	return nil
}
