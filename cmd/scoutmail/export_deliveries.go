package main

import (
	"context"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

func (a *app) exportDeliveriesCommand() *cobra.Command {
	var date, name string
	write := func(ctx context.Context, db *store.Store, out *sheet) error {
		if _, err := scout.ParseDate(date); date != "" && err != nil {
			return usageError("--date: %v", err)
		}
		slots, err := db.Ledger.PlannedSlots(ctx)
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
	}
	command := a.storeExport("deliveries", "Each job of each planned mail, and the mail's state", write)
	command.Flags().StringVar(&date, "date", "", "only this date's slots")
	command.Flags().StringVar(&name, "slot", "", "only slots of this name")
	return command
}

func exportSlot(ctx context.Context, db *store.Store, slot *scout.Slot, out *sheet) error {
	mails, err := db.Ledger.Deliveries(ctx, slot)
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
