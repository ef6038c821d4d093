package templates

import (
	"net/url"

	"github.com/flaketender/flaketender/internal/dashboard"
)

// noticeView says one thing, such as why a request was refused.
type noticeView struct {
	dashboard.Frame
	Title, Text string
	// Command, if set, is shown to copy.
	Command string
	// Link, if set, is the way on, and Action its label.
	Link, Action string
}

func refusalView(p dashboard.RefusalPage) noticeView {
	action := either(p.Login != "", "Your repositories", "Go to the dashboard")
	return noticeView{Frame: p.Frame, Title: p.Title, Text: p.Text, Link: "/", Action: action}
}

func newNoticeView(p dashboard.NoticePage) noticeView {
	signIn := "/auth/login?next=" + url.QueryEscape(p.Address)
	return map[dashboard.Topic]noticeView{
		dashboard.SignIn: {
			Title: "Sign in to see your flaky tests",
			Text: "The dashboard shows which tests break your builds, and how close each is to a proven fix. " +
				"You see only the repositories that you can read on GitHub.",
			Link: signIn, Action: "Sign in with GitHub",
		},
		dashboard.SignInFailed: {Title: "You are not signed in", Text: p.Cause, Link: signIn, Action: "Try again"},
		dashboard.NoSignIn: {
			Title: "The dashboard needs the App's client ID and secret",
			Text: "flaketender is running, but cannot sign anybody in. " +
				"On the App's settings page on GitHub, add the callback URL " + p.Address +
				", copy the client ID and generate a client secret. Then restart the server with both set:",
			Command: "GITHUB_CLIENT_ID=...\nGITHUB_CLIENT_SECRET=...",
		},
		dashboard.SetupLocked: {
			Title: "This server is not set up yet",
			Text: "Open the setup link that the server printed when it started. " +
				"Each start prints a new one, and earlier links stop working.",
		},
		dashboard.SetupClosed: {
			Title:   "Setup is finished",
			Text:    "This server has its App, so setup is closed. To check the App and find where to install it, run:",
			Command: "flaketender doctor",
			Link:    "/", Action: "Go to the dashboard",
		},
		dashboard.SetupFailed: {Title: "Setup did not finish", Text: p.Cause, Link: p.Address, Action: "Try again"},
	}[p.Topic]
}

// permissionReason says what a permission is for.
func permissionReason(permission string) string {
	return map[string]string{
		"actions":       "Read CI logs and reports, start test runs, and re-run failed jobs",
		"contents":      "Find tests, and push flaketender/ branches",
		"issues":        "Label, comment, close and reopen",
		"metadata":      "Check who may give a command",
		"pull_requests": "Propose pinned seeds and quarantines, and their removal",
	}[permission]
}
