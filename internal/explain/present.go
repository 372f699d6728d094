package explain

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// present is what has come between some pairs and their mail since the match.
type present struct {
	ledger.Allowance
	minScore  scout.Score
	companies scout.CompanyTree
	boxes     map[string]*scout.Mailbox
	// coolingDate is the day on which a plan wants cooldowns to be over: the run's, unless that is still to come.
	coolingDate scout.Date
	// cooled holds the pairs that history imported after the match has put in cooldown.
	cooled map[scout.Pair]bool
}

// present counts imported history up to a revision.
func (e *Explainer) present(ctx context.Context, run *scout.Run, revision int64, addresses []string, pairs []scout.Pair) (p *present, err error) {
	p = &present{minScore: e.minScore, boxes: make(map[string]*scout.Mailbox, len(addresses))}
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	if p.coolingDate = run.Date; run.Shadow == 0 {
		p.coolingDate = min(run.Date, scout.DateOf(time.Now(), zone))
	}
	var only []scout.JobNum
	if len(pairs) == 1 {
		only = append(only, pairs[0].Job)
	}
	if p.Allowance, err = e.store.SeenBy(run).Ledger.Allowance(ctx, run.Date, revision, only...); err != nil {
		return nil, err
	}
	if p.companies, err = e.store.Companies.CompanyParents(ctx, revision); err != nil {
		return nil, err
	}
	for page := range slices.Chunk(addresses, comparePage) {
		boxes, err := e.store.Ledger.Mailboxes(ctx, p.Rollout, page)
		if err != nil {
			return nil, err
		}
		maps.Copy(p.boxes, boxes)
	}
	p.cooled, err = e.store.Ledger.CooledByImports(ctx, run, p.coolingDate, revision, pairs)
	return p, err
}

// mailsTo returns the mails to a candidate's address, newest first. A shadow run's include the trial's.
func (e *Explainer) mailsTo(ctx context.Context, run *scout.Run, c *scout.CandidateVersion, box *scout.Mailbox) ([]ledger.SlotMail, error) {
	mails, err := e.store.Ledger.MailsTo(ctx, c.Num, scout.Address(c.Email))
	if err != nil || run.Shadow == 0 {
		return mails, err
	}
	slots, err := e.store.Ledger.ShadowSlots(ctx)
	for _, slot := range slots {
		if err == nil && slot.Date > run.Date-scout.Date(max(1, run.Settings.Cooldowns.PairDays, run.Settings.Cooldowns.EmployerDays)) {
			var found []ledger.SlotMail
			found, err = e.store.Ledger.ShadowMails(ctx, slot, func(num scout.CandidateNum) bool { return num == c.Num || slices.Contains(box.Members, num) })
			mails = append(found, mails...)
		}
	}
	return mails, err
}
