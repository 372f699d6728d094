package console

import (
	"slices"

	"scoutmail/internal/scout"
)

// shownRuns is how many runs, and how many slots, the history lists.
const shownRuns = 30

type historyView struct {
	Runs  []*runCard
	Slots []*slotCard
	// Shadows are the slots of the shadow trial under way, newest first.
	Shadows []*scout.ShadowSlot
}

func (c *Console) history(v *visit) (*page, error) {
	runs, err := c.Store.Runs.RecentRuns(v.Context(), shownRuns)
	if err != nil {
		return nil, err
	}
	var view historyView
	for _, run := range runs {
		view.Runs = append(view.Runs, &runCard{Run: run})
	}
	shadows, err := c.Store.Ledger.ShadowSlots(v.Context())
	if err != nil {
		return nil, err
	}
	slices.Reverse(shadows)
	view.Shadows = shadows[:min(len(shadows), shownRuns)]
	slots, err := c.Store.Ledger.RecentSlots(v.Context(), shownRuns)
	if err != nil {
		return nil, err
	}
	view.Slots, err = c.slotCards(v, slots)
	return &page{template: "history", Tab: "history", Title: v.t("nav.history"), Body: view}, err
}
