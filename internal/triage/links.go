package triage

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	maxURLBytes     = 2000
	maxLinksPerPost = 50
)

// cutURL returns the address that starts text, without the punctuation around it.
func cutURL(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune("<>\"'`|)]\\", r)
	})
	if end >= 0 {
		text = text[:end]
	}
	return strings.TrimRight(text, ".,;:!?*(")
}

// addresses returns the distinct web addresses in text.
func addresses(text string) []string {
	var found []string
	for range 4 * maxLinksPerPost {
		i := strings.Index(text, "http")
		if i < 0 || len(found) == maxLinksPerPost {
			break
		}
		address := cutURL(text[i:])
		text = text[i+len(address):]
		if strings.Contains(address, "://") && len(address) <= maxURLBytes && !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	return found
}

var (
	actionsPath = kit.Lazy(`^/([^/]+/[^/]+)/(?:actions/runs/(\d+)(?:/attempts/(\d+))?(?:/jobs?/(\d+))?|runs/(\d+))`)
	// The groups are the root, the job with its folders, the branch and the build.
	blueOceanPath = kit.Lazy(`^(.*)/blue/organizations/[^/]+/([^/]+)/detail/([^/]+)/(\d+)`)
	// A matrix job's axes, such as os=linux, stand before or after the build.
	classicPath = kit.Lazy(`^(.*/job/[^/]+(?:/[^/]*=[^/]*)?/\d+(?:/[^/]*=[^/]*)?)(?:/|$)`)
	buildPath   = kit.Lazy(`/(?:builds?|jobs?|pipelines?|runs?|tasks?|workflows?|invocations?|_build|` +
		`viewLog\.html|buildConfiguration|view/g[cs]+)(?:/|$)`)
)

// classify says what build or log an address points to, if any.
func classify(address string) (Link, bool) {
	u, err := url.Parse(address)
	if err != nil || !plainWebURL(u) {
		return Link{}, false
	}
	// Only LogURL, which is fetched and never shown, keeps a signature or token.
	link := Link{URL: redact.Text(address)}
	host, at := strings.ToLower(u.Hostname()), u.EscapedPath()
	onGitHub := strings.Contains(host, "github")
	switch m, log := actionsPath().FindStringSubmatch(at), jenkinsLog(at); {
	case m != nil && (m[2] != "" || onGitHub):
		link.Kind, link.Repo = ActionsLink, m[1]
		link.Run, _ = strconv.ParseInt(m[2], 10, 64)
		link.Attempt, _ = strconv.Atoi(m[3])
		// The old form names only the job.
		link.Job, _ = strconv.ParseInt(cmp.Or(m[4], m[5]), 10, 64)
	case (onGitHub || strings.HasPrefix(at, "/user-attachments/")) && attachedLog(at):
		link.Kind, link.LogURL = AttachmentLink, address
	case host == "github.com":
	case log != "":
		link.Kind, link.LogURL = JenkinsLink, u.Scheme+"://"+u.Host+log
	case rawLog(host, at):
		link.Kind, link.LogURL = RawLogLink, address
	case buildPage(host, at, u.RawQuery):
		link.Kind = OtherCILink
	}
	return link, link.Kind != ""
}

func plainWebURL(u *url.URL) bool {
	return u.Host != "" && u.User == nil && (u.Scheme == "http" || u.Scheme == "https")
}

func attachedLog(at string) bool {
	return strings.Contains(at, "/files/") &&
		kit.HasSuffix(strings.ToLower(at), ".txt", ".log", ".zip", ".gz", ".tgz", ".xml", ".json", ".out")
}

func rawLog(host, at string) bool {
	lower := strings.ToLower(at)
	logFile := path.Ext(lower) == ".log" || path.Ext(lower) == ".txt" && strings.Contains(lower, "log")
	gist := strings.HasPrefix(host, "gist.") && strings.Contains(at, "/raw")
	return logFile || gist || oneOf(path.Base(at), "raw log")
}

func buildPage(host, at, query string) bool {
	ciHost := slices.ContainsFunc(fieldsBy(host, ".-"), func(label string) bool {
		return oneOf(label,
			"ci travis circleci appveyor buildkite teamcity jenkins prow buildbot cirrus testgrid drone semaphoreci")
	})
	numberedBuild := buildPath().MatchString(at) && strings.ContainsAny(at+query, "0123456789")
	return strings.Count(at, "/") > 1 && !strings.Contains(host+at, "docs") && (ciHost || numberedBuild)
}

// jenkinsLog returns the path of the plain-text log of a Jenkins page, or "".
func jenkinsLog(at string) string {
	if strings.Contains(at, "/blue/rest/") && strings.Contains(at, "/runs/") {
		return strings.TrimSuffix(strings.TrimSuffix(at, "/"), "/log") + "/log/?start=0"
	}
	if m := blueOceanPath().FindStringSubmatch(at); m != nil {
		jobs := strings.Split(strings.ReplaceAll(m[2], "%2f", "%2F"), "%2F")
		// A job without branches repeats its own name where the branch would be.
		if m[3] != jobs[len(jobs)-1] {
			jobs = append(jobs, strings.ReplaceAll(m[3], "%2F", "%252F"))
		}
		return m[1] + "/job/" + strings.Join(jobs, "/job/") + "/" + m[4] + "/consoleText"
	}
	savedLog := strings.Contains(at, "/artifact/") && rawLog("", at)
	if m := classicPath().FindStringSubmatch(at); m != nil && !savedLog {
		return m[1] + "/consoleText"
	}
	return ""
}

// gitHubPath splits an address such as github.com/owner/name/pull/1 in this repository.
func gitHubPath(address, repo string) (section, rest string, ok bool) {
	const hostOwnerNameSectionRest = 5
	_, address, _ = strings.Cut(address, "://")
	parts := strings.SplitN(address, "/", hostOwnerNameSectionRest)
	if len(parts) < hostOwnerNameSectionRest {
		return "", "", false
	}
	named := parts[1] + "/" + parts[2]
	return parts[3], parts[4], strings.EqualFold(named, cmp.Or(repo, named))
}

// reference returns "#N" or a commit for the address of a pull request or commit.
func reference(address, repo string) (string, bool) {
	section, rest, ok := gitHubPath(address, repo)
	id := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))]
	switch {
	case ok && section == "pull" && digits(id):
		return "#" + id, true
	case ok && section == "commit" && isCommit(id):
		return id, true
	}
	return "", false
}

func isCommit(text string) bool {
	return len(text) >= minCommitDigits && len(text) <= maxCommitDigits && strings.Trim(text, "0123456789abcdef") == ""
}

// sourceLink returns the test file and line that an address points to.
func sourceLink(address, repo string) (flake.Test, bool) {
	section, rest, ok := gitHubPath(address, repo)
	rest, anchor, _ := strings.Cut(rest, "#L")
	rest, _, _ = strings.Cut(rest, "?")
	_, file, _ := strings.Cut(rest, "/")
	anchor, _, _ = strings.Cut(anchor, "-")
	line, _ := strconv.Atoi(anchor)
	inTests := testFile(file) || list.AnyIn("/"+file, "/tests/", "/test/")
	testSource := inTests && sourceFile(file) && !strings.Contains(file, "..")
	return flake.Test{File: file, Line: max(line, 0)}, ok && section == "blob" && testSource
}
