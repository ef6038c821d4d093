package demo

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/templates"
)

const pytestShop = `import os
import random

from shop import price


def test_price():
    seed = int(os.environ.get("SHOP_SEED", random.randrange(10**6)))
    print(f"SHOP_SEED={seed}")
    random.seed(seed)
    assert price(random.choice([105, 150])) in ("1.05", "1.50")
`

// A trial of pytest is slow, so sweeps are started by command and few passes verify a fix.
const fewRuns = "automatic:\n  sweep: false\nclose:\n  min_passes: 5\n  min_rate: 0.5\n  risk: 0.5\n"

func TestTheSameLoopWithRealPytest(t *testing.T) {
	python := filepath.Join(testenv.Variable(t, "FLAKETENDER_TOOLS"), "python", "bin")
	t.Setenv("PATH", python+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
	pytest := testenv.Program(t, "pytest")
	d, shown := start(t)
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, err := d.createRepo(ctx, "shop", map[string]string{
		"pytest.ini":    "[pytest]\n",
		"shop.py":       "def price(cents):\n    return f'{cents // 100}.{cents % 100}'\n",
		"test_shop.py":  pytestShop,
		config.Path:     fewRuns,
		sweepWorkflow(): templates.Workflow(templates.WorkflowOptions{}),
	}, map[string]string{maintainer: "write"})
	must(err)
	// build runs the default branch under a seed that draws 105.
	build := func() (log string, green bool) {
		t.Helper()
		dir, err := d.checkout(repo, repo.Head(""))
		must(err)
		cmd := exec.CommandContext(ctx, pytest)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "SHOP_SEED=1")
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			must(err)
		}
		return string(out), err == nil
	}
	wantGreen := func(when, summary string) {
		t.Helper()
		if log, green := build(); !green || !strings.Contains(log, summary) {
			t.Fatalf("%s, want %q:\n%s", when, summary, log)
		}
	}
	log, green := build()
	if green {
		t.Fatalf("the bad seed passed:\n%s", log)
	}
	var issue *sandbox.Issue
	must(d.act(ctx, func() { issue = repo.OpenIssue(reporter, "test_price is flaky", "```\n"+log+"```\n") }))
	say := func(command string) { must(d.act(ctx, func() { issue.Comment(maintainer, command) })) }

	// The diagnosis takes 26 trials, and those that it needs to see a pass: 24 are too few once in 16 million.
	say("/flaky sweep 50")
	say("/flaky pin")
	must(d.mergeBotPull(ctx, repo, "pin"))
	wantGreen("under the pin", "1 passed")
	say("/flaky unpin")
	must(d.mergeBotPull(ctx, repo, "unpin"))
	if _, green := build(); green {
		t.Fatal("the bad seed passes without the pin")
	}
	say("/flaky quarantine")
	must(d.mergeBotPull(ctx, repo, "quarantine"))
	wantGreen("under the quarantine", "1 skipped")

	var fix *sandbox.Pull
	must(d.act(ctx, func() {
		files := map[string]string{"shop.py": "def price(cents):\n    return f'{cents // 100}.{cents % 100:02}'\n"}
		fix = repo.OpenPull(sandbox.PullOptions{
			By: maintainer, Title: "Fix the cents", Body: "Refs #1", Branch: "fix", Files: files,
		})
	}))
	must(d.merge(ctx, fix))
	say("/flaky verify")
	must(d.wait(ctx, 4*day))
	must(d.mergeBotPull(ctx, repo, "unquarantine"))
	say("/flaky verify")
	wantGreen("after the lift", "1 passed")
	if got := repo.Files("")["test_shop.py"]; got != pytestShop {
		t.Errorf("the lift left:\n%s", got)
	}
	inOrder(t, shown.String(), "SHOP_SEED=1 pytest test_shop.py::test_price",
		"the seed decides", "before the change and 0 of", "Fixed by", "closed #1 as completed")
}
