package sandbox

import (
	"maps"
	"slices"
	"time"
)

// admin is the person behind changes to installations and repositories.
const admin = "admin"

// Installation is the App on one organization.
type Installation struct {
	ID      int64
	Account string

	s           *Sandbox
	created     time.Time
	permissions map[string]string
	repos       []*Repo
	suspended   time.Time
	removed     bool
	quota       quota
}

// Install installs the App on an organization, with any of its existing repositories.
func (s *Sandbox) Install(organization string, repos ...*Repo) *Installation {
	defer s.lock()()
	return s.install(organization, repos)
}

func (s *Sandbox) install(organization string, repos []*Repo) *Installation {
	s.organization(organization)
	in := &Installation{
		ID: s.nextID(), Account: organization, s: s, created: s.now(), permissions: maps.Clone(s.app.Permissions),
	}
	s.installations = append(s.installations, in)
	for _, r := range repos {
		in.cover(r)
	}
	in.announce("created")
	return in
}

// Installations lists the installations that have not been removed.
func (s *Sandbox) Installations() []*Installation {
	defer s.lock()()
	return slices.Clone(s.installations)
}

func (in *Installation) cover(r *Repo) {
	if r.owner != in.Account || r.installation != nil {
		misuse("%s cannot join the installation on %s", r.fullName(), in.Account)
	}
	r.installation, in.repos = in, append(in.repos, r)
}

// CreateRepo creates a repository that the installation covers.
func (in *Installation) CreateRepo(name string, o RepoOptions) *Repo {
	r := in.s.CreateRepo(in.Account+"/"+name, o)
	in.Add(r)
	return r
}

// Add lets the App into one more of the organization's repositories.
func (in *Installation) Add(r *Repo) {
	defer in.s.lock()()
	in.cover(r)
	in.announceRepos("added", []*Repo{r}, nil)
}

// Remove shuts the App out of a repository.
func (in *Installation) Remove(r *Repo) {
	defer in.s.lock()()
	r.installation, in.repos = nil, slices.DeleteFunc(in.repos, func(other *Repo) bool { return other == r })
	in.announceRepos("removed", nil, []*Repo{r})
}

// SetPermission changes what the installation has approved: "read", "write", or "" for nothing.
func (in *Installation) SetPermission(name, level string) {
	defer in.s.lock()()
	if in.permissions[name] = level; level == "" {
		delete(in.permissions, name)
	}
}

// Suspend blocks the installation's API calls and webhooks.
func (in *Installation) Suspend() {
	defer in.s.lock()()
	in.suspended = in.s.now()
	in.announce("suspend")
}

// Unsuspend undoes Suspend.
func (in *Installation) Unsuspend() {
	defer in.s.lock()()
	in.suspended = time.Time{}
	in.announce("unsuspend")
}

// Uninstall removes the App from the organization.
func (in *Installation) Uninstall() {
	defer in.s.lock()()
	in.announce("deleted")
	for _, r := range in.repos {
		r.installation = nil
	}
	in.removed, in.repos = true, nil
	in.s.installations = slices.DeleteFunc(in.s.installations, func(other *Installation) bool { return other == in })
}

func (in *Installation) may(permission, level string) bool {
	return in.permissions[permission] == level || in.permissions[permission] == write
}
