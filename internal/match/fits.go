package match

import "scoutmail/internal/scout"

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

func (t *target) fits(num scout.CandidateNum) Fits {
	p, c := &t.pool.Profiles[num], &t.circumstances
	return Fits{
		title: t.title.fit(p.Title), skills: t.skills.fit(num), resume: t.resume.fit(num),
		experience: c.experience[p.HalfYears], salary: c.salaryFit(p), location: c.locationFit(p), activity: fraction(p.Activity),
	}
}

// Member is a member of an audience, by their place in Pool.CandidatesByID.
type Member struct {
	IDOrder uint32
	Fits    Fits
}

// Members appends those of a job's audience who are marked in among, whatever their cooldowns.
// A job that a run would leave out for its own fault has none.
func (s *Scorer) Members(members []Member, job *scout.Job, among []bool) []Member {
	audience, _ := s.eligible(job)
	for _, num := range audience {
		if order := s.pool.IDOrders[num]; among[order] {
			members = append(members, Member{order, s.target.fits(num)})
		}
	}
	return members
}
