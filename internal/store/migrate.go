package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"scoutmail/internal/store/sqldb"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// ErrSchema reports a database whose schema is not the one that this binary was built for.
var ErrSchema = errors.New("wrong MySQL schema")

func (s *Store) migrations() (*goose.Provider, error) {
	files, err := fs.Sub(migrationFiles, "migrations")
	if err != nil {
		return nil, err
	}
	nameCompanies := func(ctx context.Context, _ *sql.DB) error { return s.Companies.FillNames(ctx) }
	codeReasons := func(ctx context.Context, _ *sql.DB) error { return s.Ledger.CodeReasons(ctx) }
	countMonths := func(ctx context.Context, _ *sql.DB) error { return s.History.FillMonths(ctx) }
	fillLookups := func(ctx context.Context, _ *sql.DB) error {
		return errors.Join(s.Records.FillSearchKeys(ctx), s.Companies.FillTwins(ctx))
	}
	return goose.NewProvider(goose.DialectMySQL, s.db.Pool().DB, files,
		goose.WithGoMigrations(goose.NewGoMigration(11, &goose.GoFunc{RunDB: nameCompanies}, nil),
			goose.NewGoMigration(17, &goose.GoFunc{RunDB: codeReasons}, nil),
			goose.NewGoMigration(23, &goose.GoFunc{RunDB: countMonths}, nil),
			goose.NewGoMigration(35, &goose.GoFunc{RunDB: fillLookups}, nil)))
}

// Migrate creates or upgrades the schema. MySQL commits each DDL statement by itself, so every
// migration is written to be run again after an interruption.
func (s *Store) Migrate(ctx context.Context) error {
	provider, err := s.migrations()
	if err != nil {
		return err
	}
	unlock, err := s.lockMigrations(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.createDailyLimits(ctx, provider); err != nil {
		return fmt.Errorf("migrating MySQL: %w", err)
	}
	// goose keeps one connection for a whole call. MySQL would close it while a long Go migration works on others.
	for err == nil {
		_, err = provider.UpByOne(ctx)
	}
	if !errors.Is(err, goose.ErrNoNextVersion) {
		return fmt.Errorf("migrating MySQL: %w", err)
	}
	return s.CheckSchema(ctx)
}

// createDailyLimits comes before migration 4, which would create the table with no primary key. A server with
// sql_require_primary_key refuses that, and a released migration is never edited. Migration 24 drops the table.
func (s *Store) createDailyLimits(ctx context.Context, provider *goose.Provider) error {
	if version, err := provider.GetDBVersion(ctx); err != nil || version >= 4 {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `CREATE TABLE IF NOT EXISTS daily_limits (
		candidate_id VARCHAR(255) NOT NULL, address VARCHAR(254) NOT NULL, revision BIGINT NOT NULL,
		until_revision BIGINT NOT NULL DEFAULT 9223372036854775807, PRIMARY KEY (candidate_id, address)
	) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin`)
}

// lockMigrations makes concurrent deploys take turns.
func (s *Store) lockMigrations(ctx context.Context) (unlock func(), err error) {
	conn, err := s.db.Pool().Connx(ctx)
	if err != nil {
		return nil, fmt.Errorf("connecting to MySQL: %w", err)
	}
	const name = `CONCAT('scoutmail.', MD5(DATABASE()))`
	unlock = func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), `DO RELEASE_LOCK(`+name+`)`)
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), `SET wait_timeout = ?`, int(sqldb.IdleLimit.Seconds()))
		_ = conn.Close()
	}
	var locked bool
	// This connection is idle while others migrate. If MySQL closed it, the lock would be lost.
	if _, err = conn.ExecContext(ctx, `SET wait_timeout = 3600`); err == nil {
		err = conn.GetContext(ctx, &locked, `SELECT GET_LOCK(`+name+`, 100)`)
	}
	if err == nil && !locked {
		err = errors.New("another migration of this database is still running")
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// CheckSchema returns ErrSchema unless the database is at exactly this binary's schema version.
func (s *Store) CheckSchema(ctx context.Context) error {
	provider, err := s.migrations()
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	want := sources[len(sources)-1].Version
	var have int64
	err = s.db.GetContext(ctx, &have, `SELECT COALESCE(MAX(version_id), 0) FROM `+goose.DefaultTablename)
	switch {
	case err != nil && !sqldb.IsMySQLError(err, sqldb.ErrNoSuchTable):
		return fmt.Errorf("reaching MySQL: %w", err)
	case have < want:
		return fmt.Errorf("%w: it is at version %d and this scoutmail needs %d; run `scoutmail migrate`",
			ErrSchema, have, want)
	case have > want:
		return fmt.Errorf("%w: it is at version %d and this scoutmail knows only %d; use a newer release",
			ErrSchema, have, want)
	}
	return nil
}
