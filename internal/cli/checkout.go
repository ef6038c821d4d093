package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// workingTree is the checkout that a command acts on.
type workingTree struct {
	root string
	// here is the working folder's place in it, with a final slash, or "".
	here    string
	config  config.Repo
	project kit.Project
}

func openWorkingTree(dir string) (workingTree, error) {
	w := workingTree{root: dir}
	if dir == "" {
		w.root, w.here = enclosingRepository()
	}
	if info, err := os.Stat(w.root); err != nil || !info.IsDir() {
		return w, fmt.Errorf("%s is not a folder; give the checkout with --repo", w.root)
	}
	var err error
	w.config, err = config.Load(w.root)
	w.project = w.config.Project(kit.DirTree(w.root))
	return w, err
}

// enclosingRepository finds the root from a folder inside. A folder with a
// config of its own, or one that git knows nothing of, is its own root.
func enclosingRepository() (root, here string) {
	if own, err := config.FindIn("."); err == nil && own.Path != "" {
		return ".", ""
	}
	ctx := context.Background()
	here, err := git.Ask(ctx, ".", "rev-parse", "--show-prefix")
	if err != nil || here == "" || !git.Tracks(ctx, ".") {
		return ".", ""
	}
	top, err := git.Ask(ctx, ".", "rev-parse", "--show-toplevel")
	if err != nil {
		return ".", ""
	}
	return filepath.FromSlash(top), here
}

// origin is what the place of a report, and of the working folder, say of where its tests ran.
func (w workingTree) origin(report, entry string) runner.Origin {
	// The folders above the checkout are named for other reasons.
	label := filepath.Base(report)
	root, rootErr := filepath.Abs(w.root)
	file, fileErr := filepath.Abs(report)
	if inside, err := filepath.Rel(root, file); errors.Join(rootErr, fileErr, err) == nil && filepath.IsLocal(inside) {
		label = inside
	}
	return runner.Origin{Dir: w.here, Labels: []string{entry, label}}
}

// fromHere reads a path in a typed name as a shell would, if the working folder has such a file.
func (w workingTree) fromHere(name string) string {
	if file := runner.Parse(name, "").File; file != "" && w.here != "" && w.project.Has(w.here+file) {
		return strings.Replace(name, file, w.here+file, 1)
	}
	return name
}

func addRepoFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "repo", "", "the checkout (default: the one around the working folder)")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		root := *dir
		if root == "" {
			root, _ = enclosingRepository()
		}
		sayFlawsIn(cmd, root, configFiles, gateFiles)
	}
}

// testFlags pick one test in a checkout.
type testFlags struct{ repo, name, runner string }

func (f *testFlags) addTo(cmd *cobra.Command) {
	addRepoFlag(cmd, &f.repo)
	cmd.Flags().StringVar(&f.name, "test", "", "the test's id, or any name that picks out one test")
	cmd.Flags().StringVar(&f.runner, "runner", "", "the test runner (default: work it out)")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("%q belongs to no flag; name the test with --test, in quotes if it has spaces", args[0])
		}
		return nil
	}
}

// find looks the test up. With runner.ErrNotFound, it is the likeliest reading of the name.
func (f *testFlags) find(w workingTree) (flake.Test, error) {
	if strings.TrimSpace(f.name) == "" {
		return flake.Test{}, errors.New("name the test with --test")
	}
	test, err := runner.Find(w.project, w.fromHere(f.name), strings.ToLower(f.runner))
	if ambiguous, ok := errors.AsType[*runner.Ambiguous](err); ok {
		nearby := slices.DeleteFunc(slices.Clone(ambiguous.Tests), func(t flake.Test) bool {
			return !strings.HasPrefix(t.File, w.here)
		})
		if len(nearby) == 1 {
			return nearby[0], nil
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", f.name, err)
	}
	if errors.Is(err, runner.ErrNotFound) {
		err = fmt.Errorf("%w; check the name, or give the id that `flaketender results` prints", err)
	}
	return test, err
}

// seedFlags are seeds and what sets them.
type seedFlags struct {
	values []string
	by     string
}

func (f *seedFlags) addTo(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar(&f.values, "seed", nil, usage)
	cmd.Flags().StringVar(&f.by, "seed-by", "",
		"the variable that sets the seed, such as MXNET_TEST_SEED (default: the config's, else the runner's own flag)")
}

// seeds also takes NAME=value, as logs print it.
func (f *seedFlags) seeds() ([]flake.Seed, error) {
	var seeds []flake.Seed
	for _, value := range f.values {
		seed := flake.Seed{Value: value, By: f.by}
		if name, rest, found := strings.Cut(value, "="); found {
			seed = flake.Seed{Value: rest, By: name}
		}
		if seed.Value == "" {
			return nil, errors.New("--seed is empty; give a decimal or hex number")
		}
		if err := runner.CheckSeed(seed); err != nil {
			return nil, err
		}
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

// checkoutRoot returns the top of the git checkout that holds dir, or dir itself outside one.
func checkoutRoot(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder; name the repository's checkout", dir)
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at, nil
		}
	}
	return dir, nil
}
