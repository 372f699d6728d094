package match

import "scoutmail/internal/scout"

// pairScorer holds one job as tables, so that scoring a candidate takes only look-ups. It serves one goroutine.
type pairScorer struct {
	pool      *Pool
	weighings [len(armsByIndex)]weighing
	grading   grading

	work          workScorer
	title         titleScorer
	skills        skillScorer
	resume        resumeScorer
	preferences   preferenceScorer
	circumstances circumstances
	pay           payScorer
}

func newPairScorer(pool *Pool) *pairScorer {
	t := &pairScorer{
		pool: pool, grading: grading{banded: pool.workModel != nil},
		title: newTitleScorer(pool), skills: newSkillScorer(pool), resume: newResumeScorer(pool),
		preferences: newPreferenceScorer(pool), circumstances: newCircumstances(pool),
	}
	t.work = newWorkScorer(pool, t.title.reader, t.resume.reader)
	t.weighings = newWeighings(pool, t.grading)
	return t
}

func (t *pairScorer) setJob(job *scout.Job) {
	t.setJobForProfiles(job)
	t.skills.setJob(t.skills.read(job))
	t.resume.setJob(t.resume.read(job))
}

// setJobForProfiles is the part of setJob that profilePair needs.
func (t *pairScorer) setJobForProfiles(job *scout.Job) {
	t.grading.boost = job.BoostPoints(scout.MaxFit)
	t.work.setJob(job)
	t.title.setJob(job)
	t.preferences.setJob(job)
	t.circumstances.setJob(t.pool, job)
	t.pay.setJob(job, t.work.usualPay())
	for i := range t.weighings {
		t.weighings[i].setJob(t.pool.Catalogue, job)
	}
}

// profilePair adds up every weighted part but the skills and the resume.
func (t *pairScorer) profilePair(num scout.CandidateNum, w *weighing) pair {
	p, c, units := &t.pool.profiles[num], &t.circumstances, &w.units
	title := t.title.fit(p.Title)
	signs := t.work.signs(num, p.Title, title)
	score := signs.wordingPart(title).of(units.Title) +
		c.experience[p.HalfYears].of(units.Experience) +
		t.pay.fit(p, c.salaryFit(p)).of(units.Salary) +
		c.locationFit(p).of(units.Location) +
		fraction(p.Activity).of(units.Activity) +
		t.preferences.fit(num).of(units.Preferences) +
		w.jobPoints + w.learnt.seniority[p.HalfYears].of(units.Seniority)
	return pair{num, score, signs}
}

func (t *pairScorer) fits(num scout.CandidateNum, w *weighing) Fits {
	p, c := &t.pool.profiles[num], &t.circumstances
	title := t.title.fit(p.Title)
	signs := t.work.signs(num, p.Title, title)
	resume := t.resume.fit(num, t.pool.resumeModel.Scales[num])
	f := Fits{
		grading:     t.grading,
		title:       signs.wordingPart(title),
		skills:      t.skills.fit(t.pool.skillModel.Spans[num]),
		resume:      signs.wordingPart(resume),
		experience:  c.experience[p.HalfYears],
		salary:      t.pay.fit(p, c.salaryFit(p)),
		location:    c.locationFit(p),
		activity:    fraction(p.Activity),
		preferences: t.preferences.fit(num),
		employer:    w.learnt.employer,
		traits:      w.learnt.traits,
		seniority:   w.learnt.seniority[p.HalfYears],
	}
	f.Fit = t.work.fit(signs, f.skills, resume)
	return f
}
