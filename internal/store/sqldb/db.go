// Package sqldb is the plumbing that the parts of the store share: connections, transactions, locks and columns.
package sqldb

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
)

const (
	// IdleLimit is how long MySQL waits on a silent connection before closing it. That frees the
	// locks of a frozen worker before its retry needs them, so never pause inside a transaction.
	IdleLimit = 10 * time.Second
	// MaxConnections bounds what one Store asks of MySQL.
	MaxConnections = 16
	// connectionLifetime is how soon even busy connections follow a failover or a change behind a proxy.
	connectionLifetime = time.Minute
)

// DB is a pool of connections, or one transaction. Every part of the store works on either.
type DB struct {
	conn
	// pool is nil in a transaction.
	pool *sqlx.DB
	// Secrets open what is stored sealed. The first is the current one. There may be none.
	Secrets []string
}

type conn interface {
	sqlx.ExtContext
	GetContext(ctx context.Context, dest any, query string, args ...any) error
	SelectContext(ctx context.Context, dest any, query string, args ...any) error
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	NamedExecContext(ctx context.Context, query string, arg any) (sql.Result, error)
}

// Pool returns the pool itself, or nil in a transaction.
func (db *DB) Pool() *sqlx.DB { return db.pool }

// Busy reports whether every connection of the pool is in use.
func (db *DB) Busy() bool {
	if db.pool == nil {
		return false
	}
	stats := db.pool.Stats()
	return stats.InUse >= stats.MaxOpenConnections
}

// DryRun returns a DB that reads as this one does, and whose writes go nowhere.
func (db *DB) DryRun() *DB { return &DB{conn: readOnly{db.conn}, Secrets: db.Secrets} }

type readOnly struct{ conn }

func (readOnly) ExecContext(context.Context, string, ...any) (sql.Result, error) {
	return driver.RowsAffected(0), nil
}

// Connect prepares a pool for dsn, in the driver's form, and opens no connection yet.
// With roots it insists on TLS to a server that they vouch for, whatever dsn says.
func Connect(dsn string, roots *x509.CertPool) (*DB, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("the MySQL DSN is not of the form user:password@tcp(host:port)/database: %w", err)
	}
	if cfg.DBName == "" {
		return nil, errors.New("the MySQL DSN names no database")
	}
	if roots != nil {
		cfg.TLS, cfg.AllowFallbackToPlaintext = &tls.Config{RootCAs: roots}, false
	}
	cfg.ParseTime, cfg.Loc, cfg.InterpolateParams, cfg.ClientFoundRows = true, time.UTC, true, false
	cfg.Logger = &mysql.NopLogger{}
	if err := cfg.Apply(mysql.Charset("utf8mb4", "utf8mb4_0900_bin")); err != nil {
		return nil, err
	}
	// The driver's default is to wait for ever on a server that has gone silent.
	cfg.Timeout = cmp.Or(cfg.Timeout, 5*time.Second)
	cfg.ReadTimeout = cmp.Or(cfg.ReadTimeout, 2*time.Minute)
	cfg.WriteTimeout = cmp.Or(cfg.WriteTimeout, time.Minute)
	idle := strconv.Itoa(int(IdleLimit.Seconds()))
	params := map[string]string{
		"wait_timeout":             idle,
		"net_read_timeout":         idle,
		"innodb_lock_wait_timeout": "30",
		"lock_wait_timeout":        "30",
	}
	maps.Copy(params, cfg.Params)
	// The DSN may change how long a session waits, but not what its statements mean.
	maps.Copy(params, map[string]string{
		"time_zone":             "'+00:00'",
		"transaction_isolation": "'READ-COMMITTED'",
		"sql_mode":              "'TRADITIONAL,ONLY_FULL_GROUP_BY'",
	})
	cfg.Params = params
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, fmt.Errorf("MySQL DSN: %w", err)
	}
	db := sqlx.NewDb(openDB(connector), "mysql")
	db.SetMaxOpenConns(MaxConnections)
	db.SetMaxIdleConns(MaxConnections)
	db.SetConnMaxIdleTime(IdleLimit / 2)
	db.SetConnMaxLifetime(connectionLifetime)
	return &DB{conn: db, pool: db}, nil
}
