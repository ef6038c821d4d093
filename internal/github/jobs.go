package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// Job is one job of one attempt. A job that passed reappears in later attempts
// under a new id, with its old times.
type Job struct {
	ID          int64
	Name        string
	Labels      []string // of the runner, such as ubuntu-latest
	Conclusion  string
	StartedAt   time.Time
	CompletedAt time.Time
}

func toJob(j *gh.WorkflowJob) Job {
	return Job{
		ID: j.GetID(), Name: j.GetName(), Labels: j.Labels, Conclusion: j.GetConclusion(),
		StartedAt: j.GetStartedAt().Time, CompletedAt: j.GetCompletedAt().Time,
	}
}

// Jobs lists the jobs of an attempt, counted from 1.
func (r *Repo) Jobs(ctx context.Context, runID int64, attempt int) ([]Job, error) {
	jobs := r.s.api.Actions.ListWorkflowJobsAttemptIter(ctx, r.owner, r.name, runID, int64(attempt), fullPages())
	return collect(jobs, toJob)
}

// Job reads one job.
func (r *Repo) Job(ctx context.Context, id int64) (Job, error) {
	job, _, err := r.s.api.Actions.GetWorkflowJobByID(ctx, r.owner, r.name, id)
	return convertOne(job, err, toJob)
}

// Artifact is a run's upload. It names no job or attempt, and names can repeat.
type Artifact struct {
	ID        int64
	Name      string
	Size      int64
	Expired   bool
	CreatedAt time.Time
}

// Artifacts lists a run's artifacts.
func (r *Repo) Artifacts(ctx context.Context, runID int64) ([]Artifact, error) {
	artifacts := r.s.api.Actions.ListWorkflowRunArtifactsIter(ctx, r.owner, r.name, runID, fullPages())
	return collect(artifacts, func(a *gh.Artifact) Artifact {
		return Artifact{a.GetID(), a.GetName(), a.GetSizeInBytes(), a.GetExpired(), a.GetCreatedAt().Time}
	})
}

// Download streams an artifact: mostly a zip, but it can be a bare file. An
// expired one gives ErrGone. The caller bounds its size and time.
func (r *Repo) Download(ctx context.Context, artifactID int64) (io.ReadCloser, error) {
	return r.stream(ctx, fmt.Sprintf("actions/artifacts/%d/zip", artifactID))
}

// JobLog streams a job's log, like Download.
func (r *Repo) JobLog(ctx context.Context, jobID int64) (io.ReadCloser, error) {
	return r.stream(ctx, fmt.Sprintf("actions/jobs/%d/logs", jobID))
}

// stream follows a redirect to storage, where the token must not go.
func (r *Repo) stream(ctx context.Context, path string) (io.ReadCloser, error) {
	var direct bytes.Buffer
	_, err := r.s.get(ctx, r.path(path), &direct)
	if err == nil {
		return io.NopCloser(&direct), nil
	}
	redirect, ok := errors.AsType[*gh.RedirectionError](err)
	if !ok || redirect.Location == nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.s.root.ResolveReference(redirect.Location).String(), nil)
	if err != nil {
		return nil, err
	}
	resp, err := (&http.Client{Transport: r.s.plain}).Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("download %s: %w", r.path(path), failed.Err) // the address is a secret
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	_ = resp.Body.Close()
	err = &APIError{Status: resp.StatusCode}
	if resp.StatusCode == http.StatusNotFound || resp.StatusCode == http.StatusGone {
		err = ErrGone
	}
	return nil, fmt.Errorf("download %s: %w", r.path(path), err)
}
