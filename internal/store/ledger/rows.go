package ledger

import (
	"context"
	"slices"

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

// Mail is a row of deliveries.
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

	// stored is the row as it was read. unlocked reports that this was in an earlier transaction, or in none.
	stored   *Mail
	unlocked bool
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
