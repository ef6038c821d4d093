package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/store"
)

func (a *app) dbCommand() *cobra.Command {
	return commandGroup("db", "Back up or move the server's database, and retry jobs that were set aside",
		a.dbBackupCommand(), a.dbCopyCommand(), a.dbJobsCommand(), a.dbRetryCommand())
}

// withStore runs a command on the server's database, which may be in use.
func withStore(run func(cmd *cobra.Command, s *store.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		url := config.DatabaseURL(os.Getenv)
		if err := store.Exists(url); err != nil {
			return err
		}
		s, err := store.Open(cmd.Context(), url, store.Options{})
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, s, args), s.Close())
	}
}

func (a *app) dbBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Write a consistent copy of the SQLite database, even while the server runs",
		Args:  wantArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := store.Backup(cmd.Context(), config.DatabaseURL(os.Getenv), args[0]); err != nil {
				return err
			}
			return a.print(cmd, map[string]string{"file": args[0]}, "Wrote "+args[0]+".\n")
		},
	}
}

func (a *app) dbCopyCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "copy POSTGRES_URL",
		Short:             "Copy the SQLite database, with its unfinished jobs, into an empty Postgres database",
		Args:              wantArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withStore(func(cmd *cobra.Command, source *store.Store, args []string) error {
			if !store.IsPostgres(args[0]) {
				return errors.New("the target must be a postgres:// URL; `flaketender db backup` copies to a file")
			}
			target, err := store.Open(cmd.Context(), args[0], store.Options{})
			if err != nil {
				return fmt.Errorf("the target: %w", err)
			}
			copied, err := source.CopyTo(cmd.Context(), target)
			if err := errors.Join(err, target.Close()); err != nil {
				return err
			}
			if copied.Live {
				cmd.PrintErrln("flaketender: a server is using the SQLite file, and what it stores from now on is not in the copy")
			}
			var rows int64
			for _, n := range copied.Rows {
				rows += n
			}
			counts := fmt.Sprintf("Copied. Tables: %d, rows: %d, queued jobs: %d.\n", len(copied.Rows), rows, copied.Jobs)
			return a.print(cmd, copied, counts+"Now set DATABASE_URL to the Postgres URL.\n")
		}),
	}
}

func (a *app) dbJobsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "jobs",
		Short: "Count the queue's jobs, and list those that were set aside",
		Args:  wantArgs(0),
		RunE: withStore(func(cmd *cobra.Command, s *store.Store, _ []string) error {
			depth, err := s.QueueDepth(cmd.Context())
			if err != nil {
				return err
			}
			failed, err := s.FailedJobs(cmd.Context())
			if err != nil {
				return err
			}
			var text strings.Builder
			fmt.Fprintf(&text, "%d ready, %d running, %d waiting, %d set aside\n",
				depth.Ready, depth.Running, depth.Waiting, depth.Failed)
			for _, f := range failed {
				cause, _, _ := strings.Cut(f.Error, "\n")
				fmt.Fprintf(&text, "\n%s  %s  %s\n    %s\n", f.ID, f.FailedAt.Format(time.RFC3339), f.Job, cause)
			}
			return a.print(cmd, struct {
				store.Depth
				SetAside []store.FailedJob `json:"set_aside"`
			}{depth, append([]store.FailedJob{}, failed...)}, text.String())
		}),
	}
}

func (a *app) dbRetryCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "retry {ID... | --all}",
		Short:             "Put jobs that were set aside back in the queue",
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return errors.New("give either ids from `flaketender db jobs`, or --all")
			}
			return nil
		},
		RunE: withStore(func(cmd *cobra.Command, s *store.Store, ids []string) error {
			if all {
				failed, err := s.FailedJobs(cmd.Context())
				if err != nil {
					return err
				}
				for _, f := range failed {
					ids = append(ids, f.ID)
				}
			}
			if err := s.RetryJobs(cmd.Context(), ids...); err != nil {
				return fmt.Errorf("%w; see `flaketender db jobs`", err)
			}
			return a.print(cmd, map[string]int{"retried": len(ids)}, fmt.Sprintf("Jobs put back in the queue: %d.\n", len(ids)))
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "retry every job that is set aside")
	return cmd
}
