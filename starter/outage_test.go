package starter

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"
	"testing/synctest"

	"github.com/go-sql-driver/mysql"
	"go.temporal.io/api/serviceerror"

	"scoutmail/internal/scout"
)

func TestOnlyOutagesAreRetried(t *testing.T) {
	for cause, wantCalls := range map[error]int{
		mysql.ErrInvalidConn:                                2,
		&mysql.MySQLError{Number: 1053}:                     2,
		&net.OpError{Op: "dial", Err: errors.New("no way")}: 2,
		serviceerror.NewUnavailable("down"):                 2,
		serviceerror.NewDeadlineExceeded("slow"):            2,
		context.DeadlineExceeded:                            2,
		&mysql.MySQLError{Number: 1045}:                     1,
		serviceerror.NewNamespaceNotFound("other"):          1,
		scout.ErrMatchFailed:                                1,
	} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			_, err := retryOutages(t.Context(), nil, func() (int, error) {
				if calls++; calls > 1 {
					return 0, nil
				}
				return 0, fmt.Errorf("calling: %w", cause)
			})
			if calls != wantCalls || (err == nil) != (calls == 2) {
				t.Errorf("%v: %d calls ended with %v", cause, calls, err)
			}
		})
	}
}
