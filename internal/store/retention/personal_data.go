package retention

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/rollout"
	"scoutmail/internal/store/sqldb"
)

// PersonalData is all that is held on a candidate.
type PersonalData struct {
	ID string `json:"id"`
	// Versions are oldest first.
	Versions []RecordVersion `json:"versions"`
	// Consents has every consent ever imported, which outlives the versions that carried it.
	Consents   []ConsentEntry `json:"consents"`
	OptOuts    []RefusalEntry `json:"optouts"`
	Exclusions []RefusalEntry `json:"exclusions"`
	OneADay    bool           `json:"one_mail_a_day"`
	// MailChoices has what they chose on the opt-out page, or through support, about when they are mailed.
	MailChoices []MailChoiceEntry `json:"mail_choices"`
	// InCohort reports that the rollout's cohort takes them in, whatever the allowlist says.
	InCohort bool `json:"in_cohort"`
	// Held reports that there are Holds.
	Held       bool             `json:"held"`
	Holds      []scout.Hold     `json:"holds"`
	Audit      []StaffAction    `json:"staff_actions"`
	Shortlists []ShortlistEntry `json:"shortlists"`
	Mails      []MailEntry      `json:"mails"`
	// RejectedRows has the rows about them that recent imports could not load.
	RejectedRows []RejectedRowEntry `json:"rejected_rows"`
	// TrialMails has what the shadow trial under way would have sent.
	TrialMails []ShortlistEntry `json:"shadow_mails"`
	// Reports has what servers and providers said about those mails.
	Reports []ReportEntry `json:"reports"`
	// Kept lists the kept messages that name them. Their content is left out, since it may name others.
	Kept []kept.Message `json:"kept_messages"`
	// Decisions has what each slot's plan decided for them, a shadow trial's too.
	Decisions []DecisionsEntry `json:"decisions"`
	// History has the pairs that count toward cooldowns, imported ones too.
	History []HistoryEntry `json:"history"`
	// Outcomes has their clicks, replies, applications and dismissals.
	Outcomes []OutcomeEntry `json:"outcomes"`
	// Experiments has those whose reports count them.
	Experiments []experiments.Participation `json:"experiments"`
}

// OutcomeEntry is something that they did about a job.
type OutcomeEntry struct {
	At   time.Time          `json:"at" db:"at"`
	Job  string             `json:"job_id" db:"job"`
	Kind scout.ResponseKind `json:"kind" db:"kind"`
}

// RejectedRowEntry is a row that an import rejected.
type RejectedRowEntry struct {
	At     time.Time `json:"at" db:"at"`
	Source string    `json:"source" db:"source"`
	Line   int       `json:"line" db:"line"`
	Cause  string    `json:"cause" db:"cause"`
}

// ConsentEntry is one consent to mail, and the address that it came with.
type ConsentEntry struct {
	At    time.Time `json:"at" db:"at"`
	Email string    `json:"email" db:"email"`
}

// RefusalEntry is an opt-out or an exclusion.
type RefusalEntry struct {
	At      time.Time `json:"at" db:"at"`
	Address string    `json:"email,omitempty" db:"address"`
	Job     string    `json:"job_id,omitempty" db:"job"`
	Company string    `json:"company_id,omitempty" db:"company"`
	Reason  string    `json:"reason" db:"reason"`
	Source  string    `json:"recorded_via" db:"source"`
	Lifted  bool      `json:"lifted_by_staff" db:"lifted"`
	Undone  bool      `json:"undone_on_page" db:"undone"`
}

// MailChoiceEntry is the frequency and the pause that were chosen at one address.
type MailChoiceEntry struct {
	Address     string          `json:"email,omitempty" db:"address"`
	Frequency   scout.Frequency `json:"frequency,omitempty" db:"frequency"`
	PausedUntil string          `json:"paused_until,omitempty" db:"paused_until"`
}

// StaffAction is an entry of the audit log.
type StaffAction struct {
	At     time.Time `json:"at" db:"at"`
	Actor  string    `json:"actor" db:"actor"`
	Action string    `json:"action" db:"action"`
	Object string    `json:"object,omitempty" db:"object"`
	Note   string    `json:"note,omitempty" db:"note"`
}

// JobEntry is a job as it was scored for the candidate.
type JobEntry struct {
	ID    string `json:"job_id"`
	Score string `json:"score"`
}

// ShortlistEntry is their shortlist in one run.
type ShortlistEntry struct {
	Run    scout.RunID      `json:"run" db:"run"`
	Date   string           `json:"date" db:"date"`
	Jobs   []JobEntry       `json:"jobs" db:"-"`
	Packed sqldb.JobsColumn `json:"-" db:"packed"`
}

// MailEntry is a row of the ledger.
type MailEntry struct {
	Date    string           `json:"date" db:"date"`
	Slot    string           `json:"slot" db:"slot"`
	Address string           `json:"email" db:"address"`
	State   string           `json:"state" db:"state"`
	Reason  string           `json:"reason,omitempty" db:"reason"`
	At      time.Time        `json:"changed_at" db:"at"`
	Arm     scout.Arm        `json:"arm,omitempty" db:"arm"`
	Jobs    []JobEntry       `json:"jobs" db:"-"`
	Packed  sqldb.JobsColumn `json:"-" db:"packed"`
	// Dropped has the jobs that were taken out of the mail just before it was sent.
	Dropped       []JobDecisionEntry `json:"dropped,omitempty" db:"-"`
	PackedDropped []byte             `json:"-" db:"dropped"`
}

// ReportEntry is a bounce, a complaint or other news of a mail.
type ReportEntry struct {
	Date  string    `json:"date" db:"date"`
	Slot  string    `json:"slot" db:"slot"`
	Kind  string    `json:"kind" db:"kind"`
	Cause string    `json:"cause,omitempty" db:"cause"`
	At    time.Time `json:"at" db:"at"`
}

// DecisionsEntry is what one slot's plan decided for the candidate.
type DecisionsEntry struct {
	Date   scout.Date `json:"date"`
	Slot   string     `json:"slot"`
	Shadow bool       `json:"shadow"`
	// Reason is why they got no mail at all, if that was so.
	Reason reason.Reason      `json:"reason,omitzero"`
	Jobs   []JobDecisionEntry `json:"jobs"`
}

// JobDecisionEntry is why a job was or was not put in a mail.
type JobDecisionEntry struct {
	ID     string        `json:"job_id"`
	Reason reason.Reason `json:"reason,omitzero"`
}

// HistoryEntry is a job that was mailed on a day.
type HistoryEntry struct {
	Date scout.Date `json:"date"`
	Job  string     `json:"job_id"`
}

// PersonalData gathers all that is held on a candidate.
func (s *Store) PersonalData(ctx context.Context, id string) (*PersonalData, error) {
	known, err := forgotten.NumbersOf(ctx, s.db, []string{id})
	if err != nil && !errors.Is(err, forgotten.ErrNoKey) {
		return nil, err
	}
	p, err := personOf(ctx, s.db, id)
	if known[id] != 0 && p.num == 0 {
		err = fmt.Errorf("the candidate was forgotten, and only hashes of their id and addresses are held: %w",
			sqldb.ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	d := &PersonalData{ID: id, Decisions: []DecisionsEntry{}, History: []HistoryEntry{}}
	if d.Versions, err = s.recordVersions(ctx, p.num); err != nil {
		return nil, err
	}
	ids := []string{id}
	// A row that is no longer in force was either undone by the person, or lifted by staff.
	lifted := `NOT (` + sqldb.InForce("o") + `) AND NOT undone AS lifted`
	for _, read := range []func() error{
		into(ctx, s, &d.Consents, `SELECT consented_at AS at, email FROM consents WHERE num = ?
			UNION SELECT consented_at, email FROM candidate_versions WHERE num = ? AND consented_at IS NOT NULL
			ORDER BY at, email`, p.num, p.num),
		into(ctx, s, &d.OptOuts, `SELECT at, address, reason, source, undone, `+lifted+`
			FROM (SELECT seq, at, candidate_id, address, reason, source, undone, until_revision FROM optouts
				UNION ALL SELECT seq, at, candidate_id, address, 'unsubscribe', source, FALSE, ?
				FROM queued_unsubscribes) o
			WHERE `+aboutPerson+` ORDER BY at, seq`, sqldb.StillCurrent, ids, p.addresses),
		into(ctx, s, &d.Exclusions, `SELECT at, address, job_id AS job, company_id AS company, reason, source, undone,
			`+lifted+` FROM exclusions o WHERE `+aboutPerson+` ORDER BY seq`, ids, p.addresses),
		into(ctx, s, &d.MailChoices, `SELECT address, COALESCE(frequency, '') AS frequency,
			COALESCE(CAST(paused_until AS CHAR), '') AS paused_until
			FROM mail_choices WHERE `+aboutPerson+` ORDER BY address`, ids, p.addresses),
		into(ctx, s, &d.Holds, consent.SelectHolds+`WHERE `+aboutPerson+` ORDER BY seq`, ids, p.addresses),
		into(ctx, s, &d.RejectedRows, `SELECT started_at AS at, source, line, cause FROM import_problems
			JOIN imports ON id = import_id WHERE `+aboutPerson+` ORDER BY seq`, ids, p.addresses),
		into(ctx, s, &d.Audit, `SELECT at, actor, action, object, note FROM audit_log
			WHERE `+aboutPerson+` ORDER BY seq`, ids, p.addresses),
		into(ctx, s, &d.Outcomes, `SELECT o.at, j.id AS job, o.kind FROM outcomes o JOIN jobs j ON j.num = o.job
			WHERE o.candidate = ?
			UNION SELECT v.at, j.id, 'click' FROM link_visits v JOIN jobs j ON j.num = v.job WHERE v.candidate = ?
			ORDER BY at, job, kind`, p.num, p.num),
		into(ctx, s, &d.Shortlists, `SELECT r.id AS run, CAST(r.date AS CHAR) AS date, s.entries AS packed
			FROM runs r STRAIGHT_JOIN shortlists s ON s.run_id = r.id AND s.candidate = ? ORDER BY r.id`, p.num),
		into(ctx, s, &d.TrialMails, `SELECT s.run_id AS run, CAST(s.day AS CHAR) AS date, m.jobs AS packed
			FROM rollout r STRAIGHT_JOIN shadow_slots s STRAIGHT_JOIN shadow_mails m
			ON m.trial = r.shadow AND m.slot_id = s.id AND m.candidate = ? ORDER BY s.day, s.id`, p.num),
		into(ctx, s, &d.Reports, `SELECT CAST(s.date AS CHAR) AS date, s.name AS slot, r.kind, r.cause, r.at
			FROM slots s STRAIGHT_JOIN mail_reports r ON r.slot_id = s.id AND r.candidate = ? ORDER BY r.at`, p.num),
		into(ctx, s, &d.Mails, `SELECT CAST(s.date AS CHAR) AS date, s.name AS slot, d.address,
				IF(d.state = 'claimed', 'pending', d.state) AS state, d.reason, d.changed_at AS at,
				d.arm, d.jobs AS packed, d.dropped
			FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = ?
			ORDER BY s.date, s.id`, p.num),
	} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	d.OneADay = slices.ContainsFunc(d.MailChoices, func(c MailChoiceEntry) bool { return c.Frequency == scout.Daily })
	d.Held = len(d.Holds) > 0
	if d.Kept, err = kept.New(s.db).Naming(ctx, p.addresses); err != nil {
		return nil, err
	}
	if d.Experiments, err = experiments.New(s.db).OfCandidate(ctx, p.num); err != nil {
		return nil, err
	}
	if d.InCohort, err = s.inCohort(ctx, id); err != nil {
		return nil, err
	}
	return d, s.addJobs(ctx, d, p.num)
}

func (s *Store) inCohort(ctx context.Context, id string) (bool, error) {
	r, err := rollout.New(s.db).Rollout(ctx)
	if err != nil {
		return false, err
	}
	h, err := consent.CoverageOf(ctx, s.db, scout.Subject{CandidateID: id})
	if err != nil {
		return false, err
	}
	const query = `SELECT candidate_id FROM cohort_members WHERE candidate_id IN (?)`
	listed, err := sqldb.Select[string](ctx, s.db, query, h.IDs)
	return policy.InCohort(r, h.Addresses[0], len(listed) > 0), err
}

// into returns a step that reads the result of a query into rows.
func into[T any](ctx context.Context, s *Store, rows *[]T, query string, args ...any) func() error {
	return func() error { return sqldb.SelectIn(ctx, s.db, rows, query, args...) }
}

// jobIDs has each job's id at its number.
type jobIDs []string

func (ids jobIDs) scored(jobs []scout.ScoredJob) (entries []JobEntry) {
	for _, job := range jobs {
		entries = append(entries, JobEntry{ID: ids[job.Job], Score: job.Score.String()})
	}
	return entries
}

func (ids jobIDs) decided(jobs []policy.JobDecision) []JobDecisionEntry {
	entries := make([]JobDecisionEntry, len(jobs))
	for i, job := range jobs {
		entries[i] = JobDecisionEntry{ID: ids[job.Job], Reason: job.Reason}
	}
	return entries
}

// addJobs adds the history and the decisions, and gives every job its id.
func (s *Store) addJobs(ctx context.Context, d *PersonalData, num scout.CandidateNum) error {
	var past []policy.PastMail
	// Blocks may overlap.
	seen := map[policy.PastMail]bool{}
	err := history.New(s.db).MailsOf(ctx, num, func(day scout.Date, job scout.JobNum) {
		if mail := (policy.PastMail{Job: job, Day: day}); !seen[mail] {
			seen[mail] = true
			past = append(past, mail)
		}
	})
	if err != nil {
		return err
	}
	slots, err := ledger.New(s.db).DecisionsAbout(ctx, num)
	if err != nil {
		return err
	}
	// The ids are read last, so that they include a job that was imported meanwhile.
	var ids jobIDs
	if ids, err = records.New(s.db).JobIDs(ctx); err != nil {
		return err
	}
	for _, mail := range past {
		d.History = append(d.History, HistoryEntry{Date: mail.Day, Job: ids[mail.Job]})
	}
	for _, decided := range slots {
		d.Decisions = append(d.Decisions, DecisionsEntry{
			Date: decided.Slot.Date, Slot: decided.Slot.Name, Shadow: decided.Shadow,
			Reason: decided.Person, Jobs: ids.decided(decided.Jobs),
		})
	}
	return unpackJobs(d, ids)
}

// unpackJobs fills in the job lists of shortlists and mails from their packed columns.
func unpackJobs(d *PersonalData, ids jobIDs) error {
	for i := range d.Shortlists {
		d.Shortlists[i].Jobs = ids.scored(d.Shortlists[i].Packed)
	}
	for i := range d.TrialMails {
		d.TrialMails[i].Jobs = ids.scored(d.TrialMails[i].Packed)
	}
	for i := range d.Mails {
		mail := &d.Mails[i]
		mail.Jobs = ids.scored(mail.Packed)
		dropped, err := policy.Unpack(mail.PackedDropped)
		if err != nil {
			return err
		}
		for _, decisions := range dropped {
			mail.Dropped = append(mail.Dropped, ids.decided(decisions.Jobs)...)
		}
	}
	return nil
}
