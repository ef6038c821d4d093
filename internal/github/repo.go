package github

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// Repo is a handle on one repository. It is cheap, and safe for concurrent use.
type Repo struct {
	s           *session
	owner, name string // escaped, as go-github puts them in paths as they are
}

// Writer makes the calls that change a repository.
type Writer struct{ *Repo }

// Writer is for package effect, which knows when the App may write, and for a rehearsal's person.
func (r *Repo) Writer() Writer { return Writer{r} }

func newRepo(s *session, fullName string) *Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return &Repo{s, segment(owner), segment(name)}
}

// Sibling returns a handle on another repository, with the same credentials.
func (r *Repo) Sibling(fullName string) *Repo { return newRepo(r.s, fullName) }

// segment makes a name from outside one segment of a path, never a way up it.
func segment(name string) string {
	if name == "." || name == ".." {
		return strings.Repeat("%252E", len(name))
	}
	return url.PathEscape(name)
}

// segments is segment for a name that may hold slashes.
func segments(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = segment(part)
	}
	return strings.Join(parts, "/")
}

func (r *Repo) path(rest string) string { return "repos/" + r.owner + "/" + r.name + "/" + rest }

// Repository describes a repository. Its id outlasts a rename.
type Repository struct {
	ID            int64  `json:"id"`
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
	Private       bool   `json:"private"`
	Archived      bool   `json:"archived"`
	HTMLURL       string `json:"html_url"`
}

func toRepository(r *gh.Repository) Repository {
	return Repository{r.GetID(), r.GetFullName(), r.GetDefaultBranch(), r.GetPrivate(), r.GetArchived(), r.GetHTMLURL()}
}

// Info describes the repository, under its new name if it was renamed.
func (r *Repo) Info(ctx context.Context) (Repository, error) {
	repo, _, err := r.s.api.Repositories.Get(ctx, r.owner, r.name)
	return convertOne(repo, err, toRepository)
}

const botSuffix = "[bot]"

// User is a person or an App. A deleted account is "ghost".
type User struct {
	ID    int64
	Login string
	Bot   bool
}

func toUser(u *gh.User) User {
	login := cmp.Or(u.GetLogin(), "ghost")
	return User{u.GetID(), login, u.GetType() == "Bot" || strings.HasSuffix(login, botSuffix)}
}

// Role is what someone may do in a repository. Each includes those before it.
type Role int

// The roles. GitHub's "maintain" counts as RoleWrite.
const (
	RoleNone Role = iota
	RoleRead
	RoleTriage
	RoleWrite
	RoleAdmin
)

func (r Role) String() string { return [...]string{"none", "read", "triage", "write", "admin"}[r] }

func parseRole(name string) Role {
	if name == "maintain" {
		return RoleWrite
	}
	for role := RoleRead; role <= RoleAdmin; role++ {
		if role.String() == name {
			return role
		}
	}
	return RoleNone
}

// Role looks up someone's role. An unknown login has RoleNone.
func (r *Repo) Role(ctx context.Context, login string) (Role, error) {
	level, _, err := r.s.api.Repositories.GetPermissionLevel(ctx, r.owner, r.name, segment(login))
	if errors.Is(err, ErrNotFound) {
		return RoleNone, nil
	}
	if err != nil {
		return RoleNone, err
	}
	// "permission" shows triage as read, and "role_name" can be a custom role.
	role := max(parseRole(level.GetPermission()), parseRole(level.GetRoleName()))
	if level.GetUser().GetPermissions().GetTriage() {
		role = max(role, RoleTriage)
	}
	return role, nil
}

// Triagers lists the logins of all who have at least RoleTriage, through a team or the organisation too.
func (r *Repo) Triagers(ctx context.Context) ([]string, error) {
	options := &gh.ListCollaboratorsOptions{ListOptions: *fullPages()}
	users := r.s.api.Repositories.ListCollaboratorsIter(ctx, r.owner, r.name, options)
	logins, err := collect(users, func(u *gh.User) string {
		if rights := u.GetPermissions(); rights.GetTriage() || rights.GetPush() {
			return u.GetLogin()
		}
		return ""
	})
	return slices.DeleteFunc(logins, func(login string) bool { return login == "" }), err
}
