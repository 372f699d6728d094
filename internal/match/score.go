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
	return Parts{
		Title: share(w.Title), Skills: share(w.Skills), Resume: share(w.Resume), Experience: share(w.Experience),
		Salary: share(w.Salary), Location: share(w.Location), Activity: share(w.Activity),
	}
}

// Fits is how much of each part a pair earns, whatever the weights.
type Fits struct {
	title, skills, resume, experience, salary, location, activity fraction
}

// Weighted returns the pair's parts where each can be at most so much.
func (f *Fits) Weighted(most *Parts) Parts {
	return Parts{
		Title: f.title.of(most.Title), Skills: f.skills.of(most.Skills), Resume: f.resume.of(most.Resume),
		Experience: f.experience.of(most.Experience), Salary: f.salary.of(most.Salary),
		Location: f.location.of(most.Location), Activity: f.activity.of(most.Activity),
	}
}
