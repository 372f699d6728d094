package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// ImportOptOuts stores those of a batch of opt-outs that are new, and counts them. One that an operator
// has lifted stays lifted. One with no time stands against the consent that is stored. One that was made on the
// opt-out page does not count as known, since it can be undone there.
func (s *Store) ImportOptOuts(ctx context.Context, mode Mode, optOuts []scout.OptOut) (added int, err error) {
	optOuts = slices.Clone(optOuts)
	slices.SortStableFunc(optOuts, func(a, b scout.OptOut) int { return strings.Compare(a.CandidateID, b.CandidateID) })
	err = s.reviseIn(ctx, mode, func(db sqlx.ExtContext, next int64) (bool, error) {
		optOuts, err := remembered(ctx, db, optOuts, func(o *scout.OptOut) *scout.Subject { return &o.Subject })
		if err != nil {
			return false, err
		}
		ids, addresses := []string{nobody}, []string{nobody}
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
		current, err := currentAddresses(ctx, db, ids)
		if err != nil {
			return false, err
		}
		undated, err := readUndated(ctx, db, optOuts, current)
		if err != nil {
			return false, err
		}
		added = 0
		insert := newBulk(ctx, db, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision)`, ``)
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
			insert.add(o.CandidateID, o.Address, string(o.Reason), o.At, source, next)
			added++
		}
		return added > 0, insert.flush()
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

func readKnownOptOuts(ctx context.Context, db sqlx.QueryerContext, ids, addresses []string) (knownOptOuts, error) {
	known := knownOptOuts{}
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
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

func currentAddresses(ctx context.Context, db sqlx.QueryerContext, ids []string) (map[string]string, error) {
	addresses := map[string]string{}
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var id, address string
		err := rows.Scan(&id, &address)
		addresses[id] = address
		return err
	}, `SELECT id, address FROM candidates WHERE id IN (?)`, ids)
	return addresses, err
}

// ImportExclusions stores those of a batch of exclusions that are new, and counts them. One that names
// both a job and a company is stored as one of each. A block that was lifted, or that can be undone on the opt-out
// page, does not count as known.
func (s *Store) ImportExclusions(ctx context.Context, mode Mode, exclusions []scout.Exclusion) (added int, err error) {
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
	err = s.reviseIn(ctx, mode, func(db sqlx.ExtContext, next int64) (bool, error) {
		exclusions, err := remembered(ctx, db, exclusions, func(e *scout.Exclusion) *scout.Subject { return &e.Subject })
		if err != nil {
			return false, err
		}
		known := map[key]bool{}
		err = eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
			var k key
			err := rows.Scan(&k.candidate, &k.job, &k.company)
			known[k] = true
			return err
		}, `SELECT candidate_id, job_id, company_id FROM exclusions
			WHERE candidate_id IN (?) AND until_revision = ? AND NOT from_page`, ids, stillCurrent)
		if err != nil {
			return false, err
		}
		var companies []string
		for _, e := range exclusions {
			companies = append(companies, e.CompanyID)
		}
		if err := noteBlocks(ctx, db, companies); err != nil {
			return false, err
		}
		added = 0
		now := time.Now()
		insert := newBulk(ctx, db, `INSERT INTO exclusions (candidate_id, address, job_id, company_id, reason, at, source, revision)`, ``)
		for _, e := range exclusions {
			fresh := 0
			for _, k := range []key{{e.CandidateID, "", e.CompanyID}, {e.CandidateID, e.JobID, ""}} {
				if k.job+k.company != "" && !known[k] {
					known[k], fresh = true, 1
					insert.add(k.candidate, e.Address, k.job, k.company, e.Reason, now, "import", next)
				}
			}
			added += fresh
		}
		return added > 0, insert.flush()
	})
	return added, err
}
