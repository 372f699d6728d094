package match

import "scoutmail/internal/scout"

// fraction is how much of a part's weight a pair earns, from 0 to whole.
type fraction int32

const (
	whole fraction = 1 << 15
	// A missing field earns what an ordinary pair would, so that it neither wins nor sinks the pair.
	// Two texts are ordinarily far from alike, while pay, place and years ordinarily fit halfway.
	unknownLikeness = whole / 4
	unknownFit      = whole / 2
)

func fractionOf(share float64) fraction { return fraction(min(max(share, 0), 1) * float64(whole)) }

// of returns that fraction of a weight.
func (f fraction) of(weight scout.Score) scout.Score {
	return scout.Score(int64(f) * int64(weight) >> 15)
}

// Parts are the named parts of a score.
type Parts struct {
	Title, Skills, Resume, Experience, Salary, Location, Activity scout.Score
}

// Total is the score.
func (p Parts) Total() scout.Score {
	return p.Title + p.Skills + p.Resume + p.Experience + p.Salary + p.Location + p.Activity
}

// MaxParts returns the most that each part can be under the weights.
func MaxParts(w scout.Weights) Parts {
	total := w.Title + w.Skills + w.Resume + w.Experience + w.Salary + w.Location + w.Activity
	share := func(weight float64) scout.Score { return scout.Score(weight * float64(scout.MaxScore) / total) }
	return Parts{share(w.Title), share(w.Skills), share(w.Resume), share(w.Experience), share(w.Salary), share(w.Location), share(w.Activity)}
}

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
	t.title.aim(job)
	t.skills.aim(job)
	t.resume.aim(job)
	t.circumstances.aim(t.pool, job)
}

func (t *target) titlePart(p *profile) scout.Score { return t.title.fit(p.Title).of(t.most.Title) }

func (t *target) skillsPart(num scout.CandidateNum) scout.Score {
	return t.skills.fit(num).of(t.most.Skills)
}

func (t *target) resumePart(num scout.CandidateNum) scout.Score {
	return t.resume.fit(num).of(t.most.Resume)
}

func (t *target) experiencePart(p *profile) scout.Score {
	return t.circumstances.experience[p.HalfYears].of(t.most.Experience)
}

func (t *target) salaryPart(p *profile) scout.Score {
	return t.circumstances.salaryFit(p).of(t.most.Salary)
}

func (t *target) locationPart(p *profile) scout.Score {
	return t.circumstances.locationFit(p).of(t.most.Location)
}

func (t *target) activityPart(p *profile) scout.Score {
	return fraction(p.Activity).of(t.most.Activity)
}

func (t *target) parts(num scout.CandidateNum) Parts {
	fits := t.fits(num)
	return fits.Weighted(&t.most)
}
