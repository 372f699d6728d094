package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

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
			return cmp.Or(
				strings.Compare(candidates[a.Candidate], candidates[b.Candidate]),
				strings.Compare(jobs[a.Job], jobs[b.Job]),
			)
		})
		for _, pair := range pairs {
			if err := out.row(slot.Date.String(), slot.Name, candidates[pair.Candidate], jobs[pair.Job]); err != nil {
				return err
			}
		}
	}
	return nil
}
