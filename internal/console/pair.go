package console

import (
	"context"
	"strings"

	"scoutmail/internal/explain"
	"scoutmail/internal/keyword"
	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

type pairView struct {
	Job       *scout.JobVersion
	Candidate *scout.CandidateVersion
	Catalogue *scout.Catalogue
	// Run is the published one. Pair is nil if there is none, or if it lacks the job or the candidate.
	Run  *scout.Run
	Pair *explain.Pair
	// Keywords is about the job and the candidate as they are now. It is nil if the job has no keywords to read.
	Keywords *keyword.Explanation
	// Slots are those of Date if it was asked for, and otherwise those since the run. Trial marks a shadow trial's.
	Slots []explain.SlotDecision
	Date  string
	Trial bool
}

func (c *Console) pair(v *visit) (p *page, err error) {
	ctx, view := v.Context(), &pairView{Date: v.Form.Get("date")}
	if view.Candidate, _, err = c.findCandidate(ctx, v.Form.Get("candidate")); err != nil {
		return nil, err
	}
	if view.Job, _, err = c.findJob(ctx, v.Form.Get("job")); err != nil {
		return nil, err
	}
	if err = c.recordLook(v, view.Candidate.ID, "job "+view.Job.ID); err != nil {
		return nil, err
	}
	if view.Catalogue, err = c.Store.Catalogues.Current(ctx); err != nil {
		return nil, err
	}
	if view.Run, err = present(c.Store.Runs.CurrentRun(ctx)); view.Run != nil {
		view.Pair, err = present(c.Explainer.Pair(ctx, view.Run, view.Candidate.ID, view.Job.ID))
	}
	if err != nil {
		return nil, err
	}
	if view.Pair != nil {
		v.titleFailedRules(view.Catalogue, view.Pair)
		view.explainKeywords()
	}
	if view.Pair == nil && view.Date == "" {
		view.Date = scout.DateOf(v.now, c.zone).String()
	}
	if view.Date == "" {
		view.Slots, view.Trial = view.Pair.Slots, view.Run.Shadow != 0
	} else {
		err = c.addSlotsOfDate(ctx, view)
	}
	return &page{template: "pair", Title: v.t("pair.title"), Body: view}, err
}

// explainKeywords passes over keywords that cannot be read, since the Problems page names those.
func (view *pairView) explainKeywords() {
	keywords, err := match.KeywordsUnder(&view.Run.Settings, view.Job.Scout.Keywords)
	if err == nil && keywords != nil {
		view.Keywords = keyword.Explain(keywords, view.Candidate.SearchText())
	}
}

// titleFailedRules puts titles in place of the rules' names, which are for commands and scripts.
func (l *language) titleFailedRules(catalogue *scout.Catalogue, pair *explain.Pair) {
	if pair.Mail.Detail.Code != reason.FailsRules {
		return
	}
	var titles []string
	for _, verdict := range pair.Rules {
		if !verdict.Passed {
			titles = append(titles, l.rule(catalogue, verdict.Rule))
		}
	}
	pair.Mail.Detail.Text = strings.Join(titles, l.t("language.comma"))
}

func (c *Console) addSlotsOfDate(ctx context.Context, view *pairView) error {
	date, err := scout.ParseDate(view.Date)
	if err != nil {
		return badRequest(reason.BadDate)
	}
	trial, err := c.Store.Ledger.ShadowTrial(ctx)
	if err != nil {
		return err
	}
	view.Trial = trial != 0
	view.Slots, err = c.Explainer.Slots(ctx, date, scout.Pair{Candidate: view.Candidate.Num, Job: view.Job.Num})
	return err
}
