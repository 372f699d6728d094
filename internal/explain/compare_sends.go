package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// Day is the mail of a date's slots: the shadow trial's if one is under way, and otherwise the ledger's.
type Day struct {
	// Run is what the last of the slots was planned from, at revision.
	Run      *scout.Run
	revision int64
	// mails are newest first.
	mails map[scout.CandidateNum][]ledger.SlotMail
}

// Day loads a date's slots, or the one of them that has the name.
func (e *Explainer) Day(ctx context.Context, date scout.Date, name string) (*Day, error) {
	day := &Day{mails: map[scout.CandidateNum][]ledger.SlotMail{}}
	var run scout.RunID
	err := e.eachSlot(ctx, func(key scout.SlotKey) bool { return key.Date == date && (name == "" || key.Name == name) },
		func(id scout.RunID, revision int64, mails []ledger.SlotMail) {
			run, day.revision = id, revision
			for _, mail := range mails {
				day.mails[mail.Candidate] = slices.Insert(day.mails[mail.Candidate], 0, mail)
			}
		})
	if err == nil && run == 0 {
		err = fmt.Errorf("no such slot has been planned on %s; run `scoutmail mail` first, or name another --date", date)
	}
	if err == nil {
		day.Run, err = e.store.Runs.Run(ctx, run)
	}
	return day, err
}

func (e *Explainer) eachSlot(ctx context.Context, wanted func(scout.SlotKey) bool, visit func(scout.RunID, int64, []ledger.SlotMail)) error {
	trial, err := e.store.Ledger.ShadowTrial(ctx)
	if err != nil {
		return err
	}
	if trial != 0 {
		shadows, err := e.store.Ledger.ShadowSlots(ctx)
		for _, slot := range shadows {
			if err == nil && wanted(slot.SlotKey) {
				var mails []ledger.SlotMail
				mails, err = e.store.Ledger.ShadowMails(ctx, slot, func(scout.CandidateNum) bool { return true })
				visit(slot.Run, slot.Revision, mails)
			}
		}
		return err
	}
	slots, err := e.store.Ledger.PlannedSlots(ctx)
	for _, slot := range slots {
		if err == nil && wanted(slot.SlotKey) {
			var deliveries []ledger.Delivery
			deliveries, err = e.store.Ledger.Deliveries(ctx, slot)
			mails := make([]ledger.SlotMail, len(deliveries))
			for i, delivery := range deliveries {
				mails[i] = ledger.SlotMail{Slot: slot, Delivery: delivery}
			}
			visit(slot.Run, slot.Revision, mails)
		}
	}
	return err
}

func reached(mail ledger.SlotMail) bool {
	return mail.State == scout.Sent || mail.State == scout.Unknown || mail.State == scout.Shadowed
}

// sends is what explains a day's missing pairs, fetched in bulk.
type sends struct {
	*Day
	now        *present
	jobs       map[scout.JobNum]*scout.Job
	shortlists map[scout.CandidateNum][]scout.ScoredJob
}

// Sends lists the differences between the old batch's pairs and a day's mail.
func (c *Comparison) Sends(ctx context.Context, day *Day, emit func(Difference) error) (err error) {
	s := &sends{Day: day, shortlists: map[scout.CandidateNum][]scout.ScoredJob{}}
	if s.jobs, err = c.explainer.store.Records.AllJobTerms(ctx); err != nil {
		return err
	}
	ours := map[string]*roaring.Bitmap{}
	for _, job := range s.jobs {
		ours[job.ID] = roaring.New()
	}
	for num, mails := range day.mails {
		for _, mail := range mails {
			for _, offer := range mail.Jobs {
				if id := s.jobs[offer.Job].ID; reached(mail) {
					ours[id].Add(num)
					c.job(id)
				}
			}
		}
	}
	if err := c.loadMissed(ctx, s, ours); err != nil {
		return err
	}
	return c.eachJob(ctx, func(id string, subject *subject) ([]Difference, error) {
		if ours[id] == nil {
			ours[id] = roaring.New()
		}
		return c.differences(ctx, id, subject, ours[id], func(num scout.CandidateNum) Decision {
			i := slices.IndexFunc(day.mails[num], func(mail ledger.SlotMail) bool {
				return reached(mail) && slices.ContainsFunc(mail.Jobs, func(offer scout.ScoredJob) bool { return s.jobs[offer.Job].ID == id })
			})
			return decision(Chosen, "in the mail of %s", day.mails[num][i].Slot.SlotKey)
		}, s.whyNot)
	}, emit)
}

// loadMissed fetches what bears on the pairs that only the old batch sent.
func (c *Comparison) loadMissed(ctx context.Context, s *sends, ours map[string]*roaring.Bitmap) error {
	var pairs []scout.Pair
	missed := roaring.New()
	for num, job := range s.jobs {
		if old := c.old[job.ID]; old != nil {
			for _, candidate := range roaring.AndNot(old.members, ours[job.ID]).ToArray() {
				pairs = append(pairs, scout.Pair{Job: num, Candidate: candidate})
				missed.Add(candidate)
			}
		}
	}
	var addresses []string
	for page := range slices.Chunk(missed.ToArray(), comparePage) {
		if err := c.loadRecords(ctx, page); err != nil {
			return err
		}
		shortlists, err := c.explainer.store.Runs.Shortlists(ctx, c.run.ID, page)
		if err != nil {
			return err
		}
		maps.Copy(s.shortlists, shortlists)
	}
	for _, record := range c.records {
		if record != nil {
			addresses = append(addresses, scout.Address(record.Email))
		}
	}
	var err error
	s.now, err = c.explainer.present(ctx, c.run, s.revision, addresses, pairs)
	return err
}

func (s *sends) whyNot(f *file, c *scout.CandidateVersion) Decision {
	f.jobs = s.jobs
	for _, member := range s.now.boxes[scout.Address(c.Email)].Members {
		f.mails = append(f.mails, s.mails[member]...)
	}
	shortlist := s.shortlists[c.Num]
	f.pair.Score, f.pair.Rank = f.scorer.Parts(&f.job.Job, c.Num).Total(), 1+indexOfJob(shortlist, f.job.Num)
	d := f.decide(c, shortlist, s.now)
	switch {
	case d.Outcome == Ineligible:
		return f.firstFailure(c)
	case slices.Contains([]scout.DeliveryState{scout.Sent, scout.Unknown, scout.Shadowed}, scout.DeliveryState(d.Outcome)):
		return decision(SharedAddress, "%s, which went to another candidate at this address", d.Detail)
	}
	return d
}
