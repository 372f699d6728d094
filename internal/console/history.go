package console

// shownRuns is how many runs, and how many slots, the history lists.
const shownRuns = 30

type historyView struct {
	Runs  []*runCard
	Slots []*slotCard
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
	slots, err := c.Store.Ledger.RecentSlots(v.Context(), shownRuns)
	if err != nil {
		return nil, err
	}
	view.Slots, err = c.slotCards(v, slots)
	return &page{template: "history", Tab: "history", Title: v.t("nav.history"), Body: view}, err
}
