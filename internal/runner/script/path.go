package script

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// Pattern compiles a regular expression on first use, which keeps start-up quick.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	absolute = Pattern(`^(?:/|[A-Za-z]:/|\.\./|~/)`)
	// workspace matches where CI services and containers put a checkout.
	workspace = Pattern(`^(?:[A-Za-z]:)?(?:` +
		`.*/(?:runner/work|_work|__w)/[^/]+/[^/]+|/a/[^/]+/[^/]+|.*/vsts/work/\d+/s|` + // GitHub Actions, Azure
		`.*/travis/build/[^/]+/[^/]+|/builds/[^/]+/[^/]+|.*/circleci/[^/]+|` + // Travis, GitLab, CircleCI
		`.*/buildkite[^/]*/builds/[^/]+/[^/]+/[^/]+|.*/[bB]uildAgent/work/[^/]+|.*\.runfiles/[^/]+|` +
		`/github/workspace|.*jenkins[^/]*/workspace/[^/]+|/workspaces/[^/]+|/usr/src/app|.*/(?:site|dist)-packages` +
		`)/`)
	testFolder = Pattern(`/(?:tests?|testing|spec)/`)
)

// Slashed writes a logged path with forward slashes, and without "." or inner "..".
func Slashed(file string) string {
	if file == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(file, `\`, "/"))
}

// Relative guesses a logged path's place in the repository: it drops a CI
// workspace, or else all before the first folder of tests. What is left is
// still a suffix of the path, so it can be looked up in a tree.
func Relative(file string) string {
	file = Slashed(file)
	if !absolute().MatchString(file) {
		return file
	}
	if at := workspace().FindStringIndex(file); at != nil {
		return file[at[1]:]
	}
	if at := testFolder().FindStringIndex(file); at != nil {
		return file[at[0]+1:]
	}
	return path.Base(file)
}
