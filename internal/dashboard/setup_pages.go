package dashboard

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

// SetupDonePage leads on to installing the new App.
type SetupDonePage struct {
	Slug, AppURL, CredentialsPath string
	Poll                          bool
	// NoSecret means that webhooks were asked for, but GitHub gave no secret.
	NoSecret bool
	// Overridden names variables that will hide the saved values after a restart.
	Overridden []string
}
