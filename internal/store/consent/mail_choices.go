package consent

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// SetFrequency records the most mail that the subject wants. It replaces every choice of a frequency that covers them.
func (s *Store) SetFrequency(ctx context.Context, who scout.Subject, frequency scout.Frequency) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, _ int64) (bool, error) {
		return setFrequency(ctx, tx, who, frequency)
	})
}

// SetPause stops the subject's mail before a day, or with 0 ends their pause. It replaces every pause that covers them.
func (s *Store) SetPause(ctx context.Context, who scout.Subject, until scout.Date) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, _ int64) (bool, error) {
		return setPause(ctx, tx, who, until)
	})
}

// SupportFrequency is SetFrequency on someone's behalf.
func (s *Store) SupportFrequency(ctx context.Context, by audit.Staff, who scout.Subject, to scout.Frequency) error {
	return s.auditedIfChanged(ctx, by, "frequency", &who, string(to), func(tx *sqldb.DB, _ int64) (bool, error) {
		return setFrequency(ctx, tx, who, to)
	})
}

// SupportPause is SetPause on someone's behalf.
func (s *Store) SupportPause(ctx context.Context, by audit.Staff, who scout.Subject, until scout.Date) error {
	action, object := "pause-mail", until.String()
	if until == 0 {
		action, object = "resume-mail", ""
	}
	return s.auditedIfChanged(ctx, by, action, &who, object, func(tx *sqldb.DB, _ int64) (bool, error) {
		return setPause(ctx, tx, who, until)
	})
}

func setFrequency(ctx context.Context, tx *sqldb.DB, who scout.Subject, frequency scout.Frequency) (bool, error) {
	limit := scout.Opt[string]{V: string(frequency), Valid: frequency != scout.EverySlot}
	return setChoice(ctx, tx, who, "frequency", limit)
}

func setPause(ctx context.Context, tx *sqldb.DB, who scout.Subject, until scout.Date) (bool, error) {
	return setChoice(ctx, tx, who, "paused_until", scout.Opt[string]{V: until.String(), Valid: until != 0})
}

// setChoice writes one column of all the rows that cover the subject. A missing value lifts the choice.
func setChoice(
	ctx context.Context, tx *sqldb.DB, who scout.Subject, column string, value scout.Opt[string],
) (bool, error) {
	covered, err := CoverageOf(ctx, tx, who)
	if err != nil {
		return false, err
	}
	replaced, err := sqldb.Changes(ctx, tx, `UPDATE mail_choices SET `+column+` = ? WHERE `+covering,
		sqldb.OptValue(value), covered.IDs, covered.Addresses)
	if err != nil || !value.Valid {
		return replaced, err
	}
	// Everyone at the address gets a row of their own, which follows them to a new one.
	for _, id := range slices.Compact(slices.Sorted(slices.Values(append(covered.IDs, who.CandidateID)))) {
		if id == sqldb.NoMatch {
			continue
		}
		added, err := sqldb.Changes(ctx, tx, `INSERT INTO mail_choices (candidate_id, address, `+column+`)
			VALUES (?, ?, ?) AS new ON DUPLICATE KEY UPDATE `+column+` = new.`+column,
			id, who.Address, value.V)
		if err != nil {
			return false, err
		}
		replaced = replaced || added
	}
	return replaced, nil
}
