// Package kept stores the returned mail and events that an operator should look at. They hold personal data, so
// they are few and do not stay long.
package kept

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

const (
	// MaxMessages is how many are kept. A new one takes the place of the oldest.
	MaxMessages = 500
	// MaxBytes is how much of each is kept.
	MaxBytes = 256 << 10

	keptDays = 30
	maxWhy   = 2000
)

// Store is the kept messages of one database.
type Store struct{ db *sqldb.DB }

// New returns the store on a pool, or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// Message describes a kept message.
type Message struct {
	ID  int64     `json:"id" db:"id"`
	At  time.Time `json:"at" db:"at"`
	Why string    `json:"why" db:"why"`
}

// Keep stores the start of a message, unless it is kept already or one of the addresses has been forgotten.
// Forgetting one of them later deletes it.
func (s *Store) Keep(ctx context.Context, why string, content []byte, addresses []string) error {
	subjects := make([]scout.Subject, len(addresses))
	for i, address := range addresses {
		subjects[i].Address = address
	}
	if left, err := forgotten.WithoutIfKeyed(ctx, s.db, subjects); err != nil || !slices.Equal(left, subjects) {
		return err
	}
	digest := sha256.Sum256(content)
	content = append([]byte{}, content[:min(len(content), MaxBytes)]...) // A nil slice would be NULL.
	_, err := s.db.ExecContext(ctx, `INSERT INTO kept_messages (digest, why, content, addresses) VALUES (?, ?, ?, ?)
		ON DUPLICATE KEY UPDATE id = id`,
		digest[:], sqldb.Clip(why, maxWhy), content, "\n"+strings.Join(addresses, "\n")+"\n")
	if err != nil {
		return err
	}
	return s.Prune(ctx)
}

// Prune deletes the messages that are too old or too many.
func (s *Store) Prune(ctx context.Context) error {
	old, err := sqldb.Select[int64](ctx, s.db, `SELECT id FROM
		(SELECT id, at, ROW_NUMBER() OVER (ORDER BY id DESC) AS place FROM kept_messages) k
		WHERE place > ? OR at < NOW() - INTERVAL ? DAY`, MaxMessages, keptDays)
	if err != nil || len(old) == 0 {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `DELETE FROM kept_messages WHERE id IN (?)`, old)
}

// List returns all kept messages, oldest first.
func (s *Store) List(ctx context.Context) ([]Message, error) {
	return sqldb.Select[Message](ctx, s.db, `SELECT id, at, why FROM kept_messages ORDER BY id`)
}

// Content returns a kept message as it came.
func (s *Store) Content(ctx context.Context, id int64) (content []byte, err error) {
	err = s.db.GetContext(ctx, &content, `SELECT content FROM kept_messages WHERE id = ?`, id)
	return content, sqldb.NotFound(err, fmt.Sprint("kept message ", id))
}

// Naming returns the kept messages that have any of some addresses.
func (s *Store) Naming(ctx context.Context, addresses []string) ([]Message, error) {
	where := namesAny(addresses)
	return sqldb.Select[Message](ctx, s.db, `SELECT id, at, why FROM kept_messages`+where.Text+` ORDER BY id`,
		where.Args...)
}

// DeleteNaming returns the statement that deletes what Naming would return.
func DeleteNaming(addresses []string) sqldb.Statement {
	where := namesAny(addresses)
	return sqldb.Stmt(`DELETE FROM kept_messages`+where.Text, where.Args...)
}

func namesAny(addresses []string) sqldb.Statement {
	where := sqldb.Stmt(` WHERE FALSE`)
	for _, address := range addresses {
		where.Text += ` OR LOCATE(?, addresses) > 0`
		where.Args = append(where.Args, "\n"+address+"\n")
	}
	return where
}
