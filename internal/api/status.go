package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"scoutmail/internal/scout"
)

// Runs are the matches, newest first.
type Runs struct {
	Runs []RunStatus `json:"runs"`
	More
}

// RunStatus is where one match stands.
type RunStatus struct {
	ID            scout.RunID    `json:"id"`
	Date          scout.Date     `json:"date"`
	State         scout.RunState `json:"state" doc:"running, published, failed or cancelled."`
	Failure       string         `json:"failure,omitempty"`
	Trial         bool           `json:"trial" doc:"It belongs to a shadow trial."`
	FrozenAt      time.Time      `json:"frozen_at" doc:"Records that changed later are not in it."`
	EndedAt       time.Time      `json:"ended_at,omitzero"`
	Candidates    int            `json:"candidates"`
	Jobs          int            `json:"jobs"`
	EligiblePairs int64          `json:"eligible_pairs"`
	DeadJobs      int            `json:"dead_jobs"`
}

// Slots are the rounds of mail, newest first.
type Slots struct {
	Slots []SlotStatus `json:"slots"`
	More
}

// SlotStatus is where one slot stands, and how many of its mails are in each state.
type SlotStatus struct {
	*scout.Slot
	Status string `json:"status" doc:"The state, or paused or held."`
	scout.Tally
}

func (a *API) addStatus() {
	add(a, scout.Viewer, huma.Operation{
		OperationID: "runs", Method: http.MethodGet, Path: "/runs",
		Summary: "List the matches", Description: "Newest first.",
	}, a.runs)
	add(a, scout.Viewer, huma.Operation{
		OperationID: "slots", Method: http.MethodGet, Path: "/slots",
		Summary: "List the slots, with counts of their mail", Description: "Newest first.",
	}, a.slots)
}

func (a *API) runs(ctx context.Context, in *Paging) (*Runs, error) {
	list := new(Runs)
	runs, err := a.Store.Runs.RecentRuns(ctx, in.needed())
	runs, list.More = pageOf(*in, runs)
	for _, r := range runs {
		r.Failure = errorFor(ctx, r.Failure)
		list.Runs = append(list.Runs, RunStatus{
			ID: r.ID, Date: r.Date, State: r.State, Failure: r.Failure, Trial: r.Shadow != 0,
			FrozenAt: r.FrozenAt, EndedAt: r.EndedAt,
			Candidates: r.Candidates, Jobs: r.Jobs, EligiblePairs: r.Pairs, DeadJobs: r.DeadJobs,
		})
	}
	return list, err
}

func (a *API) slots(ctx context.Context, in *Paging) (*Slots, error) {
	slots, err := a.Store.Ledger.RecentSlots(ctx, in.needed())
	if err != nil {
		return nil, err
	}
	list := new(Slots)
	slots, list.More = pageOf(*in, slots)
	for _, slot := range slots {
		tally, err := a.Store.Ledger.Tally(ctx, slot)
		if err != nil {
			return nil, err
		}
		if !callerOf(ctx).Role.Allows(scout.Support) {
			slot.Reason, slot.Hold = slot.Reason.WithoutQuotes(toldToSupport), slot.Hold.WithoutQuotes(toldToSupport)
		}
		list.Slots = append(list.Slots, SlotStatus{slot, slot.Status(), tally})
	}
	return list, nil
}
