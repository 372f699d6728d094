package results

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// slotRef identifies a row of slots if Trial is 0, and otherwise a row of shadow_slots.
type slotRef struct {
	Trial  int64 `db:"trial"`
	SlotID int64 `db:"slot_id"`
}

// slot is a planned slot of either ledger.
type slot struct {
	slotRef
	Date sqldb.DateColumn `db:"date"`
	// Earliest and Latest bound the days of its mails. A real slot can be sent before or after its date.
	Earliest sqldb.DateColumn `db:"earliest"`
	Latest   sqldb.DateColumn `db:"latest"`
	Name     string           `db:"name"`
	Run      scout.RunID      `db:"run_id"`
	Revision int64            `db:"revision"`
	// PairsOnly marks a trial's slot that was planned before trials kept the order and scores of their jobs.
	PairsOnly bool `db:"pairs_only"`
}

func (s *slot) key() scout.SlotKey { return scout.SlotKey{Date: scout.Date(s.Date), Name: s.Name} }

// realSlots returns the real slots that have a plan, the latest first.
func (s *Store) realSlots(ctx context.Context) ([]*slot, error) {
	return sqldb.Select[*slot](ctx, s.db, `SELECT id AS slot_id, date, name, run_id, revision,
		LEAST(date, DATE(opened_at) - INTERVAL 1 DAY) AS earliest,
		GREATEST(date, DATE(COALESCE(ended_at, NOW())) + INTERVAL 1 DAY) AS latest
		FROM slots WHERE run_id IS NOT NULL ORDER BY date DESC, id DESC`)
}

// trialSlots returns the slots of the trial under way, the latest first.
func (s *Store) trialSlots(ctx context.Context) ([]*slot, error) {
	return sqldb.Select[*slot](ctx, s.db, `SELECT r.shadow AS trial, s.id AS slot_id, s.day AS date, s.day AS earliest,
		s.day AS latest, s.name, s.run_id, s.revision,
		NOT EXISTS (SELECT 1 FROM shadow_mails m WHERE m.trial = r.shadow AND m.slot_id = s.id) AS pairs_only
		FROM shadow_slots s, rollout r WHERE r.id = 1 ORDER BY s.day DESC, s.id DESC`)
}

// mail is a mail of either ledger. A forgotten person's has no jobs.
type mail struct {
	slot *slot

	SlotID    int64               `db:"slot_id"`
	Candidate scout.CandidateNum  `db:"candidate"`
	Day       sqldb.DateColumn    `db:"day"`
	State     scout.DeliveryState `db:"state"`
	Jobs      sqldb.JobsColumn    `db:"jobs"`
	Arm       scout.Arm           `db:"arm"`
	// Revision is that of the jobs as they were mailed.
	Revision int64 `db:"revision"`
	ChangeID int64 `db:"change_id"`
}

// sent reports whether the mail's jobs count as scouts.
func (m *mail) sent() bool {
	return m.State == scout.Sent || m.State == scout.Bounced || m.State == scout.Shadowed
}

const selectDeliveries = `SELECT d.slot_id, d.candidate, COALESCE(d.mailed_on, s.date) AS day, d.state, d.jobs, d.arm,
	GREATEST(d.revision, s.revision) AS revision, COALESCE(d.change_id, 0) AS change_id FROM deliveries d `

// mailsOf returns a slot's mails to some candidates, or to all if candidates is nil.
func (s *Store) mailsOf(ctx context.Context, of *slot, candidates []scout.CandidateNum) (mails []mail, err error) {
	where, args := ``, []any{of.SlotID}
	if candidates != nil {
		where, args = ` AND d.candidate IN (?)`, append(args, slices.Compact(slices.Sorted(slices.Values(candidates))))
	}
	switch {
	case of.Trial == 0:
		mails, err = sqldb.Select[mail](ctx, s.db, selectDeliveries+
			`FORCE INDEX (PRIMARY) JOIN slots s ON s.id = d.slot_id WHERE d.slot_id = ?`+where, args...)
	case of.PairsOnly:
		var found []ledger.Delivery
		found, err = ledger.New(s.db).Of(of.Trial).Mails(ctx, &scout.Slot{SlotKey: of.key()}, candidates)
		for _, d := range found {
			mails = append(mails, mail{Candidate: d.Candidate, Jobs: d.Jobs})
		}
	default:
		mails, err = sqldb.Select[mail](ctx, s.db,
			`SELECT candidate, jobs, arm FROM shadow_mails d WHERE slot_id = ?`+where+` AND trial = ?`,
			append(args, of.Trial)...)
	}
	for i := range mails {
		m := &mails[i]
		if m.slot = of; of.Trial != 0 {
			m.Day, m.State, m.Revision = of.Date, scout.Shadowed, of.Revision
		}
	}
	return mails, err
}
