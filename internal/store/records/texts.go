package records

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Text identifies the searchable text that a candidate has at some revision.
type Text struct {
	Candidate scout.CandidateNum `db:"num"`
	Revision  int64              `db:"text_revision"`
	Digest    uint64             `db:"text_digest"`
}

// Texts returns what Solr should hold as of a revision, in order of candidate.
func (s *Store) Texts(ctx context.Context, revision int64) ([]Text, error) {
	return sqldb.Select[Text](ctx, s.db, `SELECT num, text_revision, text_digest FROM candidate_versions v
		WHERE `+atRevision+` ORDER BY num`, revision, revision)
}
