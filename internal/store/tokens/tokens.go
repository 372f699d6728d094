// Package tokens stores the API's bearer tokens. Only their hashes are kept.
package tokens

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

const (
	// prefix lets people and secret scanners tell what a token is for.
	prefix = "scoutmail_"
	// useEvery is how often a token's use is written down, so that most requests write nothing.
	useEvery     = time.Minute
	selectTokens = `SELECT name, role, created_at, last_used_at FROM api_tokens `
)

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._@-]{0,63}$`)

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// Token is what is known of a token that has not been revoked.
type Token struct {
	Name      string       `db:"name"       json:"name"`
	Role      scout.Access `db:"role"       json:"role"`
	CreatedAt time.Time    `db:"created_at" json:"created_at"`
	// LastUsedAt is nil for a token that was never used.
	LastUsedAt *time.Time `db:"last_used_at" json:"last_used_at,omitempty"`
}

// CheckName reports a name that a token cannot have.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return errors.New("a token's name has at most 64 letters, digits and . _ @ -, such as site or support-desk")
	}
	return nil
}

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Create makes a token and returns its secret, which cannot be had again.
func (s *Store) Create(ctx context.Context, by audit.Staff, name string, role scout.Access) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	secret := prefix + rand.Text()
	err := s.db.InTx(ctx, func(tx *sqldb.DB) error {
		const insert = `INSERT INTO api_tokens (name, hash, role, created_at) VALUES (?, ?, ?, NOW(6))`
		if _, err := tx.ExecContext(ctx, insert, name, hash(secret), role); err != nil {
			return err
		}
		return audit.Add(ctx, tx, by, "create-token", scout.Subject{}, fmt.Sprintf("%s (%s)", name, role))
	})
	if sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
		return "", fmt.Errorf("there is a token named %s already; revoke it, or choose another name", name)
	}
	return secret, err
}

// Revoke ends a token at once, on every server.
func (s *Store) Revoke(ctx context.Context, by audit.Staff, name string) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		found, err := sqldb.Changes(ctx, tx, `DELETE FROM api_tokens WHERE name = ?`, name)
		if err != nil {
			return err
		}
		if !found {
			// The name is not repeated, since it may be the token itself.
			return errors.New("no token has that name; `scoutmail token list` shows the names")
		}
		return audit.Add(ctx, tx, by, "revoke-token", scout.Subject{}, name)
	})
}

// List returns the tokens in order of name.
func (s *Store) List(ctx context.Context) ([]Token, error) {
	return sqldb.Select[Token](ctx, s.db, selectTokens+`ORDER BY name`)
}

// Use returns the token that has a secret, or sqldb.ErrNotFound, and notes that it was used.
func (s *Store) Use(ctx context.Context, secret string) (token Token, err error) {
	if err := s.db.GetContext(ctx, &token, selectTokens+`WHERE hash = ?`, hash(secret)); err != nil {
		return token, sqldb.NotFound(err, "token")
	}
	if token.LastUsedAt == nil || time.Since(*token.LastUsedAt) > useEvery {
		_, err = s.db.ExecContext(ctx, `UPDATE api_tokens SET last_used_at = NOW(6) WHERE name = ?`, token.Name)
	}
	return token, err
}
