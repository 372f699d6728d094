package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Claimed is the state of a pending mail that a connection is sending. Readers see it as pending.
const Claimed scout.DeliveryState = "claimed"

// maxMailReason is the length of the column deliveries.reason.
const maxMailReason = 255

// SQL about a row d of deliveries.
const (
	// mailedOn is the day from which its cooldowns count.
	mailedOn = `COALESCE(d.mailed_on, (SELECT date FROM slots WHERE id = d.slot_id))`
	// wentOut lists the states of a mail that the relay has taken, or may have.
	wentOut = `('claimed', 'sent', 'unknown', 'bounced')`
	// countedJobs count toward cooldowns, and may repeat a job. They include a bounced mail's, because a mailbox
	// that forwards its mail may have kept a copy.
	countedJobs = `CONCAT(doubted, IF(state IN ` + wentOut + `, jobs, ''))`
	// reached holds if the mail has gone out to the address, or may have.
	reached = `(d.state IN ` + wentOut + ` OR d.doubted <> '')`
)

// Mail is a row of deliveries, locked for a change.
type Mail struct {
	Candidate scout.CandidateNum  `db:"candidate"`
	Address   string              `db:"address"`
	State     scout.DeliveryState `db:"state"`
	Reason    reason.Reason       `db:"cause"`
	// Claim names the sender that holds the mail.
	Claim  string           `db:"claim"`
	Jobs   sqldb.JobsColumn `db:"jobs"`
	Spares sqldb.JobsColumn `db:"spares"`
	// Doubted has the jobs of earlier attempts that ended unknown.
	Doubted sqldb.JobsColumn `db:"doubted"`
	// Dropped is a packed record of the jobs that claims have left out, or nil.
	Dropped           []byte            `db:"dropped"`
	Attempts          int               `db:"attempts"`
	NextAttempt       sqldb.TimeColumn  `db:"next_attempt_at"`
	CandidateRevision int64             `db:"candidate_revision"`
	Revision          int64             `db:"revision"`
	Bounce            scout.BounceCheck `db:"bounce"`

	// The rest is only written. SaveMails writes the rows that are Changed.
	Changed bool `db:"-"`
	// ChangeID is missing for a mail that is pending, and MailedOn unless it has just been claimed.
	ChangeID scout.Opt[int64]      `db:"-"`
	MailedOn scout.Opt[scout.Date] `db:"-"`
}

// Counted returns the jobs that count toward quotas: those that have reached the address, or may have.
func (m *Mail) Counted() []scout.ScoredJob {
	jobs := slices.Clone(m.Doubted)
	if m.State == Claimed || m.State == scout.Sent || m.State == scout.Unknown {
		for _, job := range m.Jobs {
			if !scout.HasJob(jobs, job.Job) {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

// reasonColumns returns the values of the columns reason and cause.
func reasonColumns(why reason.Reason) (sentence, cause string) {
	why = clipped(why)
	return sqldb.Clip(why.String(), maxMailReason), why.Stored()
}

// clipped shortens every quoted text in a reason. A relay's reply can be longer than the column, and a result that
// cannot be saved would stop its sender.
func clipped(why reason.Reason) reason.Reason {
	why.Text = sqldb.Clip(why.Text, maxMailReason)
	if why.Cause != nil {
		why.Cause = new(clipped(*why.Cause))
	}
	if why.Also != nil {
		why.Also = new(clipped(*why.Also))
	}
	return why
}

const mailFields = `candidate, address, state, cause, claim, jobs, spares, doubted, dropped, attempts,
	next_attempt_at, candidate_revision, revision, bounce`

// LockMails reads a slot's mails to some candidates, in a transaction.
func (s *Store) LockMails(
	ctx context.Context, slot *scout.Slot, candidates []scout.CandidateNum,
) (map[scout.CandidateNum]*Mail, error) {
	mails := make(map[scout.CandidateNum]*Mail, len(candidates))
	if len(candidates) == 0 {
		return mails, nil
	}
	rows, err := sqldb.Select[Mail](ctx, s.db, `SELECT `+mailFields+` FROM deliveries FORCE INDEX (PRIMARY)
		WHERE slot_id = ? AND candidate IN (?) FOR UPDATE`, slot.ID, candidates)
	for i := range rows {
		mails[rows[i].Candidate] = &rows[i]
	}
	return mails, err
}

// PeekMails reads only the address and the jobs of a slot's mails to some candidates. It locks nothing.
func (s *Store) PeekMails(ctx context.Context, slot *scout.Slot, candidates []scout.CandidateNum) ([]Mail, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	return sqldb.Select[Mail](ctx, s.db, `SELECT candidate, address, jobs FROM deliveries FORCE INDEX (PRIMARY)
		WHERE slot_id = ? AND candidate IN (?)`, slot.ID, candidates)
}

// SaveMails writes the changed ones of the mails that LockMails returned.
func (s *Store) SaveMails(ctx context.Context, slot *scout.Slot, mails map[scout.CandidateNum]*Mail) error {
	save := sqldb.NewBulk(ctx, s.db, `INSERT INTO deliveries (slot_id, `+mailFields+`, reason, change_id, mailed_on)`,
		`AS new ON DUPLICATE KEY UPDATE state = new.state, reason = new.reason, cause = new.cause, claim = new.claim,
		jobs = new.jobs, spares = new.spares, doubted = new.doubted, dropped = new.dropped, attempts = new.attempts,
		next_attempt_at = new.next_attempt_at, candidate_revision = new.candidate_revision, revision = new.revision,
		change_id = new.change_id, bounce = new.bounce, mailed_on = COALESCE(new.mailed_on, deliveries.mailed_on)`)
	for _, candidate := range slices.Sorted(maps.Keys(mails)) {
		m := mails[candidate]
		if !m.Changed {
			continue
		}
		sentence, cause := reasonColumns(m.Reason)
		day := scout.Opt[string]{V: m.MailedOn.V.String(), Valid: m.MailedOn.Valid}
		save.Add(slot.ID, m.Candidate, m.Address, string(m.State), cause, m.Claim,
			sqldb.PackShortlist(m.Jobs), sqldb.PackShortlist(m.Spares), sqldb.PackShortlist(m.Doubted), m.Dropped,
			m.Attempts, sqldb.TimeValue(time.Time(m.NextAttempt)), m.CandidateRevision, m.Revision, string(m.Bounce),
			sentence, sqldb.OptValue(m.ChangeID), sqldb.OptValue(day))
	}
	return save.Flush()
}

// DueMail is a pending mail that may be tried now.
type DueMail struct {
	Candidate scout.CandidateNum `db:"candidate"`
	Domain    string             `db:"domain"`
	// Retry reports that it was deferred before.
	Retry bool `db:"retry"`
}

// EachDueMail visits a slot's due mails in order of candidate. Suspects wait for RetrySuspects.
func (s *Store) EachDueMail(ctx context.Context, slot *scout.Slot, visit func(DueMail)) error {
	return sqldb.Each(ctx, s.db, visit, `
		SELECT candidate, SUBSTRING_INDEX(address, '@', -1) AS domain, next_attempt_at IS NOT NULL AS retry
		FROM deliveries WHERE slot_id = ? AND state = 'pending' AND bounce <> 'suspected'
		AND (next_attempt_at IS NULL OR next_attempt_at <= NOW(6)) ORDER BY candidate`, slot.ID)
}
