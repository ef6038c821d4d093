package gather

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testjob"
	"github.com/flaketender/flaketender/templates"
)

// Question is a look-up that only a plan knows to be needed.
type Question interface {
	answer(context.Context, Reader, *Snapshot) error
}

// Answer adds to a snapshot what a plan asked for.
func (r Reader) Answer(ctx context.Context, s *Snapshot, questions []Question) error {
	for _, q := range questions {
		if err := q.answer(ctx, r, s); err != nil {
			return err
		}
	}
	return nil
}

// Answered holds the answers of a visit, by kind of question.
type Answered struct {
	LinksFollowed bool
	Pulls         Answers[github.Pull]
	Changes       Answers[issue.Change]
	Concerned     Answers[[]int]
	Runs          Answers[[]github.Run]
	Workflows     Answers[templates.WorkflowOptions]
	Repros        Answers[runner.Repro]
	Edits         Answers[Edited]
}

// Answers holds those to one kind of question.
type Answers[T any] map[string]Result[T]

// Result is what a look-up gave.
type Result[T any] struct {
	Value T
	Err   error
}

// To returns the answer to a question, if it has been asked.
func (a Answers[T]) To(q Question) (Result[T], bool) {
	result, asked := a[digest.Of(q)]
	return result, asked
}

// add keeps an answer. A refusal is one; any other error is a failed look-up too.
func (a *Answers[T]) add(s *Snapshot, q Question, value T, err error) {
	if *a == nil {
		*a = Answers[T]{}
	}
	if (*a)[digest.Of(q)] = (Result[T]{value, err}); !github.Refused(err) {
		s.note(err)
	}
}

// Pull asks for a pull request. The answer's Number is 0 if there is none.
type Pull struct{ Number int }

func (q Pull) answer(ctx context.Context, r Reader, s *Snapshot) error {
	pull, err := r.GitHub.Pull(ctx, q.Number)
	s.Pulls.add(s, q, pull, github.UnlessAbsent(err))
	return nil
}

// Change asks for a pull request as a fix, or a proposal of one.
type Change struct{ Pull int }

func (q Change) answer(ctx context.Context, r Reader, s *Snapshot) error {
	change, err := r.pullChange(ctx, issue.FixCandidate{Pull: q.Pull})
	s.Changes.add(s, q, change, err)
	return nil
}

// Concerned asks for the tracked issues that the pull request in hand is about.
type Concerned struct{}

func (q Concerned) answer(ctx context.Context, r Reader, s *Snapshot) error {
	pull := s.Pull
	watches, err := r.Store.Watchers(ctx, r.ID, issue.WatchPull, strconv.Itoa(pull.Number))
	var numbers []int
	for _, number := range list.Distinct(append(issue.Numbers(watches), issue.References(pull.Title+"\n"+pull.Body)...)) {
		rec, _, readErr := r.Store.Issue(ctx, r.ID, number)
		if err = errors.Join(err, readErr); rec.Tracked() {
			numbers = append(numbers, number)
		}
	}
	s.Concerned.add(s, q, numbers, err)
	return nil
}

// Runs asks for one Actions run, or else the latest of each workflow on a commit.
type Runs struct {
	ID     int64
	Commit string
}

func (q Runs) answer(ctx context.Context, r Reader, s *Snapshot) error {
	if q.ID == 0 {
		newestFirst, err := r.GitHub.Runs(ctx, github.RunFilter{HeadSHA: q.Commit})
		workflow := func(run github.Run) string { return run.Workflow + "/" + run.Event }
		s.Runs.add(s, q, list.DistinctBy(newestFirst, workflow), err)
		return nil
	}
	run, err := r.GitHub.Run(ctx, q.ID)
	if err != nil {
		s.Runs.add(s, q, nil, github.UnlessAbsent(err))
		return nil
	}
	s.Runs.add(s, q, []github.Run{run}, nil)
	return nil
}

// Workflow asks what the sweep workflow should hold.
type Workflow struct{}

func (q Workflow) answer(ctx context.Context, r Reader, s *Snapshot) error {
	options := templates.WorkflowOptions{
		MinutesPerDay: r.Config.Sweep.MinutesPerDay, Enterprise: strings.HasSuffix(r.Settings.GitHubAPIURL, "/api/v3"),
	}
	if own := release.Own(); !own.Unchecked() {
		options.Source = own
	}
	src, err := r.source(ctx)
	// A workflow with fewer steps filled in is still an answer.
	_ = src.search(func(t *tree) { options.Found, _ = testjob.Find(t, "") })
	_ = src.search(func(t *tree) { options.Runners, _ = runner.Detect(r.Config.Project(t)) })
	s.Workflows.add(s, q, options, err)
	return nil
}

// Repro asks for the commands that reproduce a failure. Even a failed look-up gives a guess.
type Repro struct {
	Test    flake.Test
	Failing runner.Failing
	// InSource is false for a test that has never been looked for there.
	InSource bool
}

func (q Repro) answer(ctx context.Context, r Reader, s *Snapshot) (err error) {
	var src source
	if q.InSource {
		src, err = r.source(ctx)
	}
	var repro runner.Repro
	if src.commit == "" {
		repro = runner.Reproduce(r.Config.Project(nil), q.Test, q.Failing)
	} else {
		err = src.search(func(t *tree) { repro = runner.Reproduce(r.Config.Project(t), q.Test, q.Failing) })
	}
	s.Repros.add(s, q, repro, err)
	return nil
}
