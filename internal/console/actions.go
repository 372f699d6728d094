package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

// untoldSuffix follows the name of an order that stands, though Temporal could not be told of it.
const untoldSuffix = ".untold"

// nothingDone takes the place of the name of an order that changed nothing.
const nothingDone = "nothing"

// order is something that an operator has asked for, checked and ready to confirm.
type order struct {
	// Action names its words in the catalogue, and Target what it is done to.
	Action, Target string
	// Question takes the place of the action's usual one.
	Question string
	Slot     *slotCard
	Warnings []string
	// Irreversible marks what cannot be undone.
	Irreversible bool
	// Back is the page of the target.
	Back string

	carryOut func(context.Context, audit.Staff) error
}

// action is a kind of order, and the least role that may give it.
type action struct {
	access scout.Access
	// read takes the order from a request's query. The confirming page posts to its own URL, so both see the same.
	read func(*Console, *visit) (*order, error)
}

var actions = map[string]action{
	"pause":           {scout.Operator, (*Console).slotOrder},
	"resume":          {scout.Operator, (*Console).slotOrder},
	"release":         {scout.Operator, (*Console).slotOrder},
	"cancel":          {scout.Operator, (*Console).slotOrder},
	"redrive":         {scout.Operator, (*Console).redrive},
	"start-slot":      {scout.Operator, (*Console).startSlot},
	"cancel-match":    {scout.Operator, (*Console).cancelMatch},
	"redrive-dead":    {scout.Operator, (*Console).redriveDead},
	"stop-employer":   {scout.Operator, (*Console).stopEmployer},
	"resume-employer": {scout.Operator, (*Console).stopEmployer},
	"end-sessions":    {scout.Operator, (*Console).endSessions},
	"optout":          {scout.Support, (*Console).optOut},
	"block":           {scout.Support, (*Console).block},
	"unblock":         {scout.Support, (*Console).unblock},
	"lift-hold":       {scout.Operator, (*Console).liftHold},
	"unsuppress":      {scout.Support, (*Console).unsuppress},
	"frequency":       {scout.Support, (*Console).setFrequency},
	"pause-mail":      {scout.Support, (*Console).pauseMail},
	"resume-mail":     {scout.Support, (*Console).resumeMail},
}

// action returns the name of the order that the request is about.
func (v *visit) action() string { return strings.TrimPrefix(v.URL.Path, "/do/") }

func (c *Console) readOrder(v *visit) (*order, error) { return actions[v.action()].read(c, v) }

func (c *Console) confirm(v *visit) (*page, error) {
	o, err := c.readOrder(v)
	if err != nil {
		return nil, err
	}
	// The page must not renew itself, which would wipe the note that is being typed.
	o.Action, v.counting = v.action(), false
	return &page{template: "confirm", Title: cmp.Or(o.Question, v.t("action."+o.Action+"_ask")), Body: o}, nil
}

func (c *Console) act(v *visit) (*page, error) {
	o, err := c.readOrder(v)
	if err != nil {
		return nil, err
	}
	// An order that has begun ends, even if the browser leaves.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.Context()), requestLimit)
	defer cancel()
	by := audit.Staff{Actor: v.operator, Note: strings.TrimSpace(v.PostForm.Get("note"))}
	done := v.action()
	switch err := o.carryOut(ctx, by); {
	case errors.Is(err, scout.ErrUnchanged):
		done = nothingDone
	case errors.Is(err, scout.ErrTemporalUntold):
		done += untoldSuffix
	case err != nil:
		return nil, err
	}
	back, err := url.Parse(o.Back)
	if err != nil {
		return nil, err
	}
	query := back.Query()
	query.Set("done", done)
	back.RawQuery = query.Encode()
	return &page{redirect: back.String()}, nil
}

// done returns the name of the order that led to this page, if one did.
func (v *visit) done() string { return strings.TrimSuffix(v.URL.Query().Get("done"), untoldSuffix) }

// doneNotice says what the order that led to this page did. It returns nil if none did.
func (v *visit) doneNotice() *notice {
	done := v.done()
	if done == nothingDone {
		return &notice{Tone: idle, Text: v.t("action.unchanged")}
	}
	if _, known := actions[done]; !known {
		return nil
	}
	n := &notice{Tone: good, Text: v.t("action." + done + "_done")}
	if strings.HasSuffix(v.URL.Query().Get("done"), untoldSuffix) {
		n.Tone, n.Detail = warn, v.t("health.untold")
	}
	return n
}

func (c *Console) cancelMatch(v *visit) (*order, error) {
	runs, err := c.Store.Runs.RecentRuns(v.Context(), 1)
	if err != nil {
		return nil, err
	}
	// A page left open must not cancel a later run.
	if len(runs) == 0 || runs[0].State != scout.RunRunning || fmt.Sprint(runs[0].ID) != v.Form.Get("run") {
		return nil, conflict(reason.MatchEnded)
	}
	return &order{
		Target: v.runTitle(runs[0]), Back: fmt.Sprint("/runs/", runs[0].ID), Irreversible: true,
		carryOut: func(ctx context.Context, by audit.Staff) error {
			found, err := c.Workflows.CancelMatch(ctx, by)
			if err == nil && !found {
				return conflict(reason.MatchEnded)
			}
			return err
		},
	}, nil
}

func (c *Console) redriveDead(v *visit) (*order, error) {
	latest, err := c.Store.Runs.RecentRuns(v.Context(), 1)
	if err != nil {
		return nil, err
	}
	run, err := c.Store.Runs.LastVerdict(v.Context())
	if err != nil {
		return nil, err
	}
	return &order{
		Target: v.t("notice.dead", "Count", run.DeadJobs), Back: "/",
		carryOut: func(ctx context.Context, by audit.Staff) error {
			err := c.Workflows.RedriveDead(ctx, by)
			if err != nil && latest[0].State == scout.RunRunning {
				return conflict(reason.MatchRunning)
			}
			return err
		},
	}, nil
}

// stopEmployer also resumes one.
func (c *Console) stopEmployer(v *visit) (*order, error) {
	company, stop := strings.TrimSpace(v.Form.Get("company")), v.action() == "stop-employer"
	if err := scout.CheckCompanyID(company); err != nil {
		return nil, badRequest(reason.BadCompanyID)
	}
	return &order{
		Target: company, Back: "/problems",
		carryOut: func(ctx context.Context, by audit.Staff) error {
			return c.Store.Rollout.SetEmployerStopped(ctx, by, company, stop)
		},
	}, nil
}

// supportOrder returns an order about the candidate that the query names.
func (c *Console) supportOrder(
	v *visit, irreversible bool, act func(context.Context, audit.Staff, scout.Subject) error,
) (*order, error) {
	id := v.Form.Get("candidate")
	if _, _, err := c.findCandidate(v.Context(), id); err != nil {
		return nil, err
	}
	who, err := c.Store.Records.SubjectOf(v.Context(), id)
	if err != nil {
		return nil, err
	}
	if err := c.recordLook(v, who.CandidateID, "address"); err != nil {
		return nil, err
	}
	return &order{
		Target: v.t("action.whom", "Candidate", who.CandidateID, "Address", who.Address),
		Back:   candidatePath(who.CandidateID), Irreversible: irreversible,
		carryOut: func(ctx context.Context, by audit.Staff) error { return act(ctx, by, who) },
	}, nil
}

func (c *Console) optOut(v *visit) (*order, error) {
	return c.supportOrder(v, true, c.Store.Consent.SupportOptOut)
}

func (c *Console) unsuppress(v *visit) (*order, error) {
	return c.supportOrder(v, false, c.Store.Consent.SupportUnsuppress)
}

func (c *Console) block(v *visit) (*order, error) {
	company := strings.TrimSpace(v.Form.Get("company"))
	if err := scout.CheckCompanyID(company); err != nil {
		return nil, badRequest(reason.BadCompanyID)
	}
	o, err := c.supportOrder(v, false, func(ctx context.Context, by audit.Staff, who scout.Subject) error {
		return c.Store.Consent.SupportBlock(ctx, by, who, company)
	})
	if err != nil {
		return nil, err
	}
	o.Target = v.t("action.block_target", "Company", company, "Candidate", o.Target)
	known, err := c.Store.Companies.Knows(v.Context(), company)
	if !known {
		o.Warnings = []string{v.t("action.block_unknown")}
	}
	return o, err
}
