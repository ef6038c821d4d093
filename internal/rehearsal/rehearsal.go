// Package rehearsal plays one issue's life on a scratch repository, against a real App and its
// running server, and says which of the bot's assumptions about GitHub held.
package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	lookEvery = 5 * time.Second
	// forGitHub is how long GitHub gets to show a write, and forBot how long the bot gets to act on what it has heard.
	forGitHub, forBot = time.Minute, 3 * time.Minute
	// hearing is how long the server is left to take in a change that it does not answer.
	hearing = 15 * time.Second
)

// Options describe a rehearsal.
type Options struct {
	// Getenv gives the server's environment.
	Getenv   func(string) string
	Manifest config.Manifest
	// Repo is OWNER/NAME, and Token that of a person who may write to it.
	Repo, Token string
	Source      release.Source
	RunsOn      string
	// Wait is how long a run in Actions may take. No other wait is longer.
	Wait time.Duration
	// OnCheck hears of each check as it begins.
	OnCheck func(name string)
	Clock   clock.Clock
	Sleep   func(context.Context, time.Duration)
}

// play is a rehearsal under way. The person writes, and the App's own token reads:
// what is checked is what GitHub shows to the bot.
type play struct {
	Options
	project
	settings config.Server
	app      *github.App
	asApp    *github.Repo
	person   github.Writer
	// bot and operator are logins.
	bot, operator string
	repo          github.Repository
	began         time.Time

	// head is the default branch's commit, as the rehearsal last left it.
	head          string
	issue, double github.Issue
	fix           github.Pull
	status, asked github.Comment
	run           github.Run
	job           github.Job
	report        sweep.Report
	botBranch     string
}

// Run plays the rehearsal and tidies up. With an error and no checks in the report, it has written nothing.
func Run(ctx context.Context, o Options) (Report, error) {
	p := &play{Options: o, began: o.Clock()}
	report := Report{Repo: o.Repo, Checks: []Result{}, Left: []string{}}
	if err := p.prepare(ctx); err != nil {
		return report, cmp.Or(context.Cause(ctx), err)
	}
	err := p.setUp(ctx)
	held := map[string]bool{"": true}
	for _, c := range p.checks() {
		result := Result{Name: c.name, Assumption: c.assumes, Status: NotReached}
		if err == nil && held[c.after] {
			o.OnCheck(c.name)
			switch err = p.carryOut(ctx, c); {
			case err == nil:
				result.Status, held[c.name] = Held, true
			case disproves(err):
				result.Status, result.Seen, result.Breaks, err = Broken, err.Error(), c.breaks, nil
			}
		}
		report.Checks = append(report.Checks, result)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	o.OnCheck("clean-up")
	report.Left = p.cleanUp(context.WithoutCancel(ctx))
	return report, err
}

func (p *play) carryOut(ctx context.Context, c check) error {
	if c.act != nil {
		if err := c.act(ctx); err != nil {
			return p.refused("play the step "+c.name, err)
		}
	}
	deadline := p.Clock().Add(min(c.patience, p.Wait))
	for {
		err := c.look(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			return nil
		case p.Clock().Before(deadline):
			p.Sleep(ctx, min(lookEvery, p.Wait))
		case disproves(err):
			return err
		default:
			return fmt.Errorf("%s could not be checked: %w; check the network and GitHub's status, and run it again",
				c.name, err)
		}
	}
}

// letServerHear waits for something that leaves no trace on GitHub.
func (p *play) letServerHear(ctx context.Context) {
	p.Sleep(ctx, min(hearing+p.settings.PollInterval, p.Wait))
}

// seenError is what was seen in place of what was assumed.
type seenError string

func (e seenError) Error() string { return string(e) }

// unless says what was seen, unless the look-up failed or found what was assumed.
func unless(holds bool, lookUp error, seen string, args ...any) error {
	if holds || lookUp != nil {
		return lookUp
	}
	return seenError(fmt.Sprintf(seen, args...))
}

// disproves is false of an outage or a rate limit, which shows nothing either way.
func disproves(err error) bool {
	_, seen := errors.AsType[seenError](err)
	return seen || github.Refused(err) || github.Absent(err)
}

// refused explains a failed call of the person's. It hides the error's type, as that disproves nothing about the App.
func (p *play) refused(what string, err error) error {
	return fmt.Errorf("could not %s: %s; check that GITHUB_TOKEN is a person's, that it may write the contents, "+
		"workflows, issues, pull requests and Actions of %s (for gh: `gh auth refresh -s workflow`), "+
		"and that no rule there bars a push or a squash merge", what, forPerson(err), p.Repo)
}

// forPerson leaves out a mend that is for an App.
func forPerson(err error) string {
	if _, lacks := errors.AsType[*github.MissingPermission](err); lacks {
		return "GITHUB_TOKEN lacks a permission"
	}
	return err.Error()
}
