package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
)

func (a *app) shadowCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "shadow",
		Short: "Run matches and slots as a trial that sends nothing",
		Long: "In shadow mode every match and slot, scheduled ones too, works on a ledger of the trial's own. `status` lists\n" +
			"its slots, `export shadow` what they would have sent, and `compare` how that differs from another batch.",
		Example: "  scoutmail shadow start\n  scoutmail mail --slot morning\n  scoutmail shadow stop",
	}
	command.AddCommand(a.shadowSwitch("start", "Send nothing from now on, and keep a shadow ledger", true),
		a.shadowSwitch("stop", "Discard the shadow ledger; later slots are real", false))
	return command
}

func (a *app) shadowSwitch(name, short string, on bool) *cobra.Command {
	return a.order("shadow", name, short, "", cobra.NoArgs, func(ctx context.Context, db *store.Store, by audit.Staff, _ []string) error {
		return db.Ledger.SetShadow(ctx, by, on)
	})
}

func (a *app) shadowSlot(ctx context.Context, s *starter.Starter, trial int64, key scout.SlotKey, from scout.RunID) error {
	meter := a.newMeter()
	slot, err := s.Shadow(ctx, trial, key, from, meter.show)
	meter.clear()
	if err != nil {
		return detached(ctx, err, "shadow slot", "scoutmail mail "+slotArguments(key), "scoutmail match --cancel")
	}
	fmt.Fprintf(a.stdout, "Shadow mode: slot %s would have sent %s mails. Nothing was sent.\n", key, commas(slot.Mails))
	if slot.Note.Given() {
		fmt.Fprintf(a.stdout, "A real slot would have been stopped: %s.\n", slot.Note)
	}
	return nil
}

func exportShadow(ctx context.Context, db *store.Store, out *sheet) error {
	slots, err := db.Ledger.ShadowSlots(ctx)
	if err != nil {
		return err
	}
	candidates, err := db.Records.CandidateIDs(ctx)
	if err != nil {
		return err
	}
	jobs, err := db.Records.JobIDs(ctx)
	if err != nil {
		return err
	}
	if err := out.row("date", "slot", "candidate_id", "job_id"); err != nil {
		return err
	}
	for _, slot := range slots {
		packed, err := db.Ledger.ShadowPairs(ctx, slot.SlotKey)
		if err != nil {
			return err
		}
		var pairs []scout.Pair
		for job, members := range packed.Jobs() {
			for candidate := range members.All() {
				pairs = append(pairs, scout.Pair{Job: job, Candidate: candidate})
			}
		}
		slices.SortFunc(pairs, func(a, b scout.Pair) int {
			return cmp.Or(strings.Compare(candidates[a.Candidate], candidates[b.Candidate]), strings.Compare(jobs[a.Job], jobs[b.Job]))
		})
		for _, pair := range pairs {
			if err := out.row(slot.Date.String(), slot.Name, candidates[pair.Candidate], jobs[pair.Job]); err != nil {
				return err
			}
		}
	}
	return nil
}
