package match

import "scoutmail/internal/scout"

// target is one job, spread into tables so that a pair costs only look-ups. It serves one goroutine.
type target struct {
	pool *Pool
	most Parts

	title         titleTarget
	skills        skillTarget
	resume        resumeTarget
	circumstances circumstances
}

func newTarget(pool *Pool) *target {
	return &target{
		pool: pool, most: MaxParts(pool.Settings.Weights),
		title: newTitleTarget(pool), skills: newSkillTarget(pool),
		resume: newResumeTarget(pool), circumstances: newCircumstances(pool),
	}
}

func (t *target) aim(job *scout.Job) {
	t.aimAtProfiles(job)
	t.skills.aim(t.skills.read(job))
	t.resume.aim(t.resume.read(job))
}

// aimAtProfiles is as much aiming as profileScore needs.
func (t *target) aimAtProfiles(job *scout.Job) {
	t.title.aim(job)
	t.circumstances.aim(t.pool, job)
}

// profileScore adds up every part but the skills and the resume.
func (t *target) profileScore(p *profile) scout.Score {
	c, most := &t.circumstances, &t.most
	return t.title.fit(p.Title).of(most.Title) + c.experience[p.HalfYears].of(most.Experience) + c.salaryFit(p).of(most.Salary) +
		c.locationFit(p).of(most.Location) + fraction(p.Activity).of(most.Activity)
}

func (t *target) fits(num scout.CandidateNum) Fits {
	p, c := &t.pool.profiles[num], &t.circumstances
	return Fits{
		title: t.title.fit(p.Title), skills: t.skills.fit(t.pool.skillModel.Spans[num]), resume: t.resume.fit(num, t.pool.resumeModel.Scales[num]),
		experience: c.experience[p.HalfYears], salary: c.salaryFit(p), location: c.locationFit(p), activity: fraction(p.Activity),
	}
}

func (t *target) parts(num scout.CandidateNum) Parts {
	fits := t.fits(num)
	return fits.Weighted(&t.most)
}
