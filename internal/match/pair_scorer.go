package match

import "scoutmail/internal/scout"

// pairScorer holds one job as tables, so that scoring a candidate takes only look-ups. It serves one goroutine.
type pairScorer struct {
	pool *Pool
	most Parts

	title         titleScorer
	skills        skillScorer
	resume        resumeScorer
	circumstances circumstances
}

func newPairScorer(pool *Pool) *pairScorer {
	return &pairScorer{
		pool: pool, most: MaxParts(pool.Settings.Weights),
		title: newTitleScorer(pool), skills: newSkillScorer(pool),
		resume: newResumeScorer(pool), circumstances: newCircumstances(pool),
	}
}

func (t *pairScorer) setJob(job *scout.Job) {
	t.setJobForProfiles(job)
	t.skills.setJob(t.skills.read(job))
	t.resume.setJob(t.resume.read(job))
}

// setJobForProfiles is the part of setJob that profileScore needs.
func (t *pairScorer) setJobForProfiles(job *scout.Job) {
	t.title.setJob(job)
	t.circumstances.setJob(t.pool, job)
}

// profileScore adds up every part but the skills and the resume.
func (t *pairScorer) profileScore(p *profile) scout.Score {
	c, most := &t.circumstances, &t.most
	return t.title.fit(p.Title).of(most.Title) +
		c.experience[p.HalfYears].of(most.Experience) +
		c.salaryFit(p).of(most.Salary) +
		c.locationFit(p).of(most.Location) +
		fraction(p.Activity).of(most.Activity)
}

func (t *pairScorer) fits(num scout.CandidateNum) Fits {
	p, c := &t.pool.profiles[num], &t.circumstances
	return Fits{
		title:      t.title.fit(p.Title),
		skills:     t.skills.fit(t.pool.skillModel.Spans[num]),
		resume:     t.resume.fit(num, t.pool.resumeModel.Scales[num]),
		experience: c.experience[p.HalfYears],
		salary:     c.salaryFit(p),
		location:   c.locationFit(p),
		activity:   fraction(p.Activity),
	}
}

func (t *pairScorer) parts(num scout.CandidateNum) Parts {
	fits := t.fits(num)
	return fits.Weighted(&t.most)
}
