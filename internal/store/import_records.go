package store

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

var candidateTable = recordTable[scout.Candidate]{
	ids: "candidates", versions: "candidate_versions",
	values: candidateValues, load: loadCandidateEntries, screen: skipForgottenCandidates, insert: insertCandidateEntries,
}

var jobTable = recordTable[scout.Job]{
	ids: "jobs", versions: "job_versions",
	values: jobValues, load: loadJobEntries, insert: insertJobEntries,
}

// PatchCandidates applies partial rows in order, and returns the outcome of each.
func (s *Store) PatchCandidates(ctx context.Context, mode Mode, patches []scout.Patch[scout.Candidate]) ([]scout.Outcome, error) {
	return candidateTable.patch(ctx, s, mode, patches)
}

// PatchJobs applies partial rows in order, and returns the outcome of each.
func (s *Store) PatchJobs(ctx context.Context, mode Mode, patches []scout.Patch[scout.Job]) ([]scout.Outcome, error) {
	return jobTable.patch(ctx, s, mode, patches)
}

// PutCandidates adds or replaces whole records, which it takes to be valid.
func (s *Store) PutCandidates(ctx context.Context, candidates []scout.Candidate) error {
	_, err := s.PatchCandidates(ctx, Write, wholePatches(candidates, func(c *scout.Candidate) string { return c.ID }))
	return err
}

// PutJobs adds or replaces whole records, which it takes to be valid.
func (s *Store) PutJobs(ctx context.Context, jobs []scout.Job) error {
	_, err := s.PatchJobs(ctx, Write, wholePatches(jobs, func(j *scout.Job) string { return j.ID }))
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

func loadCandidateEntries(ctx context.Context, db sqlx.QueryerContext, byNum map[uint32]*entry[scout.Candidate], where string, args ...any) error {
	found, err := queryCandidates(ctx, db, where, args...)
	if err != nil {
		return err
	}
	for _, c := range found {
		e := byNum[c.Num]
		e.before, e.textRevision, e.textDigest = &c.Candidate, c.TextRevision, c.TextDigest
	}
	return nil
}

func loadJobEntries(ctx context.Context, db sqlx.QueryerContext, byNum map[uint32]*entry[scout.Job], where string, args ...any) error {
	found, err := queryJobs(ctx, db, where, args...)
	if err != nil {
		return err
	}
	for _, j := range found {
		byNum[j.Num].before = &j.Job
	}
	return nil
}

func insertCandidateEntries(ctx context.Context, db sqlx.ExtContext, revision int64, entries []*entry[scout.Candidate]) error {
	ids := newBulk(ctx, db, `INSERT INTO candidates (num, id, revision, address)`,
		`AS new ON DUPLICATE KEY UPDATE revision = new.revision, address = new.address`)
	var blocks []string
	for _, e := range entries {
		ids.add(e.num, e.id, revision, scout.Address(e.after.Email))
		blocks = append(blocks, e.after.Avoids()...)
	}
	if err := noteBlocks(ctx, db, blocks); err != nil {
		return err
	}
	if err := ids.flush(); err != nil {
		return err
	}
	carrying := slices.DeleteFunc(slices.Clone(entries), func(e *entry[scout.Candidate]) bool {
		return e.leavesChoices
	})
	if err := carryChoices(ctx, db, revision, carrying); err != nil {
		return err
	}
	versions := newBulk(ctx, db, `INSERT INTO candidate_versions (num, revision, text_revision, text_digest, `+candidateFields+`)`, ``)
	for _, e := range entries {
		c := scout.CandidateVersion{Candidate: *e.after, Num: e.num, Revision: revision, TextRevision: e.textRevision, TextDigest: e.textDigest}
		if !e.live || !slices.Equal(e.before.SearchText(), c.SearchText()) {
			c.StampText()
		}
		versions.add(append([]any{e.num, revision, c.TextRevision, c.TextDigest}, candidateValues(e.after)...)...)
	}
	return versions.flush()
}

func insertJobEntries(ctx context.Context, db sqlx.ExtContext, revision int64, entries []*entry[scout.Job]) error {
	ids := newBulk(ctx, db, `INSERT INTO jobs (num, id, revision)`, `AS new ON DUPLICATE KEY UPDATE revision = new.revision`)
	var companies []companyName
	for _, e := range entries {
		ids.add(e.num, e.id, revision)
		companies = append(companies, companyName{e.after.CompanyID, e.after.CompanyName})
	}
	if err := noteCompanies(ctx, db, companies); err != nil {
		return err
	}
	if err := ids.flush(); err != nil {
		return err
	}
	versions := newBulk(ctx, db, `INSERT INTO job_versions (num, revision, `+jobFields+`)`, ``)
	for _, e := range entries {
		versions.add(append([]any{e.num, revision}, jobValues(e.after)...)...)
	}
	return versions.flush()
}
