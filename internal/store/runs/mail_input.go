package runs

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Addressee is a current candidate, at their address, with their shortlist in a run.
type Addressee struct {
	Num       scout.CandidateNum `db:"num"`
	ID        string             `db:"id"`
	Address   string             `db:"address"`
	Shortlist sqldb.JobsColumn   `db:"entries"`
}

func (s *Store) addressees(ctx context.Context, query string, args ...any) ([]Addressee, error) {
	type row struct {
		Addressee
		Fits []byte `db:"fits"`
	}
	rows, err := sqldb.Select[row](ctx, s.db, selectAddressees+query, args...)
	addressees := make([]Addressee, len(rows))
	for i, r := range rows {
		addressees[i] = r.Addressee
		addressees[i].Shortlist = sqldb.WithFits(r.Shortlist, r.Fits)
	}
	return addressees, err
}

const selectAddressees = `SELECT c.num, c.id, c.address, s.entries, s.fits
	FROM shortlists s STRAIGHT_JOIN candidates c ON c.num = s.candidate WHERE c.revision IS NOT NULL AND s.run_id = ? `

// AddresseesFrom returns up to limit of those who have a shortlist, from a number up.
func (s *Store) AddresseesFrom(
	ctx context.Context, run scout.RunID, first scout.CandidateNum, limit int,
) ([]Addressee, error) {
	return s.addressees(ctx, `AND s.candidate >= ? ORDER BY s.candidate LIMIT ?`, run, first, limit)
}

// Addressees returns those of some candidates who have a shortlist, in order of number.
func (s *Store) Addressees(ctx context.Context, run scout.RunID, nums []scout.CandidateNum) ([]Addressee, error) {
	return s.addressees(ctx, `AND s.candidate IN (?) ORDER BY s.candidate`, run, nums)
}

// EachAudience visits the audiences of some jobs.
func (s *Store) EachAudience(
	ctx context.Context, run scout.RunID, jobs []scout.JobNum, visit func(scout.Audience),
) error {
	for page := range slices.Chunk(jobs, sqldb.PageRows) {
		rows, err := sqldb.Select[audienceRow](ctx, s.db, selectAudiences+`AND job IN (?)`, run, page)
		if err != nil {
			return err
		}
		for _, r := range rows {
			visit(r.audience())
		}
	}
	return nil
}
