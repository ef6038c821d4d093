package github

import (
	"context"
	"iter"
	"path"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// Run is one attempt of a workflow run: the latest, unless another was asked for.
type Run struct {
	ID         int64
	Attempt    int
	Title      string // the workflow's run-name, where a nonce can be found
	Workflow   string // the file's name, without its folder
	Event      string
	Status     string // "completed" once it has a conclusion
	Conclusion string
	HeadSHA    string
	HeadBranch string
	HeadRepoID int64
	Fork       bool  // the code came from another repository, whatever its branch is called
	Pulls      []int // open pull requests with this head; none for a fork
	Actor      User
	CreatedAt  time.Time
	StartedAt  time.Time // of this attempt
	UpdatedAt  time.Time
	HTMLURL    string
}

func toRun(w *gh.WorkflowRun) Run {
	file, _, _ := strings.Cut(w.GetPath(), "@")
	run := Run{
		ID: w.GetID(), Attempt: max(1, w.GetRunAttempt()), Title: w.GetDisplayTitle(), Workflow: path.Base(file),
		Event: w.GetEvent(), Status: w.GetStatus(), Conclusion: w.GetConclusion(),
		HeadSHA: w.GetHeadSHA(), HeadBranch: w.GetHeadBranch(), HeadRepoID: w.GetHeadRepository().GetID(),
		Fork: w.GetHeadRepository().GetID() != w.GetRepository().GetID(), Actor: toUser(w.Actor),
		CreatedAt: w.GetCreatedAt().Time, StartedAt: w.GetRunStartedAt().Time, UpdatedAt: w.GetUpdatedAt().Time,
		HTMLURL: w.GetHTMLURL(),
	}
	for _, pull := range w.PullRequests {
		// The list also has pull requests that forks have opened from this branch into themselves.
		if pull.GetBase().GetRepo().GetID() == w.GetRepository().GetID() {
			run.Pulls = append(run.Pulls, pull.GetNumber())
		}
	}
	return run
}

// Dispatch starts a workflow file on a branch and returns the run's id.
// Enterprise Server gives 0: find the run by its title. A workflow that is not
// on the default branch gives ErrNotFound.
func (r Writer) Dispatch(ctx context.Context, workflow, branch string, inputs map[string]string) (int64, error) {
	request := gh.CreateWorkflowDispatchEventRequest{Ref: branch, Inputs: map[string]any{}}
	for name, value := range inputs {
		request.Inputs[name] = value
	}
	if !r.s.enterprise() {
		request.ReturnRunDetails = new(true)
	}
	file := segment(path.Base(workflow))
	details, _, err := r.s.api.Actions.CreateWorkflowDispatchEventByFileName(ctx, r.owner, r.name, file, request)
	return details.GetWorkflowRunID(), err
}

// Run reads a workflow run.
func (r *Repo) Run(ctx context.Context, id int64) (Run, error) {
	run, _, err := r.s.api.Actions.GetWorkflowRunByID(ctx, r.owner, r.name, id)
	return convertOne(run, err, toRun)
}

// Attempt reads a workflow run as one of its attempts left it.
func (r *Repo) Attempt(ctx context.Context, id int64, attempt int) (Run, error) {
	run, _, err := r.s.api.Actions.GetWorkflowRunAttempt(ctx, r.owner, r.name, id, attempt, nil)
	return convertOne(run, err, toRun)
}

// RunFilter picks workflow runs. An empty field matches any.
type RunFilter struct {
	Workflow string // a file name
	HeadSHA  string
	Branch   string
	Event    string
	Status   string    // a status or a conclusion
	Since    time.Time // created at or after
	Limit    int       // keep only the newest so many
}

// filteredRunsCap is where GitHub ends a filtered list of runs.
const filteredRunsCap = 1000

// Runs lists workflow runs, newest first.
func (r *Repo) Runs(ctx context.Context, f RunFilter) ([]Run, error) {
	var runs []Run
	var until time.Time
	seen := map[int64]bool{}
	for {
		listed, before := 0, len(runs)
		for run, err := range r.runPages(ctx, f, until) {
			if err != nil {
				return nil, err
			}
			if listed++; !seen[run.GetID()] {
				seen[run.GetID()] = true
				if runs = append(runs, toRun(run)); len(runs) == f.Limit {
					return runs, nil
				}
			}
		}
		if listed != filteredRunsCap || len(runs) == before {
			return runs, nil
		}
		until = runs[len(runs)-1].CreatedAt
	}
}

func (r *Repo) runPages(ctx context.Context, f RunFilter, until time.Time) iter.Seq2[*gh.WorkflowRun, error] {
	options := &gh.ListWorkflowRunsOptions{
		HeadSHA: f.HeadSHA, Branch: f.Branch, Event: f.Event, Status: f.Status, ListOptions: *fullPages(),
	}
	stamp := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	switch {
	case !f.Since.IsZero() && !until.IsZero():
		options.Created = stamp(f.Since) + ".." + stamp(until)
	case !f.Since.IsZero():
		options.Created = ">=" + stamp(f.Since)
	case !until.IsZero():
		options.Created = "<=" + stamp(until)
	}
	if f.Workflow == "" {
		return r.s.api.Actions.ListRepositoryWorkflowRunsIter(ctx, r.owner, r.name, options)
	}
	return r.s.api.Actions.ListWorkflowRunsByFileNameIter(ctx, r.owner, r.name, segment(path.Base(f.Workflow)), options)
}

// RerunFailedJobs starts a finished run's next attempt.
func (r Writer) RerunFailedJobs(ctx context.Context, runID int64) error {
	_, err := r.s.api.Actions.RerunFailedJobsByID(ctx, r.owner, r.name, runID)
	return err
}
