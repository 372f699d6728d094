package console

import (
	"cmp"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/runs"
)

type problemsView struct {
	// Run is the one whose dead jobs are listed.
	Run    *scout.Run
	Dead   []runs.DeadLetter
	Unsent []unsent
	// Stopped holds the ids of employers.
	Stopped []string
	// Holds are the latest of Held.
	Holds    []scout.Hold
	Held     int
	Days     int
	Counting bool
}

// unsent is a slot's mail in one of the states that can be redriven.
type unsent struct {
	Slot scout.SlotKey
	stateCount
	// Reasons are the commonest, and Others counts the mail that they leave out.
	Reasons []ledger.ReasonCount
	Others  int
}

// reasonsOfUnsent is the most reasons that are given for one slot and state.
const reasonsOfUnsent = 3

func (c *Console) problems(v *visit) (p *page, err error) {
	ctx, view := v.Context(), &problemsView{Days: recentDays}
	if view.Run, err = present(c.Store.Runs.LastVerdict(ctx)); view.Run != nil {
		view.Dead, err = c.deadLetters(v, view.Run)
	}
	if err != nil {
		return nil, err
	}
	rollout, err := c.Store.Rollout.Rollout(ctx)
	if err != nil {
		return nil, err
	}
	view.Stopped = stoppedEmployers(rollout)
	if view.Holds, view.Held, err = c.Store.Consent.Holds(ctx, pageSize); err != nil {
		return nil, err
	}
	if view.Held > 0 && v.seesPeople() {
		if view.Holds, err = c.shownHolds(v, view.Holds); err != nil {
			return nil, err
		}
	}
	slots, err := c.Store.Ledger.SlotsSince(ctx, scout.DateOf(v.now, c.zone)-recentDays+1)
	if err != nil {
		return nil, err
	}
	cards, err := c.slotCards(v, slots)
	if err != nil {
		return nil, err
	}
	for _, card := range slices.Backward(cards) {
		if *card.problems() == (scout.Tally{}) {
			continue
		}
		detail, err := c.detail(v.countCtx, card.Slot)
		if err != nil {
			return nil, err
		}
		v.counting = v.counting || detail == nil
		view.Unsent = append(view.Unsent, unsentOf(card, cmp.Or(detail, new(slotDetail)).reasons)...)
	}
	view.Counting = v.counting
	return &page{template: "problems", Tab: "problems", Title: v.t("nav.problems"), Body: view}, nil
}

// shownHolds leaves out the forgotten, and records the look at the others.
func (c *Console) shownHolds(v *visit, holds []scout.Hold) ([]scout.Hold, error) {
	people, err := listedPeople(v.Context(), c.Store, holds, func(h scout.Hold) scout.Subject { return h.Subject })
	if err != nil {
		return nil, err
	}
	var shown []scout.Hold
	for i, hold := range holds {
		if !people[i].forgotten {
			shown = append(shown, hold)
		}
	}
	return shown, c.recordListLook(v, "holds")
}

// unsentOf returns a slot's problems by state. reasons are those of all its mail, the commonest first.
func unsentOf(card *slotCard, reasons []ledger.ReasonCount) (rows []unsent) {
	for _, count := range countsOf(card.problems()) {
		if count.Mails == 0 {
			continue
		}
		row := unsent{Slot: card.SlotKey, stateCount: count, Others: count.Mails}
		for _, why := range reasons {
			if why.State == count.State && len(row.Reasons) < reasonsOfUnsent {
				row.Reasons, row.Others = append(row.Reasons, why), row.Others-why.Mails
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (c *Console) deadLetters(v *visit, run *scout.Run) ([]runs.DeadLetter, error) {
	dead, err := c.Store.Runs.DeadLetters(v.Context(), run.ID)
	return dead[:min(len(dead), pageSize)], err
}
