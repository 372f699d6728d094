package health

import (
	"context"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
)

const (
	// maxDetail bounds a service's error, which may be a whole web page.
	maxDetail = 300
	// relayRest spares the relay, which logs each connection and may limit them.
	relayRest = 8 * time.Second
	// lossShown is how long a loss of Temporal's data is reported after it was made good.
	lossShown = time.Hour
)

func findingOf(code reason.Code, err error) []reason.Reason {
	if err == nil {
		return nil
	}
	detail := reason.Quote(sqldb.Clip(err.Error(), maxDetail))
	if errors.Is(err, context.DeadlineExceeded) {
		detail = reason.Reason{Code: reason.NoAnswer, Limit: int(checkLimit.Seconds())}
	}
	return []reason.Reason{reason.Of(code).Because(detail)}
}

// Probe finds a cause whenever ask fails.
func Probe(code reason.Code, ask func(context.Context) error) Check {
	return Check{find: func(ctx context.Context) []reason.Reason { return findingOf(code, ask(ctx)) }}
}

// ProbeRelay is Probe for the relay, which is asked less often.
func ProbeRelay(ask func(context.Context) error) Check {
	check := Probe(reason.RelayDown, ask)
	check.rest = relayRest
	return check
}

// CheckMySQL reads and then writes. Give it a pool of its own, since waiting for a connection would look like an
// outage. It does not check the schema's version, or a migration would make every older process unready at once.
func CheckMySQL(db *store.Store) Check {
	return Check{find: func(ctx context.Context) []reason.Reason {
		readOnly, err := db.ReadOnly(ctx)
		if err != nil {
			return findingOf(reason.MySQLDown, err)
		}
		switch err := db.CheckWrites(ctx); {
		case sqldb.IsMySQLError(err, sqldb.ErrNoSuchTable):
			return nil // The check of the schema says what to do.
		case readOnly, sqldb.IsReadOnly(err):
			return findingOf(reason.MySQLReadOnly, err)
		case sqldb.IsFull(err):
			return findingOf(reason.MySQLFull, err)
		default:
			// With no room for its binary log, MySQL gives no error: it waits.
			return findingOf(reason.MySQLStalled, err)
		}
	}}
}

// CheckTemporalLoss finds that Temporal has lately lost its data.
func CheckTemporalLoss(db *store.Store) Check {
	return Check{find: func(ctx context.Context) []reason.Reason {
		// CheckMySQL reports an outage.
		if recovered, _ := db.Restore.RecoveredWithin(ctx, lossShown); recovered {
			return []reason.Reason{reason.Of(reason.TemporalLost)}
		}
		return nil
	}}
}

// CheckAgreement finds a running worker or server that cannot agree with the installation's settings.
func CheckAgreement(db *store.Store) Check {
	return Probe(reason.SettingsDisagree, func(ctx context.Context) error {
		running, _ := db.Installation.Processes(ctx) // CheckMySQL reports an outage.
		for _, process := range running {
			if process.Problem != "" {
				return fmt.Errorf("%s: %s", process, process.Problem)
			}
		}
		return nil
	})
}
