// Package feed reads the result of a query on a platform's own database, as text.
package feed

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"
)

// silenceLimit is how long either side of a query may be silent: the server while it sorts,
// or the importer while it writes.
const silenceLimit = 15 * time.Minute

// maxListBytes is above the size of any row that can be imported.
const maxListBytes = 16 << 20

// Result is the result of a query on a platform's own database, as text.
type Result struct {
	conn    driverConn
	rows    driver.Rows
	columns []column
}

// driverConn is the driver's own connection, since database/sql hides the column definitions that a Result needs.
type driverConn interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

// Open streams the result of a query on a MySQL server, in a session that cannot write.
// The session's clock is that of zone, in which DATETIME values are taken to be.
func Open(ctx context.Context, dsn, query string, zone *time.Location) (*Result, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("the DSN is not of the form user:password@tcp(host:port)/database: %w", err)
	}
	cfg.ParseTime, cfg.MultiStatements, cfg.AllowAllFiles, cfg.Logger = false, false, false, &mysql.NopLogger{}
	cfg.Timeout, cfg.ReadTimeout = cmp.Or(cfg.Timeout, 10*time.Second), cmp.Or(cfg.ReadTimeout, silenceLimit)
	// A TINYINT(1) may hold a code such as 2, which must not turn into true.
	if err := cfg.Apply(mysql.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	f := &Result{}
	var usable bool
	if f.conn, usable = conn.(driverConn); !usable {
		return nil, errors.Join(errDriverChanged, conn.Close())
	}
	if err := f.start(ctx, query, time.Now().In(zone).Format("-07:00")); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Result) start(ctx context.Context, query, offset string) (err error) {
	for _, setup := range []string{
		`SET NAMES utf8mb4`,
		// GROUP_CONCAT would otherwise cut a list of blocked companies at 1,024 bytes, with only a warning.
		fmt.Sprintf(`SET time_zone = '%s', net_write_timeout = %.0f, group_concat_max_len = %d`,
			offset, silenceLimit.Seconds(), maxListBytes),
		`SET SESSION TRANSACTION READ ONLY`,
	} {
		if _, err := f.conn.ExecContext(ctx, setup, nil); err != nil {
			return err
		}
	}
	rows, err := f.conn.QueryContext(ctx, query, nil)
	if err != nil {
		return err
	}
	f.rows = rows
	if len(rows.Columns()) == 0 {
		return errors.New("the query returns no columns")
	}
	f.columns, err = describeColumns(rows, offset)
	return err
}

// Header names the columns.
func (f *Result) Header() []string { return f.rows.Columns() }

// Next returns a row, in which NULL is empty, or io.EOF after the last.
func (f *Result) Next() ([]string, error) {
	values := make([]driver.Value, len(f.columns))
	if err := f.rows.Next(values); err != nil {
		return nil, err
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = f.columns[i].format(value)
	}
	return texts, nil
}

// Close releases the connection.
func (f *Result) Close() error {
	var err error
	if f.rows != nil {
		err = f.rows.Close()
	}
	return errors.Join(err, f.conn.Close())
}
