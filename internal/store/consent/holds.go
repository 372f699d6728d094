package consent

import (
	"context"
	"errors"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

const (
	maxHoldCause = 1000
	// SelectHolds starts a query whose rows are scout.Hold.
	SelectHolds = `SELECT seq, candidate_id, address, kind, awaits, cause, at FROM holds h `
)

// ErrNotHeld reports that there is no hold to lift.
var ErrNotHeld = errors.New("there is no such hold")

// PlaceHolds stores holds that each name an id or an address, and returns them as stored. A hold on an address
// becomes one on each candidate who has it. A rejected candidate who has no record cannot be mailed, and gets none.
func (s *Store) PlaceHolds(ctx context.Context, mode imports.Mode, asked []scout.Hold) ([]scout.Hold, error) {
	var placed []scout.Hold
	for batch := range slices.Chunk(asked, sqldb.BatchRows) {
		var holds []scout.Hold
		err := imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
			subjectOf := func(h *scout.Hold) *scout.Subject { return &h.Subject }
			remembered, err := forgotten.Filter(ctx, db, batch, subjectOf)
			if err != nil {
				return false, err
			}
			if holds, err = tieToCandidates(ctx, db, remembered); err != nil {
				return false, err
			}
			insert := sqldb.NewBulk(ctx, db,
				`INSERT INTO holds (candidate_id, address, kind, awaits, cause, at, revision)`,
				`AS new ON DUPLICATE KEY UPDATE cause = new.cause, revision = new.revision`)
			for _, h := range holds {
				cause := sqldb.Clip(h.Cause, maxHoldCause)
				insert.Add(h.CandidateID, h.Address, string(h.Kind), h.Awaits, cause, h.At, next-1)
			}
			return false, insert.Flush()
		})
		if err != nil {
			return nil, err
		}
		placed = append(placed, holds...)
	}
	return placed, nil
}

// tieToCandidates gives each hold the id of its candidate, so that the hold stays after a change of address.
func tieToCandidates(ctx context.Context, db *sqldb.DB, asked []scout.Hold) (tied []scout.Hold, err error) {
	ids, addresses := []string{sqldb.NoMatch}, []string{sqldb.NoMatch}
	for _, h := range asked {
		ids, addresses = append(ids, h.CandidateID), append(addresses, h.Address)
	}
	// An id that only mail history names has no address.
	known, err := sqldb.Select[scout.Subject](ctx, db, `SELECT id AS candidate_id, address FROM candidates
		WHERE (id IN (?) OR address IN (?)) AND address <> ''`, ids, addresses)
	matching := map[scout.Subject][]string{}
	for _, who := range known {
		byID, byAddress := scout.Subject{CandidateID: who.CandidateID}, scout.Subject{Address: who.Address}
		matching[byID] = []string{who.CandidateID}
		matching[byAddress] = append(matching[byAddress], who.CandidateID)
	}
	for _, h := range asked {
		found := matching[h.Subject]
		if len(found) == 0 && h.Kind != scout.HoldCandidate {
			tied = append(tied, h)
		}
		if h.Kind == scout.HoldCandidate {
			h.Address = ""
		}
		for _, h.CandidateID = range found {
			tied = append(tied, h)
		}
	}
	return tied, err
}

// Holds returns up to limit holds, newest first, and how many there are in all.
func (s *Store) Holds(ctx context.Context, limit int) (holds []scout.Hold, total int, err error) {
	if err := s.db.GetContext(ctx, &total, `SELECT COUNT(*) FROM holds`); err != nil {
		return nil, 0, err
	}
	holds, err = sqldb.Select[scout.Hold](ctx, s.db, SelectHolds+`ORDER BY seq DESC LIMIT ?`, limit)
	return holds, total, err
}

// RecordHolds returns the holds that rejected rows of candidates have put on any of the ids.
func (s *Store) RecordHolds(ctx context.Context, ids []string) ([]scout.Hold, error) {
	var anyHold bool
	if err := s.db.GetContext(ctx, &anyHold, `SELECT EXISTS (SELECT 1 FROM holds)`); err != nil || !anyHold {
		return nil, err
	}
	return sqldb.Select[scout.Hold](ctx, s.db, SelectHolds+`WHERE kind = 'candidates' AND candidate_id IN (?)`,
		append(ids, sqldb.NoMatch))
}

// AnsweredHolds returns the holds of opt-outs or exclusions whose awaited row has been imported.
func (s *Store) AnsweredHolds(ctx context.Context, kind scout.HoldKind) ([]scout.Hold, error) {
	// An opt-out that was known before the rejection may be an older one, which consent has lifted. Likewise, a
	// bounce stays behind when the candidate moves, so it answers only a rejected bounce.
	const optOut = `o.revision > h.revision AND o.source IN ('import', 'list')
		AND (o.reason <> 'bounce' OR h.awaits = 'bounce')`
	answered := `EXISTS (SELECT 1 FROM optouts o
			WHERE o.candidate_id = h.candidate_id AND h.candidate_id <> '' AND ` + optOut + `)
		OR EXISTS (SELECT 1 FROM optouts o WHERE o.address = h.address AND h.address <> '' AND ` + optOut + `)
		OR EXISTS (SELECT 1 FROM candidates c JOIN optouts o ON o.address = c.address
			WHERE c.id = h.candidate_id AND c.address <> '' AND ` + optOut + `)`
	if kind == scout.HoldExclusion {
		answered = `EXISTS (SELECT 1 FROM exclusions e
			WHERE e.candidate_id = h.candidate_id AND ` + sqldb.InForce("e") + `
			AND IF(h.awaits = '', e.revision > h.revision AND e.source = 'import',
				h.awaits IN (e.job_id, e.company_id)))`
	}
	return sqldb.Select[scout.Hold](ctx, s.db, SelectHolds+`WHERE kind = ? AND (`+answered+`)`, kind)
}

// EndHolds deletes holds that have been corrected.
func (s *Store) EndHolds(ctx context.Context, seqs []int64) error {
	for page := range slices.Chunk(seqs, sqldb.BatchRows) {
		if err := sqldb.ExecIn(ctx, s.db, `DELETE FROM holds WHERE seq IN (?)`, page); err != nil {
			return err
		}
	}
	return nil
}

// LiftHolds ends every hold that covers someone, at an operator's request.
func (s *Store) LiftHolds(ctx context.Context, by audit.Staff, who scout.Subject) error {
	return s.audited(ctx, by, "lift-hold", &who, "", func(tx *sqldb.DB, _ int64) (bool, error) {
		covered, err := CoverageOf(ctx, tx, who)
		if err != nil {
			return false, err
		}
		return false, deleteHolds(ctx, tx, covering, covered.IDs, covered.Addresses)
	})
}

// LiftHoldsOfKind ends every hold of one kind, at an operator's request.
func (s *Store) LiftHoldsOfKind(ctx context.Context, by audit.Staff, kind scout.HoldKind) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		if err := deleteHolds(ctx, tx, `kind = ?`, kind); err != nil {
			return err
		}
		return audit.Add(ctx, tx, by, "lift-hold", scout.Subject{}, string(kind))
	})
}

func deleteHolds(ctx context.Context, tx *sqldb.DB, where string, args ...any) error {
	lifted, err := sqldb.Changes(ctx, tx, `DELETE FROM holds WHERE `+where, args...)
	if err == nil && !lifted {
		return ErrNotHeld
	}
	return err
}
