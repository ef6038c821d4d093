package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
)

// AddCommands stores a comment's commands, once however often it is delivered.
func (s *Store) AddCommands(ctx context.Context, repo int64, number int, commands []issue.Command) error {
	rows := make([][]any, len(commands))
	for i, c := range commands {
		text, err := toJSON(c.Command)
		if err != nil {
			return err
		}
		rows[i] = []any{repo, number, c.Comment, c.N, storable(c.Author), stamp(c.At), string(issue.CommandNew), text}
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		const table = `commands (repo_id, number, comment_id, n, author, at, state, command)`
		return s.insertAll(ctx, tx, table, `DO NOTHING`, rows)
	})
}

// Commands returns an issue's commands in the order they were written, whatever order they came in.
func (s *Store) Commands(ctx context.Context, repo int64, number int) ([]issue.Command, error) {
	return selectAll(ctx, s.read, func(c *issue.Command) []any {
		return []any{&c.Comment, &c.N, &c.Author, asTime{&c.At}, &c.State, asJSON{&c.Command}}
	}, `SELECT comment_id, n, author, at, state, command FROM commands
		WHERE repo_id = $1 AND number = $2 ORDER BY comment_id, n`, repo, number)
}

// SetCommandStates stores the states of some of an issue's commands, all or none.
func (s *Store) SetCommandStates(ctx context.Context, repo int64, number int, commands ...issue.Command) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for _, c := range commands {
			if _, err := tx.ExecContext(ctx,
				`UPDATE commands SET state = $5 WHERE repo_id = $1 AND number = $2 AND comment_id = $3 AND n = $4`,
				repo, number, c.Comment, c.N, string(c.State)); err != nil {
				return err
			}
		}
		return nil
	})
}

// CommandsBefore counts the commands that c's author wrote in earlier comments within the window.
func (s *Store) CommandsBefore(ctx context.Context, repo int64, c issue.Command, window time.Duration) (int, error) {
	count, _, err := selectOne(ctx, s.read, itself[int],
		`SELECT count(*) FROM commands WHERE repo_id = $1 AND author = $2 AND at > $3 AND comment_id < $4`,
		repo, storable(c.Author), stamp(c.At.Add(-window)), c.Comment)
	return count, err
}
