package installation

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/store/sqldb"
)

// Kind is the command that a long-running process runs.
type Kind string

// The kinds of process.
const (
	Worker Kind = "worker"
	Server Kind = "serve"
)

// Process is a running worker or server.
type Process struct {
	Kind Kind
	Host string
	PID  int
	// Profile sums up the settings that it was started with.
	Profile Profile
	// OldSecrets are fingerprints.
	OldSecrets []string
	// StartedUnder is the version of the installation's settings that it found when it started.
	StartedUnder int64
	// Overridden lists its settings in whose place it uses the installation's.
	Overridden []string
	// Problem is why it cannot agree with the installation, or empty.
	Problem string
}

func (p Process) String() string { return fmt.Sprintf("%s %d on %s", p.Kind, p.PID, p.Host) }

// lockName gives the name of a process's lock. Names are the whole server's, where a copy of the database may be too.
func lockName(id string) string { return `CONCAT('scoutmail.', MD5(CONCAT(DATABASE(), ` + id + `)))` }

// Processes returns those that are running.
func (s *Store) Processes(ctx context.Context) ([]Process, error) {
	rows, err := sqldb.Select[[]byte](ctx, s.db, `SELECT details FROM processes
		WHERE details IS NOT NULL AND IS_USED_LOCK(`+lockName("id")+`) IS NOT NULL ORDER BY id`)
	processes := make([]Process, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = json.Unmarshal(rows[i], &processes[i])
	}
	return processes, err
}

// Presence shows that a process is running. It is a lock, which MySQL frees as soon as the process dies. With a
// heartbeat, a restarted process would have to wait for its own earlier one to expire.
type Presence struct {
	db        *sqldb.DB
	id        string
	conn      *sqlx.Conn
	published string
}

// Enter takes a connection from the pool until Leave. Call Renew more often than sqldb.IdleLimit.
func (s *Store) Enter(ctx context.Context, id string) (*Presence, error) {
	conn, err := s.db.Pool().Connx(ctx)
	if err != nil {
		return nil, err
	}
	p := &Presence{db: s.db, id: id, conn: conn}
	if _, err := conn.ExecContext(ctx, `DO GET_LOCK(`+lockName("?")+`, 0)`, p.id); err != nil {
		p.Leave()
		return nil, err
	}
	return p, nil
}

// Renew reports whether the lock is still held. It asks through the pool too, which a failover moves to another server.
func (p *Presence) Renew(ctx context.Context) (held bool) {
	isHeld := `SELECT IS_USED_LOCK(` + lockName("?") + `) IS NOT NULL`
	if p.conn.GetContext(ctx, &held, isHeld, p.id) != nil {
		return false
	}
	return p.db.GetContext(ctx, &held, isHeld, p.id) == nil && held
}

// Publish lists the process, if it has changed, and drops those that have ended. The last heartbeat of a worker that
// died stays for an hour, to explain its death.
func (p *Presence) Publish(ctx context.Context, process Process) error {
	encoded, err := json.Marshal(process)
	details := string(encoded)
	if err != nil || details == p.published {
		return err
	}
	err = sqldb.ExecAll(ctx, p.db,
		sqldb.Stmt(`INSERT INTO processes (id, details) VALUES (?, ?) ON DUPLICATE KEY UPDATE details = ?`,
			p.id, details, details),
		sqldb.Stmt(`DELETE FROM processes WHERE IS_USED_LOCK(`+lockName("id")+`) IS NULL
			AND (seen_at IS NULL OR seen_at < NOW(6) - INTERVAL 1 HOUR)`))
	if err == nil {
		p.published = details
	}
	return err
}

// Leave closes the connection, which would keep the lock if it went back to the pool.
func (p *Presence) Leave() { _ = p.conn.Raw(func(any) error { return driver.ErrBadConn }) }
