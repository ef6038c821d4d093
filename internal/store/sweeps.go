package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/sweep"
)

// Sweep is a batch of tasks that has been handed out and not yet answered.
type Sweep struct {
	Plan sweep.Plan `json:"plan"`
	// Keys holds the key of each of the tasks in the plan.
	Keys []string `json:"keys"`
	// RunsOn is the Actions runner, or empty for a machine that asked for a plan.
	RunsOn string    `json:"runs_on,omitempty"`
	Commit string    `json:"commit,omitempty"`
	At     time.Time `json:"at"`
	// Branch is the one whose workflow runs it, if not the default branch.
	Branch string `json:"branch,omitempty"`
	// SentAt is set before the dispatch, and Sent once GitHub is known to have taken it.
	SentAt time.Time `json:"sent_at,omitzero"`
	Sent   bool      `json:"sent,omitempty"`
	Run    int64     `json:"run,omitempty"`
	// Took is how long its job ran, once that is known.
	Took time.Duration `json:"-"`
}

const selectTasks = `SELECT record FROM sweep_tasks WHERE repo_id = $1 `

// Tasks returns an issue's sweep tasks, oldest first.
func (s *Store) Tasks(ctx context.Context, repo int64, number int) ([]issue.Task, error) {
	return selectAll(ctx, s.read, fromJSON[issue.Task], selectTasks+`AND number = $2 ORDER BY at + 0, key`, repo, number)
}

// TasksIn returns a repository's tasks in one state, oldest first.
func (s *Store) TasksIn(ctx context.Context, repo int64, state issue.TaskState) ([]issue.Task, error) {
	return selectAll(ctx, s.read, fromJSON[issue.Task],
		selectTasks+`AND state = $2 ORDER BY at + 0, number, key`, repo, string(state))
}

// selectSpent takes the start of the day as $2. What an unfinished task has reserved may be spent today.
const selectSpent = `SELECT CAST(coalesce(sum(seconds), 0) AS BIGINT) FROM sweep_tasks
	WHERE repo_id = $1 AND (at >= $2 OR state IN ('queued', 'running'))`

// SweepSecondsToday adds up the cost of the tasks that started today (UTC), or have not ended.
func (s *Store) SweepSecondsToday(ctx context.Context, repo int64) (int, error) {
	seconds, _, err := selectOne(ctx, s.read, itself[int], selectSpent, repo, stamp(s.now().UTC().Truncate(day)))
	return seconds, err
}

func (s *Store) saveTasks(ctx context.Context, tx *sql.Tx, repo int64, onConflict string, tasks []issue.Task) error {
	rows := make([][]any, len(tasks))
	for i, t := range tasks {
		record, err := toJSON(t)
		if err != nil {
			return err
		}
		rows[i] = []any{repo, t.Issue, t.Key, string(t.State), t.Sweep, stamp(t.At), t.Cost(), record}
	}
	const table = `sweep_tasks (repo_id, number, key, state, sweep_id, at, seconds, record)`
	return s.insertAll(ctx, tx, table, onConflict, rows)
}

const replaceTask = `(repo_id, number, key) DO UPDATE SET state = excluded.state, sweep_id = excluded.sweep_id,
	at = excluded.at, seconds = excluded.seconds, record = excluded.record`

// ErrNoBudget means that a task costs more than is left of the day.
var ErrNoBudget = errors.New("the day's sweep budget is spent")

// QueueTask reserves a task's cost from a day's seconds and stores it, unless its key is taken, along with the jobs
// that will hand it out.
func (s *Store) QueueTask(ctx context.Context, repo int64, task issue.Task, perDay int, then ...Job) error {
	task.State, task.At = issue.TaskQueued, s.now()
	return s.write(ctx, func(tx *sql.Tx) error {
		// This locks the repository's row, so that replicas reserve in turn.
		if _, err := tx.ExecContext(ctx, `UPDATE repos SET sweep_at = sweep_at WHERE repo_id = $1`, repo); err != nil {
			return err
		}
		spent, _, err := selectOne(ctx, tx, itself[int], selectSpent+` AND NOT (number = $3 AND key = $4)`,
			repo, stamp(task.At.UTC().Truncate(day)), task.Issue, task.Key)
		if err != nil {
			return err
		} else if spent+task.Cost() > perDay {
			return ErrNoBudget
		}
		if err := s.saveTasks(ctx, tx, repo, `DO NOTHING`, []issue.Task{task}); err != nil {
			return err
		}
		return s.enqueueTx(ctx, tx, then...)
	})
}

// Sweeps returns a repository's unanswered sweeps.
func (s *Store) Sweeps(ctx context.Context, repo int64) ([]Sweep, error) {
	return selectAll(ctx, s.read, fromJSON[Sweep], `SELECT record FROM sweeps WHERE repo_id = $1 ORDER BY sweep_id`, repo)
}

// SaveSweep stores a sweep and the tasks that change with it.
func (s *Store) SaveSweep(ctx context.Context, repo int64, sw Sweep, tasks ...issue.Task) error {
	record, err := toJSON(sw)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO sweeps (repo_id, sweep_id, record) VALUES ($1, $2, $3)
			ON CONFLICT (repo_id, sweep_id) DO UPDATE SET record = $3`, repo, sw.Plan.ID, record); err != nil {
			return err
		}
		return s.saveTasks(ctx, tx, repo, replaceTask, tasks)
	})
}

// EndSweep stores a sweep's runs and its ended tasks, forgets the sweep and
// enqueues the jobs that follow, all or nothing.
func (s *Store) EndSweep(
	ctx context.Context, repo int64, id string, tasks []issue.Task, runs []TestRuns, then ...Job,
) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sweeps WHERE repo_id = $1 AND sweep_id = $2`, repo, id); err != nil {
			return err
		}
		if err := s.saveTasks(ctx, tx, repo, replaceTask, tasks); err != nil {
			return err
		}
		if err := s.insertRuns(ctx, tx, repo, hashID("sweep", id), runs); err != nil {
			return err
		}
		return s.enqueueTx(ctx, tx, then...)
	})
}
