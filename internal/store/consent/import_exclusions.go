package consent

import (
	"context"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// ImportExclusions stores the new exclusions of a batch, and counts them. An exclusion that names both a job and a
// company becomes two rows. A block that was lifted, or that the opt-out page can undo, is stored again.
func (s *Store) ImportExclusions(ctx context.Context, mode imports.Mode, batch []scout.Exclusion) (int, error) {
	if len(batch) == 0 {
		return 0, nil
	}
	batch = slices.Clone(batch)
	slices.SortStableFunc(batch, func(a, b scout.Exclusion) int {
		return strings.Compare(a.CandidateID, b.CandidateID)
	})
	subjectOf := func(e *scout.Exclusion) *scout.Subject { return &e.Subject }
	added := 0
	err := imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		exclusions, err := forgotten.Filter(ctx, db, batch, subjectOf)
		if err != nil {
			return false, err
		}
		added, err = insertExclusions(ctx, db, next, exclusions)
		return added > 0, err
	})
	return added, err
}

// exclusionKey identifies a row of exclusions. It names either a job or a company.
type exclusionKey struct {
	Candidate string `db:"candidate_id"`
	Job       string `db:"job_id"`
	Company   string `db:"company_id"`
}

func insertExclusions(ctx context.Context, db *sqldb.DB, revision int64, exclusions []scout.Exclusion) (int, error) {
	ids := []string{sqldb.NoMatch}
	var blocked []string
	for _, e := range exclusions {
		ids = append(ids, e.CandidateID)
		blocked = append(blocked, e.CompanyID)
	}
	known := map[exclusionKey]bool{}
	err := sqldb.Each(ctx, db, func(key exclusionKey) { known[key] = true }, `SELECT candidate_id, job_id, company_id
		FROM exclusions WHERE candidate_id IN (?) AND until_revision = ? AND NOT from_page`, ids, sqldb.StillCurrent)
	if err != nil {
		return 0, err
	}
	if err := companies.NoteBlocks(ctx, db, blocked); err != nil {
		return 0, err
	}
	added, now := 0, time.Now()
	insert := sqldb.NewBulk(ctx, db,
		`INSERT INTO exclusions (candidate_id, address, job_id, company_id, reason, at, source, revision)`, ``)
	for _, e := range exclusions {
		isNew := false
		for _, key := range []exclusionKey{{e.CandidateID, "", e.CompanyID}, {e.CandidateID, e.JobID, ""}} {
			if key.Job+key.Company != "" && !known[key] {
				known[key], isNew = true, true
				insert.Add(key.Candidate, e.Address, key.Job, key.Company, e.Reason, now, string(fromImport), revision)
			}
		}
		if isNew {
			added++
		}
	}
	return added, insert.Flush()
}
