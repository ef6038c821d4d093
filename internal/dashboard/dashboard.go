// Package dashboard works out what the dashboard shows. It is pure, and each
// page is one value that is either rendered or sent as JSON.
package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Repository names a repository, and says what the viewer may do there.
type Repository struct {
	FullName string `json:"full_name"`
	URL      string `json:"url"`
	Private  bool   `json:"private"`
	Archived bool   `json:"archived"`
	// Admin is true when the viewer may make and revoke upload tokens.
	Admin bool `json:"admin"`
}

// Home lists the repositories that the viewer can read.
type Home struct {
	Repositories []Overview `json:"repositories"`
}

// Overview is one repository on the home page.
type Overview struct {
	Repository
	// Known is false until the server has heard of the installation.
	Known  bool `json:"known"`
	Open   int  `json:"open_issues"`
	Closed int  `json:"closed_issues"`
}

// NewHome puts the repositories with most open issues first.
func NewHome(repositories []Overview) Home {
	sorted := append([]Overview{}, repositories...)
	slices.SortFunc(sorted, func(a, b Overview) int {
		return cmp.Or(b.Open-a.Open, b.Closed-a.Closed, compareFold(a.FullName, b.FullName))
	})
	return Home{sorted}
}

func compareFold(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

// Token describes an upload token, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero"`
}
