package experiments

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// Part is a slot's part in an experiment.
type Part struct {
	Experiment int64
	// Trial numbers the slot's ledger, and Day is when its mail reaches people.
	Trial int64
	Day   scout.Date
	// Participants are in order of candidate.
	Participants []scout.Participant
}

// Enrol adds those of some of a slot's participants who are new to the experiment. A trial may rehearse its days in any
// order, so a participant's first day may move back.
func (s *Store) Enrol(ctx context.Context, part *Part, some []scout.Participant) error {
	if len(some) == 0 {
		return nil
	}
	first, last := some[0].Candidate, some[len(some)-1].Candidate
	gone, err := forgotten.Between(ctx, s.db, first, last)
	if err != nil {
		return err
	}
	nums, err := sqldb.Select[scout.CandidateNum](ctx, s.db, `SELECT candidate FROM participants
		WHERE trial = ? AND experiment = ? AND candidate BETWEEN ? AND ? AND first_day <= ?`,
		part.Trial, part.Experiment, first, last, part.Day.String())
	if err != nil {
		return err
	}
	known, day := roaring.BitmapOf(nums...), part.Day.String()
	insert := sqldb.NewBulk(ctx, s.db,
		`INSERT INTO participants (trial, experiment, candidate, person, arm, first_day)`,
		`AS new ON DUPLICATE KEY UPDATE first_day = new.first_day`)
	for _, p := range some {
		if !known.Contains(p.Candidate) && !gone[p.Candidate] {
			insert.Add(part.Trial, part.Experiment, p.Candidate, p.Person, string(p.Arm), day)
		}
	}
	return insert.Flush()
}

// AddSlot records, in the transaction that completes a slot's plan, that the slot belongs to an experiment.
// It does nothing if part is nil.
func (s *Store) AddSlot(
	ctx context.Context, part *Part, id int64, key scout.SlotKey, planned []*scout.PlannedMail,
) error {
	if part == nil {
		return nil
	}
	mails := map[scout.Arm]int{}
	for _, mail := range planned {
		if !mail.Barred.Given() {
			mails[mail.Arm]++
		}
	}
	_, err := s.db.ExecContext(ctx, `REPLACE INTO experiment_slots
		SET trial = ?, date = ?, slot = ?, slot_id = ?, experiment = ?, day = ?,
			control_mails = ?, treatment_mails = ?`,
		part.Trial, key.Date.String(), key.Name, id, part.Experiment, part.Day.String(),
		mails[scout.Control], mails[scout.Treatment])
	return err
}

// OfSlot returns the experiment under which a ledger's slot was planned, or nil.
func (s *Store) OfSlot(ctx context.Context, trial int64, key scout.SlotKey) (*scout.Experiment, error) {
	return s.latest(ctx, `id = (SELECT p.experiment FROM experiment_slots p
		WHERE p.trial = ? AND p.date = ? AND p.slot = ?)`, trial, key.Date.String(), key.Name)
}

// Participation says that a candidate is counted in an experiment.
type Participation struct {
	Experiment string    `json:"experiment" db:"name"`
	Arm        scout.Arm `json:"arm" db:"arm"`
	Since      string    `json:"since" db:"since"`
}

// OfCandidate returns the experiments that count a candidate, the earliest first.
func (s *Store) OfCandidate(ctx context.Context, num scout.CandidateNum) ([]Participation, error) {
	return sqldb.Select[Participation](ctx, s.db, `SELECT e.name, p.arm, CAST(p.first_day AS CHAR) AS since
		FROM participants p JOIN experiments e ON e.id = p.experiment WHERE p.candidate = ? ORDER BY e.id`, num)
}
