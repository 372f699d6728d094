package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"scoutmail/internal/localstack"
)

// hangLength is past the time after which a worker reports that a service does not answer.
const hangLength = 8 * time.Second

// makeReadOnly refuses all writes for a while, as in a failover.
func makeReadOnly(ctx context.Context, r *round, _ moment) time.Time {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	db, err := sql.Open("mysql", r.dsn)
	if r.note(err); err != nil {
		return time.Time{}
	}
	defer db.Close()
	// The change waits for the transactions that are committing, so it may be made although ctx ends first.
	defer func() {
		_, err := db.Exec(`SET GLOBAL read_only = OFF`)
		r.note(err)
	}()
	if _, err := db.ExecContext(context.WithoutCancel(ctx), `SET GLOBAL super_read_only = ON`); err != nil {
		r.note(err)
		return time.Time{}
	}
	landed := time.Now()
	time.Sleep(troubleLength)
	return landed
}

func hang(service localstack.Service) injector {
	return func(_ context.Context, r *round, _ moment) time.Time {
		r.restarting.Lock()
		defer r.restarting.Unlock()
		pid := r.lab.stack.PID(service)
		if pid <= 0 {
			return time.Time{}
		}
		r.note(syscall.Kill(pid, syscall.SIGSTOP))
		landed := time.Now()
		time.Sleep(hangLength)
		r.note(syscall.Kill(pid, syscall.SIGCONT))
		return landed
	}
}

// loseTemporalData starts Temporal again with an empty database.
func loseTemporalData(_ context.Context, r *round, _ moment) time.Time {
	return r.withOutage([]localstack.Service{localstack.Temporal}, func() {
		files, err := filepath.Glob(filepath.Join(r.lab.stack.Home(), "data", "temporal", "temporal.db*"))
		if r.note(err); len(files) == 0 {
			r.t.Error("Temporal's database is not where it was")
		}
		for _, file := range files {
			r.note(os.Remove(file))
		}
	})
}

// stopRelay makes the relay hang up on every connection and every new mail for a while.
func stopRelay(ctx context.Context, r *round, _ moment) time.Time {
	r.relayStops.Add(1)
	defer r.relayStops.Add(-1)
	for before := r.relayDrops.Load(); r.relayDrops.Load() == before; time.Sleep(100 * time.Millisecond) {
		if ctx.Err() != nil {
			return time.Time{}
		}
	}
	landed := time.Now()
	time.Sleep(troubleLength)
	return landed
}

// refuseWritesOnDemand adds the triggers that fillMySQL and failOver need. Named locks switch them on, since those
// wait for no transaction and do not outlast the server. IS_USED_LOCK gives the id of the holder's connection.
func (s *site) refuseWritesOnDemand() {
	db := s.sql()
	for n, write := range []string{"INSERT ON run_steps", "INSERT ON audiences", "UPDATE ON slots"} {
		db.MustExec(fmt.Sprintf(`CREATE TRIGGER refuse%d BEFORE %s FOR EACH ROW
			IF IS_USED_LOCK('full') IS NOT NULL THEN
				SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full';
			ELSEIF CONNECTION_ID() < IS_USED_LOCK('failover') THEN
				SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1290, MESSAGE_TEXT = 'The server is read-only';
			END IF`, n, write))
	}
}

// whileRefusing takes a lock of refuseWritesOnDemand just before a worker's statement, which is therefore refused.
// It holds the lock for as long as wait takes.
func (r *round) whileRefusing(ctx context.Context, lock string, at moment, wait func()) time.Time {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	db, err := sql.Open("mysql", r.dsn)
	if r.note(err); err != nil {
		return time.Time{}
	}
	defer db.Close()
	landed := r.statements.add(at.statement, nil, func(*member, string) (pass, cut bool) {
		_, err := db.Exec(`DO GET_LOCK(?, 10)`, lock)
		r.note(err)
		return true, false
	})(ctx)
	if !landed.IsZero() {
		wait()
	}
	return landed
}

func fillMySQL(ctx context.Context, r *round, at moment) time.Time {
	return r.whileRefusing(ctx, "full", at, func() { time.Sleep(troubleLength) })
}

// failOver leaves every open connection read-only, while new ones can write. It lasts until the work has gone on by
// more than was in flight, so the round fails if the workers never leave the old connections.
func failOver(ctx context.Context, r *round, at moment) time.Time {
	return r.whileRefusing(ctx, "failover", at, func() {
		enough := r.progress(at.phase) + 2
		if at.phase == sending {
			enough += 2 * chaosWorkers * chaosConnections
		}
		for r.progress(at.phase) < enough && ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
	})
}
