package ledger

import (
	"context"
	"database/sql"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
)

// JobsMailedSince returns the jobs that have been in any mail from a day onward, imported history included.
func (s *Store) JobsMailedSince(ctx context.Context, day scout.Date, revision int64) (*roaring.Bitmap, error) {
	var own []scout.JobNum
	if err := s.db.SelectContext(ctx, &own, `SELECT DISTINCT job FROM job_mails WHERE day >= ? AND mails > 0`, day.String()); err != nil {
		return nil, err
	}
	jobs := roaring.BitmapOf(own...)
	return jobs, history.New(s.db).EachBlock(ctx, func(block scout.HistoryBlock) {
		for job := range block.Pairs.Jobs() {
			jobs.Add(job)
		}
	}, `WHERE day >= ? AND slot_id IS NULL AND revision <= ? AND until_revision > ?`, day.String(), revision, revision)
}

// NewestJobBy returns the highest job number that any slot up to a day knew of, or 0. Numbers only grow,
// so jobs up to it are at least that old.
func (s *Store) NewestJobBy(ctx context.Context, day scout.Date) (num scout.JobNum, err error) {
	err = s.db.GetContext(ctx, &num, `SELECT COALESCE((SELECT num FROM job_versions
		WHERE revision <= GREATEST((SELECT COALESCE(MAX(revision), 0) FROM slots WHERE date <= ?),
			(SELECT COALESCE(MAX(revision), 0) FROM shadow_slots WHERE ? AND day <= ?))
		ORDER BY num DESC LIMIT 1), 0)`, day.String(), s.db.Shadow, day.String())
	return num, err
}

// blocks is the part of a mailbox that keeps jobs out. It is kept for every prospect, so it is small.
type blocks struct{ companies, jobs []string }

// Leads returns the audiences of jobs, with only those of their best who are prospects and may be sent the job now.
func (s *Store) Leads(ctx context.Context, run *scout.Run, p *Prospects, jobs []scout.JobNum) (map[scout.JobNum]scout.Audience, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	byJob, byEmployer, err := s.cooledSince(ctx, p, jobs)
	if err != nil {
		return nil, err
	}
	audiences := make(map[scout.JobNum]scout.Audience, len(jobs))
	for page := range slices.Chunk(jobs, sqldb.PageRows) {
		if err := sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
			var (
				audience scout.Audience
				best     sql.RawBytes
			)
			if err := rows.Scan(&audience.Job, &audience.Matched, &best); err != nil {
				return err
			}
			job := p.Jobs[audience.Job]
			pairs, employer := byJob[audience.Job], byEmployer[job.CompanyID]
			audience.Best = slices.DeleteFunc(sqldb.UnpackBest(best), func(lead scout.ScoredCandidate) bool {
				b, prospect := p.blocks[lead.Candidate]
				return !prospect || pairs.Contains(lead.Candidate) || employer.Contains(lead.Candidate) ||
					(&scout.Mailbox{BlockedCompanies: b.companies, ExcludedJobs: b.jobs}).Blocks(job, p.companies)
			})
			audiences[audience.Job] = audience
			return nil
		}, `SELECT job, matched, best FROM audiences WHERE run_id = ? AND job IN (?)`, run.ID, page); err != nil {
			return nil, err
		}
	}
	return audiences, nil
}

// cooledSince returns, for each of the jobs and their employers, whom mail that the run did not see has put in cooldown.
func (s *Store) cooledSince(ctx context.Context, p *Prospects, jobs []scout.JobNum) (
	byJob map[scout.JobNum]*roaring.Bitmap, byEmployer map[string]*roaring.Bitmap, err error) {
	byJob, byEmployer = map[scout.JobNum]*roaring.Bitmap{}, map[string]*roaring.Bitmap{}
	for _, job := range jobs {
		byJob[job], byEmployer[p.Jobs[job].CompanyID] = roaring.New(), roaring.New()
	}
	c := p.cooling
	for _, gap := range p.gaps {
		if len(gap.offered) == 0 {
			continue
		}
		add := func(cooled *roaring.Bitmap, members scout.PackedCandidates) {
			for member := range members.All() {
				for _, mail := range gap.offered[member] {
					cooled.Add(mail.Candidate)
				}
			}
		}
		if err := history.New(s.db).EachBlock(ctx, func(block scout.HistoryBlock) {
			for mailed, members := range block.Pairs.Jobs() {
				if cooled := byJob[mailed]; cooled != nil && c.coversPair(block.Day) {
					add(cooled, members)
				}
				if past := p.Jobs[mailed]; past != nil && byEmployer[past.CompanyID] != nil && c.coversEmployer(block.Day) {
					add(byEmployer[past.CompanyID], members)
				}
			}
		}, `WHERE day >= ? `+inGap, c.Since().String(), gap.after, gap.upTo, p.Revision); err != nil {
			return nil, nil, err
		}
	}
	return byJob, byEmployer, nil
}
