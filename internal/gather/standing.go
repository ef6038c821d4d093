package gather

import (
	"context"
	"errors"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/triage"
)

// askRepository lets the repository weigh in on an issue that is not tracked yet. If it cannot, the words decide.
func (r Reader) askRepository(ctx context.Context, s *Snapshot) {
	rec := &s.Record
	if rec.Tracked() || !rec.Thread.Open || s.Requests.Track != nil {
		return
	}
	report := rec.Thread.Report
	flaked, err := r.flaked(ctx, report)
	standing := triage.Standing{Flaked: flaked, Has: flaked}
	if s.note(err) && !flaked && report.TurnsOnSource() {
		standing, err = r.inDefaultBranch(ctx, report)
		s.note(err)
	}
	if err == nil {
		rec.Weigh(standing)
	}
}

// flaked reports whether CI saw one of a report's tests both pass and fail.
func (r Reader) flaked(ctx context.Context, report triage.Report) (bool, error) {
	names := r.Namesakes(ctx)
	for _, named := range report.Tests {
		history, err := names.History(ctx, named.Test, issue.Matches{})
		if _, found := policy.FlakeIn(history.Runs); found || err != nil {
			return found, err
		}
	}
	return false, names.Err()
}

func (r Reader) inDefaultBranch(ctx context.Context, report triage.Report) (standing triage.Standing, err error) {
	src, err := r.source(ctx)
	if err != nil || src.commit == "" {
		return standing, err
	}
	err = src.search(func(t *tree) { standing = inSource(r.Config.Project(t), report) })
	standing.Lacks = standing.Lacks && !src.truncated
	return standing, err
}

// inSource says whether a project has a report's tests. The first few speak for all.
func inSource(project kit.Project, report triage.Report) triage.Standing {
	const enough = 3
	lacks := len(report.Tests) > 0
	for _, named := range list.First(report.Tests, enough) {
		_, err := runner.Resolve(project, named.Test)
		if _, several := errors.AsType[*runner.Ambiguous](err); err == nil || several {
			return triage.Standing{Has: true}
		}
		lacks = lacks && errors.Is(err, runner.ErrNotFound) && runner.Stranger(project, named.Test)
	}
	return triage.Standing{Lacks: lacks}
}
