package records

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// The importer reads these to judge whether an input changes too much.

// EachCandidate visits every current candidate, without their resume.
func (s *Store) EachCandidate(ctx context.Context, visit func(*scout.Candidate)) error {
	visitVersion := func(c *scout.CandidateVersion) { visit(&c.Candidate) }
	return eachCandidate(ctx, s.db, shortCandidateColumns, visitVersion, currentCandidateVersions)
}

// EachJob visits every current job.
func (s *Store) EachJob(ctx context.Context, visit func(*scout.Job)) error {
	visitRow := func(j *jobRow) { visit(&j.Job) }
	return eachJob(ctx, s.db, jobColumns, visitRow, allJobVersions+`AND v.revision = j.revision`)
}

// AddressesInUse reports which of the addresses a candidate has, or had when they were retired.
func (s *Store) AddressesInUse(ctx context.Context, addresses []string) (map[string]bool, error) {
	inUse := map[string]bool{}
	for batch := range slices.Chunk(addresses, sqldb.BatchRows) {
		found, err := sqldb.Select[string](ctx, s.db, `SELECT address FROM candidates WHERE address IN (?)`, batch)
		if err != nil {
			return nil, err
		}
		for _, address := range found {
			inUse[address] = true
		}
	}
	return inUse, nil
}

// LatestUnsubscribes returns, by id, when each current candidate who ever unsubscribed last did so.
func (s *Store) LatestUnsubscribes(ctx context.Context) (map[string]time.Time, error) {
	const joined = `SELECT c.id, o.at FROM optouts o STRAIGHT_JOIN candidates c
		ON o.reason = 'unsubscribe' AND o.until_revision = ? AND c.revision IS NOT NULL AND `
	latest := map[string]time.Time{}
	type unsubscribe struct {
		ID string    `db:"id"`
		At time.Time `db:"at"`
	}
	const query = joined + `c.id = o.candidate_id UNION ALL ` + joined + `c.address = o.address`
	return latest, sqldb.Each(ctx, s.db, func(found unsubscribe) {
		if found.At.After(latest[found.ID]) {
			latest[found.ID] = found.At
		}
	}, query, sqldb.StillCurrent, sqldb.StillCurrent)
}

// TrustedCandidates returns, by id, the latest versions that no refused import wrote. It may leave out a current one.
func (s *Store) TrustedCandidates(ctx context.Context, ids []string) (map[string]*scout.Candidate, error) {
	return CandidateTable.trusted(ctx, s.db, ids)
}

// TrustedJobs is TrustedCandidates for jobs.
func (s *Store) TrustedJobs(ctx context.Context, ids []string) (map[string]*scout.Job, error) {
	return JobTable.trusted(ctx, s.db, ids)
}

func (t *recordTable[R]) trusted(ctx context.Context, db *sqldb.DB, ids []string) (map[string]*R, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	refused, err := sqldb.Select[int64](ctx, db, `SELECT r.revision FROM imports i
		JOIN import_revisions r ON r.import_id = i.id WHERE i.kind = ? AND i.state = ?`, t.IDs, imports.Refused)
	if err != nil || len(refused) == 0 {
		return nil, err
	}
	records, err := sqldb.Select[touchedRecord](ctx, db, `SELECT r.num, r.id, MAX(v.revision) AS earlier
		FROM `+t.IDs+` r JOIN `+t.Versions+` v ON v.num = r.num AND v.revision NOT IN (?)
		WHERE r.id IN (?) AND r.revision IN (?) GROUP BY r.num`, refused, ids, refused)
	if err != nil {
		return nil, err
	}
	earlier, err := t.earlierVersions(ctx, db, records)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]*R, len(records))
	for _, r := range records {
		byID[r.ID] = earlier[r.Num].before
	}
	return byID, nil
}
