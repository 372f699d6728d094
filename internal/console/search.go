package console

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
)

// shownMatches is the most results of each kind of search.
const shownMatches = 20

type searchView struct {
	Jobs       []records.Label
	Candidates []foundCandidate
}

type foundCandidate struct {
	records.Label
	// ByEarlierAddress reports that the text is an address which they no longer have.
	ByEarlierAddress bool
}

// search goes by the start of an id or an address, which an index can answer, by an earlier address or by a Message-ID.
func (c *Console) search(v *visit) (p *page, err error) {
	ctx, text := v.Context(), strings.Trim(strings.TrimSpace(v.Form.Get("q")), "<>")
	if path, err := c.mailPath(ctx, text); path != "" || err != nil {
		return &page{redirect: path}, err
	}
	var view searchView
	if view.Jobs, err = c.Store.Records.FindJobs(ctx, text, shownMatches); err == nil {
		view.Candidates, err = c.findCandidates(ctx, text)
	}
	return &page{template: "search", Title: v.t("search.title"), Body: view}, err
}

// mailPath returns the page that shows the mail with a Message-ID, or "" if there is none to show.
func (c *Console) mailPath(ctx context.Context, messageID string) (string, error) {
	mail, err := present(c.Store.Ledger.DeliveryOf(ctx, messageID))
	if mail == nil {
		return "", err
	}
	labels, err := c.labelsOf(ctx, []scout.CandidateNum{mail.Candidate})
	if len(labels) == 0 {
		return "", err
	}
	return candidatePath(mail.CandidateID) + "&mail=" + url.QueryEscape(mail.Slot.String()) + "#preview", err
}

func (c *Console) findCandidates(ctx context.Context, text string) ([]foundCandidate, error) {
	matches, err := c.Store.Records.FindCandidates(ctx, text, shownMatches)
	if err != nil {
		return nil, err
	}
	var nums []scout.CandidateNum
	for _, label := range matches {
		nums = append(nums, label.Num)
	}
	if address := scout.Address(text); scout.CheckEmail(address) == nil {
		if nums, err = c.addEarlierOwners(ctx, nums, address); err != nil {
			return nil, err
		}
	}
	labels, err := c.labelsOf(ctx, nums)
	var found []foundCandidate
	for i, num := range nums {
		if label, shown := labels[num]; shown {
			found = append(found, foundCandidate{label, i >= len(matches)})
		}
	}
	return found, err
}

// addEarlierOwners adds those who had mail at an address. Only if there is still nobody does it read every version of
// the records, which is slow.
func (c *Console) addEarlierOwners(
	ctx context.Context, nums []scout.CandidateNum, address string,
) ([]scout.CandidateNum, error) {
	mails, err := c.Store.Ledger.MailsFor(ctx, 0, address)
	for _, mail := range mails {
		if !slices.Contains(nums, mail.Candidate) {
			nums = append(nums, mail.Candidate)
		}
	}
	if err != nil || len(nums) > 0 {
		return nums, err
	}
	return c.Store.Records.EverAt(ctx, address, shownMatches)
}
