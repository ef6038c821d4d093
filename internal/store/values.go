package store

import (
	"context"
	"encoding/json"
)

// Value names something that a repository keeps as JSON, and gives its type. Names are stored, so keep them.
type Value[T any] string

// Get returns the value, or the zero value if there is none.
func (v Value[T]) Get(ctx context.Context, s *Store, repo int64) (value T, err error) {
	text, found, err := selectOne(ctx, s.read, itself[[]byte],
		`SELECT value FROM repo_values WHERE repo_id = $1 AND name = $2`, repo, string(v))
	if found && err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

// Set stores the value. Nothing in it is masked, since a config must come back whole.
func (v Value[T]) Set(ctx context.Context, s *Store, repo int64, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.exec(ctx, `INSERT INTO repo_values (repo_id, name, value) VALUES ($1, $2, $3)
		ON CONFLICT (repo_id, name) DO UPDATE SET value = $3`, repo, string(v), string(text))
}

// Delete forgets the value.
func (v Value[T]) Delete(ctx context.Context, s *Store, repo int64) error {
	return s.exec(ctx, `DELETE FROM repo_values WHERE repo_id = $1 AND name = $2`, repo, string(v))
}
