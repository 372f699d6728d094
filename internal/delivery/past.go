package delivery

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
)

// pastMails holds mail history by candidate. A run has applied most of the history already, so this is only the rest.
type pastMails map[scout.CandidateNum][]policy.PastMail

// of returns the past mail of everyone at an address.
func (p pastMails) of(box *scout.Mailbox) []policy.PastMail {
	if len(box.Members) == 1 {
		return slices.Clip(p[box.Members[0]])
	}
	var all []policy.PastMail
	for _, member := range box.Members {
		all = append(all, p[member]...)
	}
	return all
}

// pastQuery says which part of the mail history to read.
type pastQuery struct {
	revision int64
	since    scout.Date
	// unapplied reports a block that has not been applied to the offers. It is read for the wanted candidates, who
	// are everyone if wanted is nil.
	unapplied func(history.Block) bool
	wanted    *roaring.Bitmap
	// sharers get every block but those of exceptSlot, since a run applies only each candidate's own history.
	sharers    *roaring.Bitmap
	exceptSlot int64
}

func (q pastQuery) read(ctx context.Context, from *history.Store) (pastMails, error) {
	blocks, err := from.Blocks(ctx, q.revision, q.since)
	if err != nil {
		return nil, err
	}
	past := pastMails{}
	for _, block := range blocks {
		among := q.sharers
		if q.unapplied(block) {
			among = q.wanted
		}
		if among != nil && among.IsEmpty() || block.Slot != 0 && block.Slot == q.exceptSlot {
			continue
		}
		pairs, err := from.Read(ctx, block)
		if err != nil {
			return nil, err
		}
		past.add(block.Day, pairs, among)
	}
	return past, nil
}

func (p pastMails) add(day scout.Date, pairs scout.PackedPairs, among *roaring.Bitmap) {
	// A block has hundreds of thousands of pairs, and plain words answer several times faster than the bitmap.
	var words []uint64
	if among != nil {
		words = among.ToDense()
	}
	for job, candidates := range pairs.Jobs() {
		for num := range candidates.All() {
			if among == nil || int(num/64) < len(words) && words[num/64]>>(num%64)&1 == 1 {
				p[num] = append(p[num], policy.PastMail{Job: job, Day: day})
			}
		}
	}
}
