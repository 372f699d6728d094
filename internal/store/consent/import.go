package consent

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// ImportOptOuts stores those of a batch of opt-outs that are new, and counts them. One that an operator
// has lifted stays lifted. One with no time stands against the consent that is stored. One that was made on the
// opt-out page does not count as known, since it can be undone there.
func (s *Store) ImportOptOuts(ctx context.Context, mode imports.Mode, optOuts []scout.OptOut) (added int, err error) {
	optOuts = slices.Clone(optOuts)
	slices.SortStableFunc(optOuts, func(a, b scout.OptOut) int { return strings.Compare(a.CandidateID, b.CandidateID) })
	err = imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		optOuts, err := forgotten.Remembered(ctx, db, optOuts, func(o *scout.OptOut) *scout.Subject { return &o.Subject })
		if err != nil {
			return false, err
		}
		ids, addresses := []string{sqldb.Nobody}, []string{sqldb.Nobody}
		for _, o := range optOuts {
			if o.CandidateID != "" {
				ids = append(ids, o.CandidateID)
			} else {
				addresses = append(addresses, o.Address)
			}
		}
		known, err := readKnownOptOuts(ctx, db, ids, addresses)
		if err != nil {
			return false, err
		}
		current, err := records.CurrentAddresses(ctx, db, ids)
		if err != nil {
			return false, err
		}
		undated, err := readUndated(ctx, db, optOuts, current)
		if err != nil {
			return false, err
		}
		added = 0
		insert := sqldb.NewBulk(ctx, db, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision)`, ``)
		for _, o := range optOuts {
			source := "import"
			if o.At.IsZero() {
				o.At, source = undated.date(o), string(fromList)
			}
			if o.At = o.At.UTC().Truncate(time.Microsecond); known[o] {
				continue
			}
			if o.Address == "" {
				o.Address = current[o.CandidateID]
			}
			known.add(o)
			insert.Add(o.CandidateID, o.Address, string(o.Reason), o.At, source, next)
			added++
		}
		return added > 0, insert.Flush()
	})
	return added, err
}

type knownOptOuts map[scout.OptOut]bool

// add also records the opt-out without its address: a row that gave only the id is the same
// opt-out after the candidate has changed address.
func (k knownOptOuts) add(o scout.OptOut) {
	k[o] = true
	o.Address = ""
	k[o] = true
}

func readKnownOptOuts(ctx context.Context, db *sqldb.DB, ids, addresses []string) (knownOptOuts, error) {
	known := knownOptOuts{}
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var o scout.OptOut
		err := rows.Scan(&o.CandidateID, &o.Address, (*string)(&o.Reason), &o.At)
		o.At = o.At.UTC()
		known.add(o)
		return err
	}, `SELECT candidate_id, address, reason, at FROM optouts WHERE candidate_id IN (?) AND NOT from_page
		UNION ALL SELECT candidate_id, address, reason, at FROM optouts
		WHERE candidate_id = '' AND address IN (?) AND NOT from_page`, ids, addresses)
	return known, err
}

// ImportExclusions stores those of a batch of exclusions that are new, and counts them. One that names
// both a job and a company is stored as one of each. A block that was lifted, or that can be undone on the opt-out
// page, does not count as known.
func (s *Store) ImportExclusions(ctx context.Context, mode imports.Mode, exclusions []scout.Exclusion) (added int, err error) {
	if len(exclusions) == 0 {
		return 0, nil
	}
	exclusions = slices.Clone(exclusions)
	slices.SortStableFunc(exclusions, func(a, b scout.Exclusion) int { return strings.Compare(a.CandidateID, b.CandidateID) })
	ids := make([]string, len(exclusions))
	for i, e := range exclusions {
		ids[i] = e.CandidateID
	}
	type key struct{ candidate, job, company string }
	err = imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		exclusions, err := forgotten.Remembered(ctx, db, exclusions, func(e *scout.Exclusion) *scout.Subject { return &e.Subject })
		if err != nil {
			return false, err
		}
		known := map[key]bool{}
		err = sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
			var k key
			err := rows.Scan(&k.candidate, &k.job, &k.company)
			known[k] = true
			return err
		}, `SELECT candidate_id, job_id, company_id FROM exclusions
			WHERE candidate_id IN (?) AND until_revision = ? AND NOT from_page`, ids, sqldb.StillCurrent)
		if err != nil {
			return false, err
		}
		var employers []string
		for _, e := range exclusions {
			employers = append(employers, e.CompanyID)
		}
		if err := companies.NoteBlocks(ctx, db, employers); err != nil {
			return false, err
		}
		added = 0
		now := time.Now()
		insert := sqldb.NewBulk(ctx, db, `INSERT INTO exclusions (candidate_id, address, job_id, company_id, reason, at, source, revision)`, ``)
		for _, e := range exclusions {
			fresh := 0
			for _, k := range []key{{e.CandidateID, "", e.CompanyID}, {e.CandidateID, e.JobID, ""}} {
				if k.job+k.company != "" && !known[k] {
					known[k], fresh = true, 1
					insert.Add(k.candidate, e.Address, k.job, k.company, e.Reason, now, "import", next)
				}
			}
			added += fresh
		}
		return added > 0, insert.Flush()
	})
	return added, err
}
