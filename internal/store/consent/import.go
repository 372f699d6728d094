package consent

import (
	"context"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// ImportOptOuts stores the new opt-outs of a batch, and counts them. An opt-out that an operator has lifted stays
// lifted. An opt-out with no time overrides the stored consent. One that was made on the opt-out page is stored
// again, because the page can undo its own.
func (s *Store) ImportOptOuts(ctx context.Context, mode imports.Mode, optOuts []scout.OptOut) (added int, err error) {
	optOuts = slices.Clone(optOuts)
	slices.SortStableFunc(optOuts, func(a, b scout.OptOut) int {
		return strings.Compare(a.CandidateID, b.CandidateID)
	})
	subjectOf := func(o *scout.OptOut) *scout.Subject { return &o.Subject }
	err = imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		optOuts, err := forgotten.Filter(ctx, db, optOuts, subjectOf)
		if err != nil {
			return false, err
		}
		ids, addresses := []string{sqldb.NoMatch}, []string{sqldb.NoMatch}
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
		insert := sqldb.NewBulk(ctx, db,
			`INSERT INTO optouts (candidate_id, address, reason, at, source, revision)`, ``)
		for _, o := range optOuts {
			source := fromImport
			if o.At.IsZero() {
				o.At, source = undated.date(o), fromList
			}
			if o.At = o.At.UTC().Truncate(time.Microsecond); known[o] {
				continue
			}
			if o.Address == "" {
				o.Address = current[o.CandidateID]
			}
			known.add(o)
			insert.Add(o.CandidateID, o.Address, string(o.Reason), o.At, string(source), next)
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
	err := sqldb.Each(ctx, db, func(o scout.OptOut) {
		o.At = o.At.UTC()
		known.add(o)
	}, `SELECT candidate_id, address, reason, at FROM optouts WHERE candidate_id IN (?) AND NOT from_page
		UNION ALL SELECT candidate_id, address, reason, at FROM optouts
		WHERE candidate_id = '' AND address IN (?) AND NOT from_page`, ids, addresses)
	return known, err
}
