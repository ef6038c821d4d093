package templates

import "net/url"

func signInLink(next string) string { return "/auth/login?next=" + url.QueryEscape(next) }

// SignInPage stands in for any page until the person has signed in. It says nothing of that page.
func SignInPage(next string) NoticePage {
	return NoticePage{
		Title: "Sign in to see your flaky tests",
		Text:  "The dashboard shows which tests break your builds, and how close each is to a proven fix. You see only the repositories that you can read on GitHub.",
		Link:  signInLink(next), Action: "Sign in with GitHub",
	}
}

// SignInFailedPage says why signing in did not finish.
func SignInFailedPage(why, next string) NoticePage {
	return NoticePage{Title: "You are not signed in", Text: why, Link: signInLink(next), Action: "Try again"}
}

// NoSignInPage answers for the whole dashboard when the server cannot sign anybody in.
func NoSignInPage(callback string) NoticePage {
	return NoticePage{
		Title: "The dashboard needs the App's client ID and secret",
		Text: "flaketender is running, but cannot sign anybody in. On the App's settings page on GitHub, add the callback URL " + callback +
			", copy the client ID and generate a client secret. Then restart the server with both set:",
		Command: "GITHUB_CLIENT_ID=...\nGITHUB_CLIENT_SECRET=...",
	}
}

// RefusalPage says why a request got no answer, and leads back to the repositories.
func RefusalPage(title, text string) NoticePage {
	return NoticePage{Title: title, Text: text, Link: "/", Action: "Your repositories"}
}
