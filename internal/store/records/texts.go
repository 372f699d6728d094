package records

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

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
		FORCE INDEX (listing) WHERE `+atRevision+` ORDER BY num`, revision, revision)
}

// UnchangedTexts returns the candidates, as of a revision, whose searchable text is no newer than an earlier one.
func (s *Store) UnchangedTexts(ctx context.Context, revision, earlier int64) (*roaring.Bitmap, error) {
	nums, err := sqldb.Select[scout.CandidateNum](ctx, s.db, `SELECT num FROM candidate_versions v
		FORCE INDEX (listing) WHERE `+atRevision+` AND text_revision <= ?`, revision, revision, earlier)
	return roaring.BitmapOf(nums...), err
}
