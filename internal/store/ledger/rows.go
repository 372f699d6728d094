package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// claimed is the state of a pending mail that a connection is sending. Only the store sees it.
const claimed scout.DeliveryState = "claimed"

const maxMailReason = 255

// mailRow is a row of deliveries.
type mailRow struct {
	candidate             scout.CandidateNum
	address               string
	state                 scout.DeliveryState
	reason, claim         string
	jobs, spares, doubted []scout.ScoredJob
	attempts              int
	nextAttempt           time.Time
	candidateRevision     int64
	revision              int64
	bounce                scout.BounceCheck
	changed               bool
	// These two are only written. A mail that is saved as pending has no changeID, and only a claim sets mailedOn.
	changeID scout.Opt[int64]
	mailedOn scout.Opt[string]
}

// mailedOn is the day from which the cooldowns of a row d of deliveries count.
const mailedOn = `COALESCE(d.mailed_on, (SELECT date FROM slots WHERE id = d.slot_id))`

// countedJobs is counted in SQL, though it may repeat a job.
const countedJobs = `CONCAT(doubted, IF(state IN ('claimed', 'sent', 'unknown'), jobs, ''))`

// counted returns the jobs that have reached the address, or may have.
func (m *mailRow) counted() []scout.ScoredJob {
	jobs := slices.Clone(m.doubted)
	if m.state == claimed || m.state == scout.Sent || m.state == scout.Unknown {
		for _, job := range m.jobs {
			if !hasJob(jobs, job.Job) {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

func hasJob(jobs []scout.ScoredJob, num scout.JobNum) bool {
	return slices.ContainsFunc(jobs, func(job scout.ScoredJob) bool { return job.Job == num })
}

const mailFields = `candidate, address, state, reason, claim, jobs, spares, doubted, attempts, next_attempt_at,
	candidate_revision, revision, bounce`

func loadMails(ctx context.Context, tx *sqldb.DB, slot int64, candidates []scout.CandidateNum) (map[scout.CandidateNum]*mailRow, error) {
	mails := make(map[scout.CandidateNum]*mailRow, len(candidates))
	if len(candidates) == 0 {
		return mails, nil
	}
	err := sqldb.EachRowIn(ctx, tx, func(rows *sqlx.Rows) error {
		var m mailRow
		err := rows.Scan(&m.candidate, &m.address, (*string)(&m.state), &m.reason, &m.claim, (*sqldb.JobsColumn)(&m.jobs), (*sqldb.JobsColumn)(&m.spares),
			(*sqldb.JobsColumn)(&m.doubted), &m.attempts, (*sqldb.TimeColumn)(&m.nextAttempt), &m.candidateRevision, &m.revision,
			&m.bounce)
		mails[m.candidate] = &m
		return err
	}, `SELECT `+mailFields+` FROM deliveries FORCE INDEX (PRIMARY) WHERE slot_id = ? AND candidate IN (?) FOR UPDATE`, slot, candidates)
	return mails, err
}

// saveMails writes the changed ones of rows that loadMails locked.
func saveMails(ctx context.Context, tx *sqldb.DB, slot int64, mails map[scout.CandidateNum]*mailRow) error {
	save := sqldb.NewBulk(ctx, tx, `INSERT INTO deliveries (slot_id, `+mailFields+`, change_id, mailed_on)`, `AS new ON DUPLICATE KEY UPDATE state = new.state,
		reason = new.reason, claim = new.claim, jobs = new.jobs, spares = new.spares, doubted = new.doubted, attempts = new.attempts,
		next_attempt_at = new.next_attempt_at, candidate_revision = new.candidate_revision, revision = new.revision, change_id = new.change_id,
		bounce = new.bounce, mailed_on = COALESCE(new.mailed_on, deliveries.mailed_on)`)
	for _, candidate := range slices.Sorted(maps.Keys(mails)) {
		if m := mails[candidate]; m.changed {
			save.Add(slot, m.candidate, m.address, string(m.state), sqldb.Clip(m.reason, maxMailReason), m.claim, sqldb.PackShortlist(m.jobs),
				sqldb.PackShortlist(m.spares), sqldb.PackShortlist(m.doubted), m.attempts, sqldb.TimeValue(m.nextAttempt), m.candidateRevision, m.revision,
				string(m.bounce), sqldb.OptValue(m.changeID), sqldb.OptValue(m.mailedOn))
		}
	}
	return save.Flush()
}

// DueMail is a pending mail that may be tried now.
type DueMail struct {
	Candidate scout.CandidateNum
	Domain    string
	// Retry reports that it was deferred before.
	Retry bool
}

// EachDueMail visits a slot's due mails in order of candidate. Suspects wait for RetrySuspects.
func (s *Store) EachDueMail(ctx context.Context, slot *scout.Slot, visit func(DueMail)) error {
	return sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var due DueMail
		err := rows.Scan(&due.Candidate, &due.Domain, &due.Retry)
		visit(due)
		return err
	}, `SELECT candidate, SUBSTRING_INDEX(address, '@', -1), next_attempt_at IS NOT NULL FROM deliveries
		WHERE slot_id = ? AND state = 'pending' AND bounce <> 'suspected'
		AND (next_attempt_at IS NULL OR next_attempt_at <= NOW(6)) ORDER BY candidate`, slot.ID)
}
