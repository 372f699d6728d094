package ledger

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// cameBack holds for a row of mail_reports unless it is the relay's own refusal. Such a mail never left, so it
// costs no reputation, and it does not show that reports reach us.
const cameBack = `source <> 'relay'`

// adverseReports sums the columns of scout.Feedback over the reports since a date. Its index skips the reports of
// deliveries, which are nearly all of the table.
const adverseReports = `SUM(kind = 'hard bounce') AS hard_bounces, SUM(kind = 'soft bounce') AS soft_bounces,
		SUM(kind = 'complaint') AS complaints
	FROM mail_reports FORCE INDEX (by_kind)
	WHERE kind IN ('hard bounce', 'soft bounce', 'complaint') AND day >= ? AND ` + cameBack

// feedbackRow is the feedback on the mail of a slot or to a domain.
type feedbackRow struct {
	Slot        int64  `db:"slot_id"`
	Domain      string `db:"domain"`
	Mails       int    `db:"mails"`
	HardBounces int    `db:"hard_bounces"`
	SoftBounces int    `db:"soft_bounces"`
	Complaints  int    `db:"complaints"`
}

func (r feedbackRow) feedback() scout.Feedback {
	return scout.Feedback{
		Mails: r.Mails, HardBounces: r.HardBounces, SoftBounces: r.SoftBounces, Complaints: r.Complaints,
	}
}

// SlotFeedback returns the feedback on each slot since a date, in order of id. It reads no mail, so it is quick.
func (s *Store) SlotFeedback(ctx context.Context, since scout.Date) ([]scout.SlotFeedback, error) {
	slots, err := QuerySlots(ctx, s.db, `WHERE date >= ? ORDER BY id`, since.String())
	if err != nil {
		return nil, err
	}
	bySlot := map[int64]scout.Feedback{}
	err = sqldb.Each(ctx, s.db, func(row feedbackRow) { bySlot[row.Slot] = row.feedback() },
		`SELECT s.id AS slot_id, s.reached AS mails, COALESCE(r.hard_bounces, 0) AS hard_bounces,
			COALESCE(r.soft_bounces, 0) AS soft_bounces, COALESCE(r.complaints, 0) AS complaints
		FROM slots s LEFT JOIN (SELECT slot_id, `+adverseReports+` GROUP BY slot_id) r ON r.slot_id = s.id
		WHERE s.date >= ?`, since.String(), since.String())
	recent := make([]scout.SlotFeedback, len(slots))
	for i, slot := range slots {
		recent[i] = scout.SlotFeedback{Slot: slot, Feedback: bySlot[slot.ID]}
	}
	return recent, err
}

// DomainReports counts the bounces and complaints about the mail since a date, by recipient domain. Mails is left 0.
func (s *Store) DomainReports(ctx context.Context, since scout.Date) (map[string]scout.Feedback, error) {
	reports := map[string]scout.Feedback{}
	err := sqldb.Each(ctx, s.db, func(row feedbackRow) { reports[row.Domain] = row.feedback() },
		`SELECT domain, `+adverseReports+` GROUP BY domain`, since.String())
	return reports, err
}

// DomainMails counts a slot's mails that have gone out, by recipient domain. It reads the whole slot.
func (s *Store) DomainMails(ctx context.Context, slot *scout.Slot) (map[string]int, error) {
	mails := map[string]int{}
	err := sqldb.Each(ctx, s.db, func(row feedbackRow) { mails[row.Domain] = row.Mails },
		`SELECT SUBSTRING_INDEX(address, '@', -1) AS domain, COUNT(*) AS mails FROM deliveries d FORCE INDEX (PRIMARY)
		WHERE slot_id = ? AND address LIKE '%@%' AND `+reached+` GROUP BY domain`, slot.ID)
	return mails, err
}

// HasReports reports whether a report of any kind has come back about the mail since a date.
func (s *Store) HasReports(ctx context.Context, since scout.Date) (has bool, err error) {
	err = s.db.GetContext(ctx, &has, `SELECT EXISTS (SELECT 1 FROM mail_reports WHERE day >= ? AND `+cameBack+`)`,
		since.String())
	return has, err
}
