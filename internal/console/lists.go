package console

import (
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

const shownAuditEntries = 200

type problemsView struct {
	// Run is the one whose dead jobs are listed.
	Run    *scout.Run
	Dead   []store.DeadLetter
	Unsent []unsent
	// Stopped holds the ids of employers.
	Stopped  []string
	Days     int
	Counting bool
}

// unsent is a slot's mail in one of the states that can be redriven.
type unsent struct {
	Slot scout.SlotKey
	stateCount
}

func (c *Console) problems(v *visit) (p *page, err error) {
	ctx, view := v.Context(), &problemsView{Days: recentDays}
	if view.Run, err = present(c.Store.LastVerdict(ctx)); view.Run != nil {
		view.Dead, err = c.deadLetters(v, view.Run)
	}
	if err != nil {
		return nil, err
	}
	rollout, err := c.Store.Rollout(ctx)
	if err != nil {
		return nil, err
	}
	view.Stopped = stoppedEmployers(rollout)
	slots, err := c.Store.SlotsSince(ctx, scout.DateOf(v.now, c.zone)-recentDays+1)
	if err != nil {
		return nil, err
	}
	cards, err := c.slotCards(v, slots)
	for _, card := range slices.Backward(cards) {
		if card.Tally == nil {
			continue
		}
		for _, count := range card.Counts() {
			if slices.Contains(redrivable, count.State) {
				view.Unsent = append(view.Unsent, unsent{card.SlotKey, count})
			}
		}
	}
	view.Counting = v.counting
	return &page{template: "problems", Tab: "problems", Title: v.t("nav.problems"), Body: view}, err
}

func (c *Console) deadLetters(v *visit, run *scout.Run) ([]store.DeadLetter, error) {
	dead, err := c.Store.DeadLetters(v.Context(), run.ID)
	return dead[:min(len(dead), pageSize)], err
}

func (c *Console) audit(v *visit) (*page, error) {
	entries, err := c.Store.RecentAuditEntries(v.Context(), shownAuditEntries)
	return &page{template: "audit", Tab: "audit", Title: v.t("nav.audit"), Body: entries}, err
}

type searchView struct {
	Jobs, Candidates []store.Label
}

// search goes by the start of an id or an address, which an index can answer, or by a Message-ID.
func (c *Console) search(v *visit) (*page, error) {
	const shown = 20
	ctx, text := v.Context(), strings.Trim(strings.TrimSpace(v.Form.Get("q")), "<>")
	who, err := present(pointerTo(c.Store.RecipientOf(ctx, text)))
	if err != nil {
		return nil, err
	}
	if who != nil {
		return &page{redirect: candidatePath(who.CandidateID)}, nil
	}
	var view searchView
	if view.Jobs, err = c.Store.FindJobs(ctx, text, shown); err == nil {
		view.Candidates, err = c.Store.FindCandidates(ctx, text, shown)
	}
	return &page{template: "search", Title: v.t("search.title"), Body: view}, err
}

func pointerTo[T any](value T, err error) (*T, error) { return &value, err }
