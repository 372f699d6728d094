package console

import (
	"context"

	"scoutmail/internal/display"
	"scoutmail/internal/explain"
	"scoutmail/internal/match"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
)

// shownOfJob is how many of its best candidates, and how many of its mails, a job's page lists.
const shownOfJob = 25

type jobView struct {
	*scout.JobVersion
	Open, Removed  bool
	Fields         []display.Field
	Catalogue      *scout.Catalogue
	Daily, Monthly quotaMeter
	// Employer has the limits of the company itself. Stopped reports a stop on it or on a company above it.
	Employer scout.EmployerLimit
	Stopped  bool
	// Run is the published one. Funnel is nil if there is none, or if it did not know the job.
	Run      *scout.Run
	Funnel   *explain.Job
	Draft    *draftView
	Best     []scoredLabel
	Mails    []mailRow
	Counting bool
}

// conditionTable says what each condition removes, as stored or as tried.
type conditionTable struct {
	Catalogue  *scout.Catalogue
	Conditions []explain.Condition
	Relax      match.Rule
	Candidates int
}

// Table lets the template gather what a conditionTable needs.
func (j *jobView) Table(conditions []explain.Condition, relax match.Rule, candidates int) conditionTable {
	return conditionTable{j.Catalogue, conditions, relax, candidates}
}

type scoredLabel struct {
	records.Label
	Score scout.Score
}

func (c *Console) job(v *visit) (*page, error) {
	ctx := v.Context()
	run, err := present(c.Store.Runs.CurrentRun(ctx))
	if err != nil {
		return nil, err
	}
	job, removed, err := c.findJob(ctx, v.Form.Get("id"))
	if err != nil {
		return nil, err
	}
	view := &jobView{JobVersion: job, Open: !removed && job.OpenAt(v.now), Removed: removed, Run: run}
	if view.Catalogue, err = c.Store.Catalogues.Current(ctx); err != nil {
		return nil, err
	}
	view.Fields = display.Job(view.Catalogue, &job.Job, v.lang, c.zone)
	uses, err := c.Store.JobUses(ctx, scout.DateOf(v.now, c.zone), []scout.JobNum{job.Num})
	if err != nil {
		return nil, err
	}
	view.Daily = quotaMeter{uses[job.Num].Day, job.DailyQuota}
	view.Monthly = quotaMeter{uses[job.Num].Month, job.MonthlyQuota}
	if view.Employer, view.Stopped, err = c.employerLimit(ctx, job.CompanyID); err != nil {
		return nil, err
	}
	if run != nil {
		if view.Funnel, err = present(c.Explainer.Job(ctx, run, job.ID)); err != nil {
			return nil, err
		}
		if view.Draft, err = c.tryDraft(v, view); err != nil {
			return nil, err
		}
	}
	if v.seesPeople() {
		err = c.addPeople(v, view)
	}
	return &page{template: "job", Title: job.Title, Body: view}, err
}

// addPeople adds a job's mails and its best candidates.
func (c *Console) addPeople(v *visit, view *jobView) (err error) {
	if err := c.addJobMails(v, view); err != nil {
		return err
	}
	if view.Run != nil {
		if view.Best, err = c.bestFor(v.Context(), view.Run, view.Num); err != nil {
			return err
		}
	}
	if len(view.Best)+len(view.Mails) == 0 {
		return nil
	}
	return c.recordListLook(v, "best-candidates")
}

func (c *Console) addJobMails(v *visit, view *jobView) error {
	wait := v.countCtx
	if view.Removed {
		// The page has little else to show.
		wait = v.Context()
	}
	mails, err := c.mailsWithJob(wait, view.Num)
	if mails == nil {
		v.counting, view.Counting = true, true
		return err
	}
	view.Mails, err = c.mailRows(v.Context(), *mails, func(job scout.JobNum) bool { return job == view.Num })
	return err
}

func (c *Console) employerLimit(
	ctx context.Context, company string,
) (own scout.EmployerLimit, stopped bool, err error) {
	rollout, err := c.Store.Rollout.Rollout(ctx)
	if err != nil || len(rollout.Employers) == 0 {
		return own, false, err
	}
	revision, err := c.Store.Revision(ctx)
	if err != nil {
		return own, false, err
	}
	companies, err := c.Store.Companies.Parents(ctx, revision)
	return rollout.Employers[company], policy.Stopped(rollout, company, companies), err
}

func (c *Console) bestFor(ctx context.Context, run *scout.Run, job scout.JobNum) ([]scoredLabel, error) {
	audience, err := present(pointerTo(c.Store.Runs.Audience(ctx, run.ID, job)))
	if err != nil || audience == nil {
		return nil, err
	}
	best := audience.Best[:min(len(audience.Best), shownOfJob)]
	nums := make([]scout.CandidateNum, len(best))
	for i, member := range best {
		nums[i] = member.Candidate
	}
	labels, err := c.labelsOf(ctx, nums)
	var scored []scoredLabel
	for _, member := range best {
		if label, known := labels[member.Candidate]; known {
			scored = append(scored, scoredLabel{label, member.Score})
		}
	}
	return scored, err
}
