package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// Day is the mail of a date's slots: the shadow trial's if one is under way, and otherwise the real ledger's.
type Day struct {
	// Run is what the last of the slots was planned from.
	Run    *scout.Run
	ledger ledger.Ledger
	// slots are newest first.
	slots []*slotRecord
}

// Day loads a date's slots, or the one of them that has the name.
func (e *Explainer) Day(ctx context.Context, date scout.Date, name string) (*Day, error) {
	trial, err := e.store.Ledger.ShadowTrial(ctx)
	if err != nil {
		return nil, err
	}
	day := &Day{ledger: e.store.Ledger.Of(trial)}
	wanted := func(slot *scout.Slot) bool { return slot.Date == date && (name == "" || slot.Name == name) }
	if day.slots, err = readSlots(ctx, day.ledger, wanted, nil); err != nil {
		return nil, err
	}
	if len(day.slots) == 0 {
		return nil, fmt.Errorf("no such slot has been planned on %s; "+
			"run `scoutmail mail` first, or name another --date", date)
	}
	day.Run, err = e.keptRun(ctx, day.slots[0].Run)
	if err == nil && day.Run == nil {
		return nil, fmt.Errorf("the run of %s has been pruned, and a comparison needs it (see keep_runs); "+
			"`scoutmail explain --date` still shows what its slots recorded", date)
	}
	return day, err
}

// sends is one comparison of a day's mail, with what explains its missing pairs, fetched in bulk.
type sends struct {
	*Day
	jobs    map[scout.JobNum]*scout.JobVersion
	jobNums map[string]scout.JobNum
	// ours has, by job id, whom the day's mail brought the job.
	ours       map[string]*roaring.Bitmap
	shortlists map[scout.CandidateNum][]scout.ScoredJob
	// sharers lists everyone at each address that several have.
	sharers map[string][]scout.CandidateNum
}

// Sends lists the differences between the old batch's pairs and a day's mail.
func (c *Comparison) Sends(ctx context.Context, day *Day, emit func(Difference) error) (err error) {
	s := &sends{Day: day, jobNums: map[string]scout.JobNum{}, ours: map[string]*roaring.Bitmap{}}
	if s.jobs, err = c.explainer.store.Records.LatestJobs(ctx, nil, false); err != nil {
		return err
	}
	for _, job := range s.jobs {
		s.jobNums[job.ID], s.ours[job.ID] = job.Num, roaring.New()
	}
	for _, slot := range day.slots {
		for num, mail := range slot.mails {
			for _, offer := range mail.Jobs {
				if id := s.jobs[offer.Job].ID; reached(mail.State) {
					s.ours[id].Add(num)
					c.job(id)
				}
			}
		}
	}
	if err := c.loadMissed(ctx, s); err != nil {
		return err
	}
	// The further reading that some answers need is done once for all, so nothing is emitted before the end.
	var (
		all  []Difference
		open = map[[2]string]*question{}
	)
	err = c.eachJob(ctx, func(id string, job *subject) ([]Difference, error) {
		if s.ours[id] == nil {
			s.ours[id] = roaring.New()
		}
		whyOurs := func(num scout.CandidateNum) Decision { return s.chosen(id, num) }
		return c.differences(ctx, id, job, s.ours[id], whyOurs, func(q *question) (Decision, error) {
			d, err := s.whyNot(q)
			if q.needs != needsNothing {
				open[[2]string{id, q.candidate.ID}] = q
			}
			return d, err
		})
	}, func(d Difference) error {
		all = append(all, d)
		return nil
	})
	if err == nil {
		err = c.explainer.finish(ctx, c.run, slices.Collect(maps.Values(open)))
	}
	for i := 0; err == nil && i < len(all); i++ {
		if q := open[[2]string{all[i].JobID, all[i].CandidateID}]; q != nil {
			all[i].Decision = q.decision
		}
		err = emit(all[i])
	}
	return err
}

// loadMissed fetches what bears on the pairs that only the old batch sent.
func (c *Comparison) loadMissed(ctx context.Context, s *sends) error {
	db, missed := c.explainer.store, roaring.New()
	for id, old := range c.old {
		if ours := s.ours[id]; ours != nil {
			missed.Or(roaring.AndNot(old.members, ours))
		}
	}
	s.shortlists, s.sharers = map[scout.CandidateNum][]scout.ScoredJob{}, map[string][]scout.CandidateNum{}
	for page := range slices.Chunk(missed.ToArray(), comparePage) {
		shortlists, err := db.Runs.Shortlists(ctx, c.run.ID, page)
		if err != nil {
			return err
		}
		maps.Copy(s.shortlists, shortlists)
	}
	sharers, err := db.Records.Sharers(ctx, nil)
	if err != nil {
		return err
	}
	if err := c.loadRecords(ctx, sharers); err != nil {
		return err
	}
	for _, num := range sharers {
		if record := c.records[num]; record != nil {
			address := scout.Address(record.Email)
			s.sharers[address] = append(s.sharers[address], num)
		}
	}
	return readDecisions(ctx, s.ledger, s.slots, missed.ToArray())
}

// chosen names the slot that brought a job to a candidate.
func (s *sends) chosen(jobID string, num scout.CandidateNum) Decision {
	d := Decision{Outcome: Chosen, Detail: reason.Of(reason.InMail)}
	for _, slot := range s.slots {
		if slot.reached(num, s.jobNums[jobID]) {
			d.Detail.Name = slot.String()
		}
	}
	return d
}

// whyNot explains a pair that only the old batch sent.
func (s *sends) whyNot(q *question) (Decision, error) {
	q.key.sharers = s.sharers[scout.Address(q.candidate.Email)]
	q.rank(s.shortlists[q.candidate.Num])
	err := q.answer(s.slots, s.jobs)
	if q.decision.Outcome == Ineligible {
		q.decision = q.firstFailure()
	}
	return q.decision, err
}
