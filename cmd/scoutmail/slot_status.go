package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// shownReasons is how many of a slot's commonest reasons status gives.
const shownReasons = 10

type slotStatus struct {
	*scout.Slot
	// Status is the state, or paused or held.
	Status string `json:"status"`
	scout.Tally
	Reasons []store.ReasonCount `json:"reasons,omitempty"`
}

func slotStatuses(ctx context.Context, db *store.Store, limit int) ([]slotStatus, error) {
	slots, err := db.RecentSlots(ctx, limit)
	if err != nil {
		return nil, err
	}
	statuses := make([]slotStatus, len(slots))
	for i, slot := range slots {
		s := slotStatus{Slot: slot, Status: slot.Status()}
		if s.Tally, err = db.Tally(ctx, slot); err != nil {
			return nil, err
		}
		if s.Reasons, err = db.Reasons(ctx, slot, shownReasons); err != nil {
			return nil, err
		}
		statuses[i] = s
	}
	return statuses, nil
}

func (a *app) printSlots(slots []slotStatus) error {
	if len(slots) == 0 {
		fmt.Fprintln(a.stdout, "\nNo slot has been started yet.")
		return nil
	}
	table := newTable(a.stdout)
	fmt.Fprintln(table, "\nDATE\tSLOT\tSTATE\tPLANNED\tPENDING\tSENT\tSUPPRESSED\tFAILED\tEXPIRED\tUNKNOWN")
	for _, s := range slots {
		fmt.Fprintf(table, "%s\t%s\t%s", s.Date, s.Name, s.Status)
		for _, count := range []int{s.Planned, s.Pending, s.Sent, s.Suppressed, s.Failed, s.Expired, s.Unknown} {
			fmt.Fprint(table, "\t", commas(count))
		}
		fmt.Fprintln(table)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, s := range slots {
		if s.Reason == "" && len(s.Reasons) == 0 {
			continue
		}
		fmt.Fprintf(a.stdout, "\n%s\n", s.SlotKey)
		if s.Reason != "" {
			fmt.Fprintf(a.stdout, "  %s: %s\n", s.Status, s.Reason)
		}
		if s.Brake != "" {
			fmt.Fprintf(a.stdout, "  to go on: %s\n", s.Remedy())
		}
		for _, r := range s.Reasons {
			fmt.Fprintf(a.stdout, "  %s %s: %s\n", commas(r.Mails), r.State, r.Reason)
		}
	}
	return nil
}

func (a *app) exportDeliveriesCommand() *cobra.Command {
	var date, name string
	command := a.csvExport("deliveries", "Each job of each planned mail, and the mail's state", func(ctx context.Context, db *store.Store, out *sheet) error {
		if _, err := scout.ParseDate(date); date != "" && err != nil {
			return usageError("--date: %v", err)
		}
		slots, err := db.PlannedSlots(ctx)
		if err != nil {
			return err
		}
		if err := out.row("date", "slot", "candidate_id", "job_id", "state"); err != nil {
			return err
		}
		for _, slot := range slots {
			if (date == "" || date == slot.Date.String()) && (name == "" || name == slot.Name) {
				if err := exportSlot(ctx, db, slot, out); err != nil {
					return err
				}
			}
		}
		return nil
	})
	command.Flags().StringVar(&date, "date", "", "only this date's slots")
	command.Flags().StringVar(&name, "slot", "", "only slots of this name")
	return command
}

func exportSlot(ctx context.Context, db *store.Store, slot *scout.Slot, out *sheet) error {
	mails, err := db.Deliveries(ctx, slot)
	if err != nil {
		return err
	}
	date := slot.Date.String()
	for _, mail := range mails {
		for _, job := range mail.JobIDs {
			if err := out.row(date, slot.Name, mail.CandidateID, job, string(mail.State)); err != nil {
				return err
			}
		}
	}
	return nil
}
