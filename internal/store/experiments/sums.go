package experiments

import (
	"context"
	"database/sql"
	"encoding/json"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

const (
	// followUpDays is how long after the stop an outcome still counts, since people answer mail late.
	followUpDays = 7
	// finalDays is how long after the stop the sums become final. It leaves time to import the last outcomes.
	finalDays = 14
)

// Sums are all that a report is computed from. They name no person.
type Sums struct {
	// Final reports that they will not change again, and Shadow that they are about a trial's mail.
	Final  bool `json:"final"`
	Shadow bool `json:"-"`
	// Invented marks the demo's experiment, which never ran.
	Invented bool `json:"invented,omitempty"`

	Slots     int     `json:"slots"`
	Control   ArmSums `json:"control"`
	Treatment ArmSums `json:"treatment"`
}

// ArmSums are about everyone in one arm, mailed or not.
type ArmSums struct {
	People int `json:"people"`
	// Mails counts those that were planned.
	Mails    int                        `json:"mails"`
	Outcomes map[scout.ResponseKind]Sum `json:"outcomes"`
}

// Sum adds up each person's count of one kind of outcome. A person's job counts once, and so does their opt-out.
type Sum struct {
	// People counts those who have any.
	People  int `json:"people" db:"people"`
	Total   int `json:"total" db:"total"`
	Squares int `json:"squares" db:"squares"`
}

func (s *Sums) arm(arm scout.Arm) *ArmSums {
	if arm == scout.Treatment {
		return &s.Treatment
	}
	return &s.Control
}

// Sums returns an experiment's sums. During a shadow trial, those of a running experiment are about the trial's
// slots. Bring the results up to date first, since that is what turns opt-outs into outcomes.
func (s *Store) Sums(ctx context.Context, e *scout.Experiment) (*Sums, error) {
	var row struct {
		Final []byte `db:"final_sums"`
		Trial int64  `db:"trial"`
	}
	// A trial is numbered by the revision at which it began.
	if err := s.db.GetContext(ctx, &row, `SELECT e.final_sums, IF(e.stopped_revision < r.shadow, 0, r.shadow) AS trial
		FROM experiments e, rollout r WHERE e.id = ? AND r.id = 1`, e.ID); err != nil {
		return nil, sqldb.NotFound(err, "experiment "+e.Name)
	}
	if row.Final == nil {
		return s.count(ctx, e, row.Trial)
	}
	sums := new(Sums)
	return sums, json.Unmarshal(row.Final, sums)
}

// count adds up what an experiment's participants in one ledger have done.
func (s *Store) count(ctx context.Context, e *scout.Experiment, trial int64) (*Sums, error) {
	var slots struct {
		Slots     int `db:"slots"`
		Control   int `db:"control"`
		Treatment int `db:"treatment"`
	}
	if err := s.db.GetContext(ctx, &slots, `SELECT COUNT(*) AS slots,
		COALESCE(SUM(control_mails), 0) AS control, COALESCE(SUM(treatment_mails), 0) AS treatment
		FROM experiment_slots WHERE trial = ? AND experiment = ?`, trial, e.ID); err != nil {
		return nil, err
	}
	sums := &Sums{
		Shadow: trial != 0, Slots: slots.Slots,
		Control:   ArmSums{Mails: slots.Control, Outcomes: map[scout.ResponseKind]Sum{}},
		Treatment: ArmSums{Mails: slots.Treatment, Outcomes: map[scout.ResponseKind]Sum{}},
	}
	type row struct {
		Arm  scout.Arm          `db:"arm"`
		Kind scout.ResponseKind `db:"kind"`
		Sum
	}
	counted := countedOutcomes(e, trial)
	if err := sqldb.Each(ctx, s.db, func(r row) { sums.arm(r.Arm).Outcomes[r.Kind] = r.Sum },
		`SELECT arm, kind, COUNT(*) AS people, SUM(jobs) AS total, SUM(jobs * jobs) AS squares FROM (
			SELECT p.arm, o.kind, COUNT(DISTINCT o.job) AS jobs `+counted.Text+` GROUP BY p.arm, p.person, o.kind
		) each_person GROUP BY arm, kind`, counted.Args...); err != nil {
		return nil, err
	}
	// People are counted last, so that they include all who have an outcome.
	return sums, sqldb.Each(ctx, s.db, func(r row) { sums.arm(r.Arm).People = r.People },
		`SELECT arm, COUNT(DISTINCT person) AS people FROM participants
		WHERE trial = ? AND experiment = ? GROUP BY arm`, trial, e.ID)
}

// countedOutcomes selects all that participants did from their first day on, whether or not a mail led to it.
// After the stop both arms get the same mail, so what that mail led to is left out.
func countedOutcomes(e *scout.Experiment, trial int64) sqldb.Statement {
	const since = `FROM experiments e STRAIGHT_JOIN participants p ON p.trial = ? AND p.experiment = e.id
		STRAIGHT_JOIN outcomes o ON o.candidate = p.candidate WHERE e.id = ? AND o.day >= p.first_day`
	if !e.Stopped() {
		return sqldb.Stmt(since, trial, e.ID)
	}
	// A trial's dates have nothing to do with the time of the stop, so it has no last day.
	return sqldb.Stmt(since+` AND (p.trial <> 0 OR o.day <= DATE(e.stopped_at) + INTERVAL ? DAY)
		AND NOT (o.trial = p.trial
			AND o.slot_id > (SELECT MAX(s.slot_id) FROM experiment_slots s WHERE s.trial = ? AND s.experiment = ?))`,
		trial, e.ID, followUpDays, trial, e.ID)
}

// Finalise stores the sums of the real experiments that stopped long enough ago. It returns the experiments whose
// sums are final, and whose participants are therefore no longer needed.
func (s *Store) Finalise(ctx context.Context) (final []int64, err error) {
	due, err := s.query(ctx, `trial = 0 AND final_sums IS NULL AND stopped_at < NOW() - INTERVAL ? DAY`, finalDays)
	if err != nil {
		return nil, err
	}
	for _, e := range due {
		sums, err := s.count(ctx, e, 0)
		if err != nil {
			return nil, err
		}
		sums.Final = true
		encoded, err := json.Marshal(sums)
		if err != nil {
			return nil, err
		}
		const save = `UPDATE experiments SET final_sums = ? WHERE id = ? AND final_sums IS NULL`
		if _, err := s.db.ExecContext(ctx, save, string(encoded), e.ID); err != nil {
			return nil, err
		}
	}
	return sqldb.Select[int64](ctx, s.db, `SELECT id FROM experiments WHERE final_sums IS NOT NULL`)
}

// FirstNeededDay returns the earliest day whose outcomes a report still reads, if there is one.
func (s *Store) FirstNeededDay(ctx context.Context) (scout.Opt[scout.Date], error) {
	var day sql.Null[sqldb.DateColumn]
	err := s.db.GetContext(ctx, &day, `SELECT MIN(s.day)
		FROM experiment_slots s JOIN experiments e ON e.id = s.experiment WHERE e.final_sums IS NULL`)
	return scout.Opt[scout.Date]{V: scout.Date(day.V), Valid: day.Valid}, err
}
