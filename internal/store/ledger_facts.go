package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// Mailbox returns what stands between an address and its mail now.
func (s *Store) Mailbox(ctx context.Context, address string) (*scout.Mailbox, error) {
	boxes, err := loadMailboxes(ctx, s.db, []string{address})
	return boxes[address], err
}

// loadMailboxes returns a Mailbox, perhaps empty, for each address.
func loadMailboxes(ctx context.Context, db sqlx.QueryerContext, addresses []string) (map[string]*scout.Mailbox, error) {
	byAddress, byID := make(map[string]*scout.Mailbox, len(addresses)), make(map[string]*scout.Mailbox, len(addresses))
	for _, address := range addresses {
		byAddress[address] = new(scout.Mailbox)
	}
	if len(addresses) == 0 {
		return byAddress, nil
	}
	if err := loadMembers(ctx, db, addresses, byAddress, byID); err != nil {
		return nil, err
	}
	// An address that no candidate has may still have opted out.
	ids := slices.AppendSeq([]string{nobody}, maps.Keys(byID))
	// eachAbout reads the rows of a table of subjects, once for each mailbox that they cover.
	eachAbout := func(table, columns string, into []any, visit func(*scout.Mailbox)) error {
		standing := fmt.Sprint(` AND until_revision = `, stillCurrent)
		if table == "holds" {
			standing = ""
		}
		return eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
			var id, address string
			err := rows.Scan(append([]any{&id, &address}, into...)...)
			for _, box := range slices.Compact([]*scout.Mailbox{byID[id], byAddress[address]}) {
				if box != nil {
					visit(box)
				}
			}
			return err
		}, `SELECT candidate_id, address, `+columns+` FROM `+table+` FORCE INDEX (by_candidate, by_address)
			WHERE `+covering+standing, ids, addresses)
	}
	var optOut scout.OptOut
	if err := eachAbout("optouts", "reason, at", []any{&optOut.Reason, &optOut.At}, func(box *scout.Mailbox) {
		box.OptOuts = append(box.OptOuts, optOut)
	}); err != nil {
		return nil, err
	}
	if err := eachAbout("daily_limits", "TRUE", []any{new(bool)}, func(box *scout.Mailbox) { box.OneADay = true }); err != nil {
		return nil, err
	}
	if err := eachAbout("holds", "TRUE", []any{new(bool)}, func(box *scout.Mailbox) { box.Held = true }); err != nil {
		return nil, err
	}
	var job, company string
	if err := eachAbout("exclusions", "job_id, company_id", []any{&job, &company}, func(box *scout.Mailbox) {
		if job != "" {
			box.ExcludedJobs = append(box.ExcludedJobs, job)
		}
		if company != "" {
			box.BlockedCompanies = append(box.BlockedCompanies, company)
		}
	}); err != nil {
		return nil, err
	}
	return byAddress, addMeanings(ctx, db, byAddress)
}

// memberFields leave out the resume, which is most of a candidate's bytes and no part of a mail.
var memberFields = strings.Replace(candidateFields, "resume", "''", 1)

func loadMembers(ctx context.Context, db sqlx.QueryerContext, addresses []string, byAddress, byID map[string]*scout.Mailbox) error {
	var current []scout.CandidateNum
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			num         scout.CandidateNum
			id, address string
			live        bool
			forgotten   bool
		)
		if err := rows.Scan(&num, &id, &address, &live, &forgotten); err != nil {
			return err
		}
		box := byAddress[address]
		box.Forgotten = forgotten
		byID[id], box.Members = box, append(box.Members, num)
		if live {
			current = append(current, num)
		}
		return nil
	}, `SELECT num, id, address, revision IS NOT NULL, `+addressIsForgotten+`
		FROM candidates FORCE INDEX (by_address) WHERE address IN (?)`, addresses)
	if err != nil || len(current) == 0 {
		return err
	}
	return eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		c, err := scanCandidate(rows)
		// An import may have changed the address since the query above.
		if box := byAddress[scout.Address(c.Email)]; err == nil && box == byID[c.ID] {
			box.Current, box.BlockedCompanies = append(box.Current, c), append(box.BlockedCompanies, c.Avoids()...)
		}
		return err
	}, `SELECT c.num, c.id, v.revision, v.text_revision, v.text_digest, `+memberFields+`
		FROM candidates c STRAIGHT_JOIN candidate_versions v ON v.num = c.num AND v.revision = c.revision WHERE c.num IN (?)`, current)
}

// JobTerms returns, of some jobs as they are now, their ids, employers and quotas and whether they are open.
func (s *Store) JobTerms(ctx context.Context, nums []scout.JobNum) (map[scout.JobNum]*scout.Job, error) {
	return jobTerms(ctx, s.db, `WHERE r.num IN (?)`, nums)
}

// AllJobTerms is JobTerms for every job.
func (s *Store) AllJobTerms(ctx context.Context) (map[scout.JobNum]*scout.Job, error) {
	return jobTerms(ctx, s.db, ``)
}

// jobTerms returns, of the jobs that a condition on r selects, what decides whether they may be mailed.
// A retired job is closed.
func jobTerms(ctx context.Context, db sqlx.QueryerContext, where string, args ...any) (map[scout.JobNum]*scout.Job, error) {
	jobs := map[scout.JobNum]*scout.Job{}
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			num scout.JobNum
			job scout.Job
		)
		err := rows.Scan(&num, &job.ID, &job.CompanyID, &job.Closed, (*timeColumn)(&job.ClosesAt), optColumn(&job.DailyQuota))
		jobs[num] = &job
		return err
	}, `SELECT r.num, r.id, v.company_id, v.closed OR r.revision IS NULL, v.closes_at, v.daily_quota
		FROM jobs r STRAIGHT_JOIN job_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = r.num)) `+where, args...)
	return jobs, err
}

// jobMails returns how many of a day's mails carry each job that a further condition selects.
func jobMails(ctx context.Context, db sqlx.QueryerContext, day scout.Date, and string, args ...any) (map[scout.JobNum]int, error) {
	counts := map[scout.JobNum]int{}
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			job   scout.JobNum
			mails int
		)
		err := rows.Scan(&job, &mails)
		counts[job] = mails
		return err
	}, `SELECT job, mails FROM job_mails WHERE day = ? `+and, append([]any{day.String()}, args...)...)
	return counts, err
}
