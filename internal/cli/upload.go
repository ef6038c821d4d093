package cli

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

// serverFlags are those of the commands that call the server from a CI job.
type serverFlags struct {
	server, token, platform string
	given                   upload.Build
}

func (f *serverFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.server, "server", "", "the server's address (default $"+upload.ServerVariable+")")
	flags.StringVar(&f.token, "token", "", "the repository's upload token (default $"+upload.TokenVariable+")")
	flags.StringVar(&f.platform, "platform", "",
		"where the tests ran, such as linux+gpu (default: from the job's name, else this system)")
	flags.StringVar(&f.given.Commit, "commit", "", "the commit that was tested (default: from CI, else git)")
	flags.StringVar(&f.given.Branch, "branch", "", "its branch (default: from CI, else git)")
	flags.StringVar(&f.given.URL, "build-url", "", "the build's page (default: from CI)")
	flags.StringVar(&f.given.Job, "job", "", "the job's name (default: from CI)")
	flags.IntVar(&f.given.PR, "pr", 0, "the pull request that was tested (default: from CI)")
	flags.BoolVar(&f.given.Fork, "fork", false, "the code came from a fork (default: from CI)")
}

// connect returns a client, and the build with the flags set over what CI says.
func (f *serverFlags) connect(cmd *cobra.Command, root string, cfg config.Repo) (*upload.Client, upload.Build, error) {
	client, err := upload.NewClient(cmp.Or(f.server, os.Getenv(upload.ServerVariable)),
		cmp.Or(f.token, os.Getenv(upload.TokenVariable)))
	if err != nil {
		return nil, upload.Build{}, err
	}
	client.OnRetry = func(err error, pause time.Duration) {
		cmd.PrintErrf("flaketender: %v; trying again in %v\n", err, pause)
	}
	found := upload.Detect(cmd.Context(), os.Getenv, root)
	build := upload.Build{
		Commit: cmp.Or(f.given.Commit, found.Commit), Branch: cmp.Or(f.given.Branch, found.Branch),
		URL: cmp.Or(f.given.URL, found.URL), Job: cmp.Or(f.given.Job, found.Job),
		PR: cmp.Or(f.given.PR, found.PR), Fork: f.given.Fork || found.Fork,
	}
	if build.Commit == "" {
		return nil, build, errors.New("neither CI nor git says which commit was tested; pass --commit")
	}
	platform := flake.DetectPlatform(build.Job, cfg.Platforms.Tags)
	if f.platform != "" {
		if platform, err = cfg.Platform(f.platform); err != nil {
			return nil, build, fmt.Errorf("--platform: %w", err)
		}
	}
	build.Platform = flake.NewPlatform(cmp.Or(platform.OS(), sweep.Machine("").OS()), platform.Tags()...)
	return client, build, nil
}

func (a *app) uploadCommand() *cobra.Command {
	var flags serverFlags
	cmd := &cobra.Command{
		Use:   "upload FILE...",
		Short: "Send test results to the server from any CI",
		Long: `Send JUnit XML, go test -json output, logs or a sweep's report to the server.
FILE may be a folder, a glob with **, or - for standard input. The commit, branch and
build come from Jenkins, Buildkite, CircleCI, GitLab or Actions variables, else from git.
The same upload twice counts once.`,
		Example: `  flaketender upload 'build/**/TEST-*.xml'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the reports to upload, as in `flaketender upload junit.xml`")
			}
			return a.upload(cmd, &flags, args)
		},
	}
	flags.addTo(cmd)
	return cmd
}

func (a *app) upload(cmd *cobra.Command, flags *serverFlags, patterns []string) error {
	root, err := checkoutRoot(".")
	if err != nil {
		return err
	}
	sayFlawsIn(cmd, root, configFiles)
	cfg, err := config.Load(root)
	if err != nil {
		// The results matter more than the platform tags that the config would add.
		cmd.PrintErrf("flaketender: using the default config: %v\n", err)
		cfg = config.Default()
	}
	client, build, err := flags.connect(cmd, root, cfg)
	if err != nil {
		return err
	}
	// A file, not memory, holds the body: it can be large, and a retry reads it again.
	body, err := os.CreateTemp("", "flaketender-upload-")
	if err != nil {
		return err
	}
	defer os.Remove(body.Name())
	defer body.Close()
	if err := packResults(cmd, body, patterns); err != nil {
		return err
	}
	size, err := body.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if size == 0 {
		return fmt.Errorf("%s: %w", inputLabel(patterns[0]), runner.Reading{Format: runner.Empty}.Err())
	}
	if build.Branch == "" {
		cmd.PrintErrln("flaketender: the branch is unknown, and passes count only on the default branch; pass --branch")
	}
	receipt, err := client.Send(cmd.Context(), build, io.NewSectionReader(body, 0, size))
	if err != nil {
		return err
	}
	return a.print(cmd, receipt, describeReceipt(receipt, build))
}

// packResults writes one file as it is, or the text of several as one zip.
func packResults(cmd *cobra.Command, w io.Writer, patterns []string) (err error) {
	files := patterns
	if !slices.Equal(patterns, []string{"-"}) {
		if files, err = upload.Files(patterns); err != nil {
			return err
		}
	}
	if len(files) == 1 {
		return withBytes(cmd, files[0], func(file io.Reader) error {
			// It is read as the server will read it, to say here what is wrong with its bytes.
			return eachText(cmd, inputLabel(files[0]), io.TeeReader(file, w), func(in input) error {
				_, err := io.Copy(io.Discard, in)
				return err
			})
		})
	}
	packed := zip.NewWriter(w)
	for _, file := range files {
		if err := eachInput(cmd, file, func(in input) error {
			name := path.Join(filepath.Base(file), in.entry)
			if strings.EqualFold(path.Ext(name), ".gz") {
				name = name[:len(name)-len(".gz")]
			}
			part, err := packed.Create(name)
			if err == nil {
				_, err = io.Copy(part, in)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return packed.Close()
}

func describeReceipt(r upload.Receipt, build upload.Build) string {
	text := fmt.Sprintf("Uploaded %d cases for %.12s on %s: %d passed, %d failed, %d skipped, %d flaky.\n",
		r.Cases, build.Commit, build.Platform, r.Passed, r.Failed, r.Skipped, r.Flaky)
	if r.Duplicate {
		text = "The server already has these results, and counted nothing again.\n"
	}
	return text + strings.Join(slices.Concat(r.Problems, []string{""}), "\n")
}
