package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"regexp"
	"strings"

	"github.com/XSAM/otelsql"
	"github.com/go-sql-driver/mysql"

	"scoutmail/internal/tracing"
)

var statementHead = regexp.MustCompile(`^\s*(?:(UPDATE) ([a-z_]+)|([A-Z]+)(?:[^'"]*?\b(?:FROM|INTO) ([a-z_]+))?)`)

// openDB gives each statement of a trace a span that holds only its verb and table.
func openDB(connector driver.Connector) *sql.DB {
	if !tracing.On() {
		return sql.OpenDB(connector)
	}
	options := otelsql.SpanOptions{
		DisableQuery: true, DisableErrSkip: true, OmitConnResetSession: true, OmitRows: true,
		SpanFilter: func(ctx context.Context, _ otelsql.Method, _ string, _ []driver.NamedValue) bool {
			return tracing.Within(ctx)
		},
		// The server's own messages quote values.
		RecordError: func(err error) bool {
			_, fromServer := errors.AsType[*mysql.MySQLError](err)
			return !fromServer
		},
	}
	return otelsql.OpenDB(connector, otelsql.WithSpanNameFormatter(spanName), otelsql.WithSpanOptions(options))
}

func spanName(_ context.Context, method otelsql.Method, statement string) string {
	if head := statementHead.FindStringSubmatch(statement); head != nil {
		return strings.TrimSpace("MySQL " + head[1] + head[3] + " " + head[2] + head[4])
	}
	return string(method)
}
