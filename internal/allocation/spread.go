package allocation

import (
	"cmp"
	"slices"

	"scoutmail/internal/memory"
	"scoutmail/internal/scout"
)

const (
	// ExposureDays is for how many days, its own included, a mail counts as exposure of its jobs.
	ExposureDays = 7
	// PatienceDays is how long a new job is given to be chosen on its merit.
	PatienceDays = 3
	// wideAudience is the audience from which a job that nobody is offered is spread without waiting.
	wideAudience = 10
	// A mail must keep keptPercent of its mean score, and a job needs fitPercent of the score of the one it replaces.
	keptPercent = 90
	fitPercent  = 70
)

// Unseen is an open job that has been in no mail for ExposureDays.
type Unseen struct {
	Job scout.JobNum
	// Overdue reports that it has been there to be mailed for PatienceDays.
	Overdue bool
}

// Neglected returns the jobs that Spread needs the audiences of: those that the plan leaves out, unless they
// are new and in line for a later mail, as their employer's best among someone's offers.
func (p *Plan) Neglected(unseen []Unseen) (jobs []scout.JobNum) {
	inLine, lastSeenBy := make([]bool, len(p.employer)), make([]int, len(p.employerQuota))
	for recipient, offers := range p.offers {
		for _, offer := range offers {
			if employer := p.employer[offer.Job]; lastSeenBy[employer] != recipient+1 {
				inLine[offer.Job], lastSeenBy[employer] = true, recipient+1
			}
		}
	}
	for _, u := range unseen {
		if p.jobUsed[u.Job] == 0 && p.jobQuota[u.Job] > 0 && (u.Overdue || !inLine[u.Job]) {
			jobs = append(jobs, u.Job)
		}
	}
	return jobs
}

// Leads are a job's best candidates, as far as they are in the plan.
type Leads struct {
	// Matched is the size of its whole audience.
	Matched int
	Best    []Lead
}

// Lead is a job as it would be offered to the recipient of an index.
type Lead struct {
	Recipient int32
	Offer     scout.ScoredJob
}

// LeadsOf takes the index of each candidate's recipient, by number. It is -1 or missing for one who is not in the plan.
func LeadsOf(audience scout.Audience, recipients []int32) Leads {
	leads := Leads{Matched: audience.Matched, Best: make([]Lead, 0, len(audience.Best))}
	for _, c := range audience.Best {
		if int(c.Candidate) < len(recipients) && recipients[c.Candidate] >= 0 {
			offer := scout.ScoredJob{Job: audience.Job, Score: c.Score, Fit: c.Fit}
			leads.Best = append(leads.Best, Lead{recipients[c.Candidate], offer})
		}
	}
	return leads
}

// Spread puts each neglected job into the one mail that loses least by it, if any can take it. There are millions of
// leads, so mayGo is asked about few. Of jobs that are equally hard to place, the earlier in unseen goes first.
func (p *Plan) Spread(unseen []Unseen, leads map[scout.JobNum]Leads, mayGo func(Lead) bool) {
	s := &spreader{Plan: p, unseen: make([]bool, len(p.employer)), floors: make([]int64, len(p.mails)), mayGo: mayGo}
	for recipient, mail := range p.mails {
		s.floors[recipient] = sum(mail) * keptPercent / int64(max(len(mail), 1))
	}
	type dueJob struct {
		leads   []Lead
		choices int
	}
	var due []dueJob
	for _, u := range unseen {
		s.unseen[u.Job] = true
		if own := leads[u.Job]; p.jobUsed[u.Job] == 0 && (u.Overdue || own.Matched >= wideAudience) {
			due = append(due, dueJob{own.Best, s.choices(own.Best)})
		}
	}
	slices.SortStableFunc(due, func(a, b dueJob) int { return cmp.Compare(a.choices, b.choices) })
	for _, job := range due {
		if best, found := s.cheapestMove(job.leads); found {
			s.apply(best)
		}
	}
}

// choices says how easy a job is to place. It counts the leads who may get it exactly only while they are few.
func (s *spreader) choices(leads []Lead) (count int) {
	const few = 4
	for _, lead := range leads {
		if s.mayGo(lead) {
			if count++; count == few {
				return len(leads)
			}
		}
	}
	return count
}

func (s *spreader) cheapestMove(leads []Lead) (move, bool) {
	for _, lead := range leads {
		memory.Prefetch(s.mails[lead.Recipient])
	}
	best, found := move{}, false
	for _, lead := range leads {
		m, possible := s.consider(int(lead.Recipient), lead.Offer)
		if possible && (!found || m.cost < best.cost) && s.mayGo(lead) {
			best, found = m, true
		}
	}
	return best, found
}

type spreader struct {
	*Plan
	// unseen is by job.
	unseen []bool
	// floors holds a hundred times the mean score that each mail must keep.
	floors []int64
	mayGo  func(Lead) bool
}

// move puts an offer at a place in a mail, which is past its end if it replaces nothing.
type move struct {
	recipient, place int
	offer            scout.ScoredJob
	cost             scout.Score
}

func (s *spreader) consider(recipient int, offer scout.ScoredJob) (_ move, possible bool) {
	mail := s.mails[recipient]
	place := s.sameEmployer(mail, offer.Job)
	// In the place of its employer's other job, it takes no more of the employer's quota.
	if s.jobQuota[offer.Job] == 0 || place < 0 && s.spent(offer.Job) {
		return move{}, false
	}
	if place < 0 {
		place = min(len(mail), s.sizes[recipient]-1)
		for place > 0 && place < len(mail) && s.onlyChance(mail[place].Job) {
			place--
		}
	}
	if place == 0 {
		return move{}, false
	}
	m := move{recipient: recipient, place: place, offer: offer, cost: -offer.Score}
	size, compared := len(mail)+1, mail[min(place, len(mail)-1)]
	if place < len(mail) {
		if s.onlyChance(compared.Job) {
			return move{}, false
		}
		size, m.cost = len(mail), compared.Score-offer.Score
	}
	fits := offer.Score*100 >= compared.Score*fitPercent
	possible = fits && (sum(mail)-int64(m.cost))*100 >= s.floors[recipient]*int64(size)
	// A recipient who would give up a scarce quota is chosen last.
	if place < len(mail) && s.jobUsed[compared.Job] == s.jobQuota[compared.Job] {
		m.cost += scout.MaxScore
	}
	return m, possible
}

// onlyChance reports whether a planned job would go unseen without the one mail that it is in.
func (s *spreader) onlyChance(job scout.JobNum) bool { return s.unseen[job] && s.jobUsed[job] == 1 }

func (s *spreader) apply(m move) {
	if m.place < len(s.mails[m.recipient]) {
		s.displaced[m.recipient] = append(s.displaced[m.recipient], s.mails[m.recipient][m.place])
		s.revoke(m.recipient, m.place)
	}
	s.grant(m.recipient, m.offer)
	s.spread[m.recipient] = insertByScore(s.spread[m.recipient], m.offer)
}

func sum(jobs []scout.ScoredJob) (total int64) {
	for _, job := range jobs {
		total += int64(job.Score)
	}
	return total
}
