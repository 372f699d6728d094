// Package store holds all SQL and the migrations. Exported methods own their transactions, and
// every write is safe to repeat.
package store

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
)

const (
	// idleLimit is how long MySQL waits on a silent connection before closing it. That frees the
	// locks of a frozen worker before its retry needs them, so never pause inside a transaction.
	idleLimit = 10 * time.Second
	// MaxConnections bounds what one Store asks of MySQL.
	MaxConnections = 16
)

// ErrNotFound reports that the thing asked for does not exist.
var ErrNotFound = errors.New("not found")

// Store is a pool of connections to one database.
type Store struct {
	db *sqlx.DB
	// shadow adds the shadow trial's ledger to the mail history that is read.
	shadow bool
}

// Open prepares a pool for dsn, in the driver's form. It does not connect.
func Open(dsn string) (*Store, error) { return OpenTrusting(dsn, nil) }

// OpenTrusting is Open, but with roots it insists on TLS to a server that they vouch for, whatever dsn says.
func OpenTrusting(dsn string, roots *x509.CertPool) (*Store, error) {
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
	idle := strconv.Itoa(int(idleLimit.Seconds()))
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
	db.SetConnMaxIdleTime(idleLimit / 2)
	return &Store{db: db}, nil
}

// LimitConnections lowers the bound from MaxConnections.
func (s *Store) LimitConnections(most int) { s.db.SetMaxOpenConns(most) }

// Close releases the connections.
func (s *Store) Close() error { return s.db.Close() }

// notFound turns the absence of a row into ErrNotFound, naming what was missing.
func notFound(err error, what string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s: %w", what, ErrNotFound)
	}
	return err
}
