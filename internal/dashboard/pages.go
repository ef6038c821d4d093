package dashboard

import (
	"time"

	"github.com/flaketender/flaketender/internal/issue"
)

// Page is the data of a web page. The handlers fill it in, and templates.WritePage has the words and the layout.
type Page interface{ page() }

func (HomePage) page()        {}
func (RepoPage) page()        {}
func (TestPage) page()        {}
func (SaidPage) page()        {}
func (TokensPage) page()      {}
func (RefusalPage) page()     {}
func (NoticePage) page()      {}
func (SetupPage) page()       {}
func (SetupReviewPage) page() {}
func (SetupDonePage) page()   {}

// Frame is what every page of the dashboard knows.
type Frame struct {
	// Login is who is signed in, and CSRF the secret that their forms send back.
	Login, CSRF string
	// Address is the page's own, and JSON that of its data.
	Address, JSON string
	Now           time.Time
}

// HomePage lists the repositories that a person can read.
type HomePage struct {
	Frame
	Home
	// GitHub is the root of its web pages.
	GitHub string
}

// RepoPage ranks a repository's tests.
type RepoPage struct {
	Frame
	Ranking
}

// TestPage is one test in full.
type TestPage struct {
	Frame
	Detail
}

// SaidPage stands in for a TestPage where a visitor may see no more than the status comment says.
type SaidPage struct {
	Frame
	Repository Repository
	Issue      issue.Heading
	Entry      issue.Entry
}

// TokensPage lets an admin make and revoke a repository's upload tokens.
type TokensPage struct {
	Frame
	Repository Repository
	Tokens     []Token
	// Server is the address that CI uploads to.
	Server string
	// Secret is that of the token which was just made.
	Secret string
	// Form is new each time the page is shown, and tells a form sent twice from two forms.
	Form string
	// Name is what was typed, and Problem what is wrong with it.
	Name, Problem string
}

// RefusalPage shows an error, and leads back to the repositories.
type RefusalPage struct {
	Frame
	Title, Text string
}

// NoticePage says one thing to somebody who is not signed in.
type NoticePage struct {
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
