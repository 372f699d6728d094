package ledger

import (
	"context"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// pageCandidates is how many candidate numbers share a row of decisions.
const pageCandidates = 1024

// PageOf returns the page that holds a candidate's decisions.
func PageOf(num scout.CandidateNum) uint32 { return num / pageCandidates }

// DecisionPage is the packed decisions about the candidates of one page.
type DecisionPage struct {
	// Candidates are in order, and there is at least one.
	Candidates []scout.CandidateNum
	Packed     []byte
}

// Decided holds decisions by candidate.
type Decided map[scout.CandidateNum]*policy.Decisions

// Add takes in those of a packed record's candidates that are wanted.
func (d Decided) Add(packed []byte, wanted map[scout.CandidateNum]bool) error {
	all, err := policy.Unpack(packed)
	for _, decisions := range all {
		if wanted[decisions.Candidate] {
			d[decisions.Candidate] = &decisions
		}
	}
	return err
}

// Decisions returns what a real slot's plan decided.
func (s *Store) Decisions(ctx context.Context, key scout.SlotKey, candidates []scout.CandidateNum) (Decided, error) {
	return readDecisions(ctx, s.db, 0, key, candidates)
}

const ofSlot = ` WHERE trial = ? AND date = ? AND slot = ?`

func readDecisions(
	ctx context.Context, db *sqldb.DB, trial int64, key scout.SlotKey, candidates []scout.CandidateNum,
) (Decided, error) {
	date := key.Date.String()
	stored, err := sqldb.Column[uint32](ctx, db, `SELECT page FROM decisions`+ofSlot, trial, date, key.Name)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	wanted, wantedPages := map[scout.CandidateNum]bool{}, map[uint32]bool{}
	for _, num := range candidates {
		wanted[num], wantedPages[PageOf(num)] = true, true
	}
	decided := Decided{}
	for _, page := range stored {
		if !wantedPages[page] {
			continue
		}
		var packed []byte
		err := db.GetContext(ctx, &packed, `SELECT packed FROM decisions`+ofSlot+` AND page = ?`,
			trial, date, key.Name, page)
		if err == nil {
			err = decided.Add(packed, wanted)
		}
		if err != nil {
			return nil, err
		}
	}
	return decided, nil
}

// insertDecisions leaves out whoever has been forgotten since the plan read them.
func insertDecisions(ctx context.Context, tx *sqldb.DB, trial int64, key scout.SlotKey, pages []DecisionPage) error {
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO decisions (trial, date, slot, page, packed)`, ``)
	for _, page := range pages {
		gone, err := forgotten.Between(ctx, tx, page.Candidates[0], page.Candidates[len(page.Candidates)-1])
		if err != nil {
			return err
		}
		isGone := func(num scout.CandidateNum) bool { return gone[num] }
		if slices.ContainsFunc(page.Candidates, isGone) {
			if page.Packed, err = policy.Without(page.Packed, isGone); err != nil {
				return err
			}
		}
		insert.Add(trial, key.Date.String(), key.Name, PageOf(page.Candidates[0]), page.Packed)
	}
	return insert.Flush()
}

// EraseDecisions takes a forgotten candidate out of every slot's decisions.
func (s *Store) EraseDecisions(ctx context.Context, num scout.CandidateNum) error {
	return s.eachPageOf(ctx, num, func(page storedPage) error {
		packed, err := policy.Without(page.Packed, func(other scout.CandidateNum) bool { return other == num })
		if err != nil {
			return err
		}
		_, err = s.db.ExecContext(ctx, `UPDATE decisions SET packed = ?`+ofSlot+` AND page = ?`,
			packed, page.Trial, scout.Date(page.Date).String(), page.Slot, PageOf(num))
		return err
	})
}

type storedPage struct {
	Trial  int64            `db:"trial"`
	Date   sqldb.DateColumn `db:"date"`
	Slot   string           `db:"slot"`
	Packed []byte           `db:"packed"`
}

func (s *Store) eachPageOf(ctx context.Context, num scout.CandidateNum, visit func(storedPage) error) error {
	pages, err := sqldb.Column[storedPage](ctx, s.db,
		`SELECT trial, date, slot, packed FROM decisions WHERE page = ? ORDER BY date, trial, slot`, PageOf(num))
	for i := 0; err == nil && i < len(pages); i++ {
		err = visit(pages[i])
	}
	return err
}

// DecisionsAbout visits what every slot has decided about a candidate, the earliest first.
func (s *Store) DecisionsAbout(
	ctx context.Context, num scout.CandidateNum, visit func(scout.SlotKey, *policy.Decisions),
) error {
	return s.eachPageOf(ctx, num, func(page storedPage) error {
		decided := Decided{}
		err := decided.Add(page.Packed, map[scout.CandidateNum]bool{num: true})
		if decided[num] != nil {
			visit(scout.SlotKey{Date: scout.Date(page.Date), Name: page.Slot}, decided[num])
		}
		return err
	})
}
