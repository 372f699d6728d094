package delivery

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/allocation"
	"scoutmail/internal/memory"
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/runs"
)

const (
	// pageSize is how many candidates, or jobs, are read at a time.
	pageSize = 1000
	// pagesAhead is how many pages wait their turn to be decided on. Each may hold a connection.
	pagesAhead = 2
)

// draft is a plan being made. This file loads its facts and has policy decide; draft_allocate.go does the rest.
type draft struct {
	loader
	past pastMails
	// entries are in order of candidate.
	entries []*entry
	// reasons keeps one copy of each reason, since millions of decisions share a few.
	reasons map[reasonKey]*reason.Reason
	// notDue counts the entries that are left for a later slot.
	notDue int
	// dues is nil in a slot's plan, which has no room for them.
	dues map[scout.CandidateNum]Due
	// open has the entries that may be mailed, in the order in which shares knows them.
	open   []*entry
	shares *allocation.Plan
	// participants are those who count in the slot's experiment, in order of candidate.
	participants []scout.Participant
}

// entry is one candidate's part of a draft. A draft has hundreds of thousands, so it is kept small.
type entry struct {
	candidate   scout.CandidateNum
	id, address string
	arm         scout.Arm
	recipient   *policy.Recipient
	// barred is why the candidate gets no mail. It is never nil, and may point to no reason.
	barred *reason.Reason
	// offers are the shortlisted jobs that may go to the candidate, best first, and refused are the others.
	offers  []scout.ScoredJob
	refused []refusal
	// place is the entry's index in open, or -1.
	place int
	// leftOut reports a mail that the ledger does not show even as suppressed.
	leftOut bool
	// mail is nil until the entry has been given a job.
	mail *scout.PlannedMail
}

type refusal struct {
	job scout.JobNum
	why *reason.Reason
}

// newDraft reads what holds for everyone. The run says whose ledger the slot belongs to.
func (p *Planner) newDraft(ctx context.Context, run *scout.Run, date scout.Date) (*draft, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	db, now := p.Store, time.Now()
	d := &draft{reasons: map[reasonKey]*reason.Reason{}}
	d.loader = loader{db: db, ledger: db.Ledger.Of(run.Shadow), run: run, date: date, cache: newJobCache()}
	d.Facts = &policy.Facts{Now: now, Zone: zone, JobsPerMail: p.JobsPerMail, MinScore: p.MinScore, MinFit: p.MinFit}
	d.Cooldown.Cooldowns = run.Settings.Cooldowns
	d.Cooldown.Date = d.ledger.CooldownDate(date, scout.DateOf(now, zone))
	d.Today = d.ledger.MailDay(date, scout.DateOf(now, zone))
	d.Pacing, d.ShortlistSize = p.Pacing, run.Settings.ShortlistSize
	d.begin()
	if d.revision, err = db.Revision(ctx); err != nil {
		return nil, err
	}
	if d.Recheck, err = recheckAt(ctx, db, run, d.revision); err != nil {
		return nil, err
	}
	if d.Rollout, err = db.Rollout.RolloutOn(ctx, date); err != nil {
		return nil, err
	}
	if d.Experiment, err = p.Experiment(ctx, run); err != nil {
		return nil, err
	}
	if d.Companies, err = db.Companies.Parents(ctx, d.revision); err != nil {
		return nil, err
	}
	if d.Usage.Mails, err = d.ledger.MailCount(ctx, date); err != nil {
		return nil, err
	}
	pacing, err := readPacingHistory(ctx, db, d.ledger.History(), d.revision, d.Today, 0)
	if err != nil {
		return nil, err
	}
	d.usePacingHistory(pacing)
	d.imported, err = d.readImported(ctx, d.revision)
	return d, err
}

// readPast reads the history that the run has not applied, for some candidates and all who share their addresses,
// or for everyone if candidates is nil. It returns all whom it read for.
func (d *draft) readPast(ctx context.Context, candidates []scout.CandidateNum) (*roaring.Bitmap, error) {
	sharers, err := d.db.Records.Sharers(ctx, candidates)
	if err != nil {
		return nil, err
	}
	query := pastQuery{revision: d.revision, since: d.Cooldown.Since(), sharers: roaring.BitmapOf(sharers...)}
	query.unapplied = func(block history.Block) bool {
		return block.Revision > d.run.Revision || d.Cooldown.MissedBy(d.run.Date, block.Day)
	}
	if candidates != nil {
		query.wanted = roaring.BitmapOf(slices.Concat(candidates, sharers)...)
	}
	d.past, err = query.read(ctx, d.ledger.History())
	return query.wanted, err
}

// addEveryone decides for all who have a shortlist. The ledger must have been folded into the history.
// Loading a page takes several queries, so some pages are loaded at a time. They are decided on in order.
func (d *draft) addEveryone(ctx context.Context) error {
	if _, err := d.readPast(ctx, nil); err != nil {
		return err
	}
	steps, ctx := errgroup.WithContext(ctx)
	loading := make(chan func() ([]*entry, error), pagesAhead)
	steps.Go(func() error {
		defer close(loading)
		for first := scout.CandidateNum(0); ; {
			page, err := d.db.Runs.AddresseesFrom(ctx, d.run.ID, first, pageSize)
			if err != nil || len(page) == 0 {
				return err
			}
			first = page[len(page)-1].Num + 1
			loaded := sync.OnceValues(func() ([]*entry, error) { return d.loadEntries(ctx, page) })
			steps.Go(func() error {
				_, err := loaded()
				return err
			})
			select {
			case loading <- loaded:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	steps.Go(func() error {
		if err := d.addAllJobs(ctx); err != nil {
			return err
		}
		for loaded := range loading {
			entries, err := loaded()
			if err != nil {
				return err
			}
			d.decide(entries)
		}
		return nil
	})
	err := steps.Wait()
	d.mailings = nil
	return err
}

// addOnly decides for some candidates, and for all who share their addresses.
func (d *draft) addOnly(ctx context.Context, candidates []scout.CandidateNum) error {
	wanted, err := d.readPast(ctx, candidates)
	if err != nil {
		return err
	}
	unfolded, err := d.db.Ledger.UnfoldedSlots(ctx, d.revision)
	if err != nil {
		return err
	}
	for nums := range slices.Chunk(wanted.ToArray(), pageSize) {
		recent, err := d.db.Ledger.PastMails(ctx, unfolded, nums)
		if err != nil {
			return err
		}
		for num, mails := range recent {
			d.past[num] = append(d.past[num], mails...)
		}
	}
	for nums := range slices.Chunk(wanted.ToArray(), pageSize) {
		page, err := d.db.Runs.Addressees(ctx, d.run.ID, nums)
		if err != nil {
			return err
		}
		entries, err := d.loadEntries(ctx, page)
		if err != nil {
			return err
		}
		var jobs []scout.JobNum
		for _, e := range entries {
			jobs = d.neededJobs(jobs, e.offers, e.recipient.Past)
		}
		if err := d.addJobs(ctx, jobs); err != nil {
			return err
		}
		d.decide(entries)
	}
	return nil
}

// loadEntries loads the facts about a page of candidates. It changes nothing in the draft.
func (d *draft) loadEntries(ctx context.Context, page []runs.Addressee) ([]*entry, error) {
	entries, recipients := make([]*entry, len(page)), make([]*policy.Recipient, len(page))
	for i, a := range page {
		recipients[i] = &policy.Recipient{Num: a.Num, Address: a.Address}
		entries[i] = &entry{
			candidate: a.Num, id: a.ID, address: a.Address, recipient: recipients[i], offers: a.Shortlist, place: -1,
		}
	}
	if err := d.loadRecipients(ctx, recipients); err != nil {
		return nil, err
	}
	if err := d.markMailed(ctx, recipients); err != nil {
		return nil, err
	}
	for _, r := range recipients {
		r.Past = d.past.of(r.Mailbox)
	}
	return entries, nil
}

// decide asks policy about each candidate and each of their offers, and adds them to the draft.
func (d *draft) decide(entries []*entry) {
	d.entries = append(d.entries, entries...)
	for _, e := range entries {
		r := e.recipient
		e.barred = d.intern(d.DecidePerson(r))
		e.leftOut = d.LeftOut(r).Given()
		e.arm = r.Arm
		d.enrol(r)
		d.prefetchJobs(e.offers)
		e.offers = slices.DeleteFunc(e.offers, func(offer scout.ScoredJob) bool {
			why := d.DecideJob(r, offer)
			if why.Given() {
				e.refused = append(e.refused, refusal{offer.Job, d.intern(why)})
			}
			return why.Given()
		})
		d.decideDue(e)
	}
	for _, e := range entries {
		if e.recipient != nil {
			d.shrink(e.recipient)
		}
	}
}

// prefetchJobs has the processor fetch some jobs side by side. All jobs are far more than its cache holds, so waiting
// for each in turn would be most of the time that deciding takes.
func (d *draft) prefetchJobs(offers []scout.ScoredJob) {
	for _, offer := range offers {
		if job := d.Jobs[offer.Job]; job != nil {
			memory.PrefetchOne(job)
		}
	}
}

// reasonKey compares a reason's cause by its value.
type reasonKey struct{ reason, cause reason.Reason }

func (d *draft) intern(why reason.Reason) *reason.Reason {
	key := reasonKey{reason: why}
	if why.Cause != nil {
		key.reason.Cause, key.cause = nil, *why.Cause
	}
	if d.reasons[key] == nil {
		d.reasons[key] = new(why)
	}
	return d.reasons[key]
}
