package main

import (
	"context"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
)

// shownReasons is how many of a slot's commonest reasons status gives.
const shownReasons = 10

type slotStatus struct {
	*scout.Slot
	// Status is the state, or paused or held.
	Status string `json:"status"`
	scout.Tally
	Reasons []ledger.ReasonCount `json:"reasons,omitempty"`
}

func slotStatuses(ctx context.Context, db *store.Store, limit int) ([]slotStatus, error) {
	slots, err := db.Ledger.RecentSlots(ctx, limit)
	if err != nil {
		return nil, err
	}
	statuses := make([]slotStatus, len(slots))
	for i, slot := range slots {
		s := slotStatus{Slot: slot, Status: slot.Status()}
		if s.Tally, err = db.Ledger.Tally(ctx, slot); err != nil {
			return nil, err
		}
		if s.Reasons, err = db.Ledger.Reasons(ctx, slot, shownReasons); err != nil {
			return nil, err
		}
		statuses[i] = s
	}
	return statuses, nil
}

func (a *app) printSlots(slots []slotStatus) error {
	if len(slots) == 0 {
		fmt.Fprintln(a.stdout, "No slot has been started yet.")
		return nil
	}
	rows := [][]string{{
		"DATE", "SLOT", "STATE", "PLANNED", "PENDING", "SENT", "SUPPRESSED", "FAILED", "EXPIRED", "UNKNOWN", "BOUNCED",
		"NOT DUE",
	}}
	for _, s := range slots {
		rows = append(rows, []string{
			s.Date.String(), s.Name, s.Status,
			commas(s.Planned), commas(s.Pending), commas(s.Sent), commas(s.Suppressed),
			commas(s.Failed), commas(s.Expired), commas(s.Unknown), commas(s.Bounced), commas(s.NotDue),
		})
	}
	if err := printTable(a.stdout, rows); err != nil {
		return err
	}
	for _, s := range slots {
		if !s.Reason.Given() && len(s.Reasons) == 0 {
			continue
		}
		fmt.Fprintf(a.stdout, "\n%s\n", s.SlotKey)
		if s.Reason.Given() {
			fmt.Fprintf(a.stdout, "  %s: %s\n", s.Status, oneLine(s.Reason.String()))
		}
		if s.Brake != "" {
			fmt.Fprintf(a.stdout, "  to go on: %s\n", s.Remedy())
		}
		for _, r := range s.Reasons {
			fmt.Fprintf(a.stdout, "  %s %s: %s\n", commas(r.Mails), r.State, oneLine(r.Reason.String()))
		}
	}
	return nil
}
