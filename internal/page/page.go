// Package page holds the data of each web page. The handlers fill it in, and
// templates.WritePage has the words and the layout.
package page

import (
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
)

// Page is one of this package's pages.
type Page interface{ page() }

func (Home) page()        {}
func (Repo) page()        {}
func (Test) page()        {}
func (Tokens) page()      {}
func (Refusal) page()     {}
func (Notice) page()      {}
func (Setup) page()       {}
func (SetupReview) page() {}
func (SetupDone) page()   {}

// Frame is what every page of the dashboard knows.
type Frame struct {
	// Login is who is signed in, and CSRF the secret that their forms send back.
	Login, CSRF string
	// JSON is the address of the page's data.
	JSON string
	Now  time.Time
}

// Home lists the repositories that a person can read.
type Home struct {
	Frame
	dashboard.Home
	// GitHub is the root of its web pages.
	GitHub string
}

// Repo ranks a repository's tests.
type Repo struct {
	Frame
	dashboard.Ranking
}

// Test is one test in full.
type Test struct {
	Frame
	dashboard.Report
}

// Tokens lets an admin make and revoke a repository's upload tokens.
type Tokens struct {
	Frame
	Repository dashboard.Repository
	Tokens     []dashboard.Token
	// Server is the address that CI uploads to.
	Server string
	// Secret is that of the token which was just made.
	Secret string
	// Name is what was typed, and Problem what is wrong with it.
	Name, Problem string
}

// Refusal shows an error, and leads back to the repositories.
type Refusal struct {
	Frame
	Title, Text string
}

// Notice says one thing to somebody who is not signed in.
type Notice struct {
	Topic Topic
	// Cause says what went wrong, and Address is the one that the Topic names.
	Cause, Address string
}

// Topic is what a Notice is about.
type Topic int

// The topics.
const (
	// SignIn stands in for the page at Address, and says nothing of it.
	SignIn Topic = iota
	// SignInFailed offers to try again, and then go to Address.
	SignInFailed
	// NoSignIn is for a server with no client ID. Address is its callback URL.
	NoSignIn
	// SetupLocked answers a visit without the link's token, and SetupClosed one when there is an App.
	SetupLocked
	SetupClosed
	// SetupFailed leads back to Address, if the step can be tried again.
	SetupFailed
)
