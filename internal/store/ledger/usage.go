package ledger

import (
	"context"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// mailsOfDate counts a date's mails that have gone out, or may have.
const mailsOfDate = `(SELECT COALESCE(SUM(reached), 0) FROM slots WHERE date = ?)`

// MailCount counts a date's real mails that have gone out, or may have.
func (s *Store) MailCount(ctx context.Context, date scout.Date) (mails int, err error) {
	err = s.db.GetContext(ctx, &mails, `SELECT `+mailsOfDate, date.String())
	return mails, err
}

// JobMails counts the real mails from one day to another that carry each of some jobs, or of all if jobs is nil.
// A job that is in none is left out.
func (s *Store) JobMails(ctx context.Context, from, to scout.Date, jobs []scout.JobNum) (map[scout.JobNum]int, error) {
	type count struct {
		Job   scout.JobNum `db:"job"`
		Mails int          `db:"mails"`
	}
	where, args := ``, []any{from.String(), to.String()}
	if jobs != nil {
		where, args = ` AND job IN (?)`, append(args, append(slices.Clip(jobs), 0))
	}
	counts := map[scout.JobNum]int{}
	err := sqldb.Each(ctx, s.db, func(row count) { counts[row.Job] += row.Mails },
		`SELECT job, mails FROM job_mails WHERE day BETWEEN ? AND ? AND mails > 0`+where, args...)
	return counts, err
}

// RevisionBy returns the latest revision that a real slot up to a date was planned at, or 0.
func (s *Store) RevisionBy(ctx context.Context, date scout.Date) (revision int64, err error) {
	err = s.db.GetContext(ctx, &revision, `SELECT COALESCE(MAX(revision), 0) FROM slots WHERE date <= ?`, date.String())
	return revision, err
}

// MarkMailed sets MailedToday for the recipients whom another real slot of the date has reached.
func (s *Store) MarkMailed(ctx context.Context, date scout.Date, except int64, recipients []*policy.Recipient) error {
	var (
		addresses []string
		members   []scout.CandidateNum
	)
	for _, r := range recipients {
		addresses, members = append(addresses, r.Address), append(members, r.Members...)
	}
	if len(members) == 0 {
		return nil
	}
	slots, err := sqldb.Select[int64](ctx, s.db, `SELECT id FROM slots WHERE date = ? AND id <> ?`,
		date.String(), except)
	if err != nil || len(slots) == 0 {
		return err
	}
	type mail struct {
		Candidate scout.CandidateNum `db:"candidate"`
		Address   string             `db:"address"`
	}
	// By candidate too, since the earlier mail may have gone to a former address.
	const others = `SELECT candidate, address FROM deliveries d FORCE INDEX (PRIMARY, by_address)
		WHERE slot_id IN (?) AND ` + reached
	mails, err := sqldb.Select[mail](ctx, s.db, others+` AND candidate IN (?) UNION `+others+` AND address IN (?)`,
		slots, members, slots, addresses)
	byMember, byAddress := map[scout.CandidateNum]bool{}, map[string]bool{}
	for _, m := range mails {
		byMember[m.Candidate], byAddress[m.Address] = true, true
	}
	for _, r := range recipients {
		r.MailedToday = byAddress[r.Address] ||
			slices.ContainsFunc(r.Members, func(num scout.CandidateNum) bool { return byMember[num] })
	}
	return err
}
