package sandbox

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	filteredRunsCap = 1000
	rerunWindow     = 30 * 24 * time.Hour
	maxAttempts     = 50
)

func (c *call) listRuns() reply {
	workflow := c.PathValue("workflow_id")
	_, exists := c.repo.workflowFile(c.repo.resolve(""), workflow)
	hasRun := slices.ContainsFunc(c.repo.runs, func(run *Run) bool { return run.Workflow == workflow })
	if workflow != "" && !exists && !hasRun {
		return notFound()
	}
	from, to, ok := parseCreated(c.query.Get("created"))
	if !ok {
		return invalid("created is not a range of times")
	}
	var runs []*Run
	for _, run := range slices.Backward(c.repo.runs) {
		inRange := !run.created.Before(from) && !run.created.After(to)
		if (workflow == "" || workflow == run.Workflow) && inRange && c.filtersAdmit(run) {
			runs = append(runs, run)
		}
	}
	if slices.ContainsFunc([]string{"created", "head_sha", "branch", "event", "status"}, c.query.Has) {
		runs = runs[:min(len(runs), filteredRunsCap)]
	}
	return counted(c, "workflow_runs", runs, (*Run).wire)
}

func (c *call) filtersAdmit(run *Run) bool {
	matches := func(filter string, values ...string) bool {
		return !c.query.Has(filter) || slices.Contains(values, c.query.Get(filter))
	}
	return matches("head_sha", run.Commit) && matches("branch", run.Branch) && matches("event", run.Event) &&
		matches("status", run.status(), run.conclusion)
}

// parseCreated reads ">=A", "<=B" and "A..B".
func parseCreated(filter string) (from, to time.Time, ok bool) {
	first, last, _ := strings.Cut(strings.TrimPrefix(strings.Replace(filter, "<=", "..", 1), ">="), "..")
	from, errFrom := time.Parse(time.RFC3339, cmp.Or(first, "0001-01-01T00:00:00Z"))
	to, errTo := time.Parse(time.RFC3339, cmp.Or(last, "9999-01-01T00:00:00Z"))
	return from, to, errFrom == nil && errTo == nil
}

func (c *call) getRun() reply { return ok200(c.run.wire()) }

func (c *call) getAttempt() reply {
	switch attempt := int(c.number("attempt_number")); {
	case attempt < 1 || attempt > c.run.attempt:
		return notFound()
	case attempt < c.run.attempt:
		return ok200(c.run.earlier[attempt-1].wire())
	}
	return c.getRun()
}

func (c *call) listJobs() reply {
	attempt := int(c.number("attempt_number"))
	if attempt < 1 || attempt > c.run.attempt {
		return notFound()
	}
	jobs := slices.DeleteFunc(slices.Clone(c.run.jobs), func(j job) bool { return j.attempt != attempt })
	return counted(c, "jobs", jobs, c.run.wireJob)
}

func (c *call) withJob(use func(*Run, job) reply) reply {
	id := c.number("job_id")
	for _, run := range c.repo.runs {
		if at := slices.IndexFunc(run.jobs, func(j job) bool { return j.id == id }); at >= 0 {
			return use(run, run.jobs[at])
		}
	}
	return notFound()
}

func (c *call) getJob() reply {
	return c.withJob(func(run *Run, j job) reply { return ok200(run.wireJob(j)) })
}

func (c *call) jobLog() reply {
	return c.withJob(func(run *Run, j job) reply {
		if c.now().Before(j.finished.Add(j.LogLag)) {
			return notFound()
		}
		log, stamp := []byte("\uFEFF"), j.finished.Format("2006-01-02T15:04:05.0000000Z ")
		for line := range strings.Lines(j.Log) {
			log = append(append(log, stamp...), line...)
		}
		return c.download(log, run.hasExpired(j.finished))
	})
}

func (c *call) listArtifacts() reply {
	return counted(c, "artifacts", c.run.artifacts, c.run.wireArtifact)
}

func (c *call) downloadArtifact() reply {
	id := c.number("artifact_id")
	for _, run := range c.repo.runs {
		if at := slices.IndexFunc(run.artifacts, func(a artifact) bool { return a.id == id }); at >= 0 {
			return c.download(run.artifacts[at].content, run.hasExpired(run.artifacts[at].created))
		}
	}
	return notFound()
}

func (c *call) download(content []byte, expired bool) reply {
	switch {
	case c.who.login == "":
		return refuse(http.StatusForbidden, "Must have admin rights to Repository.")
	case expired:
		return refuse(http.StatusGone, "It has expired")
	}
	path := storagePath + rand.Text()
	c.files[path] = content
	c.header.Set("Location", c.web+path)
	return reply{status: http.StatusFound}
}

func (c *call) cancelRun() reply {
	if c.run.conclusion != "" {
		return refuse(http.StatusConflict, "Cannot cancel a workflow run that is completed.")
	}
	c.run.conclusion, c.run.updated = "cancelled", c.now()
	c.run.announce("completed")
	return reply{status: http.StatusAccepted, body: struct{}{}}
}

func (c *call) rerunFailedJobs() reply {
	switch run := c.run; {
	case run.conclusion == "":
		return refuse(http.StatusForbidden, "This workflow is already running")
	case run.conclusion == success, run.attempt >= maxAttempts, c.now().Sub(run.created) > rerunWindow:
		return refuse(http.StatusForbidden, "This workflow run cannot be retried")
	}
	c.run.rerunFailed()
	return created(struct{}{})
}
