package records

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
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
	err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		texts = append(texts, Text{})
		text := &texts[len(texts)-1]
		return rows.Scan(&text.Candidate, &text.Revision, &text.Digest)
	}, `SELECT num, text_revision, text_digest FROM candidate_versions WHERE revision <= ? AND until_revision > ? ORDER BY num`, revision, revision)
	return texts, err
}
