package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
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
	cooling   cooling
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
	p = &Prospects{blocks: map[scout.CandidateNum]blocks{}, cooling: cooling{run.Date, run.Settings.Cooldowns}}
	if p.Revision, err = s.Revision(ctx); err != nil {
		return nil, err
	}
	if p.Jobs, err = jobTerms(ctx, s.db, ``); err != nil {
		return nil, err
	}
	if p.Allowance, err = s.Allowance(ctx, run.Date, p.Revision); err != nil {
		return nil, err
	}
	served, err := s.shadowServed(ctx, run.Date)
	if err != nil {
		return nil, err
	}
	if p.companies, err = companyParents(ctx, s.db, p.Revision); err != nil {
		return nil, err
	}
	for _, job := range p.Jobs {
		job.Closed = job.Closed || p.Rollout.Stops(job.CompanyID, p.companies)
	}
	everyone, shared, now := offers{}, offers{}, time.Now()
	// A run knows each candidate's own history only, so shared addresses need the rest too.
	p.gaps = []gap{{everyone, run.Revision, p.Revision}, {shared, 0, run.Revision}}
	// A run for a date in the future has ended cooldowns that still hold. A trial sends nothing, and may look ahead.
	if run.Date > today && !s.shadow {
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
	counts, err := s.importedMails(ctx, day, revision, only...)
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
	err = eachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var mail scout.PlannedMail
		err := rows.Scan(&mail.Candidate, &mail.CandidateID, &mail.Address, (*jobsColumn)(&mail.Jobs))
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

// Plan is a slot's mails and what they were chosen from.
type Plan struct {
	Run         *scout.Run
	Revision    int64
	JobsPerMail int
	// Mails are in order of candidate, one to an address.
	Mails []*scout.PlannedMail
	// Hold, if not empty, is why the slot must wait for an operator.
	Hold string
}

var (
	errPlanned    = errors.New("the slot is no longer waiting for a plan")
	errSuperseded = errors.New("a later attempt is planning the slot")
)

// SavePlan writes a waiting slot's ledger, and lets it send once all is written. It leaves any other slot alone.
func (s *Store) SavePlan(ctx context.Context, key scout.SlotKey, plan *Plan) error {
	var attempt, latest int
	step := func(work func(*sqlx.Tx, *scout.Slot) error) error {
		return s.inSlot(ctx, key, func(tx *sqlx.Tx, slot *scout.Slot) error {
			switch err := tx.GetContext(ctx, &latest, `SELECT plan_attempt FROM slots WHERE id = ?`, slot.ID); {
			case err != nil:
				return err
			case slot.State != scout.SlotWaiting:
				return errPlanned
			case attempt != 0 && attempt != latest:
				return errSuperseded
			}
			return work(tx, slot)
		})
	}
	err := step(func(tx *sqlx.Tx, slot *scout.Slot) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM deliveries WHERE slot_id = ?`, slot.ID); err != nil {
			return err
		}
		return updateSlot(ctx, tx, slot, `plan_attempt = plan_attempt + 1`)
	})
	attempt = latest + 1
	for page := range slices.Chunk(plan.Mails, ledgerPage) {
		if err == nil {
			err = step(func(tx *sqlx.Tx, slot *scout.Slot) error { return insertMails(ctx, tx, slot, page) })
		}
	}
	if err == nil {
		err = step(func(tx *sqlx.Tx, slot *scout.Slot) error { return startSending(ctx, tx, slot, plan) })
	}
	if errors.Is(err, errPlanned) {
		return nil
	}
	return err
}

func insertMails(ctx context.Context, tx *sqlx.Tx, slot *scout.Slot, mails []*scout.PlannedMail) error {
	forgotten, err := forgottenNums(ctx, tx, mails[0].Candidate, mails[len(mails)-1].Candidate)
	if err != nil {
		return err
	}
	insert := newBulk(ctx, tx, `INSERT INTO deliveries (slot_id, candidate, address, state, reason, jobs, spares, spread)`, ``)
	for _, mail := range mails {
		if forgotten[mail.Candidate] {
			continue
		}
		state := scout.Pending
		if mail.Barred != "" {
			state = scout.Suppressed
		}
		insert.add(slot.ID, mail.Candidate, mail.Address, string(state), mail.Barred, packShortlist(mail.Jobs), packShortlist(mail.Spares),
			packShortlist(mail.Spread))
	}
	return insert.flush()
}

func startSending(ctx context.Context, tx *sqlx.Tx, slot *scout.Slot, plan *Plan) error {
	// A hold replaces a pause, or resuming would send the slot unexamined.
	if plan.Hold != "" {
		slot.Brake, slot.Reason = scout.Held, clip(plan.Hold, maxSlotReason)
	}
	if _, err := endMails(ctx, tx, ` WHERE slot_id = ? AND state = 'suppressed'`, slot.ID); err != nil {
		return err
	}
	cooldowns := plan.Run.Settings.Cooldowns
	return updateSlot(ctx, tx, slot, `state = 'sending', brake = ?, reason = ?, run_id = ?, revision = ?, jobs_per_mail = ?,
		pair_days = ?, employer_days = ?`,
		slot.Brake, slot.Reason, plan.Run.ID, plan.Revision, plan.JobsPerMail, cooldowns.PairDays, cooldowns.EmployerDays)
}

// RunsBefore returns up to limit published runs that came before one, newest first.
func (s *Store) RunsBefore(ctx context.Context, run scout.RunID, limit int) ([]*scout.Run, error) {
	return queryRuns(ctx, s.db, `WHERE state = 'published' AND id < ? ORDER BY id DESC LIMIT ?`, run, limit)
}

// RunWasMailed reports whether any slot has claimed mail from a run.
func (s *Store) RunWasMailed(ctx context.Context, run *scout.Run) (mailed bool, err error) {
	err = s.db.GetContext(ctx, &mailed, `SELECT EXISTS (SELECT 1 FROM slots WHERE run_id = ? AND changes > 0)`, run.ID)
	return mailed, err
}
