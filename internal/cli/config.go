package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
)

// configVerdict is what `config check --json` prints.
type configVerdict struct {
	// File is empty when the defaults apply.
	File   string        `json:"file"`
	Valid  bool          `json:"valid"`
	Error  *config.Error `json:"error,omitempty"`
	Config *config.Repo  `json:"config,omitempty"`
}

func (a *app) configCommand() *cobra.Command {
	return commandGroup("config", "Check a repository's config, or print its JSON Schema", &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check " + config.Path + ", or another file; --json gives every value in force",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.checkConfig(cmd, append(args, ".")[0]) },
	}, &cobra.Command{
		Use:   "schema",
		Short: "Print the config's JSON Schema, for editors",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), config.Schema)
			return err
		},
	})
}

// checkConfig takes a folder to mean its checkout's config, which need not exist.
func (a *app) checkConfig(cmd *cobra.Command, file string) error {
	root, err := checkoutRoot(file)
	if err != nil {
		cfg, err := config.LoadFile(file)
		return a.printConfig(cmd, file, cfg, err)
	}
	found, err := config.FindIn(root)
	if err != nil {
		return err
	}
	if found.Path == "" {
		text := fmt.Sprintf(
			"There is no %s, so the organisation's config or the defaults apply. `flaketender init` writes one.\n", config.Path)
		return a.print(cmd, configVerdict{Valid: true, Config: new(config.Default())}, text)
	}
	if found.Ignored != "" {
		cmd.PrintErrf("flaketender: %s is not read, since %s exists; keep one of the two\n", found.Ignored, found.Path)
	}
	cfg, err := config.Load(root)
	return a.printConfig(cmd, filepath.Join(root, filepath.FromSlash(found.Path)), cfg, err)
}

func (a *app) printConfig(cmd *cobra.Command, file string, cfg config.Repo, err error) error {
	sayFlawOf(cmd, file)
	switch bad, isBad := errors.AsType[*config.Error](err); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; check the path, or write a config with `flaketender init`", file)
	case isBad:
		return errors.Join(err, a.print(cmd, configVerdict{File: file, Error: bad}, ""))
	case err != nil:
		return err
	}
	return a.print(cmd, configVerdict{File: file, Valid: true, Config: &cfg}, file+" is valid.\n")
}
