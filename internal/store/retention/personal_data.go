package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/history"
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
	// InCohort reports that the rollout's cohort takes them in, whatever the allowlist says.
	InCohort bool `json:"in_cohort"`
	// Held reports that there are Holds.
	Held       bool             `json:"held"`
	Holds      []scout.Hold     `json:"holds"`
	Audit      []StaffAction    `json:"staff_actions"`
	Shortlists []ShortlistEntry `json:"shortlists"`
	Mails      []MailEntry      `json:"mails"`
	// History has the pairs that count toward cooldowns, imported ones too.
	History []HistoryEntry `json:"history"`
}

// ConsentEntry is one consent to mail, and the address that it came with.
type ConsentEntry struct {
	At    time.Time `json:"at"`
	Email string    `json:"email"`
}

// RefusalEntry is an opt-out or an exclusion.
type RefusalEntry struct {
	At      time.Time `json:"at"`
	Address string    `json:"email,omitempty"`
	Job     string    `json:"job_id,omitempty"`
	Company string    `json:"company_id,omitempty"`
	Reason  string    `json:"reason"`
	Source  string    `json:"recorded_via"`
	Lifted  bool      `json:"lifted_by_staff"`
	Undone  bool      `json:"undone_on_page"`
}

// StaffAction is an entry of the audit log.
type StaffAction struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	Object string    `json:"object,omitempty"`
	Note   string    `json:"note,omitempty"`
}

// JobEntry is a job as it was scored for the candidate.
type JobEntry struct {
	ID    string `json:"job_id"`
	Score string `json:"score"`
}

// ShortlistEntry is their shortlist in one run.
type ShortlistEntry struct {
	Run    scout.RunID      `json:"run"`
	Date   string           `json:"date"`
	Jobs   []JobEntry       `json:"jobs" db:"-"`
	Packed sqldb.JobsColumn `json:"-"`
}

// MailEntry is a row of the ledger.
type MailEntry struct {
	Date    string           `json:"date"`
	Slot    string           `json:"slot"`
	Address string           `json:"email"`
	State   string           `json:"state"`
	Reason  string           `json:"reason,omitempty"`
	At      time.Time        `json:"changed_at"`
	Jobs    []JobEntry       `json:"jobs" db:"-"`
	Packed  sqldb.JobsColumn `json:"-"`
}

// HistoryEntry is a job that was mailed on a day.
type HistoryEntry struct {
	Date scout.Date `json:"date"`
	Job  string     `json:"job_id"`
}

// PersonalData gathers all that is held on a candidate.
func (s *Store) PersonalData(ctx context.Context, id string) (*PersonalData, error) {
	known, err := forgotten.NumbersOf(ctx, s.db, []string{id})
	if err != nil {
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
	d := &PersonalData{ID: id, History: []HistoryEntry{}}
	if d.Versions, err = s.recordVersions(ctx, p.num); err != nil {
		return nil, err
	}
	// A row that is no longer in force was either undone by the person, or lifted by staff.
	lifted := `NOT (` + sqldb.InForce("o") + `) AND NOT undone AS lifted`
	var limited []bool
	for _, read := range []func() error{
		into(ctx, s, &d.Consents, `SELECT consented_at AS at, email FROM consents WHERE num = ?
			UNION SELECT consented_at, email FROM candidate_versions WHERE num = ? AND consented_at IS NOT NULL
			ORDER BY at, email`, p.num, p.num),
		into(ctx, s, &d.OptOuts, `SELECT at, address, reason, source, undone, `+lifted+`
			FROM optouts o WHERE `+theirs+` ORDER BY at, seq`, id, p.addresses),
		into(ctx, s, &d.Exclusions, `SELECT at, address, job_id AS job, company_id AS company, reason, source, undone,
			`+lifted+` FROM exclusions o WHERE `+theirs+` ORDER BY seq`, id, p.addresses),
		into(ctx, s, &limited, `SELECT TRUE FROM daily_limits o
			WHERE `+theirs+` AND `+sqldb.InForce("o"), id, p.addresses),
		into(ctx, s, &d.Holds, consent.SelectHolds+`WHERE `+theirs+` ORDER BY seq`, id, p.addresses),
		into(ctx, s, &d.Audit, `SELECT at, actor, action, object, note FROM audit_log
			WHERE `+theirs+` ORDER BY seq`, id, p.addresses),
		into(ctx, s, &d.Shortlists, `SELECT r.id AS run, CAST(r.date AS CHAR) AS date, s.entries AS packed
			FROM runs r STRAIGHT_JOIN shortlists s ON s.run_id = r.id AND s.candidate = ? ORDER BY r.id`, p.num),
		into(ctx, s, &d.Mails, `SELECT CAST(s.date AS CHAR) AS date, s.name AS slot, d.address,
				IF(d.state = 'claimed', 'pending', d.state) AS state, d.reason, d.changed_at AS at, d.jobs AS packed
			FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = ?
			ORDER BY s.date, s.id`, p.num),
	} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	d.OneADay, d.Held = len(limited) > 0, len(d.Holds) > 0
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
	h, err := consent.HouseholdOf(ctx, s.db, scout.Subject{CandidateID: id})
	if err != nil {
		return false, err
	}
	const query = `SELECT candidate_id FROM cohort_members WHERE candidate_id IN (?)`
	listed, err := sqldb.Column[string](ctx, s.db, query, h.Ids)
	r.Allowlist = nil
	return r.Excludes(h.Addresses[0], len(listed) > 0) == "", err
}

// into returns a step that reads the result of a query into rows.
func into[T any](ctx context.Context, s *Store, rows *[]T, query string, args ...any) func() error {
	return func() error { return sqldb.SelectIn(ctx, s.db, rows, query, args...) }
}

// addJobs reads the history, and gives jobs their ids.
func (s *Store) addJobs(ctx context.Context, d *PersonalData, num scout.CandidateNum) error {
	var (
		days []scout.Date
		past []scout.JobNum
	)
	if err := history.New(s.db).EachBlock(ctx, func(block scout.HistoryBlock) {
		for pair := range history.UnpackPairs(block.Pairs) {
			if pair.Candidate == num {
				days, past = append(days, block.Day), append(past, pair.Job)
			}
		}
	}, `WHERE until_revision = ? ORDER BY day, id`, sqldb.StillCurrent); err != nil {
		return err
	}
	ids, err := records.New(s.db).JobIDs(ctx)
	if err != nil {
		return err
	}
	for i, job := range past {
		if mail := (HistoryEntry{days[i], ids[job]}); !slices.Contains(d.History, mail) {
			d.History = append(d.History, mail)
		}
	}
	named := func(jobs sqldb.JobsColumn) (named []JobEntry) {
		for _, job := range jobs {
			named = append(named, JobEntry{ids[job.Job], job.Score.String()})
		}
		return named
	}
	for i := range d.Shortlists {
		d.Shortlists[i].Jobs = named(d.Shortlists[i].Packed)
	}
	for i := range d.Mails {
		d.Mails[i].Jobs = named(d.Mails[i].Packed)
	}
	return nil
}
