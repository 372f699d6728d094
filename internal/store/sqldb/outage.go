package sqldb

import (
	"database/sql/driver"
	"errors"
	"net"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// temporaryErrors are MySQL's numbers for errors that the statement did not cause.
var temporaryErrors = []uint16{
	1040, // too many connections
	1053, // shutting down
	1205, // lock wait timeout
	errDeadlock,
	1317, // interrupted
	4031, // disconnected while idle
}

// IsOutage reports whether err means that MySQL is down or busy, so that the same call may succeed later.
func IsOutage(err error) bool {
	return IsUnreachable(err) || IsReadOnly(err) ||
		slices.ContainsFunc(temporaryErrors, func(number uint16) bool { return IsMySQLError(err, number) })
}

// IsUnreachable reports whether err means that a connection could not be made, or was lost.
func IsUnreachable(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn)
}
