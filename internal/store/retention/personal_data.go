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
	Versions []DossierVersion `json:"versions"`
	// Consents has every consent ever imported, which outlives the versions that carried it.
	Consents   []DossierConsent `json:"consents"`
	OptOuts    []DossierNotice  `json:"optouts"`
	Exclusions []DossierNotice  `json:"exclusions"`
	OneADay    bool             `json:"one_mail_a_day"`
	// InCohort reports that the rollout's cohort takes them in, whatever the allowlist says.
	InCohort bool `json:"in_cohort"`
	// Held reports that there are Holds.
	Held       bool            `json:"held"`
	Holds      []scout.Hold    `json:"holds"`
	Audit      []DossierAction `json:"staff_actions"`
	Shortlists []DossierList   `json:"shortlists"`
	Mails      []DossierMail   `json:"mails"`
	// History has the pairs that count toward cooldowns, imported ones too.
	History []DossierPast `json:"history"`
}

// DossierVersion is a candidate's record at some time, under the names that an import reads.
type DossierVersion struct {
	Current          bool             `json:"current"`
	Email            string           `json:"email"`
	Name             string           `json:"name"`
	Locale           string           `json:"locale"`
	Status           string           `json:"status"`
	ConsentedAt      *time.Time       `json:"consented_at" db:"consented_at"`
	LastActiveAt     *time.Time       `json:"last_active_at" db:"last_active_at"`
	Title            string           `json:"title"`
	Resume           string           `json:"resume"`
	Occupations      sqldb.ListColumn `json:"occupations"`
	Industries       sqldb.ListColumn `json:"industries"`
	Skills           sqldb.ListColumn `json:"skills"`
	Years            *float64         `json:"years"`
	Locations        sqldb.ListColumn `json:"locations"`
	MinSalary        *int64           `json:"min_salary" db:"min_salary"`
	CompanyID        string           `json:"company_id" db:"company_id"`
	BlockedCompanies sqldb.ListColumn `json:"blocked_companies" db:"blocked_companies"`
}

// DossierConsent is one consent to mail, and the address that it came with.
type DossierConsent struct {
	At    time.Time `json:"at"`
	Email string    `json:"email"`
}

// DossierNotice is an opt-out or an exclusion.
type DossierNotice struct {
	At      time.Time `json:"at"`
	Address string    `json:"email,omitempty"`
	Job     string    `json:"job_id,omitempty"`
	Company string    `json:"company_id,omitempty"`
	Reason  string    `json:"reason"`
	Source  string    `json:"recorded_via"`
	Lifted  bool      `json:"lifted_by_staff"`
	Undone  bool      `json:"undone_on_page"`
}

// DossierAction is an entry of the audit log.
type DossierAction struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	Object string    `json:"object,omitempty"`
	Note   string    `json:"note,omitempty"`
}

// DossierJob is a job as it was scored for the candidate.
type DossierJob struct {
	ID    string `json:"job_id"`
	Score string `json:"score"`
}

// DossierList is their shortlist in one run.
type DossierList struct {
	Run    scout.RunID      `json:"run"`
	Date   string           `json:"date"`
	Jobs   []DossierJob     `json:"jobs" db:"-"`
	Packed sqldb.JobsColumn `json:"-"`
}

// DossierMail is a row of the ledger.
type DossierMail struct {
	Date    string           `json:"date"`
	Slot    string           `json:"slot"`
	Address string           `json:"email"`
	State   string           `json:"state"`
	Reason  string           `json:"reason,omitempty"`
	At      time.Time        `json:"changed_at"`
	Jobs    []DossierJob     `json:"jobs" db:"-"`
	Packed  sqldb.JobsColumn `json:"-"`
}

// DossierPast is a job that was mailed on a day.
type DossierPast struct {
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
		err = fmt.Errorf("the candidate was forgotten, and only hashes of their id and addresses are held: %w", sqldb.ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	d := &PersonalData{ID: id, History: []DossierPast{}}
	var limited []bool
	for _, read := range []func() error{
		into(ctx, s, &d.Versions, `SELECT until_revision = ? AS current, `+records.CandidateFields+` FROM candidate_versions WHERE num = ? ORDER BY revision`, sqldb.StillCurrent, p.num),
		into(ctx, s, &d.Consents, `SELECT consented_at AS at, email FROM consents WHERE num = ?
			UNION SELECT consented_at, email FROM candidate_versions WHERE num = ? AND consented_at IS NOT NULL ORDER BY at, email`, p.num, p.num),
		into(ctx, s, &d.OptOuts, `SELECT at, address, reason, source, undone, until_revision <> ? AND NOT undone AS lifted
			FROM optouts WHERE `+theirs+` ORDER BY at, seq`,
			sqldb.StillCurrent, id, p.addresses),
		into(ctx, s, &d.Exclusions, `SELECT at, address, job_id AS job, company_id AS company, reason, source,
			undone, until_revision <> ? AND NOT undone AS lifted
			FROM exclusions WHERE `+theirs+` ORDER BY seq`, sqldb.StillCurrent, id, p.addresses),
		into(ctx, s, &limited, `SELECT TRUE FROM daily_limits WHERE `+theirs+` AND until_revision = ?`, id, p.addresses, sqldb.StillCurrent),
		into(ctx, s, &d.Holds, consent.SelectHolds+`WHERE `+theirs+` ORDER BY seq`, id, p.addresses),
		into(ctx, s, &d.Audit, `SELECT at, actor, action, object, note FROM audit_log WHERE `+theirs+` ORDER BY seq`, id, p.addresses),
		into(ctx, s, &d.Shortlists, `SELECT r.id AS run, CAST(r.date AS CHAR) AS date, s.entries AS packed
			FROM runs r STRAIGHT_JOIN shortlists s ON s.run_id = r.id AND s.candidate = ? ORDER BY r.id`, p.num),
		into(ctx, s, &d.Mails, `SELECT CAST(s.date AS CHAR) AS date, s.name AS slot, d.address, IF(d.state = 'claimed', 'pending', d.state) AS state,
			d.reason, d.changed_at AS at, d.jobs AS packed FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = ?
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
	listed, err := sqldb.Column[string](ctx, s.db, `SELECT candidate_id FROM cohort_members WHERE candidate_id IN (?)`, h.Ids)
	r.Allowlist = nil
	return r.Excludes(h.Addresses[0], len(listed) > 0) == "", err
}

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
		if mail := (DossierPast{days[i], ids[job]}); !slices.Contains(d.History, mail) {
			d.History = append(d.History, mail)
		}
	}
	named := func(jobs sqldb.JobsColumn) (named []DossierJob) {
		for _, job := range jobs {
			named = append(named, DossierJob{ids[job.Job], job.Score.String()})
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
