package console

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// shownMatches is how many results of each kind make a page.
const shownMatches = 20

// searchKind is what a search can find.
type searchKind string

const (
	searchCandidates searchKind = "candidates"
	searchJobs       searchKind = "jobs"
	searchCompanies  searchKind = "companies"
)

type searchView struct {
	// Only is set on the later pages, which go on with one kind.
	Only     searchKind
	Sections []searchSection
}

// searchSection is a page of the results of one kind.
type searchSection struct {
	Kind searchKind
	Hits []searchHit
	// Next is the key after which the next page starts, or "" on the last one.
	Next string
}

type searchHit struct {
	Path, Title, ID, Detail string
	// ByEarlierAddress reports that the text is an address which the candidate no longer has.
	ByEarlierAddress bool
}

type searcher func(ctx context.Context, text, after string) (searchSection, error)

func (c *Console) search(v *visit) (*page, error) {
	ctx, text := v.Context(), strings.Trim(strings.TrimSpace(v.Form.Get("q")), "<>")
	view := searchView{Only: searchKind(v.Form.Get("in"))}
	searchers := map[searchKind]searcher{searchJobs: c.findJobs, searchCompanies: c.findCompanies}
	if v.seesPeople() {
		if path, err := c.mailPath(ctx, text); path != "" || err != nil {
			return &page{redirect: path}, err
		}
		searchers[searchCandidates] = c.findCandidates
	}
	for _, kind := range []searchKind{searchCandidates, searchJobs, searchCompanies} {
		if searchers[kind] == nil || view.Only != "" && view.Only != kind {
			continue
		}
		section, err := searchers[kind](ctx, text, v.Form.Get("after"))
		if err == nil && kind == searchCandidates && len(section.Hits) > 0 {
			err = c.recordListLook(v, "search")
		}
		if err != nil {
			return nil, err
		}
		section.Kind = kind
		view.Sections = append(view.Sections, section)
	}
	if len(view.Sections) == 0 {
		return nil, sqldb.ErrNotFound
	}
	// What was found comes first, so that a phone shows it without scrolling.
	slices.SortStableFunc(view.Sections, func(a, b searchSection) int {
		return min(len(b.Hits), 1) - min(len(a.Hits), 1)
	})
	return &page{template: "search", Title: v.t("search.title"), Body: view}, nil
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

// recordSearch takes a key that is no number for the start.
func recordSearch(text, after string) records.Search {
	num, _ := strconv.ParseUint(after, 10, 32)
	return records.Search{Text: text, After: uint32(num), Limit: shownMatches}
}

func sectionBefore(next uint32) searchSection {
	if next == 0 {
		return searchSection{}
	}
	return searchSection{Next: fmt.Sprint(next)}
}

func (c *Console) findJobs(ctx context.Context, text, after string) (searchSection, error) {
	found, err := c.Store.Records.FindJobs(ctx, recordSearch(text, after))
	section := sectionBefore(found.Next)
	for _, job := range found.Labels {
		path := "/job?id=" + url.QueryEscape(job.ID)
		section.Hits = append(section.Hits, searchHit{Path: path, Title: job.Title, ID: job.ID, Detail: job.Name})
	}
	return section, err
}

func (c *Console) findCompanies(ctx context.Context, text, after string) (section searchSection, err error) {
	ids, err := c.Store.Companies.Find(ctx, text)
	if err != nil {
		return section, err
	}
	var exact, rest []string
	for _, id := range ids {
		switch isExact := scout.Fold(id) == scout.Fold(text); {
		case isExact && after == "":
			exact = append(exact, id)
		case !isExact && id > after:
			rest = append(rest, id)
		}
	}
	if len(rest) > shownMatches {
		rest, section.Next = rest[:shownMatches], rest[shownMatches-1]
	}
	ids = slices.Concat(exact, rest)
	summaries, err := c.Store.Companies.Summaries(ctx, ids)
	for _, id := range ids {
		path := "/company?id=" + url.QueryEscape(id)
		section.Hits = append(section.Hits, searchHit{Path: path, Title: summaries[id].Name, ID: id})
	}
	return section, err
}

func (c *Console) findCandidates(ctx context.Context, text, after string) (searchSection, error) {
	found, err := c.Store.Records.FindCandidates(ctx, recordSearch(text, after))
	if err != nil {
		return searchSection{}, err
	}
	var nums []scout.CandidateNum
	for _, label := range found.Labels {
		nums = append(nums, label.Num)
	}
	if address := scout.Fold(text); after == "" && scout.CheckEmail(address) == nil {
		if nums, err = c.addEarlierOwners(ctx, nums, address); err != nil {
			return searchSection{}, err
		}
	}
	labels, err := c.labelsOf(ctx, nums)
	section := sectionBefore(found.Next)
	for i, num := range nums {
		if label, shown := labels[num]; shown {
			section.Hits = append(section.Hits, searchHit{
				Path: candidatePath(label.ID), Title: label.Name, ID: label.ID, Detail: label.Address,
				ByEarlierAddress: i >= len(found.Labels),
			})
		}
	}
	return section, err
}

// addEarlierOwners adds those who have an address in a stored version, or had mail there.
func (c *Console) addEarlierOwners(
	ctx context.Context, nums []scout.CandidateNum, address string,
) ([]scout.CandidateNum, error) {
	owners, err := c.Store.Records.EverAt(ctx, address, shownMatches)
	if err != nil {
		return nil, err
	}
	mails, err := c.Store.Ledger.MailsFor(ctx, 0, address)
	for _, mail := range mails {
		owners = append(owners, mail.Candidate)
	}
	for _, num := range owners {
		if !slices.Contains(nums, num) {
			nums = append(nums, num)
		}
	}
	return nums, err
}
