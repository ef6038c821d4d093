package sandbox

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"
)

func (run *Run) apiURL() string { return fmt.Sprintf("%s/actions/runs/%d", run.Repo.apiURL(), run.ID) }
func (run *Run) htmlURL() string {
	return fmt.Sprintf("%s/actions/runs/%d", run.Repo.htmlURL(), run.ID)
}

func (run *Run) jobURL(j job) string { return fmt.Sprintf("%s/job/%d", run.htmlURL(), j.id) }

func (run *Run) workflowID() int64 {
	return int64(crc32.ChecksumIEEE(fmt.Append(nil, run.Repo.ID, run.Workflow)))
}

func (run *Run) status() string {
	if run.conclusion == "" {
		return "queued"
	}
	return "completed"
}

type wireWorkflow struct {
	wireID
	wireURLs
	wireTimes
	Name     string `json:"name"`
	Path     string `json:"path"`
	State    string `json:"state"`
	BadgeURL string `json:"badge_url"`
}

func (run *Run) wireWorkflow() *wireWorkflow {
	r, path := run.Repo, "/actions/workflows/"+run.Workflow
	return &wireWorkflow{
		identify(run.workflowID()), wireURLs{r.apiURL() + path, r.htmlURL() + path}, wireTimes{r.created, r.created},
		run.Name, workflowFolder + run.Workflow, "active", r.htmlURL() + path + "/badge.svg",
	}
}

// wireProgress is what runs and jobs share.
type wireProgress struct {
	wireID
	wireURLs
	Name       string  `json:"name"`
	Attempt    int     `json:"run_attempt"`
	Status     string  `json:"status"`
	Conclusion *string `json:"conclusion"`
	HeadBranch string  `json:"head_branch"`
	HeadSHA    string  `json:"head_sha"`
}

type wireRunPull struct {
	ID     int64      `json:"id"`
	Number int        `json:"number"`
	URL    string     `json:"url"`
	Head   wireBranch `json:"head"`
	Base   wireBranch `json:"base"`
}

// wirePulls lists the open pull requests from the run's branch; none for a fork.
func (run *Run) wirePulls() []wireRunPull {
	r, pulls := run.Repo, []wireRunPull{}
	for _, p := range r.pulls() {
		if p.closed.IsZero() && run.headRepo == r && p.headRepo == r && p.branch == run.Branch {
			brief := encode(struct {
				wireRepoName
				URL string `json:"url"`
			}{r.wireName(), r.apiURL()})
			head := wireBranch{Ref: p.branch, SHA: p.head.SHA, Repo: brief}
			base := wireBranch{Ref: p.base, SHA: p.target().SHA, Repo: brief}
			pulls = append(pulls, wireRunPull{p.ID, p.Number, p.pullURL(), head, base})
		}
	}
	return pulls
}

func (run *Run) wire() json.RawMessage {
	actor := run.Repo.s.wireUser(run.By)
	return withLinks(struct {
		wireProgress
		wireTimes
		Title           string           `json:"display_title"`
		Path            string           `json:"path"`
		Event           string           `json:"event"`
		Number          int              `json:"run_number"`
		StartedAt       time.Time        `json:"run_started_at"`
		WorkflowID      int64            `json:"workflow_id"`
		SuiteID         int64            `json:"check_suite_id"`
		SuiteNodeID     string           `json:"check_suite_node_id"`
		Actor           json.RawMessage  `json:"actor"`
		TriggeringActor json.RawMessage  `json:"triggering_actor"`
		HeadCommit      wirePushedCommit `json:"head_commit"`
		HeadRepository  json.RawMessage  `json:"head_repository"`
		Repository      json.RawMessage  `json:"repository"`
		Pulls           []wireRunPull    `json:"pull_requests"`
	}{
		wireProgress{identify(run.ID), wireURLs{run.apiURL(), run.htmlURL()}, run.Name, run.attempt, run.status(),
			orNull(run.conclusion), run.Branch, run.Commit},
		wireTimes{run.created, run.updated}, run.title, workflowFolder + run.Workflow, run.Event, run.number, run.started,
		run.workflowID(), run.ID, identify(run.ID).NodeID, actor, actor, run.Repo.wireHeadCommit(run.head),
		run.headRepo.wire(), run.Repo.wire(), run.wirePulls(),
	}, run.apiURL(), "artifacts cancel check_suite jobs logs previous_attempt rerun workflow")
}

type wireJob struct {
	wireProgress
	RunID           int64     `json:"run_id"`
	RunURL          string    `json:"run_url"`
	CheckRunURL     string    `json:"check_run_url"`
	WorkflowName    string    `json:"workflow_name"`
	Labels          []string  `json:"labels"`
	CreatedAt       time.Time `json:"created_at"`
	StartedAt       time.Time `json:"started_at"`
	CompletedAt     time.Time `json:"completed_at"`
	RunnerID        *int      `json:"runner_id"`
	RunnerName      *string   `json:"runner_name"`
	RunnerGroupID   *int      `json:"runner_group_id"`
	RunnerGroupName *string   `json:"runner_group_name"`
}

func (run *Run) wireJob(j job) wireJob {
	url := fmt.Sprintf("%s/actions/jobs/%d", run.Repo.apiURL(), j.id)
	started := j.finished.Add(-j.Duration).Truncate(time.Second)
	return wireJob{
		wireProgress: wireProgress{
			identify(j.id), wireURLs{url, run.jobURL(j)}, j.Name, j.attempt, "completed", &j.Conclusion, run.Branch, run.Commit,
		},
		RunID: run.ID, RunURL: run.apiURL(), CheckRunURL: url, WorkflowName: run.Name, Labels: j.Labels,
		CreatedAt: started, StartedAt: started, CompletedAt: j.finished,
	}
}

type wireArtifact struct {
	wireID
	wireTimes
	Name        string    `json:"name"`
	Size        int       `json:"size_in_bytes"`
	URL         string    `json:"url"`
	DownloadURL string    `json:"archive_download_url"`
	Expired     bool      `json:"expired"`
	ExpiresAt   time.Time `json:"expires_at"`
}

func (run *Run) wireArtifact(a artifact) wireArtifact {
	url := fmt.Sprintf("%s/actions/artifacts/%d", run.Repo.apiURL(), a.id)
	return wireArtifact{identify(a.id), wireTimes{a.created, a.created}, a.name, len(a.content), url, url + "/zip",
		run.hasExpired(a.created), a.created.Add(retention)}
}
