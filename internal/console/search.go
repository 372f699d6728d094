package console

import (
	"strings"

	"scoutmail/internal/store/records"
)

type searchView struct {
	Jobs, Candidates []records.Label
}

// search goes by the start of an id or an address, which an index can answer, or by a Message-ID.
func (c *Console) search(v *visit) (*page, error) {
	const shown = 20
	ctx, text := v.Context(), strings.Trim(strings.TrimSpace(v.Form.Get("q")), "<>")
	who, err := present(pointerTo(c.Store.Ledger.RecipientOf(ctx, text)))
	if err != nil {
		return nil, err
	}
	if who != nil {
		return &page{redirect: candidatePath(who.CandidateID)}, nil
	}
	var view searchView
	if view.Jobs, err = c.Store.Records.FindJobs(ctx, text, shown); err == nil {
		view.Candidates, err = c.Store.Records.FindCandidates(ctx, text, shown)
	}
	return &page{template: "search", Title: v.t("search.title"), Body: view}, err
}
