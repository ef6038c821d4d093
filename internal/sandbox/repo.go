package sandbox

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

// Levels of permissions, which are also roles.
const (
	read  = "read"
	write = "write"
)

// Repo is a repository.
type Repo struct {
	ID            int64
	DefaultBranch string

	s            *Sandbox
	owner, name  string
	private      bool
	internal     bool
	issuesOff    bool
	archived     bool
	pullsOff     bool
	parent       *Repo // of a fork
	created      time.Time
	installation *Installation
	rendered     json.RawMessage // dropped when a field above changes

	roles      map[string]string
	labels     []*label
	issues     []*Issue // in order of number
	lastNumber int
	comments   map[int64]*Comment
	git        *gitstore.Store // shared with forks
	branches   map[string]*gitstore.Commit
	runs       []*Run
}

// RepoOptions describe a new repository.
type RepoOptions struct {
	Private       bool
	DefaultBranch string            // default "main"
	Files         map[string]string // of the first commit; with none, the repository is empty
	Roles         map[string]string // as for SetRole, by login
	Labels        []string
}

// SwitchOffPulls makes the listing of pull requests give 404, as that setting does.
func (r *Repo) SwitchOffPulls() {
	defer r.s.lock()()
	r.pullsOff = true
}

// SwitchOffIssues changes that setting in the repository's description.
func (r *Repo) SwitchOffIssues() {
	defer r.s.lock()()
	r.issuesOff, r.rendered = true, nil
}

// SetVisibility makes the repository public, private or internal. No webhook tells of it, as if that were lost.
func (r *Repo) SetVisibility(visibility string) {
	defer r.s.lock()()
	r.private, r.internal, r.rendered = visibility != "public", visibility == "internal", nil
}

// CreateRepo creates OWNER/NAME outside any installation.
func (s *Sandbox) CreateRepo(fullName string, o RepoOptions) *Repo {
	defer s.lock()()
	r := s.createRepo(fullName, o)
	s.organization(r.owner)
	if len(o.Files) > 0 {
		r.push(Push{By: admin, Message: "Initial commit", Files: o.Files})
	}
	return r
}

func (s *Sandbox) createRepo(fullName string, o RepoOptions) *Repo {
	owner, name, ok := strings.Cut(fullName, "/")
	if old := s.repos[strings.ToLower(fullName)]; !ok || old != nil && strings.EqualFold(old.fullName(), fullName) {
		misuse("%q is taken, or is not OWNER/NAME", fullName)
	}
	r := &Repo{
		ID: s.nextID(), DefaultBranch: cmp.Or(o.DefaultBranch, "main"), s: s, owner: owner, name: name,
		private: o.Private, created: s.now(), roles: map[string]string{admin: "admin"}, comments: map[int64]*Comment{},
		git: gitstore.New(), branches: map[string]*gitstore.Commit{},
	}
	for login, role := range o.Roles {
		r.roles[strings.ToLower(login)] = role
	}
	for _, name := range o.Labels {
		r.label(name)
	}
	s.repos[strings.ToLower(fullName)], s.reposByID[r.ID] = r, r
	return r
}

// Repo finds a repository by a name that it has or had, or returns nil.
func (s *Sandbox) Repo(fullName string) *Repo {
	defer s.lock()()
	return s.repos[strings.ToLower(fullName)]
}

// Fork copies the repository's branches to a person's account.
func (r *Repo) Fork(login string) *Repo {
	defer r.s.lock()()
	fork := r.s.createRepo(login+"/"+r.name,
		RepoOptions{Private: r.private, DefaultBranch: r.DefaultBranch, Roles: map[string]string{login: "admin"}})
	fork.parent, fork.git, fork.branches = r, r.git, maps.Clone(r.branches)
	return fork
}

// FullName returns the present OWNER/NAME.
func (r *Repo) FullName() string {
	defer r.s.lock()()
	return r.fullName()
}

func (r *Repo) fullName() string { return r.owner + "/" + r.name }
func (r *Repo) apiURL() string   { return r.s.api + "/repos/" + r.fullName() }
func (r *Repo) htmlURL() string  { return r.s.web + "/" + r.fullName() }

// SetRole makes someone a collaborator: read, triage, write, maintain or admin.
// Any other name is a custom role based on triage, and "" removes them.
func (r *Repo) SetRole(login, role string) {
	defer r.s.lock()()
	r.roles[strings.ToLower(login)] = role
}

func (r *Repo) role(login string) string {
	if role := r.roles[strings.ToLower(login)]; role != "" || r.private {
		return role
	}
	return read
}

// Rename renames the repository. The old name redirects.
func (r *Repo) Rename(name string) {
	defer r.s.lock()()
	var changes wireChanges
	changes.Repository.Name.From = r.name
	r.name, r.rendered = name, nil
	r.s.repos[strings.ToLower(r.fullName())] = r
	r.announce("repository", "renamed", admin, func(e *wireEvent) { e.Changes = &changes })
}

// Archive makes the repository read-only.
func (r *Repo) Archive() { r.setArchived(true, "archived") }

// Unarchive undoes Archive.
func (r *Repo) Unarchive() { r.setArchived(false, "unarchived") }

func (r *Repo) setArchived(archived bool, action string) {
	defer r.s.lock()()
	r.archived, r.rendered = archived, nil
	r.announce("repository", action, admin, func(*wireEvent) {})
}

type label struct {
	id   int64
	name string
}

func named(name string) func(*label) bool {
	return func(l *label) bool { return strings.EqualFold(l.name, name) }
}

// label finds a label in any letter case, or creates it.
func (r *Repo) label(name string) *label {
	if i := slices.IndexFunc(r.labels, named(name)); i >= 0 {
		return r.labels[i]
	}
	l := &label{r.s.nextID(), name}
	r.labels = append(r.labels, l)
	return l
}

func labelNames(labels []*label) []string {
	var names []string
	for _, l := range labels {
		names = append(names, l.name)
	}
	return names
}
