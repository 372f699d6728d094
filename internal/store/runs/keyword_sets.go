package runs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// KeywordSets says who has each term. A nil set is a term that Solr refused.
type KeywordSets map[string]*roaring.Bitmap

// keywordSetFormat is the version of a set's layout. Version 1 is Roaring's portable format.
const keywordSetFormat = 1

const termsPerQuery = 2000

type keywordSetRow struct {
	// Term is the result of termKey.
	Term    []byte `db:"term"`
	Format  int    `db:"format"`
	Members []byte `db:"members"`
}

func (r *keywordSetRow) set() (*roaring.Bitmap, error) {
	if err := scout.CheckFormat("a keyword set", r.Format, keywordSetFormat); err != nil || r.Members == nil {
		return nil, err
	}
	set := roaring.New()
	_, err := set.FromBuffer(r.Members)
	return set, err
}

func termKey(analysis, term string) []byte {
	sum := sha256.Sum256([]byte(analysis + "\x00" + term))
	return sum[:16]
}

// KeywordSets returns those of the terms that have an answer as of a text revision.
func (s *Store) KeywordSets(
	ctx context.Context, analysis string, textRevision int64, terms []string,
) (KeywordSets, error) {
	sets := make(KeywordSets, len(terms))
	err := s.eachKeywordSet(ctx, `term, format, members`, analysis, textRevision, terms,
		func(term string, row *keywordSetRow) (err error) {
			sets[term], err = row.set()
			return err
		})
	return sets, err
}

// Unanswered returns those of the terms that have no answer as of a text revision.
func (s *Store) Unanswered(ctx context.Context, analysis string, textRevision int64, terms []string) ([]string, error) {
	answered := map[string]bool{}
	err := s.eachKeywordSet(ctx, `term`, analysis, textRevision, terms, func(term string, _ *keywordSetRow) error {
		answered[term] = true
		return nil
	})
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return answered[term] }), err
}

func (s *Store) eachKeywordSet(
	ctx context.Context, columns, analysis string, textRevision int64, terms []string,
	visit func(term string, row *keywordSetRow) error,
) error {
	for batch := range slices.Chunk(terms, termsPerQuery) {
		keys, termOf := make([][]byte, len(batch)), make(map[string]string, len(batch))
		for i, term := range batch {
			keys[i] = termKey(analysis, term)
			termOf[string(keys[i])] = term
		}
		rows, err := sqldb.Select[keywordSetRow](ctx, s.db, `SELECT `+columns+` FROM keyword_sets
			WHERE text_revision = ? AND term IN (?)`, textRevision, keys)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := visit(termOf[string(row.Term)], &row); err != nil {
				return err
			}
		}
	}
	return nil
}

// EarlierTextRevision returns the latest text revision before the given one that has keyword sets, or 0.
func (s *Store) EarlierTextRevision(ctx context.Context, textRevision int64) (earlier int64, err error) {
	err = s.db.GetContext(ctx, &earlier,
		`SELECT COALESCE(MAX(text_revision), 0) FROM keyword_sets WHERE text_revision < ?`, textRevision)
	return earlier, err
}

// FinishSearch records that all of a chunk's keywords have answers.
func (s *Store) FinishSearch(ctx context.Context, run scout.RunID, step scout.Step) error {
	return s.finishStep(ctx, run, step, func(*sqldb.DB) error { return nil })
}

// PutKeywordSets keeps answers for a run that is still running, and for later runs.
func (s *Store) PutKeywordSets(ctx context.Context, run *scout.Run, sets KeywordSets) error {
	if len(sets) == 0 {
		return nil
	}
	rows := make([]keywordSetRow, 0, len(sets))
	for term, set := range sets {
		row := keywordSetRow{Term: termKey(run.Analysis, term), Format: keywordSetFormat}
		if set != nil {
			var err error
			if row.Members, err = set.ToBytes(); err != nil {
				return err
			}
		}
		rows = append(rows, row)
	}
	// Chunks that share keywords lock them in one order, and so do not deadlock.
	slices.SortFunc(rows, func(x, y keywordSetRow) int { return bytes.Compare(x.Term, y.Term) })
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		insert := sqldb.NewBulk(ctx, tx, `INSERT INTO keyword_sets (text_revision, term, format, members)`,
			`ON DUPLICATE KEY UPDATE term = term`)
		for _, row := range rows {
			insert.Add(run.TextRevision, row.Term, row.Format, row.Members)
		}
		if err := insert.Flush(); err != nil {
			return err
		}
		return checkRunning(ctx, tx, run.ID)
	})
}
