package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// Text identifies the searchable text that a candidate has at some revision.
type Text struct {
	Candidate scout.CandidateNum
	Revision  int64
	Digest    uint64
}

// Texts returns what Solr should hold as of a revision, in order of candidate.
func (s *Store) Texts(ctx context.Context, revision int64) ([]Text, error) {
	var texts []Text
	err := eachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		texts = append(texts, Text{})
		text := &texts[len(texts)-1]
		return rows.Scan(&text.Candidate, &text.Revision, &text.Digest)
	}, `SELECT num, text_revision, text_digest FROM candidate_versions WHERE revision <= ? AND until_revision > ? ORDER BY num`, revision, revision)
	return texts, err
}

// Indexed describes the index that answers a run's keywords.
type Indexed struct {
	Candidates   int64
	TextRevision int64
	TextSum      int64
}

// FinishIndex records that Solr holds a run's candidates.
func (s *Store) FinishIndex(ctx context.Context, run scout.RunID, step scout.Step, indexed Indexed) error {
	return s.finishStep(ctx, run, step, func(tx *sqlx.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET candidates = ?, text_revision = ?, text_sum = ? WHERE id = ?`,
			indexed.Candidates, indexed.TextRevision, indexed.TextSum, run)
		return err
	})
}
