package ledger

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

const (
	// sampleSize is large enough that a list with many dead addresses still gives a sample with a live one.
	sampleSize = 8
	// sampledSlots is how many other slots are read for addresses that the relay has accepted.
	sampledSlots = 2
)

// Suspect is a pending mail whose mailbox the relay has called dead, and which waits for the relay to be checked.
type Suspect struct {
	Candidate scout.CandidateNum `db:"candidate"`
	Address   string             `db:"address"`
	Reason    reason.Reason      `db:"cause"`
	At        time.Time          `db:"changed_at"`
}

// Sample is a few addresses, drawn evenly from many.
type Sample struct {
	Addresses []string
	seen      int
}

func (s *Sample) add(address string) {
	s.seen++
	if len(s.Addresses) < sampleSize {
		s.Addresses = append(s.Addresses, address)
	} else if i := rand.IntN(s.seen); i < sampleSize {
		s.Addresses[i] = address
	}
}

// MailGroup is a slot's mail to one domain, or to all.
type MailGroup struct {
	Mails    int
	Suspects []Suspect
	// Accepted has addresses that the relay has taken mail for lately, and Untried those that still wait.
	// Neither has a suspect, or an address that has opted out.
	Accepted, Untried Sample
	// Worked reports that the relay has taken mail for any address lately, suspects included.
	Worked bool
}

// BounceEvidence is what the ledger knows about a slot's suspects.
type BounceEvidence struct {
	All MailGroup
	// Domains has only those with a suspect.
	Domains map[string]*MailGroup
	// LastSent is when the slot last recorded an accepted mail, or zero.
	LastSent time.Time
}

// BounceEvidence reads a slot's suspects, and draws other addresses to compare them with.
func (s *Store) BounceEvidence(ctx context.Context, slot *scout.Slot) (*BounceEvidence, error) {
	e := &BounceEvidence{Domains: map[string]*MailGroup{}}
	err := s.db.SelectContext(ctx, &e.All.Suspects, `SELECT candidate, address, cause, changed_at FROM deliveries
		WHERE slot_id = ? AND state = 'pending' AND bounce = 'suspected'`, slot.ID)
	if err != nil || len(e.All.Suspects) == 0 {
		return e, err
	}
	suspected := map[string]bool{}
	for _, suspect := range e.All.Suspects {
		domain := scout.Domain(suspect.Address)
		if e.Domains[domain] == nil {
			e.Domains[domain] = new(MailGroup)
		}
		e.Domains[domain].Suspects = append(e.Domains[domain].Suspects, suspect)
		suspected[suspect.Address] = true
	}
	others, err := sqldb.Select[int64](ctx, s.db,
		`SELECT id FROM slots WHERE id <> ? AND reached > 0 ORDER BY id DESC LIMIT ?`, slot.ID, sampledSlots)
	if err != nil {
		return nil, err
	}
	err = sqldb.Each(ctx, s.db, func(row evidenceRow) {
		row.Barred = row.Barred || suspected[row.Address]
		e.add(row)
	}, `SELECT slot_id = ? AS own, address, state, changed_at,
			bounce <> '' OR EXISTS (SELECT 1 FROM optouts o
				WHERE o.address = d.address AND o.until_revision = ?) AS barred
		FROM deliveries d WHERE slot_id IN (?) AND state <> 'suppressed' AND address LIKE '%@%'`,
		slot.ID, sqldb.StillCurrent, append(others, slot.ID))
	return e, err
}

type evidenceRow struct {
	Own     bool                `db:"own"`
	Address string              `db:"address"`
	State   scout.DeliveryState `db:"state"`
	At      time.Time           `db:"changed_at"`
	Barred  bool                `db:"barred"`
}

func (e *BounceEvidence) add(row evidenceRow) {
	if row.Own && row.State == scout.Sent && row.At.After(e.LastSent) {
		e.LastSent = row.At
	}
	for _, group := range []*MailGroup{&e.All, e.Domains[scout.Domain(row.Address)]} {
		if group == nil {
			continue
		}
		if row.Own {
			group.Mails++
		}
		group.Worked = group.Worked || row.State == scout.Sent
		switch {
		case row.Barred:
		case row.State == scout.Sent:
			group.Accepted.add(row.Address)
		case row.Own && visible(row.State) == scout.Pending:
			group.Untried.add(row.Address)
		}
	}
}

// HasMailInFlight reports whether any sender holds a claim on a slot's mail.
func (s *Store) HasMailInFlight(ctx context.Context, slot *scout.Slot) (inFlight bool, err error) {
	err = s.db.GetContext(ctx, &inFlight,
		`SELECT EXISTS (SELECT 1 FROM deliveries FORCE INDEX (by_state) WHERE slot_id = ? AND state = 'claimed')`,
		slot.ID)
	return inFlight, err
}

// RetrySuspects makes suspects due again, and records how far a second refusal of each is to be believed.
func (s *Store) RetrySuspects(ctx context.Context, key scout.SlotKey, candidates []scout.CandidateNum,
	bounce scout.BounceCheck) error {
	for page := range slices.Chunk(candidates, sqldb.PageRows) {
		if err := s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
			return sqldb.ExecIn(ctx, tx, `UPDATE deliveries FORCE INDEX (PRIMARY) SET bounce = ?
				WHERE slot_id = ? AND candidate IN (?) AND state = 'pending' AND bounce = 'suspected'`,
				bounce, slot.ID, page)
		}); err != nil {
			return err
		}
	}
	return nil
}

// forgetBounces drops what the relay has said of a slot's pending mail, since it may have been broken then.
func forgetBounces(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) error {
	return sqldb.ExecIn(ctx, tx,
		`UPDATE deliveries SET bounce = '' WHERE slot_id = ? AND state = 'pending' AND bounce <> ''`, slot.ID)
}
