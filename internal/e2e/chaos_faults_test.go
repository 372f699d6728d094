package e2e

import (
	"bytes"
	"context"
	"database/sql"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"syscall"
	"time"

	"scoutmail/internal/localstack"
)

const (
	// freezeLength is past the heartbeat timeout.
	freezeLength = 18 * time.Second
	// troubleLength is how long connections stay cut or slow.
	troubleLength = 2 * time.Second
	everyone      = math.MaxInt
	// solrSearch tells a run's searches from a worker's probes, which are GETs.
	solrSearch = "/select POST"
)

type injector = func(ctx context.Context, r *round, at moment) time.Time

// harm claims a worker for one fault, and so has it replaced.
func (r *round) harm(m *member) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.harmed || m.ended() {
		return false
	}
	m.harmed = true
	r.harmed++
	return true
}

func (r *round) kill(m *member) { m.kill() }

func (r *round) freeze(m *member) {
	m.signal(syscall.SIGSTOP)
	r.healing.Go(func() {
		time.Sleep(freezeLength)
		m.signal(syscall.SIGCONT)
		r.mu.Lock()
		defer r.mu.Unlock()
		m.harmed = false
	})
}

func (r *round) stop(m *member) {
	told := time.Now()
	m.signal(syscall.SIGTERM)
	r.healing.Go(func() {
		select {
		case <-m.done:
		case <-time.After(patience):
			m.kill()
		}
		if status := m.cmd.ProcessState.ExitCode(); status != 0 {
			r.t.Errorf("a worker that was told to stop exited with %d:\n%s", status, &m.stderr)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.total.drains = append(r.total.drains, time.Since(told))
	})
}

// atStatement harms the next worker to send the moment's statement.
func (r *round) atStatement(ctx context.Context, at moment, do func(m *member, statement string)) (landed time.Time) {
	for landed.IsZero() && ctx.Err() == nil {
		r.statements.add(at.statement, nil, func(m *member, statement string) (pass, cut bool) {
			if r.harm(m) {
				landed = time.Now()
				do(m, statement)
			}
			return true, false
		})(ctx)
	}
	return landed
}

func inTransaction(do func(*round, *member)) injector {
	return func(ctx context.Context, r *round, at moment) time.Time {
		return r.atStatement(ctx, at, func(m *member, _ string) { do(r, m) })
	}
}

func killInTransaction(ctx context.Context, r *round, at moment) time.Time {
	return r.atStatement(ctx, at, func(m *member, statement string) {
		r.kill(m)
		if n, found := chunkIn(statement, chunkResults); found {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.orphans[n] = orphan{time.Now(), r.outages.Load()}
		}
	})
}

// killAtEveryAttempt stands for a step that uses up the memory of each worker that tries it.
func killAtEveryAttempt(ctx context.Context, r *round, at moment) (landed time.Time) {
	for range chaosWorkers + 1 {
		landed = killInTransaction(ctx, r, at)
	}
	return landed
}

// atAnyMoment harms up to so many of the workers that are polling, oldest first.
func atAnyMoment(most int, do func(*round, *member)) injector {
	return func(ctx context.Context, r *round, _ moment) time.Time {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			r.mu.Lock()
			workers, harmed := append([]*member(nil), r.workers...), 0
			r.mu.Unlock()
			for _, m := range workers {
				if harmed < most && m.polling() && r.harm(m) {
					do(r, m)
					harmed++
				}
			}
			if harmed > 0 {
				return time.Now()
			}
		}
		return time.Time{}
	}
}

func restart(services ...localstack.Service) injector {
	return func(_ context.Context, r *round, _ moment) time.Time { return r.withOutage(services, func() {}) }
}

// withOutage kills services, does something meanwhile, and starts them again. It returns when they were down.
func (r *round) withOutage(services []localstack.Service, meanwhile func()) time.Time {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	r.outages.Add(1)
	defer r.outages.Add(1)
	for _, service := range services {
		r.note(r.lab.stack.Kill(service))
	}
	landed := time.Now()
	meanwhile()
	r.note(r.lab.stack.Up(r.t.Context(), localstack.Options{Services: services, Attached: true}))
	return landed
}

// note fails the test from any goroutine.
func (r *round) note(err error) {
	if err != nil {
		r.t.Error(err)
	}
}

func cut(service localstack.Service) injector {
	return func(ctx context.Context, r *round, _ moment) time.Time {
		l := r.links[service]
		l.busy.Lock()
		defer l.busy.Unlock()
		l.proxy.Stop()
		landed := time.Now()
		time.Sleep(troubleLength)
		// Some outgoing connection may have been given the port meanwhile.
		for l.proxy.Start() != nil && ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
		return landed
	}
}

func slow(service localstack.Service) injector {
	return func(_ context.Context, r *round, _ moment) time.Time {
		l := r.links[service]
		l.busy.Lock()
		defer l.busy.Unlock()
		const latency = `{"type": "latency", "attributes": {"latency": 400, "jitter": 300}}`
		toxic, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(latency))
		if r.note(err); err != nil {
			return time.Time{}
		}
		landed := time.Now()
		time.Sleep(troubleLength)
		r.note(l.proxy.Toxics.RemoveToxic(r.t.Context(), toxic.Name))
		return landed
	}
}

// loseCommitReply lets a worker's next commit after the statement through, and cuts the worker off first.
func loseCommitReply(ctx context.Context, r *round, at moment) (landed time.Time) {
	for landed.IsZero() && ctx.Err() == nil {
		var commit func(context.Context) time.Time
		r.statements.add(at.statement, nil, func(m *member, _ string) (pass, cut bool) {
			commit = r.statements.add("COMMIT", m, func(_ *member, statement string) (pass, cut bool) {
				if statement == "COMMIT" {
					landed = time.Now()
				}
				return true, statement == "COMMIT"
			})
			return true, false
		})(ctx)
		if commit != nil {
			// Another fault may kill the worker first.
			soon, cancel := context.WithTimeout(ctx, 5*time.Second)
			commit(soon)
			cancel()
		}
	}
	return landed
}

// deadlock takes two locks in the order opposite to a worker's. MySQL rolls back the lighter side.
func deadlock(ctx context.Context, r *round, at moment) time.Time {
	statement, wanted, held := "FOR SHARE", "runs", "run_steps"
	if at.phase == sending {
		statement, wanted, held = at.statement, "slots", "ledger"
	}
	r.deadlocking.Lock()
	defer r.deadlocking.Unlock()
	db, err := sql.Open("mysql", r.dsn)
	if r.note(err); err != nil {
		return time.Time{}
	}
	defer db.Close()
	try := func() bool {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		const count = `SELECT count FROM information_schema.innodb_metrics WHERE name = 'lock_deadlocks'`
		var before, after, rows int
		if _, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS filler (n INT)`); err != nil {
			return false
		}
		tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		if err != nil {
			return false
		}
		defer func() { _ = tx.Rollback() }()
		const fill = `INSERT INTO filler
			WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 999) SELECT n FROM s`
		if _, err := tx.ExecContext(ctx, fill); err != nil || tx.QueryRowContext(ctx, count).Scan(&before) != nil {
			return false
		}
		lock := func(table string) bool {
			query := `SELECT COUNT(*) FROM ` + table + ` FORCE INDEX (PRIMARY) FOR UPDATE`
			return tx.QueryRowContext(ctx, query).Scan(&rows) == nil
		}
		locked := false
		r.statements.add(statement, nil, func(*member, string) (pass, cut bool) {
			query := `SELECT id FROM ` + wanted + ` WHERE id = 1 FOR UPDATE NOWAIT`
			locked = tx.QueryRowContext(ctx, query).Scan(&rows) == nil
			return true, false
		})(ctx)
		return locked && lock(held) && tx.QueryRowContext(ctx, count).Scan(&after) == nil && after > before
	}
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if try() {
			return time.Now()
		}
	}
	return time.Time{}
}

// spoil changes the next sound answer that Solr gives to a kind of request.
func spoil(kind string, change func(http.ResponseWriter, []byte)) injector {
	return func(ctx context.Context, r *round, _ moment) (landed time.Time) {
		for landed.IsZero() && ctx.Err() == nil {
			r.requests.add(kind, nil, func(reply http.ResponseWriter, request *http.Request) {
				answer := httptest.NewRecorder()
				if r.solrProxy.ServeHTTP(answer, request); answer.Code != http.StatusOK {
					reply.WriteHeader(answer.Code)
					return
				}
				landed = time.Now()
				change(reply, answer.Body.Bytes())
			})(ctx)
		}
		return landed
	}
}

func withError(reply http.ResponseWriter, _ []byte) {
	http.Error(reply, `{"responseHeader":{"status":500},"error":{"msg":"injected"}}`, http.StatusInternalServerError)
}

var hits = regexp.MustCompile(`"buckets":\[[^]]*]`)

func withPartialResults(reply http.ResponseWriter, answer []byte) {
	answer = bytes.Replace(answer, []byte(`"responseHeader":{`), []byte(`"responseHeader":{"partialResults":true,`), 1)
	_, _ = reply.Write(hits.ReplaceAll(answer, []byte(`"buckets":[]`)))
}

func truncated(reply http.ResponseWriter, answer []byte) { _, _ = reply.Write(answer[:len(answer)/2]) }

// emptyIndex deletes every document just before a search.
func emptyIndex(ctx context.Context, r *round, _ moment) (landed time.Time) {
	for landed.IsZero() && ctx.Err() == nil {
		r.requests.add(solrSearch, nil, func(reply http.ResponseWriter, request *http.Request) {
			update := r.solrURL + "/" + r.collection + "/update?commit=true"
			deleted, err := http.Post(update, "application/json", strings.NewReader(`{"delete":{"query":"*:*"}}`))
			if err == nil && deleted.Body.Close() == nil && deleted.StatusCode == http.StatusOK {
				landed = time.Now()
			}
			r.solrProxy.ServeHTTP(reply, request)
		})(ctx)
	}
	return landed
}

// truncateStream empties the index, since only a repair reads the stream.
func truncateStream(ctx context.Context, r *round, at moment) time.Time {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.healing.Go(func() {
		for !emptyIndex(ctx, r, at).IsZero() {
			select {
			case <-ctx.Done():
			case <-time.After(10 * time.Second):
			}
		}
	})
	return spoil("/stream", truncated)(ctx, r, at)
}
