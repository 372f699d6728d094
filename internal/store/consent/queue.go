package consent

import (
	"context"
	"errors"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

const (
	// A request moves a few queued unsubscribes at most, and soon gives up, so that its reply is quick.
	movedByRequest = 10
	requestMayWait = time.Second
	// movedAtOnce bounds how long the queue holds the revision's lock.
	movedAtOnce = 100
)

const selectQueued = `SELECT seq, candidate_id, address, 'unsubscribe' AS reason, at, source
	FROM queued_unsubscribes o `

// Unsubscribe stops all mail to the subject, until they consent again.
//
// Mailbox providers do not repeat a request that fails, so it waits for no lock. It adds a row to a queue that every
// claim reads. The row moves to the opt-outs at once if the revision's lock is free, and otherwise in EmptyQueue.
func (s *Store) Unsubscribe(ctx context.Context, who scout.Subject, source Source) error {
	who, anyone, err := forgotten.Remaining(ctx, s.db, who)
	if err != nil || !anyone {
		return err
	}
	at, err := unsubscribeTime(ctx, s.db, who)
	if err != nil {
		return err
	}
	const insert = `INSERT INTO queued_unsubscribes (candidate_id, address, at, source) VALUES (?, ?, ?, ?)`
	if _, err := s.db.ExecContext(ctx, insert, who.CandidateID, who.Address, at, source); err != nil {
		return err
	}
	if s.db.Busy() {
		return nil // The connections are better spent on taking other unsubscribes in.
	}
	ctx, cancel := context.WithTimeout(ctx, requestMayWait)
	defer cancel()
	// The unsubscribe is in force whether or not this succeeds.
	_ = s.db.ReviseIfFree(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		return moveQueued(ctx, tx, next, sqldb.Stmt(`ORDER BY seq LIMIT ?`, movedByRequest))
	})
	return nil
}

// EmptyQueue moves the queued unsubscribes to the opt-outs, where runs, views and results see them.
func (s *Store) EmptyQueue(ctx context.Context) error {
	for {
		var waiting bool
		err := s.db.GetContext(ctx, &waiting, `SELECT EXISTS (SELECT 1 FROM queued_unsubscribes)`)
		if err != nil || !waiting {
			return err
		}
		if err := s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
			return moveQueued(ctx, tx, next, sqldb.Stmt(`ORDER BY seq LIMIT ?`, movedAtOnce))
		}); err != nil {
			return err
		}
	}
}

// moveQueued moves the rows o that some clauses select, and reports whether that added any opt-out.
func moveQueued(ctx context.Context, tx *sqldb.DB, next int64, clauses sqldb.Statement) (added bool, err error) {
	queued, err := sqldb.Select[Notice](ctx, tx, selectQueued+clauses.Text, clauses.Args...)
	if err != nil || len(queued) == 0 {
		return false, err
	}
	moved := make([]int64, len(queued))
	for i, n := range queued {
		moved[i] = n.Seq
	}
	left, err := forgotten.Filter(ctx, tx, queued, func(n *Notice) *scout.Subject { return &n.Subject })
	if errors.Is(err, forgotten.ErrNoKey) {
		// Unsubscribe has left out the forgotten, if it could tell them.
		left, err = queued, nil
	}
	if err != nil {
		return false, err
	}
	for _, n := range left {
		changed, err := unsubscribe(ctx, tx, next, n.Subject, n.Source, n.At)
		if err != nil {
			return false, err
		}
		added = added || changed
	}
	return added, sqldb.ExecIn(ctx, tx, `DELETE FROM queued_unsubscribes WHERE seq IN (?)`, moved)
}
