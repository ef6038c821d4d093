package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/store"
)

func (a *app) tokenCommand() *cobra.Command {
	return commandGroup("token", "Make, list and revoke the tokens with which other CI systems upload results",
		a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
}

// withStoredRepo runs a command on the repository that its first argument names.
func withStoredRepo(
	run func(cmd *cobra.Command, s *store.Store, repo store.Repo, rest []string) error,
) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, s *store.Store, args []string) error {
		if err := checkRepoName(args[0]); err != nil {
			return err
		}
		repo, found, err := s.RepoNamed(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if !found {
			return fmt.Errorf("the server does not know %s; check the name, and install the App there while the server runs",
				args[0])
		}
		return run(cmd, s, repo, args[1:])
	})
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:               "create OWNER/REPO",
		Short:             "Make a token for one repository, and print it this once",
		Args:              wantArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withStoredRepo(func(cmd *cobra.Command, s *store.Store, repo store.Repo, _ []string) error {
			token, secret, err := s.CreateToken(cmd.Context(), repo.ID, name)
			if err != nil {
				return err
			}
			// Only the secret goes to standard output, so that it can be piped.
			cmd.PrintErrf("Made token %s for %s. Give it to your CI as FLAKETENDER_TOKEN; it is not shown again.\n",
				token.ID, repo.FullName)
			return a.print(cmd, struct {
				store.Token
				Secret string `json:"token"`
			}{token, secret}, secret+"\n")
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "what the token is for, such as jenkins")
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list OWNER/REPO",
		Short:             "List a repository's tokens, without their secrets",
		Args:              wantArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withStoredRepo(func(cmd *cobra.Command, s *store.Store, repo store.Repo, _ []string) error {
			tokens, err := s.Tokens(cmd.Context(), repo.ID)
			if err != nil {
				return err
			}
			if len(tokens) == 0 {
				return a.print(cmd, []store.Token{}, repo.FullName+" has no tokens.\n")
			}
			var text strings.Builder
			table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ID\tCREATED\tLAST USED\tNAME")
			for _, t := range tokens {
				used := "never"
				if !t.UsedAt.IsZero() {
					used = t.UsedAt.Format(time.DateOnly)
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%q\n", t.ID, t.CreatedAt.Format(time.DateOnly), used, t.Name)
			}
			if err := table.Flush(); err != nil {
				return err
			}
			return a.print(cmd, tokens, text.String())
		}),
	}
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke OWNER/REPO ID",
		Short:             "Stop a token from working, at once",
		Args:              wantArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withStoredRepo(func(cmd *cobra.Command, s *store.Store, repo store.Repo, rest []string) error {
			id := rest[0]
			revoked, err := s.RevokeToken(cmd.Context(), repo.ID, id)
			if err != nil {
				return err
			}
			if !revoked {
				// Not quoted, in case it is the secret.
				return fmt.Errorf("%s has no token with that id; see `flaketender token list %[1]s`", repo.FullName)
			}
			return a.print(cmd, map[string]string{"revoked": id}, "Revoked "+id+".\n")
		}),
	}
}
