package e2e

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// says waits until a process has written one of some texts, and reports whether it has.
func (p *process) says(ctx context.Context, texts ...string) bool {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		ended, said := p.ended(), p.stderr.String()
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(said, text) }) {
			return true
		}
		if ended {
			break
		}
	}
	return false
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
	if !stranger.says(ctx, "cannot agree") {
		return time.Time{}
	}
	landed := time.Now()
	time.Sleep(troubleLength)
	if claimed.Load() {
		r.t.Error("a worker with another secret touched the ledger")
	}
	return landed
}

// addWorkerWithout starts a worker that lacks the variables with a prefix. It must use the installation's settings
// or refuse to work, which the round's results show.
func addWorkerWithout(prefix string) injector {
	return func(ctx context.Context, r *round, _ moment) time.Time {
		r.restarting.Lock()
		defer r.restarting.Unlock()
		// With no other process running, its settings would become the installation's.
		server, _, _ := r.serve()
		defer server.kill()
		lacking, m := *r.site, &member{hiredAt: time.Now()}
		isLeftOut := func(entry string) bool { return strings.HasPrefix(entry, prefix) }
		lacking.env = slices.DeleteFunc(slices.Clone(r.env), isLeftOut)
		// It counts as harmed from the start, because it is killed below and no other fault should pick it.
		r.mu.Lock()
		m.harmed, r.harmed = true, r.harmed+1
		r.mu.Unlock()
		m.process = lacking.worker(r.flags(func(statement string) (pass, cut bool) { return r.see(m, statement) })...)
		defer m.kill()
		if !m.says(ctx, "using the installation's setting", "cannot agree") {
			return time.Time{}
		}
		landed := time.Now()
		time.Sleep(2 * troubleLength)
		return landed
	}
}

// addOtherInstallation starts another database's worker in the round's namespace, which it must refuse.
func addOtherInstallation(ctx context.Context, r *round, _ moment) time.Time {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	other := r.worker("--mysql-dsn", r.lab.otherDSN)
	defer other.kill()
	if !other.says(ctx, "another installation", "Started Worker") {
		return time.Time{}
	}
	if said := other.stderr.String(); strings.Contains(said, "Started Worker") {
		r.t.Errorf("another installation's worker polls this one's namespace:\n%s", said)
	}
	return time.Now()
}
