package upload

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// Build says where results came from. An empty field is unknown.
type Build struct {
	Commit   string
	Branch   string
	URL      string
	Job      string
	Platform flake.Platform
	// PR is the number of the GitHub pull request under test.
	PR int
	// Fork is true for a fork's code, whose results are never evidence.
	Fork bool
}

func (b Build) query() url.Values {
	query := url.Values{
		"commit": {b.Commit}, "branch": {b.Branch}, "build_url": {b.URL}, "job": {b.Job}, "platform": {string(b.Platform)},
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	if b.PR > 0 {
		query.Set("pr", strconv.Itoa(b.PR))
	}
	if b.Fork {
		query.Set("fork", "true")
	}
	return query
}

// Detect reads the build from a CI system's variables, and from the checkout
// at dir for what they leave out. It leaves Platform to the caller.
func Detect(ctx context.Context, getenv func(string) string, dir string) Build {
	var b Build
	switch {
	case getenv("GITHUB_ACTIONS") != "":
		b = fromActions(getenv)
	case getenv("BUILDKITE") != "":
		b = fromBuildkite(getenv)
	case getenv("CIRCLECI") != "":
		b = fromCircleCI(getenv)
	case getenv("GITLAB_CI") != "":
		b = fromGitLab(getenv)
	case cmp.Or(getenv("JENKINS_URL"), getenv("JENKINS_HOME"), getenv("BUILD_URL")) != "":
		b = fromJenkins(getenv)
	}
	// Buildkite gives "HEAD" for a build started by hand.
	if b.Commit == "" || b.Commit == "HEAD" {
		b.Commit = git(ctx, dir, "rev-parse", "--verify", "HEAD")
	}
	// A pull request's code may be checked out on a local branch of any name.
	if b.Branch == "" && b.PR == 0 && !b.Fork {
		b.Branch = git(ctx, dir, "symbolic-ref", "--short", "HEAD")
	}
	return b
}

// git returns "" outside a checkout, or where git is not installed.
func git(ctx context.Context, dir string, args ...string) string {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// number returns 0 for "" and for Buildkite's "false".
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func fromJenkins(getenv func(string) string) Build {
	// The Git plugin names the remote too, as in origin/main.
	branch := getenv("GIT_BRANCH")
	for _, prefix := range []string{"refs/remotes/", "remotes/", "refs/heads/", "origin/"} {
		branch = strings.TrimPrefix(branch, prefix)
	}
	return Build{
		Commit: cmp.Or(getenv("ghprbActualCommit"), getenv("GIT_COMMIT")),
		Branch: cmp.Or(getenv("CHANGE_BRANCH"), getenv("ghprbSourceBranch"), getenv("BRANCH_NAME"), branch),
		URL:    getenv("BUILD_URL"),
		Job:    strings.TrimSpace(getenv("JOB_NAME") + " " + getenv("STAGE_NAME")),
		PR:     number(cmp.Or(getenv("CHANGE_ID"), getenv("ghprbPullId"))),
		Fork:   getenv("CHANGE_FORK") != "" || otherRepository(getenv("ghprbAuthorRepoGitUrl"), getenv("ghprbGhRepository")),
	}
}

func fromBuildkite(getenv func(string) string) Build {
	return Build{
		Commit: getenv("BUILDKITE_COMMIT"), Branch: getenv("BUILDKITE_BRANCH"),
		URL: getenv("BUILDKITE_BUILD_URL"), Job: getenv("BUILDKITE_LABEL"),
		PR:   number(getenv("BUILDKITE_PULL_REQUEST")),
		Fork: otherRepository(getenv("BUILDKITE_PULL_REQUEST_REPO"), getenv("BUILDKITE_REPO")),
	}
}

func fromCircleCI(getenv func(string) string) Build {
	return Build{
		Commit: getenv("CIRCLE_SHA1"), Branch: getenv("CIRCLE_BRANCH"),
		URL: getenv("CIRCLE_BUILD_URL"), Job: getenv("CIRCLE_JOB"),
		PR: number(cmp.Or(getenv("CIRCLE_PR_NUMBER"), path.Base(getenv("CIRCLE_PULL_REQUEST")))),
		// CircleCI sets these only for a pull request from a fork.
		Fork: cmp.Or(getenv("CIRCLE_PR_NUMBER"), getenv("CIRCLE_PR_USERNAME")) != "",
	}
}

// fromGitLab takes a number only from an external pull request, since a merge request's is not GitHub's.
func fromGitLab(getenv func(string) string) Build {
	return Build{
		Commit: getenv("CI_COMMIT_SHA"),
		Branch: cmp.Or(getenv("CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME"), getenv("CI_COMMIT_BRANCH"),
			getenv("CI_COMMIT_REF_NAME")),
		URL: cmp.Or(getenv("CI_PIPELINE_URL"), getenv("CI_JOB_URL")), Job: getenv("CI_JOB_NAME"),
		PR: number(getenv("CI_EXTERNAL_PULL_REQUEST_IID")),
		Fork: otherRepository(getenv("CI_EXTERNAL_PULL_REQUEST_SOURCE_REPOSITORY"),
			getenv("CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY")) ||
			otherRepository(getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"), getenv("CI_MERGE_REQUEST_PROJECT_PATH")),
	}
}

// actionsEvent is the part of a workflow's event that tells whose code ran.
type actionsEvent struct {
	PullRequest *struct {
		Number int `json:"number"`
		Head   struct {
			SHA  string            `json:"sha"`
			Repo actionsRepository `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	WorkflowRun *struct {
		SHA    string            `json:"head_sha"`
		Branch string            `json:"head_branch"`
		URL    string            `json:"html_url"`
		Repo   actionsRepository `json:"head_repository"`
	} `json:"workflow_run"`
}

type actionsRepository struct {
	Name string `json:"full_name"`
}

func fromActions(getenv func(string) string) Build {
	repository := getenv("GITHUB_REPOSITORY")
	b := Build{Commit: getenv("GITHUB_SHA"), Branch: cmp.Or(getenv("GITHUB_HEAD_REF"), getenv("GITHUB_REF_NAME")),
		Job: getenv("GITHUB_JOB")}
	if run := getenv("GITHUB_RUN_ID"); run != "" {
		b.URL = cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + repository + "/actions/runs/" + run
	}
	if pull, ok := strings.CutPrefix(getenv("GITHUB_REF"), "refs/pull/"); ok {
		b.PR = number(path.Dir(pull))
	}
	var event actionsEvent
	if data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err != nil || json.Unmarshal(data, &event) != nil {
		// With no event to read, a pull request could be anybody's.
		b.Fork = getenv("GITHUB_HEAD_REF") != ""
		return b
	}
	if pull := event.PullRequest; pull != nil {
		b.PR, b.Commit = pull.Number, cmp.Or(pull.Head.SHA, b.Commit)
		b.Fork = !strings.EqualFold(pull.Head.Repo.Name, repository)
	}
	// This event runs on the default branch, and uploads what another run made.
	if run := event.WorkflowRun; run != nil {
		b.Commit, b.Branch, b.URL, b.Fork = run.SHA, run.Branch, run.URL, !strings.EqualFold(run.Repo.Name, repository)
	}
	return b
}

// otherRepository compares OWNER/NAME at the end of two addresses, whatever their scheme.
func otherRepository(head, base string) bool {
	name := func(address string) string {
		address = strings.TrimSuffix(strings.ToLower(address), ".git")
		parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
		return strings.Join(parts[max(0, len(parts)-2):], "/")
	}
	return head != "" && name(head) != name(base)
}
