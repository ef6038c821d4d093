package templates

// SetupChoices are the answers on the first page of setup.
type SetupChoices struct {
	// Organization is empty for a personal account.
	Organization string
	// Enterprise is the address of an Enterprise Server; empty for github.com.
	Enterprise string
	Poll       bool
	PublicURL  string
	// Shared lets other accounts install the App.
	Shared bool
}

// SetupPage asks where the App should live, and how it hears of events.
type SetupPage struct {
	SetupChoices
	Token string
	// FixedGitHub and FixedPublicURL mark what the environment has settled.
	FixedGitHub, FixedPublicURL bool
	// Problems holds a sentence for each wrong answer, by its field's name.
	Problems map[string]string
}

func (SetupPage) file() string { return "setup.html" }

// SetupReviewPage shows what will be registered, and posts it to GitHub.
type SetupReviewPage struct {
	SetupChoices
	Token       string
	GitHub      string
	Permissions map[string]string
	Events      []string
	// Action and Manifest are the form's address and its one field.
	Action, Manifest string
}

func (SetupReviewPage) file() string { return "setup_review.html" }

// Reason says what a permission is for.
func (SetupReviewPage) Reason(permission string) string {
	return map[string]string{
		"actions":       "Read CI logs and reports, start sweeps, and re-run failed jobs",
		"contents":      "Find tests, and push flaketender/ branches",
		"issues":        "Label, comment, close and reopen",
		"metadata":      "Check who may give a command",
		"pull_requests": "Propose pins and quarantines, and their removal",
	}[permission]
}

// SetupDonePage leads on to installing the new App.
type SetupDonePage struct {
	Slug, AppURL, CredentialsPath string
	Poll                          bool
	// NoSecret means that webhooks were asked for, but GitHub gave no secret.
	NoSecret bool
	// Overridden names variables that will hide the saved values after a restart.
	Overridden []string
}

func (SetupDonePage) file() string { return "setup_done.html" }

// SetupLockedPage answers a visit to setup without the link's token.
func SetupLockedPage() NoticePage {
	return NoticePage{
		Title: "This server is not set up yet",
		Text:  "Open the setup link that the server printed when it started. Each start prints a new one, and earlier links stop working.",
	}
}

// SetupClosedPage answers a visit to setup once there is an App.
func SetupClosedPage() NoticePage {
	return NoticePage{
		Title:   "Setup is finished",
		Text:    "This server has its App, so setup is closed. To check the App and find where to install it, run:",
		Command: "flaketender doctor",
		Link:    "/", Action: "Go to the dashboard",
	}
}

// SetupFailedPage says why the last step failed, and leads back to try it again.
func SetupFailedPage(cause error, retry string) NoticePage {
	return NoticePage{Title: "Setup did not finish", Text: cause.Error(), Link: retry, Action: "Try again"}
}
