package runs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// KeywordSets says who has each term. A nil set is a term that Solr refused.
type KeywordSets map[string]*roaring.Bitmap

func termKey(analysis, term string) []byte {
	sum := sha256.Sum256([]byte(analysis + "\x00" + term))
	return sum[:16]
}

// KeywordSets returns those of the terms that have an answer as of a text revision.
func (s *Store) KeywordSets(ctx context.Context, analysis string, textRevision int64, terms []string) (KeywordSets, error) {
	sets := make(KeywordSets, len(terms))
	for batch := range slices.Chunk(terms, 2000) {
		keys, termOf := make([][]byte, len(batch)), make(map[string]string, len(batch))
		for i, term := range batch {
			keys[i] = termKey(analysis, term)
			termOf[string(keys[i])] = term
		}
		err := sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
			var key, members []byte
			if err := rows.Scan(&key, &members); err != nil || members == nil {
				sets[termOf[string(key)]] = nil
				return err
			}
			set := roaring.New()
			sets[termOf[string(key)]] = set
			_, err := set.FromBuffer(members)
			return err
		}, `SELECT term, members FROM keyword_sets WHERE text_revision = ? AND term IN (?)`, textRevision, keys)
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// EarlierTextRevision returns the latest text revision before the given one that has keyword sets, or 0.
func (s *Store) EarlierTextRevision(ctx context.Context, textRevision int64) (earlier int64, err error) {
	err = s.db.GetContext(ctx, &earlier, `SELECT COALESCE(MAX(text_revision), 0) FROM keyword_sets WHERE text_revision < ?`, textRevision)
	return earlier, err
}

// FinishSearch keeps the answers that a chunk had to ask for, for other chunks and later runs.
func (s *Store) FinishSearch(ctx context.Context, run *scout.Run, step scout.Step, sets KeywordSets) error {
	type row struct {
		key, members []byte
	}
	rows := make([]row, 0, len(sets))
	for term, set := range sets {
		r := row{key: termKey(run.Analysis, term)}
		if set != nil {
			var err error
			if r.members, err = set.ToBytes(); err != nil {
				return err
			}
		}
		rows = append(rows, r)
	}
	// Chunks that share keywords lock them in one order, and so do not deadlock.
	slices.SortFunc(rows, func(x, y row) int { return bytes.Compare(x.key, y.key) })
	return s.finishStep(ctx, run.ID, step, func(tx *sqldb.DB) error {
		insert := sqldb.NewBulk(ctx, tx, `INSERT INTO keyword_sets (text_revision, term, members)`, `ON DUPLICATE KEY UPDATE term = term`)
		for _, r := range rows {
			insert.Add(run.TextRevision, r.key, r.members)
		}
		return insert.Flush()
	})
}
