package e2e

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"scoutmail/internal/localstack"
)

// solrFreezeLength is past the time after which a worker reports that Solr does not answer.
const solrFreezeLength = 8 * time.Second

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

func freezeSolr(_ context.Context, r *round, _ moment) time.Time {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	pid := r.lab.stack.PID(localstack.Solr)
	if pid <= 0 {
		return time.Time{}
	}
	r.note(syscall.Kill(pid, syscall.SIGSTOP))
	landed := time.Now()
	time.Sleep(solrFreezeLength)
	r.note(syscall.Kill(pid, syscall.SIGCONT))
	return landed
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

// addStranger starts a worker with another secret, which must refuse to work.
func addStranger(ctx context.Context, r *round, _ moment) time.Time {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	// With no other process running, a new secret would become the installation's.
	server, _, _ := r.serve()
	defer server.kill()
	var claimed atomic.Bool
	flags := r.flags(func(statement string) (pass, cut bool) {
		if strings.Contains(statement, "deliveries") {
			claimed.Store(true)
		}
		return true, false
	})
	stranger := r.worker(append(flags, "--secret", "another-secret-that-is-only-for-tests")...)
	defer stranger.kill()
	for !strings.Contains(stranger.stderr.String(), "cannot agree") {
		if ctx.Err() != nil || stranger.ended() {
			return time.Time{}
		}
		time.Sleep(100 * time.Millisecond)
	}
	landed := time.Now()
	time.Sleep(troubleLength)
	if claimed.Load() {
		r.t.Error("a worker with another secret touched the ledger")
	}
	return landed
}
