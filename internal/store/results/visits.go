package results

import (
	"context"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Visit is a request for a job link that has not yet been told from a scanner's.
type Visit struct {
	Candidate scout.CandidateNum `db:"candidate"`
	Slot      int64              `db:"slot_id"`
	Job       scout.JobNum       `db:"job"`
	At        time.Time          `db:"at"`
	// SentAt is when the mail was sent, and Links counts its job links.
	SentAt time.Time `db:"sent_at"`
	Links  int       `db:"links"`
}

// AddVisits stores visits.
func (s *Store) AddVisits(ctx context.Context, visits []Visit) error {
	insert := sqldb.NewBulk(ctx, s.db, `INSERT INTO link_visits (candidate, slot_id, job, at, sent_at, links)`,
		`ON DUPLICATE KEY UPDATE job = job`)
	for _, v := range visits {
		insert.Add(v.Candidate, v.Slot, v.Job, v.At.Truncate(time.Second), v.SentAt, v.Links)
	}
	return insert.Flush()
}

// VisitsByMail returns the visits of at most so many mails, of those that have had none since a time.
func (s *Store) VisitsByMail(ctx context.Context, quietSince time.Time, most int) (mails [][]Visit, err error) {
	var last Visit
	err = sqldb.Each(ctx, s.db, func(v Visit) {
		if v.Candidate != last.Candidate || v.Slot != last.Slot {
			mails = append(mails, nil)
		}
		mails[len(mails)-1], last = append(mails[len(mails)-1], v), v
	}, `SELECT candidate, slot_id, job, at, sent_at, links FROM link_visits
		JOIN (SELECT candidate, slot_id FROM link_visits GROUP BY candidate, slot_id HAVING MAX(at) < ? LIMIT ?) quiet
		USING (candidate, slot_id) ORDER BY candidate, slot_id`, quietSince, most)
	return mails, err
}

// DeleteVisits deletes visits that VisitsByMail returned, and reports whether any others are left.
func (s *Store) DeleteVisits(ctx context.Context, visits []Visit) (left bool, err error) {
	if len(visits) > 0 {
		var keys []any
		for _, v := range visits {
			keys = append(keys, v.Candidate, v.Slot, v.Job, v.At)
		}
		list := strings.Repeat(`, (?, ?, ?, ?)`, len(visits))[1:]
		statement := `DELETE FROM link_visits WHERE (candidate, slot_id, job, at) IN (` + list + `)`
		if _, err := s.db.ExecContext(ctx, statement, keys...); err != nil {
			return false, err
		}
	}
	err = s.db.GetContext(ctx, &left, `SELECT EXISTS (SELECT 1 FROM link_visits)`)
	return left, err
}
