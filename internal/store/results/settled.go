package results

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// SettledPairs returns the pairs of some sections that were applied for or dismissed, as of a revision.
func (s *Store) SettledPairs(ctx context.Context, revision int64, within scout.Sections) (scout.PackedPairs, error) {
	type row struct {
		Candidate scout.CandidateNum `db:"candidate"`
		Job       scout.JobNum       `db:"job"`
	}
	var pairs []scout.Pair
	add := func(r row) { pairs = append(pairs, scout.Pair{Job: r.Job, Candidate: r.Candidate}) }
	err := sqldb.Each(ctx, s.db, add, `SELECT candidate, job FROM outcomes
		WHERE candidate >= ? AND candidate < ? AND revision <= ? AND kind IN ('apply', 'dismiss')`,
		within.First.Start(), (within.Last + 1).Start(), revision)
	slices.SortFunc(pairs, scout.Pair.Compare)
	return scout.PackPairs(slices.Compact(pairs)), err
}

// AnySince reports whether the platform has imported an outcome of a day or later.
func (s *Store) AnySince(ctx context.Context, day scout.Date) (found bool, err error) {
	err = s.db.GetContext(ctx, &found, `SELECT EXISTS (SELECT 1 FROM outcomes
		WHERE state IN ('new', 'credited', 'unmatched') AND day >= ? AND job <> 0)`, day.String())
	return found, err
}
