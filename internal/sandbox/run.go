package sandbox

import (
	"archive/zip"
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

const (
	workflowFolder = ".github/workflows/"
	retention      = 90 * 24 * time.Hour
	success        = "success"
)

// RunOptions describe a workflow run.
type RunOptions struct {
	Workflow string // a file name; default "ci.yml"
	Name     string // default "CI"
	Event    string // default "push", or "pull_request" with Pull
	By       string
	Branch   string // default: the default branch
	Commit   string // default: the branch's head
	Pull     *Pull  // sets the branch, commit and any fork
}

// Result is how an attempt ended.
type Result struct {
	Conclusion string // default: that of the first job that did not succeed, else "success"
	Jobs       []Job  // default: one job
	Artifacts  []Artifact
	Lost       bool // the run never completes
}

// Job is a job of a Result.
type Job struct {
	Name       string
	Labels     []string // default ubuntu-latest
	Conclusion string   // default: the Result's
	Log        string   // GitHub's timestamps are added
	Duration   time.Duration
	LogLag     time.Duration // for how long after the job its log is not found
}

// Artifact is an upload of a Result.
type Artifact struct {
	Name  string
	Files map[string]string // served as a zip
	Raw   []byte            // served as it is, in place of Files
}

// Run is a workflow run.
type Run struct {
	ID   int64
	Repo *Repo
	RunOptions
	Inputs map[string]string // of a dispatch, with defaults

	number     int
	title      string
	headRepo   *Repo
	head       *gitstore.Commit
	attempt    int
	conclusion string // empty until the attempt completes
	created    time.Time
	started    time.Time
	updated    time.Time
	expired    bool
	jobs       []job
	artifacts  []artifact
	earlier    []Run // as each earlier attempt left it
}

type job struct {
	Job
	id       int64
	attempt  int
	finished time.Time
}

type artifact struct {
	id      int64
	name    string
	content []byte
	created time.Time
}

// StartRun starts a workflow run.
func (r *Repo) StartRun(o RunOptions) *Run {
	defer r.s.lock()()
	return r.newRun(o).start()
}

// CompleteRun starts a workflow run and completes it.
func (r *Repo) CompleteRun(o RunOptions, result Result) *Run {
	run := r.StartRun(o)
	run.Complete(result)
	return run
}

func (r *Repo) newRun(o RunOptions) *Run {
	run := &Run{ID: r.s.nextID(), Repo: r, number: len(r.runs) + 1, headRepo: r, created: r.s.now()}
	if p := o.Pull; p != nil {
		o.Event, o.By = cmp.Or(o.Event, "pull_request"), cmp.Or(o.By, p.author)
		o.Branch, o.Commit = p.branch, cmp.Or(o.Commit, p.head.SHA)
		run.headRepo = p.headRepo
	}
	o.Workflow, o.Name, o.Event = cmp.Or(o.Workflow, "ci.yml"), cmp.Or(o.Name, "CI"), cmp.Or(o.Event, "push")
	o.By, o.Branch = cmp.Or(o.By, admin), cmp.Or(o.Branch, r.DefaultBranch)
	run.head = r.mustResolve(cmp.Or(o.Commit, o.Branch))
	o.Commit = run.head.SHA
	run.RunOptions = o
	run.title, _, _ = strings.Cut(run.head.Message, "\n")
	r.runs = append(r.runs, run)
	return run
}

// start begins the next attempt.
func (run *Run) start() *Run {
	now := run.Repo.s.now()
	if run.attempt > 0 {
		run.earlier = append(run.earlier, *run)
	}
	run.attempt++
	run.conclusion, run.started, run.updated = "", now, now
	if run.attempt == 1 { // GitHub sends no "requested" for a re-run
		run.announce("requested")
	}
	return run
}

// Complete ends the present attempt. In a re-run of failed jobs, give only
// those: the ones that passed reappear by themselves.
func (run *Run) Complete(result Result) {
	s := run.Repo.s
	defer s.lock()()
	if run.conclusion != "" {
		misuse("run %d is already complete", run.ID)
	}
	if result.Lost {
		return
	}
	if len(result.Jobs) == 0 {
		result.Jobs = []Job{{}}
	}
	run.conclusion, run.updated = result.Conclusion, s.now()
	for _, j := range result.Jobs {
		j.Name, j.Conclusion = cmp.Or(j.Name, "test"), cmp.Or(j.Conclusion, result.Conclusion, success)
		if j.Labels == nil {
			j.Labels = []string{"ubuntu-latest"}
		}
		if j.Conclusion != success && j.Conclusion != "skipped" {
			run.conclusion = cmp.Or(run.conclusion, j.Conclusion)
		}
		run.jobs = append(run.jobs, job{j, s.nextID(), run.attempt, s.now()})
	}
	for _, a := range result.Artifacts {
		run.artifacts = append(run.artifacts, artifact{s.nextID(), a.Name, a.content(), s.now()})
	}
	run.conclusion = cmp.Or(run.conclusion, success)
	run.announce("completed")
}

func (a Artifact) content() []byte {
	if a.Raw != nil {
		return a.Raw
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(a.Files)) {
		file, err := w.Create(name)
		if err != nil {
			misuse("zip %s: %v", name, err)
		}
		_, _ = file.Write([]byte(a.Files[name])) // to memory
	}
	_ = w.Close()
	return archive.Bytes()
}

// Rerun starts the next attempt with all jobs, which drops the earlier artifacts.
func (run *Run) Rerun() {
	defer run.Repo.s.lock()()
	run.artifacts = nil
	run.start()
}

// RerunFailed starts the next attempt with the jobs that did not pass.
func (run *Run) RerunFailed() {
	defer run.Repo.s.lock()()
	run.rerunFailed()
}

func (run *Run) rerunFailed() {
	for _, j := range run.jobs {
		if j.attempt == run.attempt && j.Conclusion == success {
			j.id, j.attempt = run.Repo.s.nextID(), run.attempt+1
			run.jobs = append(run.jobs, j)
		}
	}
	run.start()
}

// Expire ends the retention of the run's logs and artifacts early.
func (run *Run) Expire() {
	defer run.Repo.s.lock()()
	run.expired = true
}

func (run *Run) hasExpired(made time.Time) bool {
	return run.expired || run.Repo.s.now().Sub(made) > retention
}

// RunState is a copy of a run as it stands.
type RunState struct {
	Title      string
	Attempt    int
	Conclusion string // empty while it runs
	URL        string
	JobURLs    []string // of every attempt
}

// State returns the run as it stands.
func (run *Run) State() RunState {
	defer run.Repo.s.lock()()
	state := RunState{Title: run.title, Attempt: run.attempt, Conclusion: run.conclusion, URL: run.htmlURL()}
	for _, j := range run.jobs {
		state.JobURLs = append(state.JobURLs, run.jobURL(j))
	}
	return state
}

// Runs lists the workflow runs, oldest first.
func (r *Repo) Runs() []*Run {
	defer r.s.lock()()
	return slices.Clone(r.runs)
}
