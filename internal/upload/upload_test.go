package upload

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	name = filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestDetect(t *testing.T) {
	dir := t.TempDir()
	actions := "GITHUB_ACTIONS=true GITHUB_REPOSITORY=o/r GITHUB_RUN_ID=5 GITHUB_SHA=merge " +
		"GITHUB_REF_NAME=main GITHUB_EVENT_PATH="
	pull := write(t, dir, "pull.json",
		`{"pull_request": {"number": 4, "head": {"sha": "c", "repo": {"full_name": "O/R"}}}}`)
	run := write(t, dir, "run.json", `{"workflow_run": {"head_sha": "c", "head_branch": "main", "html_url": `+
		`"u", "head_repository": {"full_name": "x/r"}}}`)
	const runURL = "https://github.com/o/r/actions/runs/5"
	for variables, want := range map[string]Build{
		"": {},
		"JENKINS_URL=j GIT_COMMIT=c GIT_BRANCH=origin/release/1 " +
			"BUILD_URL=u JOB_NAME=gpu": {Commit: "c",
			Branch: "release/1", URL: "u", Job: "gpu"},
		"JENKINS_URL=j GIT_COMMIT=c BRANCH_NAME=PR-4 " +
			"CHANGE_ID=4 CHANGE_BRANCH=main CHANGE_FORK=x": {Commit: "c",
			Branch: "main", PR: 4, Fork: true},
		"BUILDKITE=true BUILDKITE_COMMIT=c BUILDKITE_BRANCH=main " +
			"BUILDKITE_PULL_REQUEST=false BUILDKITE_BUILD_URL=u": {Commit: "c",
			Branch: "main", URL: "u"},
		"BUILDKITE=true BUILDKITE_PULL_REQUEST=4 BUILDKITE_REPO=git@github.com:o/r.git " +
			"BUILDKITE_PULL_REQUEST_REPO=https://github.com/o/r": {PR: 4},
		"BUILDKITE=true BUILDKITE_PULL_REQUEST=4 BUILDKITE_REPO=git@github.com:o/r.git " +
			"BUILDKITE_PULL_REQUEST_REPO=https://github.com/x/r": {PR: 4,
			Fork: true},
		"CIRCLECI=true CIRCLE_SHA1=c CIRCLE_BRANCH=b " +
			"CIRCLE_PULL_REQUEST=https://github.com/o/r/pull/4": {Commit: "c",
			Branch: "b", PR: 4},
		"CIRCLECI=true CIRCLE_BRANCH=pull/4 " +
			"CIRCLE_PR_NUMBER=4": {
			Branch: "pull/4", PR: 4, Fork: true,
		},
		"GITLAB_CI=true CI_COMMIT_SHA=c CI_COMMIT_BRANCH=main " +
			"CI_PIPELINE_URL=u CI_JOB_NAME=unit": {Commit: "c",
			Branch: "main", URL: "u", Job: "unit"},
		"GITLAB_CI=true CI_EXTERNAL_PULL_REQUEST_IID=4 CI_EXTERNAL_PULL_REQUEST_SOURCE_REPOSITORY=x/r " +
			"CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY=o/r": {PR: 4,
			Fork: true},
		actions:                               {Commit: "merge", Branch: "main", URL: runURL},
		actions + pull + " GITHUB_HEAD_REF=b": {Commit: "c", Branch: "b", URL: runURL, PR: 4},
		actions + " GITHUB_HEAD_REF=b GITHUB_REF=refs/pull/4/merge": {Commit: "merge", Branch: "b",
			URL: runURL, PR: 4, Fork: true},
		actions + run: {Commit: "c", Branch: "main", URL: "u", Fork: true},
	} {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		if diff := cmp.Diff(want, Detect(t.Context(), func(name string) string { return env[name] }, dir)); diff != "" {
			t.Errorf("%s:\n%s", variables, diff)
		}
	}
}

func TestFiles(t *testing.T) {
	one := t.TempDir()
	reports := []string{write(t, one, "a/junit.xml", "first"), write(t, one, "b/deep/junit.xml", "second")}
	log := write(t, one, "b/junit[1].txt", "the same runs as text")
	for name, c := range map[string]struct{ patterns, want []string }{
		"a folder":                {[]string{one}, reports},
		"a file and a glob of it": {[]string{reports[1], filepath.Join(one, "**", "*.xml")}, reports},
		"a name like a glob":      {[]string{log}, []string{log}},
	} {
		if got, err := Files(c.patterns); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := Files([]string{one, filepath.Join(one, "*.trx")}); err == nil || !strings.Contains(err.Error(), "*.trx") {
		t.Errorf("a pattern that matches nothing: %v", err)
	}
}

func clientOf(t *testing.T, handle http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	client, err := NewClient(server.URL+"/bot/", " token\n")
	if err != nil {
		t.Fatal(err)
	}
	client.pause = 0
	return client
}

func TestSendTriesAgainWithTheWholeBody(t *testing.T) {
	var calls atomic.Int32
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got := fmt.Sprintln(r.Method, r.URL, r.Header.Get("Authorization"), string(body))
		if got != "POST /bot/api/results?commit=c&fork=true&platform=linux%2Bgpu&pr=4 Bearer token report\n" {
			t.Errorf("request: %s", got)
		}
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(w, `{"cases": 3, "duplicate": true}`)
		}
	})
	receipt, err := client.Send(t.Context(), Build{Commit: "c", Platform: "linux+gpu", PR: 4, Fork: true},
		section([]byte("report")))
	if err != nil || receipt.Cases != 3 || !receipt.Duplicate {
		t.Errorf("got %+v, %v", receipt, err)
	}
}

func TestPlanAndItsRefusals(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, says string
		calls      int32
	}{
		{http.StatusOK, `{"id": "p1"}`, "p1 <nil>", 1},
		{http.StatusOK, "<html>", "not flaketender's", 1},
		{http.StatusUnauthorized, `{"error": "the token was revoked"}`, "the token was revoked", 1},
		{http.StatusMovedPermanently, "", "pointing to /elsewhere", 1},
		{http.StatusBadGateway, "", "gave up after 6 attempts", attempts},
	} {
		var calls atomic.Int32
		plan, err := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1); r.URL.String() != "/bot/api/sweeps/plan?platform=windows" {
				t.Errorf("request: %s", r.URL)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).Plan(t.Context(), "windows")
		if got := fmt.Sprintln(plan.ID, err); !strings.Contains(got, c.says) || calls.Load() != c.calls {
			t.Errorf("status %d: %s after %d calls", c.status, got, calls.Load())
		}
	}
}
