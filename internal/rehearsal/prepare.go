package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/doctor"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/list"
)

// prepare signs in twice and vets the repository. It writes nothing.
func (p *play) prepare(ctx context.Context) (err error) {
	// A fault in the set-up would be taken for a wrong assumption.
	examined := doctor.Run(ctx,
		doctor.Options{Getenv: p.Getenv, Manifest: p.Manifest, Repos: []string{p.Repo}, Now: p.began})
	if examined.Findings = list.Filter(examined.Findings, p.stops); len(examined.Findings) > 0 {
		return fmt.Errorf("mend this first:\n%s", strings.TrimSpace(examined.String()))
	}
	if p.settings, err = config.LoadServer(p.Getenv); err != nil {
		return err
	}
	options := github.Options{
		APIURL: p.settings.GitHubAPIURL, AppID: p.settings.AppID, PrivateKey: p.settings.PrivateKey, Clock: p.Clock,
	}
	if p.app, err = github.NewApp(options); err != nil {
		return err
	}
	if p.bot, err = p.app.Login(ctx); err != nil {
		return err
	}
	installation, err := p.app.InstallationFor(ctx, p.Repo)
	if err != nil {
		return err
	}
	if installation.Permissions["workflows"] != "" {
		return errors.New("the App has the workflows permission, which would hide whether it can do without; " +
			`remove it under "Permissions & events" in the App's settings`)
	}
	client, err := github.NewClient(options, p.Token)
	if err != nil {
		return err
	}
	p.asApp, p.person = p.app.Repo(installation.ID, p.Repo), client.Repo(p.Repo).Writer()
	operator, err := client.User(ctx)
	if err == nil {
		p.operator = operator.Login
		p.repo, err = p.person.Info(ctx)
	}
	if err != nil {
		return p.refused("read the repository", err)
	}
	return p.vet(ctx)
}

// stops passes over what the rehearsal brings or checks itself, and over other accounts.
func (p *play) stops(f doctor.Finding) bool {
	if f.Check == "installation" {
		return f.Mend != "" && strings.EqualFold(f.Subject, path.Dir(p.Repo))
	}
	return f.Status == "fail" && !slices.Contains([]string{"database", "deliveries", "config", "workflow"}, f.Check)
}

// starterFile matches what GitHub offers to put in a new repository.
var starterFile = regexp.MustCompile(`(?i)^(README(\.md)?|LICENSE|\.gitignore)$`)

// vet refuses all but a new repository, or one that has seen only rehearsals.
func (p *play) vet(ctx context.Context) (err error) {
	if p.head, err = p.person.Head(ctx, p.repo.DefaultBranch); github.Absent(err) {
		return fmt.Errorf("%s has no commit, and the API cannot make the first; add a README", p.Repo)
	}
	tree, treeErr := p.person.Tree(ctx, p.head)
	branches, branchesErr := p.person.Branches(ctx)
	issues, issuesErr := p.person.IssuesSince(ctx, github.All, time.Time{})
	pulls, pullsErr := p.person.Pulls(ctx, time.Time{})
	if err := errors.Join(err, treeErr, branchesErr, issuesErr, pullsErr); err != nil {
		return p.refused("read the repository", err)
	}
	var signs []string
	note := func(isSign bool, sign string, args ...any) {
		if isSign {
			signs = append(signs, fmt.Sprintf(sign, args...))
		}
	}
	owner, name, _ := strings.Cut(p.repo.FullName, "/")
	note(list.ContainsFold([]string{gather.OrgRepo, owner}, name), "a name that makes it speak for all of %s", owner)
	for _, f := range tree.Files {
		note(!starterFile.MatchString(f.Path), "the file %s", f.Path)
	}
	for _, branch := range branches {
		note(branch != p.repo.DefaultBranch, "the branch %s", branch)
	}
	for _, i := range issues {
		note(i.State == github.Open || !strings.Contains(i.Body, signature), "issue #%d", i.Number)
	}
	for _, pull := range pulls {
		rehearsed := strings.Contains(pull.Body, signature) || pull.Author.Login == p.bot
		note(pull.State == github.Open || !rehearsed, "pull request #%d", pull.Number)
	}
	if len(signs) > 0 {
		return fmt.Errorf("%s looks like real work, since it has %s; make a new repository with only a README, "+
			"and install the App on it", p.Repo, strings.Join(list.First(signs, 3), ", "))
	}
	return nil
}

// setUp commits on top of what was vetted, so it can overwrite nothing.
func (p *play) setUp(ctx context.Context) (err error) {
	p.project = newProject(p.Source, p.RunsOn, strings.HasSuffix(p.settings.GitHubAPIURL, "/api/v3"))
	var changes []github.Change
	for name, text := range p.files {
		changes = append(changes, github.Change{Path: name, Content: []byte(text)})
	}
	if p.head, err = p.person.Push(ctx, p.repo.DefaultBranch, p.head, "Add a flaky test", changes); err != nil {
		return p.refused("commit the test and its workflow", err)
	}
	p.letServerHear(ctx)
	return nil
}
