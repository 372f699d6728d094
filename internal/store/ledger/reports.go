package ledger

import (
	"context"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// Report is what a server or a provider has said about one mail.
type Report struct {
	Mail SentMail
	Kind scout.ReportKind
	// Cause is why it bounced.
	Cause reason.Code
	// Source is the way by which it came. With Fingerprint, it tells a report that is sent again.
	Source      string
	Fingerprint uint64
}

// HasReport reports whether this very report is recorded.
func (s *Store) HasReport(ctx context.Context, r Report) (has bool, err error) {
	err = s.db.GetContext(ctx, &has, `SELECT EXISTS (SELECT 1 FROM mail_reports
		WHERE slot_id = ? AND candidate = ? AND kind = ? AND source = ? AND fingerprint = ? AND fingerprint <> 0)`,
		r.Mail.SlotID, r.Mail.Candidate, r.Kind, r.Source, r.Fingerprint)
	return has, err
}

// AddReports stores reports, and changes no mail.
func (s *Store) AddReports(ctx context.Context, reports []Report) error {
	reports, err := forgotten.Drop(ctx, s.db, reports, func(r Report) scout.CandidateNum { return r.Mail.Candidate })
	if err != nil {
		return err
	}
	add := sqldb.NewBulk(ctx, s.db,
		`INSERT INTO mail_reports (slot_id, candidate, kind, cause, day, domain, source, fingerprint)`,
		`AS new ON DUPLICATE KEY UPDATE source = new.source, fingerprint = new.fingerprint`)
	for _, r := range reports {
		add.Add(r.Mail.SlotID, r.Mail.Candidate, string(r.Kind), string(r.Cause),
			scout.Date(r.Mail.Date).String(), r.Mail.domain(), r.Source, r.Fingerprint)
	}
	return add.Flush()
}

// RecordReports stores reports, and gives their mails the states that they prove. Their order does not matter.
func (s *Store) RecordReports(ctx context.Context, reports []Report) error {
	for _, r := range reports {
		// Most reports change no mail, and need not wait for the ledger's lock.
		if r.Kind.IsBounce() || isInDoubt(r.Mail.State) {
			if err := s.db.InLedger(ctx, func(tx *sqldb.DB) error { return New(tx).applyReport(ctx, r) }); err != nil {
				return err
			}
		}
	}
	return s.db.InTx(ctx, func(tx *sqldb.DB) error { return New(tx).AddReports(ctx, reports) })
}

// isInDoubt includes a claimed mail, whose sender may have died after the relay took it.
func isInDoubt(state scout.DeliveryState) bool { return state == scout.Unknown || state == Claimed }

func (s *Store) applyReport(ctx context.Context, r Report) error {
	slots, err := QuerySlots(ctx, s.db, `WHERE id = ?`, r.Mail.SlotID)
	if err != nil || len(slots) == 0 {
		return err
	}
	slot := slots[0]
	mails, err := s.LockMails(ctx, slot, []scout.CandidateNum{r.Mail.Candidate})
	mail := mails[r.Mail.Candidate]
	if err != nil || mail == nil {
		return err
	}
	counted := mail.Counted()
	if !mail.apply(r) {
		return nil
	}
	var last int64
	if err := s.db.GetContext(ctx, &last, `SELECT `+lastChange); err != nil {
		return err
	}
	mail.Changed, mail.ChangeID = true, scout.Some(last+1)
	if err := s.SaveMails(ctx, slot, mails); err != nil {
		return err
	}
	// Only quotas are given back. The daily cap protects the sender's reputation, which a bounce has cost too.
	givenBack := policy.Usage{Jobs: map[scout.JobNum]int{}}
	for _, job := range counted {
		if !scout.HasJob(mail.Counted(), job.Job) {
			givenBack.Jobs[job.Job] = -1
		}
	}
	if len(givenBack.Jobs) == 0 {
		return nil
	}
	return s.AddUsage(ctx, slot, givenBack)
}

// apply changes a mail as a report says, and reports whether it did. It ends the claim, so that a sender who records
// the mail only now cannot undo the change.
func (m *Mail) apply(r Report) bool {
	why := reason.Of(r.Cause)
	switch {
	case r.Kind.IsBounce() && slices.Contains([]scout.DeliveryState{Claimed, scout.Sent, scout.Unknown}, m.State):
		m.State, m.Reason = scout.Bounced, why
	case r.Kind == scout.HardBounce && m.State == scout.Bounced && m.Reason != why:
		m.Reason = why
	case r.Kind == scout.Delivered && isInDoubt(m.State):
		m.State, m.Reason = scout.Sent, reason.Reason{}
	default:
		return false
	}
	m.Claim, m.Spares, m.NextAttempt = "", nil, sqldb.TimeColumn{}
	return true
}

// AddSoftBounces fills in the SoftBounces of some recipients, as they matter on a date.
func (s *Store) AddSoftBounces(ctx context.Context, date scout.Date, recipients []*policy.Recipient) error {
	var members []scout.CandidateNum
	byAddress := make(map[string]*policy.SoftBounces, len(recipients))
	for _, r := range recipients {
		members, byAddress[r.Address] = append(members, r.Members...), new(policy.SoftBounces)
	}
	if len(members) == 0 {
		return nil
	}
	type mail struct {
		Address string           `db:"address"`
		Day     sqldb.DateColumn `db:"day"`
	}
	since, among := (date - policy.SoftBounceDays).String(), sqldb.Among("r.candidate", members)
	err := sqldb.Each(ctx, s.db, func(m mail) {
		// The candidate may have had another address then.
		if past := byAddress[m.Address]; past != nil {
			past.Bounced = append(past.Bounced, scout.Date(m.Day))
		}
	}, `SELECT DISTINCT d.address, r.day FROM mail_reports r FORCE INDEX (by_kind)
		STRAIGHT_JOIN deliveries d ON d.slot_id = r.slot_id AND d.candidate = r.candidate
		WHERE r.kind = 'soft bounce' AND `+among.Text+` AND r.day >= ? ORDER BY r.day`,
		append(among.Args, since)...)
	var doubtful []string
	for address, past := range byAddress {
		if past.MayRest() {
			doubtful = append(doubtful, address)
		}
	}
	if err == nil && len(doubtful) > 0 {
		err = sqldb.Each(ctx, s.db, func(m mail) {
			byAddress[m.Address].Sent = append(byAddress[m.Address].Sent, scout.Date(m.Day))
		}, `SELECT d.address, s.date AS day FROM slots s
			STRAIGHT_JOIN deliveries d FORCE INDEX (by_address) ON d.slot_id = s.id AND d.address IN (?)
			WHERE s.date >= ? AND d.state = 'sent'`, doubtful, since)
	}
	for _, r := range recipients {
		r.SoftBounces = *byAddress[r.Address]
	}
	return err
}
