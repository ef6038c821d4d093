package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

const (
	// tokenPrefix lets secret scanners know a token by sight.
	tokenPrefix   = "flkt_"
	tokenIDLength = 8
)

// Token describes an upload token. The secret itself is never stored.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero"`
}

// hashToken needs no salt or stretching, since a token is 130 random bits.
func hashToken(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// CreateToken makes an upload token for a repository, and returns its secret this once.
func (s *Store) CreateToken(ctx context.Context, repo int64, name string) (Token, string, error) {
	return s.CreateTokenOnce(ctx, repo, name, rand.Text())
}

// TokenID is the id of the token that is made of some random text.
func TokenID(random string) string { return hashToken(random)[:tokenIDLength] }

// CreateTokenOnce is CreateToken for a request that may be repeated: the same random text makes the same token.
func (s *Store) CreateTokenOnce(ctx context.Context, repo int64, name, random string) (Token, string, error) {
	secret := tokenPrefix + random
	token := Token{ID: TokenID(random), Name: storable(name), CreatedAt: s.now()}
	err := s.exec(ctx, `INSERT INTO tokens (repo_id, token_id, hash, name, created_at, used_at)
		VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT DO NOTHING`,
		repo, token.ID, hashToken(secret), token.Name, stamp(token.CreatedAt))
	return token, secret, err
}

// Tokens lists a repository's upload tokens, oldest first.
func (s *Store) Tokens(ctx context.Context, repo int64) ([]Token, error) {
	fields := func(t *Token) []any { return []any{&t.ID, &t.Name, asTime{&t.CreatedAt}, asTime{&t.UsedAt}} }
	return selectAll(ctx, s.read, fields,
		`SELECT token_id, name, created_at, used_at FROM tokens WHERE repo_id = $1 ORDER BY created_at, token_id`, repo)
}

// RevokeToken deletes one of a repository's tokens, and says whether there was one.
func (s *Store) RevokeToken(ctx context.Context, repo int64, id string) (bool, error) {
	return s.change(ctx, `DELETE FROM tokens WHERE repo_id = $1 AND token_id = $2`, repo, storable(id))
}

// UseToken returns the repository that a secret belongs to, and notes the use.
func (s *Store) UseToken(ctx context.Context, secret string) (Repo, bool, error) {
	hash := hashToken(secret)
	repo, found, err := selectOne(ctx, s.read, repoFields,
		selectRepos+`WHERE removed_at = 0 AND repo_id IN (SELECT repo_id FROM tokens WHERE hash = $1)`, hash)
	if err != nil || !found {
		return Repo{}, false, err
	}
	return repo, true, s.exec(ctx, `UPDATE tokens SET used_at = $2 WHERE hash = $1`, hash, stamp(s.now()))
}
