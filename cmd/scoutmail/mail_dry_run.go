package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
	"scoutmail/starter"
)

func (a *app) dryRun(ctx context.Context, s *starter.Starter, key scout.SlotKey) error {
	out := a.newSheet()
	if err := out.row("date", "slot", "candidate_id", "job_id", "score"); err != nil {
		return err
	}
	slot, err := s.Store.Ledger.Slot(ctx, key)
	var mails int
	switch {
	case err != nil && !errors.Is(err, sqldb.ErrNotFound):
	case slot != nil && (slot.Run != 0 || slot.State == scout.SlotCancelled):
		mails, err = pendingRows(ctx, s.Store, slot, out)
	default:
		mails, err = a.plannedRows(ctx, s, key, out)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Slot %s would send %s mails. Nothing was sent.\n", key, commas(mails))
	return out.flush()
}

// pendingRows writes what is left of a slot that has its plan.
func pendingRows(ctx context.Context, db *store.Store, slot *scout.Slot, out *sheet) (mails int, err error) {
	deliveries, err := db.Ledger.Deliveries(ctx, slot)
	if err != nil {
		return 0, err
	}
	for _, mail := range deliveries {
		if mail.State != scout.Pending {
			continue
		}
		mails++
		for i, job := range mail.Jobs {
			err := out.row(slot.Date.String(), slot.Name, mail.CandidateID, mail.JobIDs[i], job.Score.String())
			if err != nil {
				return 0, err
			}
		}
	}
	return mails, nil
}

// plannedRows plans a slot, after the day's match, and writes the plan without saving it.
func (a *app) plannedRows(
	ctx context.Context, s *starter.Starter, key scout.SlotKey, out *sheet,
) (mails int, err error) {
	run, err := a.runToPlanFrom(ctx, s, key.Date)
	if err != nil {
		return 0, err
	}
	planner := a.planner(s.Store)
	plan, err := planner.Plan(ctx, run, key.Date)
	if err != nil {
		return 0, err
	}
	printNotDue(a.stderr, plan.NotDue)
	if plan.Hold.Given() {
		fmt.Fprintf(a.stderr, "The slot would be held: %s.\n", plan.Hold)
	}
	ids, err := s.Store.Records.JobIDs(ctx)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(plan.Mails, func(a, b *scout.PlannedMail) int {
		return strings.Compare(a.CandidateID, b.CandidateID)
	})
	for _, mail := range plan.Mails {
		if mail.Barred.Given() {
			continue
		}
		mails++
		for _, job := range mail.Jobs {
			err := out.row(key.Date.String(), key.Name, mail.CandidateID, ids[job.Job], job.Score.String())
			if err != nil {
				return 0, err
			}
		}
	}
	return mails, nil
}
