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
	t.resume.setJob(job)
	t.setFields(job)
}

func (t *pairScorer) setCompiled(job *CompiledJob) {
	t.resume.setCompiled(job)
	t.setFields(&job.Job)
}

// setFields takes in all of a job but its prose.
func (t *pairScorer) setFields(job *scout.Job) {
	t.grading.boost = job.BoostPoints(scout.MaxFit)
	t.work.setJob(job)
	t.title.setJob(job)
	t.skills.setJob(job)
	t.preferences.setJob(job)
	t.circumstances.setJob(t.pool, job)
	t.pay.setJob(job, t.work.usualPay())
	for i := range t.weighings {
		t.weighings[i].setJob(t.pool.Catalogue, job)
	}
}

func (t *pairScorer) fits(num scout.CandidateNum, w *weighing) Fits {
	p, c := &t.pool.profiles[num], &t.circumstances
	title := t.title.fit(p.Title)
	kind := t.pool.workKind(num)
	t.work.byKind.set(kind, t.work.compareKind(kind))
	signs := t.work.signs(kind)
	resume := t.resume.fit(num, t.pool.resumeModel.Scales[num])
	f := Fits{
		grading:     t.grading,
		title:       signs.wordingPart(title),
		skills:      t.skills.fit(t.pool.skillModel.Spans[num]),
		resume:      signs.wordingPart(resume),
		experience:  experienceFit(p.HalfYears, c.minYears),
		salary:      t.pay.fit(p, c.salaryFit(p)),
		location:    c.locationFit(p),
		activity:    fraction(p.Activity),
		preferences: t.preferences.fit(num),
		employer:    w.learnt.employer,
		traits:      w.learnt.traits,
		seniority:   w.learnt.seniority(p.HalfYears, c.minYears),
	}
	f.Fit = t.work.fit(signs, p.Title, title, f.skills, resume)
	return f
}
