package imports

import (
	"context"
	"errors"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

const maxCause = 1000

// Problem is a row that an import rejected or, with the Line 0, why the import failed.
type Problem struct {
	Line int `db:"line"`
	// JobID or Subject is what the row was about, if it showed that.
	JobID string `db:"job_id"`
	scout.Subject
	Cause string `db:"cause"`
}

// DeleteQuotingFailures is part of every erasure. A failure may quote the input or a source's server, and so anyone.
var DeleteQuotingFailures = sqldb.Stmt(`DELETE FROM import_problems
	WHERE candidate_id = '' AND line = 0 AND (INSTR(cause, '"') OR INSTR(cause, ''''))`)

// AddProblems stores an import's problems. It does so under the revision lock, so that none names someone who has
// just been erased.
func (s *Store) AddProblems(ctx context.Context, importID int64, problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	subjects := make([]scout.Subject, len(problems))
	for i, p := range problems {
		subjects[i] = p.Subject
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		left, err := forgotten.Without(ctx, tx, subjects)
		if errors.Is(err, forgotten.ErrNoKey) {
			// That may be why the import failed. Nobody can be told from the forgotten, so nobody is named.
			left, err = make([]scout.Subject, len(problems)), nil
		}
		if err != nil {
			return false, err
		}
		insert := sqldb.NewBulk(ctx, tx,
			`INSERT INTO import_problems (import_id, line, job_id, candidate_id, address, cause)`, ``)
		for i, p := range problems {
			insert.Add(importID, p.Line, p.JobID, left[i].CandidateID, left[i].Address, sqldb.Clip(p.Cause, maxCause))
		}
		return false, insert.Flush()
	})
}

// Problems returns what is kept of an import's problems, in order of line.
func (s *Store) Problems(ctx context.Context, importID int64) ([]Problem, error) {
	return sqldb.Select[Problem](ctx, s.db, `SELECT line, job_id, candidate_id, address, cause FROM import_problems
		WHERE import_id = ? ORDER BY line, seq`, importID)
}

// RecordUnreadable logs an import that failed before any row could be read.
func (s *Store) RecordUnreadable(ctx context.Context, kind, source string, cause error) error {
	mode, err := s.Begin(ctx, kind, source)
	if err != nil {
		return err
	}
	if err := s.End(ctx, Import{ID: mode.importID, State: Failed}); err != nil {
		return err
	}
	return s.AddProblems(ctx, mode.importID, []Problem{{Cause: cause.Error()}})
}
