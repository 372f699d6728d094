package console

import (
	"slices"
	"strconv"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// pageSize is the most rows of a list.
const pageSize = 50

type stateCount struct {
	State scout.DeliveryState
	Mails int
}

func countsOf(t *scout.Tally) []stateCount {
	return []stateCount{
		{scout.Sent, t.Sent}, {scout.Bounced, t.Bounced}, {scout.Suppressed, t.Suppressed}, {scout.Failed, t.Failed},
		{scout.Unknown, t.Unknown}, {scout.Expired, t.Expired}, {scout.Pending, t.Pending},
	}
}

// slotCard is how a slot stands.
type slotCard struct {
	*scout.Slot
	// Tally is nil while it is being counted.
	Tally    *scout.Tally
	Temporal string
	// Finish is zero unless mail is going out. Deadline is the slot's expiry, or the start of quiet hours before it.
	Finish, Deadline time.Time
	Pace             float64
	// stalled reports that it should be sending, and that a problem keeps it from that.
	stalled bool
}

// Counts leaves out the states that no mail is in.
func (s *slotCard) Counts() []stateCount {
	return slices.DeleteFunc(countsOf(s.Tally), func(c stateCount) bool { return c.Mails == 0 })
}

// problems counts the mail that an operator should look at. What an operator cancelled is not among it.
func (s *slotCard) problems() *scout.Tally {
	if s.Tally == nil {
		return new(scout.Tally)
	}
	ranOut, _ := s.SplitExpired(*s.Tally)
	return &scout.Tally{Failed: s.Tally.Failed, Unknown: s.Tally.Unknown, Expired: ranOut}
}

// sentNothing reports that the slot has finished, and that all the mail that should have gone did not.
func (s *slotCard) sentNothing() bool {
	t := s.problems()
	return s.State == scout.SlotFinished && t.Failed+t.Expired > 0 && s.Tally.Sent+s.Tally.Bounced+t.Unknown == 0
}

// Status is the slot's own, unless that would make trouble look like health.
func (s *slotCard) Status() string {
	switch {
	case s.stalled:
		return "stalled"
	case s.sentNothing():
		return "nothing_sent"
	case s.State == scout.SlotFinished && s.problems().Expired > 0:
		return "ran_out"
	}
	return s.Slot.Status()
}

// Late reports that at its present pace the slot will not finish in time.
func (s *slotCard) Late() bool { return s.Finish.After(s.Deadline) }

// Orders are those that make sense now, the likeliest first.
func (s *slotCard) Orders() []scout.SlotOrder {
	switch {
	case s.Ended(), s.State == scout.SlotCancelled:
		return nil
	case s.Brake == scout.Paused:
		return []scout.SlotOrder{scout.Resume, scout.Cancel}
	case s.Brake != "":
		return []scout.SlotOrder{scout.Release, scout.Cancel}
	case s.Run != 0 && s.Tally != nil && s.Tally.Pending == 0:
		// Its last mail has gone, and only the record of its end is missing.
		return nil
	}
	return []scout.SlotOrder{scout.Pause, scout.Cancel}
}

// overtook reports that the slot is no longer as an order left it.
func (s *slotCard) overtook(order scout.SlotOrder) bool {
	switch order {
	case scout.Pause:
		return s.Brake != scout.Paused
	case scout.Resume, scout.Release:
		return s.Brake != "" || s.Cancelled && s.Ended()
	case scout.Cancel:
		return s.State != scout.SlotCancelled
	}
	return false
}

func (c *Console) slotCard(v *visit, slot *scout.Slot) (card *slotCard, err error) {
	card = &slotCard{Slot: slot, Temporal: c.Workflows.SlotURL(slot), Deadline: slot.ExpiresAt}
	card.stalled = slot.MaySend() && c.Health.Latest().StopsMail()
	if card.Tally, err = c.tally(v.countCtx, slot); card.Tally == nil {
		v.counting = true
		return card, err
	}
	calendar := c.Forecasts.Calendar
	if !slot.MaySend() || card.stalled || card.Tally.Pending == 0 || calendar.Bars(v.now).Given() {
		return card, nil
	}
	card.Deadline = calendar.NextClosed(v.now, slot.ExpiresAt)
	detail, err := c.detail(v.countCtx, slot)
	if detail != nil && detail.pace > 0 {
		card.Pace = detail.pace
		card.Finish = v.now.Add(time.Duration(float64(card.Tally.Pending) / detail.pace * float64(time.Second)))
	}
	return card, err
}

// slotCards counts the last slot first, since that is the one worth waiting for.
func (c *Console) slotCards(v *visit, slots []*scout.Slot) (cards []*slotCard, err error) {
	cards = make([]*slotCard, len(slots))
	for i, slot := range slices.Backward(slots) {
		if cards[i], err = c.slotCard(v, slot); err != nil {
			return nil, err
		}
	}
	return cards, nil
}

func (c *Console) findSlot(v *visit, date, name string) (*slotCard, error) {
	day, err := scout.ParseDate(date)
	if err != nil {
		return nil, badRequest(reason.BadDate)
	}
	if scout.CheckSlotName(name) != nil {
		return nil, badRequest(reason.BadSlotName)
	}
	slot, err := c.Store.Ledger.Slot(v.Context(), scout.SlotKey{Date: day, Name: name})
	if err != nil {
		return nil, err
	}
	return c.slotCard(v, slot)
}

var redrivable = []scout.DeliveryState{scout.Failed, scout.Unknown, scout.Expired, scout.Cancelled}

type slotView struct {
	*slotCard
	Reasons []ledger.ReasonCount
	// Mails are a page of those in Shown, and Next is where the following page starts, or 0.
	Shown scout.DeliveryState
	Mails []ledger.Delivery
	Next  scout.CandidateNum
	// Labels lacks the candidates who were forgotten.
	Labels               candidateLabels
	Redrivable, Counting bool
}

// ShownAs is the state by which the shown mail is named, and redriven.
func (v *slotView) ShownAs() scout.DeliveryState { return v.OperatorState(v.Shown) }

func (c *Console) slot(v *visit) (*page, error) {
	card, err := c.findSlot(v, v.PathValue("date"), v.PathValue("name"))
	if err != nil {
		return nil, err
	}
	view := &slotView{slotCard: card, Shown: scout.DeliveryState(v.Form.Get("state"))}
	if view.Shown == "" {
		view.Shown = mostUrgent(card.Tally)
	}
	if !slices.ContainsFunc(countsOf(new(scout.Tally)), func(c stateCount) bool { return c.State == view.Shown }) {
		return nil, badMailState(string(view.Shown))
	}
	if err := c.addMails(v, view); err != nil {
		return nil, err
	}
	view.Redrivable = len(view.Mails) > 0 && slices.Contains(redrivable, view.Shown)
	detail, err := c.detail(v.countCtx, card.Slot)
	if v.counting = v.counting || detail == nil; detail != nil {
		view.Reasons = detail.reasons[:min(len(detail.reasons), shownReasons)]
	}
	view.Counting = detail == nil
	title := v.t("slot.title", "Slot", card.SlotKey)
	p := &page{template: "slot", Tab: "history", Title: title, Live: !card.Ended(), Body: view}
	p.overtaken = card.overtook(scout.SlotOrder(v.done()))
	return p, err
}

// addMails adds the page of mail that the request asks for.
func (c *Console) addMails(v *visit, view *slotView) (err error) {
	if !v.seesPeople() {
		return nil
	}
	if err := c.recordListLook(v, "slot-mails"); err != nil {
		return err
	}
	first, _ := strconv.ParseUint(v.Form.Get("from"), 10, 32) // Without a number, the list starts at the top.
	ctx := v.Context()
	view.Mails, err = c.Store.Ledger.DeliveryPage(ctx, view.Slot, view.Shown, scout.CandidateNum(first), pageSize+1)
	if err != nil {
		return err
	}
	if len(view.Mails) > pageSize {
		view.Mails, view.Next = view.Mails[:pageSize], view.Mails[pageSize].Candidate
	}
	var nums []scout.CandidateNum
	for _, mail := range view.Mails {
		nums = append(nums, mail.Candidate)
	}
	view.Labels, err = c.labelsOf(ctx, nums)
	return err
}

// mostUrgent returns the state whose mail an operator would look at first.
func mostUrgent(t *scout.Tally) scout.DeliveryState {
	switch {
	case t == nil:
	case t.Failed > 0:
		return scout.Failed
	case t.Unknown > 0:
		return scout.Unknown
	case t.Expired > 0:
		return scout.Expired
	case t.Sent == 0 && t.Pending > 0:
		return scout.Pending
	}
	return scout.Sent
}
