// Package store opens the database and migrates it. All SQL is in its parts, one for each kind of thing that is
// stored. A method owns its transaction unless its store is in one, and every write is safe to repeat.
package store

import (
	"context"
	"crypto/x509"

	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/catalogues"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/models"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/restore"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/rollout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sessions"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/tokens"
)

// Store is the parts of one database, on a pool of connections or in one transaction.
type Store struct {
	Audit        *audit.Store
	Catalogues   *catalogues.Store
	Companies    *companies.Store
	Consent      *consent.Store
	Experiments  *experiments.Store
	Forgotten    *forgotten.Store
	History      *history.Store
	Imports      *imports.Store
	Installation *installation.Store
	Kept         *kept.Store
	Ledger       *ledger.Store
	Models       *models.Store
	Records      *records.Store
	Restore      *restore.Store
	Results      *results.Store
	Retention    *retention.Store
	Rollout      *rollout.Store
	Runs         *runs.Store
	Sessions     *sessions.Store
	Tokens       *tokens.Store

	db *sqldb.DB
}

// Open prepares a pool for dsn, in the driver's form. It does not connect.
func Open(dsn string) (*Store, error) { return OpenTrusting(dsn, nil) }

// OpenTrusting is Open, but with roots it insists on TLS to a server that they vouch for, whatever dsn says.
func OpenTrusting(dsn string, roots *x509.CertPool) (*Store, error) {
	db, err := sqldb.Connect(dsn, roots)
	if err != nil {
		return nil, err
	}
	return bind(db), nil
}

// LimitConnections lowers the bound from MaxConnections.
func (s *Store) LimitConnections(most int) { s.db.Pool().SetMaxOpenConns(most) }

// UseSecrets gives a new store the secret, and earlier ones, that open the key of the forgotten. The secret may be "".
func (s *Store) UseSecrets(secret string, older ...string) {
	if secret != "" {
		s.db.Secrets = append([]string{secret}, older...)
	}
}

// Close releases the connections.
func (s *Store) Close() error { return s.db.Pool().Close() }

// Revision returns the revision that a run frozen now would pin.
func (s *Store) Revision(ctx context.Context) (int64, error) { return s.db.Revision(ctx) }

func bind(db *sqldb.DB) *Store {
	return &Store{
		Audit:        audit.New(db),
		Catalogues:   catalogues.New(db),
		Companies:    companies.New(db),
		Consent:      consent.New(db),
		Experiments:  experiments.New(db),
		Forgotten:    forgotten.New(db),
		History:      history.New(db),
		Imports:      imports.New(db),
		Installation: installation.New(db),
		Kept:         kept.New(db),
		Ledger:       ledger.New(db),
		Models:       models.New(db),
		Records:      records.New(db),
		Restore:      restore.New(db),
		Results:      results.New(db),
		Retention:    retention.New(db),
		Rollout:      rollout.New(db),
		Runs:         runs.New(db),
		Sessions:     sessions.New(db),
		Tokens:       tokens.New(db),
		db:           db,
	}
}

// InLedger runs work in one transaction, under the ledger's lock.
func (s *Store) InLedger(ctx context.Context, work func(tx *Store) error) error {
	return s.db.InLedger(ctx, func(db *sqldb.DB) error { return work(bind(db)) })
}
