package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Prospects is everything that a slot may send, as things stand.
type Prospects struct {
	// Revision is the revision whose mail history has been left out.
	Revision int64
	// Mails has an entry for each candidate with something new, whose Jobs are all that they may be sent.
	Mails []*scout.PlannedMail
	// Jobs holds only ids, employers and quotas. A stopped employer's are closed.
	Jobs map[scout.JobNum]*scout.Job
	Allowance

	companies scout.CompanyTree
	blocks    map[scout.CandidateNum]blocks
	cooling   Cooling
	gaps      []gap
}

// gap is the history between two revisions, which the run did not apply to some mails.
type gap struct {
	offered     offers
	after, upTo int64
}

const inGap = `AND revision > ? AND revision <= ? AND until_revision > ?`

// Prospects returns the run's shortlists of the candidates numbered from first up to but not including end,
// less whatever has been closed, blocked or mailed since.
func (s *Store) Prospects(ctx context.Context, run *scout.Run, today scout.Date, first, end scout.CandidateNum) (p *Prospects, err error) {
	if err := s.FoldLedger(ctx); err != nil {
		return nil, err
	}
	p = &Prospects{blocks: map[scout.CandidateNum]blocks{}, cooling: Cooling{run.Date, run.Settings.Cooldowns}}
	if p.Revision, err = s.db.Revision(ctx); err != nil {
		return nil, err
	}
	if p.Jobs, err = records.JobTerms(ctx, s.db, ``); err != nil {
		return nil, err
	}
	if p.Allowance, err = s.Allowance(ctx, run.Date, p.Revision); err != nil {
		return nil, err
	}
	served, err := s.shadowServed(ctx, run.Date)
	if err != nil {
		return nil, err
	}
	if p.companies, err = companies.Parents(ctx, s.db, p.Revision); err != nil {
		return nil, err
	}
	for _, job := range p.Jobs {
		job.Closed = job.Closed || p.Rollout.Stops(job.CompanyID, p.companies)
	}
	everyone, shared, now := offers{}, offers{}, time.Now()
	// A run knows each candidate's own history only, so shared addresses need the rest too.
	p.gaps = []gap{{everyone, run.Revision, p.Revision}, {shared, 0, run.Revision}}
	// A run for a date in the future has ended cooldowns that still hold. A trial sends nothing, and may look ahead.
	if run.Date > today && !s.db.Shadow {
		p.cooling.date, p.gaps = today, []gap{{everyone, 0, p.Revision}}
	}
	for {
		page, boxes, err := s.shortlistPage(ctx, p.Rollout, run.ID, first, end)
		if err != nil {
			return nil, err
		}
		if len(page) == 0 {
			return p, s.dropCooled(ctx, p)
		}
		if err := markServed(ctx, s.db, boxes, run.Date, 0); err != nil {
			return nil, err
		}
		for _, mail := range page {
			box := boxes[mail.Address]
			box.Served = box.Served || box.OneADay && slices.ContainsFunc(box.Members, func(num scout.CandidateNum) bool { return served[num] })
			mail.Outside = box.Outside != ""
			mail.Barred, p.blocks[mail.Candidate] = box.Bars(mail.Candidate), blocks{box.BlockedCompanies, box.ExcludedJobs}
			mail.Jobs = slices.DeleteFunc(mail.Jobs, func(offer scout.ScoredJob) bool {
				job := p.Jobs[offer.Job]
				return job == nil || !job.OpenAt(now) || box.Blocks(job, p.companies)
			})
			for _, member := range box.Members {
				if everyone[member] = append(everyone[member], mail); len(box.Members) > 1 {
					shared[member] = everyone[member]
				}
			}
		}
		p.Mails, first = append(p.Mails, page...), page[len(page)-1].Candidate+1
	}
}

func (s *Store) dayMails(ctx context.Context, day scout.Date, revision int64, only ...scout.JobNum) (map[scout.JobNum]int, error) {
	counts, err := history.New(s.db).ImportedMails(ctx, day, revision, only...)
	if err != nil {
		return nil, err
	}
	var own map[scout.JobNum]int
	if len(only) == 0 {
		own, err = jobMails(ctx, s.db, day, ``)
	} else {
		own, err = jobMails(ctx, s.db, day, `AND job IN (?)`, only)
	}
	for job, mails := range own {
		counts[job] += mails
	}
	return counts, err
}

func (s *Store) shortlistPage(ctx context.Context, r *scout.Rollout, run scout.RunID, first, end scout.CandidateNum) (
	page []*scout.PlannedMail, boxes map[string]*scout.Mailbox, err error) {
	var addresses []string
	err = sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var mail scout.PlannedMail
		err := rows.Scan(&mail.Candidate, &mail.CandidateID, &mail.Address, (*sqldb.JobsColumn)(&mail.Jobs))
		page, addresses = append(page, &mail), append(addresses, mail.Address)
		return err
	}, `SELECT c.num, c.id, c.address, s.entries FROM shortlists s STRAIGHT_JOIN candidates c ON c.num = s.candidate
		WHERE s.run_id = ? AND s.candidate >= ? AND s.candidate < ? AND c.revision IS NOT NULL ORDER BY s.candidate LIMIT 1000`, run, first, end)
	if err == nil {
		boxes, err = s.Mailboxes(ctx, r, addresses)
	}
	return page, boxes, err
}

// dropCooled applies the history that the run did not see.
func (s *Store) dropCooled(ctx context.Context, p *Prospects) error {
	cooled := map[scout.Pair]bool{}
	for _, gap := range p.gaps {
		if err := s.markCooled(ctx, cooled, p.cooling, gap.offered, p.Jobs, inGap, gap.after, gap.upTo, p.Revision); err != nil {
			return err
		}
	}
	p.Mails = slices.DeleteFunc(p.Mails, func(mail *scout.PlannedMail) bool {
		mail.Jobs = slices.DeleteFunc(mail.Jobs, func(offer scout.ScoredJob) bool {
			return cooled[scout.Pair{Job: offer.Job, Candidate: mail.Candidate}]
		})
		return len(mail.Jobs) == 0
	})
	return nil
}
