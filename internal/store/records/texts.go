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
func (s *Store) Texts(ctx context.Context, revision int64) (texts []Text, err error) {
	var (
		num  int64
		text Text
	)
	err = sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		err := rows.Scan(&num, &text.Revision, &text.Digest)
		text.Candidate = uint32(num)
		texts = append(texts, text)
		return err
	}, `SELECT num, text_revision, text_digest FROM candidate_versions v
		FORCE INDEX (listing) WHERE `+atRevision+` ORDER BY num`, revision, revision)
	return texts, err
}
