// Package sessions stores who is signed in to the console. Only the hashes of their secrets are kept.
package sessions

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// Life is how long a session lasts.
const Life = 12 * time.Hour

const (
	selectSessions = `SELECT account, role, method, began_at, expires_at FROM console_sessions `
	isLive         = `NOT ended AND expires_at > NOW(6)`
)

// ErrNoSessions reports an account that is not signed in anywhere.
var ErrNoSessions = errors.New("that account has no session; `scoutmail session list` shows those that have")

// Method is how someone has proved who they are.
type Method string

// The methods.
const (
	ByLink     Method = "link"
	ByPassword Method = "password"
	ByOIDC     Method = "oidc"
)

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// Session is one browser that is signed in.
type Session struct {
	scout.Account
	Method    Method    `db:"method"     json:"method"`
	BeganAt   time.Time `db:"began_at"   json:"began_at"`
	ExpiresAt time.Time `db:"expires_at" json:"expires_at"`
}

// hash is not left to MySQL, whose logs would then hold the secret.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Begin stores a session, and enters it in the audit log. linkID is "" unless the method is ByLink. It does nothing
// if the secret or the link has had a session before, so only Find says whether the secret now has one.
func (s *Store) Begin(ctx context.Context, secret string, who scout.Account, method Method, linkID string) error {
	err := s.db.InTx(ctx, func(tx *sqldb.DB) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO console_sessions
			SET hash = ?, account = ?, role = ?, method = ?, link_id = NULLIF(?, ''),
				began_at = NOW(6), expires_at = NOW(6) + INTERVAL ? SECOND`,
			hash(secret), who.Name, who.Role, method, linkID, int(Life.Seconds()))
		if err != nil {
			return err
		}
		object := fmt.Sprintf("%s (%s)", who.Role, method)
		return audit.Add(ctx, tx, audit.Staff{Actor: who.Name}, audit.SignIn, scout.Subject{}, object)
	})
	if sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
		return nil
	}
	return err
}

// Find returns the session that has a secret, or sqldb.ErrNotFound if there is none or it is over.
func (s *Store) Find(ctx context.Context, secret string) (session Session, err error) {
	err = s.db.GetContext(ctx, &session, selectSessions+`WHERE hash = ? AND `+isLive, hash(secret))
	return session, sqldb.NotFound(err, "session")
}

// LinkUsed reports whether a link has begun a session.
func (s *Store) LinkUsed(ctx context.Context, linkID string) (used bool, err error) {
	err = s.db.GetContext(ctx, &used, `SELECT EXISTS (SELECT 1 FROM console_sessions WHERE link_id = ?)`, linkID)
	return used, err
}

// List returns the sessions that are not over, in order of account.
func (s *Store) List(ctx context.Context) ([]Session, error) {
	return sqldb.Select[Session](ctx, s.db, selectSessions+`WHERE `+isLive+` ORDER BY account, began_at`)
}

// End ends the session that has a secret, on every server.
func (s *Store) End(ctx context.Context, secret string) error {
	_, err := s.db.ExecContext(ctx, `UPDATE console_sessions SET ended = TRUE WHERE hash = ?`, hash(secret))
	return err
}

// EndAll ends every session of an account.
func (s *Store) EndAll(ctx context.Context, by audit.Staff, account string) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		const end = `UPDATE console_sessions SET ended = TRUE WHERE account = ? AND ` + isLive
		ended, err := sqldb.Changes(ctx, tx, end, account)
		if err != nil {
			return err
		}
		if !ended {
			return ErrNoSessions
		}
		return audit.Add(ctx, tx, by, "end-sessions", scout.Subject{}, account)
	})
}
