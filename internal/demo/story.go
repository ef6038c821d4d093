package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/templates"
)

// _shop is a Go project with two flaky tests, _fix mends it, and _later adds two
// more. The test in _courier fails only when provoked. The go tool passes over such folders.
//
//go:embed _shop _fix _later _courier
var sources embed.FS

// The people, named for their roles.
const (
	reporter   = "reporter"
	maintainer = "maintainer"
)

// maxQuietDays is how long the story waits for a lift. Three days are due.
const maxQuietDays = 30

// story is two flaky tests' way from report to close, under the default config.
type story struct {
	*Demo
	repo           *sandbox.Repo
	price, receipt *sandbox.Issue
}

// Story plays the built-in story. It fails if the bot does not do its part.
func (d *Demo) Story(ctx context.Context) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the demo runs real Go tests, and go is not on PATH; " +
			"install it from https://go.dev/dl, or give a thread file, which needs no Go")
	}
	files, err := sourceFiles("_shop")
	if err != nil {
		return err
	}
	files["go.mod"] = "module example.com/shop\n\ngo 1.20\n"
	files["CODEOWNERS"] = "* @" + maintainer + "\n"
	files[sweepWorkflow()] = templates.Workflow(templates.WorkflowOptions{})
	s := story{Demo: d}
	if s.repo, err = d.createRepo(ctx, "shop", files, map[string]string{maintainer: "write"}); err != nil {
		return err
	}
	for n, chapter := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"A report, and a sweep that finds the cause", s.reportPrice},
		{"The seed decides, so a maintainer asks for a pin", s.pin},
		{"A second report, of a test that no seed decides", s.reportReceipt},
		{"It keeps failing builds, so the bot offers a quarantine", s.quarantine},
		{"A fix, which the bot does not take on trust", s.fix},
		{"Quiet days pass, and the stopgaps can come off", s.awaitLifts},
		{"The close", s.lift},
		{"A test that fails only when provoked", s.provoke},
	} {
		d.tell(Event{Kind: Chapter, Text: fmt.Sprintf("%d. %s", n+1, chapter.title)})
		if err := chapter.play(ctx); err != nil {
			return fmt.Errorf("the demo stopped in part %d: %w", n+1, err)
		}
	}
	return nil
}

func sweepWorkflow() string { return ".github/workflows/" + config.Default().Sweep.Workflow }

func sourceFiles(folder string) (map[string]string, error) {
	entries, err := sources.ReadDir(folder)
	files := map[string]string{}
	for _, entry := range entries {
		text, readErr := fs.ReadFile(sources, path.Join(folder, entry.Name()))
		files[entry.Name()], err = string(text), errors.Join(err, readErr)
	}
	return files, err
}

// report opens an issue with the log of a real failure.
func (d *Demo) report(
	ctx context.Context, repo *sandbox.Repo, test, title, words string,
) (issue *sandbox.Issue, err error) {
	log, err := d.failingLog(ctx, repo, test)
	if err != nil {
		return nil, err
	}
	if err := d.act(ctx, func() { issue = repo.OpenIssue(reporter, title, words+"\n\n```\n"+log+"```\n") }); err != nil {
		return nil, err
	}
	if len(issue.State().Labels) == 0 || statusComment(issue) == "" {
		return nil, missed("label the report and comment on it")
	}
	return issue, nil
}

func (s *story) reportPrice(ctx context.Context) (err error) {
	s.price, err = s.report(ctx, s.repo, "TestPrice", "TestPrice is flaky", "It failed for me on main, and then passed.")
	return err
}

func (s *story) pin(ctx context.Context) error {
	if err := s.act(ctx, func() { s.price.Comment(maintainer, "/flaky pin") }); err != nil {
		return err
	}
	return s.mergeBotPull(ctx, s.repo, "pin")
}

func (s *story) reportReceipt(ctx context.Context) (err error) {
	s.receipt, err = s.report(ctx, s.repo, "TestReceipt", "TestReceipt fails now and then",
		"A re-run is enough to turn it green.")
	return err
}

func (s *story) quarantine(ctx context.Context) error {
	if err := s.buildUntilFailures(ctx, s.repo, config.Default().Remedies.AfterBuilds); err != nil {
		return err
	}
	return s.mergeBotPull(ctx, s.repo, "quarantine")
}

func (s *story) fix(ctx context.Context) error {
	files, err := sourceFiles("_fix")
	if err != nil {
		return err
	}
	var pull *sandbox.Pull
	body := fmt.Sprintf("Refs #%d and #%d.", s.price.Number, s.receipt.Number)
	if err := s.act(ctx, func() {
		pull = s.repo.OpenPull(sandbox.PullOptions{
			By: maintainer, Title: "Fix the cents, and sort receipts", Body: body, Branch: "fix", Files: files,
		})
	}); err != nil {
		return err
	}
	return s.merge(ctx, pull)
}

func (s *story) awaitLifts(ctx context.Context) error {
	for range maxQuietDays {
		if err := s.wait(ctx, day); err != nil {
			return err
		}
		if s.botPull(s.repo, "unpin") != nil && s.botPull(s.repo, "unquarantine") != nil {
			return nil
		}
	}
	return missed(fmt.Sprintf("offer to lift both stopgaps within %d days", maxQuietDays))
}

func (s *story) lift(ctx context.Context) error {
	for _, change := range []string{"unpin", "unquarantine"} {
		if err := s.mergeBotPull(ctx, s.repo, change); err != nil {
			return err
		}
	}
	for _, issue := range []*sandbox.Issue{s.price, s.receipt} {
		if state := issue.State(); state.Open || !strings.Contains(statusComment(issue), "Fixed by") {
			return missed(fmt.Sprintf("close #%d as fixed", issue.Number))
		}
	}
	return nil
}

// botPull returns the open pull request in which the bot makes a change, such as "pin".
func (d *Demo) botPull(repo *sandbox.Repo, change string) *sandbox.Pull {
	pulls := repo.Pulls()
	n := slices.IndexFunc(pulls, func(p *sandbox.Pull) bool {
		state := p.State()
		return state.Open && strings.HasPrefix(state.Branch, "flaketender/"+change+"-")
	})
	if n < 0 {
		return nil
	}
	return pulls[n]
}

func (d *Demo) mergeBotPull(ctx context.Context, repo *sandbox.Repo, change string) error {
	pull := d.botPull(repo, change)
	if pull == nil {
		return missed("open a pull request to " + change + " the test")
	}
	return d.merge(ctx, pull)
}

func (d *Demo) merge(ctx context.Context, pull *sandbox.Pull) error {
	var refused error
	err := d.act(ctx, func() { _, refused = pull.Merge(maintainer) })
	return errors.Join(refused, err)
}

func missed(part string) error {
	return fmt.Errorf("the bot did not %s; that is a bug in flaketender, so please report it with this output", part)
}
