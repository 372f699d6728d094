package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-sql-driver/mysql"
)

// feedPatience is how long either side of a query may be silent: the server while it sorts,
// or the importer while it writes.
const feedPatience = 15 * time.Minute

// feedListBytes is above the size of any row that can be imported.
const feedListBytes = 16 << 20

// Feed is the result of a query on a platform's own database, as text.
type Feed struct {
	db     *sql.DB
	conn   *sql.Conn
	rows   *sql.Rows
	header []string
	// zones holds the offset in which each TIMESTAMP column is spelled.
	zones []string
}

// OpenFeed streams the result of a query on a MySQL server, in a session that cannot write.
// The session's clock is that of zone, in which DATETIME values are taken to be.
func OpenFeed(ctx context.Context, dsn, query string, zone *time.Location) (*Feed, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("the DSN is not of the form user:password@tcp(host:port)/database: %w", err)
	}
	cfg.ParseTime, cfg.MultiStatements, cfg.AllowAllFiles, cfg.Logger = false, false, false, &mysql.NopLogger{}
	cfg.Timeout, cfg.ReadTimeout = cmp.Or(cfg.Timeout, 10*time.Second), cmp.Or(cfg.ReadTimeout, feedPatience)
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	f := &Feed{db: sql.OpenDB(connector)}
	if err := f.start(ctx, query, time.Now().In(zone).Format("-07:00")); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Feed) start(ctx context.Context, query, offset string) (err error) {
	if f.conn, err = f.db.Conn(ctx); err != nil {
		return err
	}
	for _, setup := range []string{
		`SET NAMES utf8mb4`,
		// GROUP_CONCAT would otherwise cut a list of blocked companies at 1,024 bytes, with only a warning.
		fmt.Sprintf(`SET time_zone = '%s', net_write_timeout = %.0f, group_concat_max_len = %d`, offset, feedPatience.Seconds(), feedListBytes),
		`SET SESSION TRANSACTION READ ONLY`,
	} {
		if _, err := f.conn.ExecContext(ctx, setup); err != nil {
			return err
		}
	}
	if f.rows, err = f.conn.QueryContext(ctx, query); err != nil { //nolint:rowserrcheck // Next does.
		return err
	}
	columns, err := f.rows.ColumnTypes()
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return errors.New("the query returns no columns")
	}
	f.zones = make([]string, len(columns))
	for i, column := range columns {
		if f.header = append(f.header, column.Name()); column.DatabaseTypeName() == "TIMESTAMP" {
			f.zones[i] = offset
		}
	}
	return nil
}

// Header names the columns.
func (f *Feed) Header() []string { return f.header }

// Next returns a row, in which NULL is empty, or io.EOF after the last.
func (f *Feed) Next() ([]string, error) {
	if !f.rows.Next() {
		return nil, cmp.Or(f.rows.Err(), io.EOF)
	}
	values, targets, texts := make([]sql.RawBytes, len(f.header)), make([]any, len(f.header)), make([]string, len(f.header))
	for i := range values {
		targets[i] = &values[i]
	}
	if err := f.rows.Scan(targets...); err != nil {
		return nil, err
	}
	for i, value := range values {
		if len(value) > 0 {
			texts[i] = string(value) + f.zones[i]
		}
	}
	return texts, nil
}

// Close releases the connection.
func (f *Feed) Close() error {
	var errs []error
	if f.rows != nil {
		errs = append(errs, f.rows.Close())
	}
	if f.conn != nil {
		errs = append(errs, f.conn.Close())
	}
	return errors.Join(append(errs, f.db.Close())...)
}
