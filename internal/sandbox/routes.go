package sandbox

import (
	"net/http"
	"strings"
)

const (
	repoPath  = "/repos/{owner}/{repo}"
	tokenPath = "/app/installations/{installation_id}/access_tokens"
)

// route is an endpoint, under its path in GitHub's OpenAPI description.
type route struct {
	method, path string
	need         string // a kind of caller, or a permission: to read for GET, else to write
	serve        func(*call) reply
}

func routes() []route {
	const get, post, patch = http.MethodGet, http.MethodPost, http.MethodPatch
	const issue, comment = repoPath + "/issues/{issue_number}", repoPath + "/issues/comments/{comment_id}"
	const run = repoPath + "/actions/runs/{run_id}"
	return []route{
		{get, "/app", asApp, (*call).getApp},
		{get, "/app/installations", asApp, (*call).listInstallations},
		{post, tokenPath, asApp, (*call).createToken},
		{get, "/app/hook/deliveries", asApp, (*call).listDeliveries},
		{post, "/app/hook/deliveries/{delivery_id}/attempts", asApp, (*call).redeliver},
		{get, repoPath + "/installation", asApp, (*call).getRepoInstallation},
		{post, "/app-manifests/{code}/conversions", anyone, (*call).convertManifest},
		{get, "/installation/repositories", asInstalled, (*call).listInstallationRepos},
		{http.MethodDelete, "/applications/{client_id}/token", asClient, (*call).revokeToken},
		{get, "/user", asSignedUser, (*call).getUser},
		{get, "/user/installations", asSignedUser, (*call).listUserInstallations},
		{get, "/user/installations/{installation_id}/repositories", asSignedUser, (*call).listUserRepos},

		{get, repoPath, "metadata", (*call).getRepo},
		{get, repoPath + "/collaborators", "metadata", (*call).listCollaborators},
		{get, repoPath + "/collaborators/{username}/permission", "metadata", (*call).getPermission},

		{get, repoPath + "/labels", "issues", (*call).listLabels},
		{http.MethodDelete, repoPath + "/labels/{name}", "issues", (*call).deleteLabel},
		{get, repoPath + "/issues", "issues", (*call).listIssues},
		{post, repoPath + "/issues", "issues", (*call).createIssue},
		{get, issue, "issues", (*call).getIssue},
		{patch, issue, "issues", (*call).updateIssue},
		{get, issue + "/timeline", "issues", (*call).timeline},
		{post, issue + "/labels", "issues", (*call).addLabels},
		{http.MethodDelete, issue + "/labels/{name}", "issues", (*call).removeLabel},
		{get, issue + "/comments", "issues", (*call).listComments},
		{post, issue + "/comments", "issues", (*call).createComment},
		{patch, comment, "issues", (*call).updateComment},
		{http.MethodDelete, comment, "issues", (*call).deleteComment},
		{post, comment + "/reactions", "issues", (*call).react},

		{get, repoPath + "/contents/{path}", "contents", (*call).getContents},
		{get, repoPath + "/compare/{basehead}", "contents", (*call).compare},
		{get, repoPath + "/git/ref/{ref}", "contents", (*call).getRef},
		{get, repoPath + "/git/matching-refs/{ref}", "contents", (*call).listRefs},
		{http.MethodDelete, repoPath + "/git/refs/{ref}", "contents", (*call).deleteRef},
		{post, repoPath + "/git/refs", "contents", (*call).createRef},
		{patch, repoPath + "/git/refs/{ref}", "contents", (*call).updateRef},
		{get, repoPath + "/git/commits/{commit_sha}", "contents", (*call).getCommit},
		{post, repoPath + "/git/commits", "contents", (*call).createCommit},
		{get, repoPath + "/git/trees/{tree_sha}", "contents", (*call).getTree},
		{post, repoPath + "/git/trees", "contents", (*call).createTree},
		{get, repoPath + "/git/blobs/{file_sha}", "contents", (*call).getBlob},
		{post, repoPath + "/git/blobs", "contents", (*call).createBlob},

		{get, repoPath + "/pulls", "pull_requests", (*call).listPulls},
		{post, repoPath + "/pulls", "pull_requests", (*call).createPull},
		{get, repoPath + "/pulls/{pull_number}", "pull_requests", (*call).getPull},
		{get, repoPath + "/pulls/{pull_number}/files", "pull_requests", (*call).listPullFiles},
		{patch, repoPath + "/pulls/{pull_number}", "pull_requests", (*call).updatePull},
		{post, repoPath + "/pulls/{pull_number}/requested_reviewers", "pull_requests", (*call).requestReviewers},
		{http.MethodPut, repoPath + "/pulls/{pull_number}/merge", "contents", (*call).mergePull},

		{post, repoPath + "/actions/workflows/{workflow_id}/dispatches", "actions", (*call).dispatch},
		{get, repoPath + "/actions/workflows/{workflow_id}/runs", "actions", (*call).listRuns},
		{get, repoPath + "/actions/runs", "actions", (*call).listRuns},
		{get, run, "actions", (*call).getRun},
		{get, run + "/attempts/{attempt_number}", "actions", (*call).getAttempt},
		{get, run + "/attempts/{attempt_number}/jobs", "actions", (*call).listJobs},
		{get, run + "/artifacts", "actions", (*call).listArtifacts},
		{post, run + "/cancel", "actions", (*call).cancelRun},
		{post, run + "/rerun-failed-jobs", "actions", (*call).rerunFailedJobs},
		{get, repoPath + "/actions/jobs/{job_id}", "actions", (*call).getJob},
		{get, repoPath + "/actions/jobs/{job_id}/logs", "actions", (*call).jobLog},
		{get, repoPath + "/actions/artifacts/{artifact_id}/{archive_format}", "actions", (*call).downloadArtifact},
	}
}

func (s *Sandbox) handler() http.Handler {
	mux := http.NewServeMux()
	slashes := strings.NewReplacer("{path}", "{path...}", "{ref}", "{ref...}", "{basehead}", "{basehead...}")
	for _, rt := range routes() {
		serve := func(w http.ResponseWriter, req *http.Request) { s.serve(rt, w, req) }
		path := slashes.Replace(rt.path)
		mux.HandleFunc(rt.method+" "+s.apiPrefix()+path, serve)
		if rest, ok := strings.CutPrefix(path, repoPath); ok { // where a renamed repository redirects to
			mux.HandleFunc(rt.method+" "+s.apiPrefix()+"/repositories/{repository_id}"+rest, serve)
		}
	}
	mux.HandleFunc(http.MethodPost+" "+strings.TrimSuffix(s.apiPrefix(), "/v3")+GraphQL,
		func(w http.ResponseWriter, req *http.Request) {
			s.serve(route{http.MethodPost, GraphQL, asInstalled, (*call).linkedPulls}, w, req)
		})
	mux.Handle("/", s.pages())
	return mux
}
