package table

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

// queryPatience is how long either side of a query may be silent: the server while it sorts,
// or the importer while it writes.
const queryPatience = 15 * time.Minute

type queryReader struct {
	db     *sql.DB
	conn   *sql.Conn
	rows   *sql.Rows
	header []string
	// zones holds the offset in which each TIMESTAMP column is spelled.
	zones []string
	line  int
}

// Query streams the result of a query on a MySQL server, in a session that cannot write.
// The session's clock is that of zone, in which DATETIME values are taken to be.
func Query(ctx context.Context, dsn, query string, zone *time.Location) (Reader, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("the DSN is not of the form user:password@tcp(host:port)/database: %w", err)
	}
	cfg.ParseTime, cfg.MultiStatements, cfg.AllowAllFiles, cfg.Logger = false, false, false, &mysql.NopLogger{}
	cfg.Timeout, cfg.ReadTimeout = cmp.Or(cfg.Timeout, 10*time.Second), cmp.Or(cfg.ReadTimeout, queryPatience)
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	r := &queryReader{db: sql.OpenDB(connector)}
	if err := r.start(ctx, query, time.Now().In(zone).Format("-07:00")); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *queryReader) start(ctx context.Context, query, offset string) (err error) {
	if r.conn, err = r.db.Conn(ctx); err != nil {
		return err
	}
	for _, setup := range []string{
		`SET NAMES utf8mb4`,
		// GROUP_CONCAT would otherwise cut a list of blocked companies at 1,024 bytes, with only a warning.
		fmt.Sprintf(`SET time_zone = '%s', net_write_timeout = %.0f, group_concat_max_len = %d`, offset, queryPatience.Seconds(), 2*MaxRowBytes),
		`SET SESSION TRANSACTION READ ONLY`,
	} {
		if _, err := r.conn.ExecContext(ctx, setup); err != nil {
			return err
		}
	}
	if r.rows, err = r.conn.QueryContext(ctx, query); err != nil { //nolint:rowserrcheck,sqlclosecheck // Next and Close do.
		return err
	}
	columns, err := r.rows.ColumnTypes()
	if err != nil {
		return err
	}
	if len(columns) == 0 || len(columns) > MaxColumns {
		return fmt.Errorf("the query must return from 1 to %d columns", MaxColumns)
	}
	r.zones = make([]string, len(columns))
	for i, column := range columns {
		if r.header = append(r.header, column.Name()); column.DatabaseTypeName() == "TIMESTAMP" {
			r.zones[i] = offset
		}
	}
	return nil
}

func (r *queryReader) Header() []string { return r.header }

func (r *queryReader) Next() (Row, error) {
	if !r.rows.Next() {
		return Row{}, cmp.Or(r.rows.Err(), io.EOF)
	}
	values, targets, texts := make([]sql.RawBytes, len(r.header)), make([]any, len(r.header)), make([]string, len(r.header))
	for i := range values {
		targets[i] = &values[i]
	}
	if err := r.rows.Scan(targets...); err != nil {
		return Row{}, err
	}
	for i, value := range values {
		if len(value) > 0 {
			texts[i] = string(value) + r.zones[i]
		}
	}
	r.line++
	return gridRow(r.line, r.header, texts, Exact), nil
}

func (r *queryReader) Close() error {
	var errs []error
	if r.rows != nil {
		errs = append(errs, r.rows.Close())
	}
	if r.conn != nil {
		errs = append(errs, r.conn.Close())
	}
	return errors.Join(append(errs, r.db.Close())...)
}
