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

func (f fraction) times(other fraction) fraction { return f * other >> 15 }

// either returns yes or no without a branch. That is quicker where the processor cannot guess the condition.
func either(condition bool, yes, no fraction) fraction {
	return no + (yes-no)*fraction(bit(condition))
}

// Parts are the named parts of a score. Work and Boost have no weight.
type Parts struct {
	Work, Title, Skills, Resume, Experience, Salary, Location, Activity, Preferences, Boost scout.Score
	// Only a learnt model gives these.
	Employer, Traits, Seniority scout.Score
}

// Total is the score.
func (p Parts) Total() scout.Score {
	return p.Work + p.Title + p.Skills + p.Resume + p.Experience + p.Salary + p.Location + p.Activity +
		p.Preferences + p.Boost + p.Employer + p.Traits + p.Seniority
}

// maxParts shares the whole range of scores among the weighted parts. model may be nil.
func maxParts(w scout.Weights, model *scout.Model) Parts {
	var employer, traits, seniority float64
	if model != nil {
		w = model.PartEffects(w)
		employer, traits = model.EmployerRange().Width(), model.TraitRange.Width()
		seniority = model.Seniority.Range().Width()
	}
	total := w.Title + w.Skills + w.Resume + w.Experience + w.Salary + w.Location + w.Activity + w.Preferences +
		employer + traits + seniority
	share := func(weight float64) scout.Score { return scout.Score(weight * float64(scout.MaxScore) / total) }
	return Parts{
		Title: share(w.Title), Skills: share(w.Skills), Resume: share(w.Resume), Experience: share(w.Experience),
		Salary: share(w.Salary), Location: share(w.Location), Activity: share(w.Activity),
		Preferences: share(w.Preferences),
		Employer:    share(employer), Traits: share(traits), Seniority: share(seniority),
	}
}

// A pair's fit puts its score in one of three bands, and the weighted parts only place it within that band. So no
// pay or place lifts one kind of work above a better kind. The narrow bands are a quarter of the range.
const bandsInRange = 4

// band is a range of scores. It starts at work, and is width narrow bands wide.
type band struct{ work, width scout.Score }

var bands = [...]band{{0, 1}, {scout.MaxScore / bandsInRange, 1}, {scout.MaxScore / 2, 2}}

func bandOf(fit scout.Fit) band { return bands[bit(fit >= scout.FairFit)+bit(fit >= scout.GoodFit)] }

// grading turns the weighted parts of one job's pairs into scores.
type grading struct {
	// banded is false in a run whose pool knows no kinds of work. There the weighted parts take the whole range.
	banded bool
	// boost is what the job's boost adds to a pair that suits.
	boost scout.Score
}

// unit returns the most that a weighted part can be in a narrow band.
func (g grading) unit(most scout.Score) scout.Score {
	if g.banded {
		return most / bandsInRange
	}
	return most
}

func (g grading) band(fit scout.Fit) band {
	if g.banded {
		return bandOf(fit)
	}
	return band{0, 1}
}

// score takes the sum of a pair's weighted parts in a narrow band. It never falls when that or the fit rises.
func (g grading) score(sum scout.Score, fit scout.Fit) scout.Score {
	b := g.band(fit)
	return min(b.work+b.width*sum+g.boost*scout.Score(bit(fit >= scout.FairFit)), scout.MaxScore)
}

// Fits is how much of each part a pair earns, whatever the weights.
type Fits struct {
	Fit scout.Fit

	grading                                                                    grading
	title, skills, resume, experience, salary, location, activity, preferences fraction
	employer, traits, seniority                                                fraction
}

// Weighted returns the pair's parts under the weights whose MaxParts are given.
func (f *Fits) Weighted(most *Parts) Parts {
	b := f.grading.band(f.Fit)
	var sum scout.Score
	part := func(earned fraction, most scout.Score) scout.Score {
		points := earned.of(f.grading.unit(most))
		sum += points
		return b.width * points
	}
	parts := Parts{
		Work: b.work, Title: part(f.title, most.Title), Skills: part(f.skills, most.Skills),
		Resume: part(f.resume, most.Resume), Experience: part(f.experience, most.Experience),
		Salary: part(f.salary, most.Salary), Location: part(f.location, most.Location),
		Activity: part(f.activity, most.Activity), Preferences: part(f.preferences, most.Preferences),
		Employer: part(f.employer, most.Employer), Traits: part(f.traits, most.Traits),
		Seniority: part(f.seniority, most.Seniority),
	}
	parts.Boost = f.grading.score(sum, f.Fit) - parts.Total()
	return parts
}

// Most returns the most that each part can be in the pair's band, and the most that any work or boost can earn.
func (f *Fits) Most(most *Parts) Parts {
	best := Fits{f.Fit, f.grading, whole, whole, whole, whole, whole, whole, whole, whole, whole, whole, whole}
	parts := best.Weighted(most)
	parts.Work, parts.Boost = f.grading.band(scout.MaxFit).work, scout.MaxBoostPoints
	return parts
}
