package records

import (
	"cmp"
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// skipForgottenCandidates marks as skipped the changed entries that have a forgotten id or address and no
// later consent.
func skipForgottenCandidates(ctx context.Context, db *sqldb.DB, entries []*entry[scout.Candidate]) error {
	subjects := make([]scout.Subject, len(entries))
	for i, e := range entries {
		if e.changed {
			subjects[i] = scout.Subject{CandidateID: e.id, Address: scout.Address(e.after.Email)}
		}
	}
	found, err := forgotten.New(db).Find(ctx, subjects)
	if err != nil {
		return err
	}
	var taken []*forgotten.Hash
	for i, e := range entries {
		switch id, address := found[i].ID, found[i].Address; {
		case !e.changed || id == nil && address == nil:
		case e.live && e.after.ConsentedAt.IsZero() && !id.Stands() && !address.Stands():
			// Someone who has rejoined may withdraw their consent.
		case id.Bars(e.after.ConsentedAt) || address.Bars(e.after.ConsentedAt):
			e.changed, e.skipped = false, true
		default:
			taken = append(taken, id, address)
		}
	}
	return forgotten.MarkRejoined(ctx, db, taken)
}

// CandidateTable is where candidates are stored.
var CandidateTable = recordTable[scout.Candidate]{
	IDs: "candidates", Versions: "candidate_versions",
	columns: candidateColumns,
	load:    loadCandidateEntries,
	skip:    skipForgottenCandidates,
	insert:  insertCandidateEntries,
}

// JobTable is where jobs are stored.
var JobTable = recordTable[scout.Job]{
	IDs: "jobs", Versions: "job_versions",
	columns: jobColumns,
	load:    loadJobEntries,
	insert:  insertJobEntries,
}

// PatchCandidates applies partial rows in order, and returns the outcome of each.
func (s *Store) PatchCandidates(
	ctx context.Context, mode imports.Mode, patches []scout.Patch[scout.Candidate],
) ([]scout.Outcome, error) {
	return CandidateTable.patch(ctx, s, mode, patches)
}

// PatchJobs applies partial rows in order, and returns the outcome of each.
func (s *Store) PatchJobs(
	ctx context.Context, mode imports.Mode, patches []scout.Patch[scout.Job],
) ([]scout.Outcome, error) {
	return JobTable.patch(ctx, s, mode, patches)
}

// PutCandidates adds or replaces whole records, which it takes to be valid.
func (s *Store) PutCandidates(ctx context.Context, candidates []scout.Candidate) error {
	patches := wholePatches(candidates, func(c *scout.Candidate) string { return c.ID })
	_, err := s.PatchCandidates(ctx, imports.Write, patches)
	return err
}

// PutJobs adds or replaces whole records, which it takes to be valid.
func (s *Store) PutJobs(ctx context.Context, jobs []scout.Job) error {
	patches := wholePatches(jobs, func(j *scout.Job) string { return j.ID })
	_, err := s.PatchJobs(ctx, imports.Write, patches)
	return err
}

func wholePatches[R any](records []R, id func(*R) string) []scout.Patch[R] {
	patches := make([]scout.Patch[R], len(records))
	for i := range records {
		patches[i] = scout.Patch[R]{ID: id(&records[i]), Apply: func(record *R) error {
			*record = records[i]
			return nil
		}}
	}
	return patches
}

func loadCandidateEntries(
	ctx context.Context, db *sqldb.DB, byNum map[uint32]*entry[scout.Candidate], where string, args ...any,
) error {
	found, err := QueryCandidates(ctx, db, where, args...)
	if err != nil {
		return err
	}
	for _, c := range found {
		e := byNum[c.Num]
		e.before, e.textRevision, e.textDigest = &c.Candidate, c.TextRevision, c.TextDigest
	}
	return nil
}

func loadJobEntries(
	ctx context.Context, db *sqldb.DB, byNum map[uint32]*entry[scout.Job], where string, args ...any,
) error {
	found, err := QueryJobs(ctx, db, where, args...)
	if err != nil {
		return err
	}
	for _, j := range found {
		byNum[j.Num].before = &j.Job
	}
	return nil
}

func insertCandidateEntries(
	ctx context.Context, db *sqldb.DB, revision int64, entries []*entry[scout.Candidate],
) error {
	ids := sqldb.NewBulk(ctx, db, `INSERT INTO candidates (num, id, revision, address, search_key)`,
		`AS new ON DUPLICATE KEY UPDATE revision = new.revision, address = new.address, address_forgotten = FALSE,
		search_key = new.search_key`)
	var blocks []string
	for _, e := range entries {
		ids.Add(e.num, e.id, revision, scout.Address(e.after.Email), searchKey(e.id, e.after.Name))
		blocks = append(blocks, e.after.Avoids()...)
	}
	if err := companies.NoteBlocks(ctx, db, blocks); err != nil {
		return err
	}
	if err := ids.Flush(); err != nil {
		return err
	}
	carrying := slices.DeleteFunc(slices.Clone(entries), func(e *entry[scout.Candidate]) bool {
		return e.leavesChoices
	})
	if err := carryChoices(ctx, db, revision, carrying); err != nil {
		return err
	}
	versions := sqldb.NewBulk(ctx, db, `INSERT INTO candidate_versions
		(num, revision, text_revision, text_digest, `+candidateColumns.names("")+`)`, ``)
	for _, e := range entries {
		c := scout.CandidateVersion{Candidate: *e.after, Num: e.num, Revision: revision}
		c.TextRevision, c.TextDigest = e.textRevision, e.textDigest
		if !e.live || !slices.Equal(e.before.SearchText(), c.SearchText()) {
			c.StampText()
		}
		versions.Add(candidateColumns.values(e.after, e.num, revision, c.TextRevision, c.TextDigest)...)
	}
	return versions.Flush()
}

func insertJobEntries(ctx context.Context, db *sqldb.DB, revision int64, entries []*entry[scout.Job]) error {
	ids := sqldb.NewBulk(ctx, db, `INSERT INTO jobs (num, id, revision, search_key)`,
		`AS new ON DUPLICATE KEY UPDATE revision = new.revision, search_key = new.search_key`)
	var employers []companies.Company
	for _, e := range entries {
		ids.Add(e.num, e.id, revision, searchKey(e.id, e.after.Title, cmp.Or(e.after.CompanyName, e.after.CompanyID)))
		employers = append(employers, companies.Company{ID: e.after.CompanyID, Name: e.after.CompanyName})
	}
	if err := companies.NoteCompanies(ctx, db, employers); err != nil {
		return err
	}
	if err := ids.Flush(); err != nil {
		return err
	}
	versions := sqldb.NewBulk(ctx, db, `INSERT INTO job_versions (num, revision, `+jobColumns.names("")+`)`, ``)
	for _, e := range entries {
		versions.Add(jobColumns.values(e.after, e.num, revision)...)
	}
	return versions.Flush()
}
