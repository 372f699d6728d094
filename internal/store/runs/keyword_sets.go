package runs

import (
	"bytes"
	"cmp"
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

const insertKeywordRows = `INSERT INTO keyword_sets (text_revision, term, section, format, members)`

type keywordSetRow struct {
	// Term is the result of termKey.
	Term    []byte        `db:"term"`
	Section scout.Section `db:"section"`
	Format  int           `db:"format"`
	Members []byte        `db:"members"`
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

// KeywordSets returns those of the terms that have an answer as of a text revision. An answer is complete within some
// sections, and may name other candidates too.
func (s *Store) KeywordSets(
	ctx context.Context, analysis string, textRevision int64, terms []string, within scout.Sections,
) (KeywordSets, error) {
	sets := make(KeywordSets, len(terms))
	err := s.eachKeywordRow(ctx, `term, section, format, members`, analysis, textRevision, terms, within,
		func(term string, row *keywordSetRow) error {
			set, err := row.set()
			// A term that lacks section 0 is being pruned, and has no answer.
			if row.Section == 0 {
				sets[term] = set
			} else if err == nil && sets[term] != nil {
				sets[term].Or(set)
			}
			return err
		})
	return sets, err
}

// Unanswered returns those of the terms that have no answer as of a text revision.
func (s *Store) Unanswered(ctx context.Context, analysis string, textRevision int64, terms []string) ([]string, error) {
	answered := map[string]bool{}
	err := s.eachKeywordRow(ctx, `term`, analysis, textRevision, terms, scout.Sections{},
		func(term string, _ *keywordSetRow) error {
			answered[term] = true
			return nil
		})
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return answered[term] }), err
}

// eachKeywordRow visits each term's row of section 0, and then its others within some sections.
func (s *Store) eachKeywordRow(
	ctx context.Context, columns, analysis string, textRevision int64, terms []string, within scout.Sections,
	visit func(term string, row *keywordSetRow) error,
) error {
	for batch := range slices.Chunk(terms, termsPerQuery) {
		keys, termOf := make([][]byte, len(batch)), make(map[string]string, len(batch))
		for i, term := range batch {
			keys[i] = termKey(analysis, term)
			termOf[string(keys[i])] = term
		}
		rows, err := sqldb.Select[keywordSetRow](ctx, s.db, `SELECT `+columns+` FROM keyword_sets
			WHERE text_revision = ? AND term IN (?) AND (section = 0 OR section BETWEEN ? AND ?)
			ORDER BY term, section`, textRevision, keys, within.First, within.Last)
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
	var rows []keywordSetRow
	for term, set := range sets {
		own, err := rowsOfSet(termKey(run.Analysis, term), set)
		if err != nil {
			return err
		}
		rows = append(rows, own...)
	}
	// Chunks that share keywords lock them in one order, and so do not deadlock.
	slices.SortFunc(rows, func(x, y keywordSetRow) int {
		return cmp.Or(bytes.Compare(x.Term, y.Term), cmp.Compare(x.Section, y.Section))
	})
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		insert := sqldb.NewBulk(ctx, tx, insertKeywordRows, `ON DUPLICATE KEY UPDATE term = term`)
		for _, row := range rows {
			insert.Add(run.TextRevision, row.Term, int(row.Section), keywordSetFormat, row.Members)
		}
		if err := insert.Flush(); err != nil {
			return err
		}
		return checkRunning(ctx, tx, run.ID)
	})
}

// rowsOfSet cuts a set into sections. Section 0 always has a row, which says that the term has an answer.
func rowsOfSet(key []byte, set *roaring.Bitmap) (rows []keywordSetRow, err error) {
	if set == nil {
		return []keywordSetRow{{Term: key}}, nil
	}
	var last scout.Section
	if !set.IsEmpty() {
		last = scout.SectionOf(set.Maximum())
	}
	for section := range last + 1 {
		members := roaring.New()
		members.AddRange(section.Start(), (section + 1).Start())
		if members.And(set); section > 0 && members.IsEmpty() {
			continue
		}
		row := keywordSetRow{Term: key, Section: section}
		if row.Members, err = members.ToBytes(); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
