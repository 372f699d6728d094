package e2e

import (
	"slices"
	"time"
)

// The model says only what must not be mailed. Where the manual leaves room, it allows the mail.

// jobSeeker is a candidate as the platform last described them.
type jobSeeker struct {
	id, address, status, place, employer string
	minSalary                            int
	consentedAt                          time.Time
	// blocked holds companies' ids, and blockedAs what the feed wrote for each: the id or the name.
	blocked, blockedAs []string
}

// posting is one version of a job.
type posting struct {
	id, company, place string
	version, salary    int
	closed             bool
}

// ground is why a pair must not be mailed. It is empty if there is no reason.
type ground string

const (
	unsubscribed      ground = "an unsubscribe"
	complained        ground = "a complaint"
	bounced           ground = "a bounce"
	notActive         ground = "the candidate's status"
	blockedEmployer   ground = "a blocked employer"
	excludedJob       ground = "an excluded job"
	rejectedRecord    ground = "a rejected row of candidates"
	rejectedOptOut    ground = "a rejected opt-out"
	rejectedExclusion ground = "a rejected exclusion"
	closedJob         ground = "a closed job"
	unfitJob          ground = "the job's place or pay"
	sentBefore        ground = "an earlier mail"
)

// refusal is something said by a candidate, for an address, or both.
type refusal struct {
	ground             ground
	candidate, address string
	// company or job narrows the refusal, which otherwise covers all mail.
	company, job string
	at           time.Time
	// byLink marks what the candidate can undo on the opt-out page.
	byLink bool
}

// refusalModel is who has refused what.
type refusalModel struct {
	people []*jobSeeker
	// postings holds every version of each job, oldest first.
	postings map[string][]posting
	parents  map[string]string
	refusals []refusal
	// holds are rejected rows that have not been corrected. They stop mail, and may leave the views alone.
	holds []refusal
	// mailed holds the jobs that each candidate has had.
	mailed map[string][]string
}

func (m *refusalModel) find(id string) *jobSeeker {
	return m.people[slices.IndexFunc(m.people, func(c *jobSeeker) bool { return c.id == id })]
}

func (m *refusalModel) current(job string) posting {
	versions := m.postings[job]
	return versions[len(versions)-1]
}

// at returns everyone who has an address. They count as one person.
func (m *refusalModel) at(address string) []*jobSeeker {
	return slices.DeleteFunc(slices.Clone(m.people), func(c *jobSeeker) bool { return c.address != address })
}

// within reports whether a company is group, or below it.
func (m *refusalModel) within(company, group string) bool {
	return company != "" && (company == group || m.within(m.parents[company], group))
}

func (m *refusalModel) speaksFor(r refusal, c *jobSeeker) bool {
	return r.address == c.address || r.candidate != "" && m.find(r.candidate).address == c.address
}

// refused returns why a pair may be neither mailed nor shown to an employer.
func (m *refusalModel) refused(c *jobSeeker, job posting) ground {
	if c.status != "active" {
		return notActive
	}
	for _, r := range m.refusals {
		lifted := r.ground == unsubscribed && c.consentedAt.After(r.at)
		otherJob := r.job != "" && r.job != job.id || r.company != "" && !m.within(job.company, r.company)
		if m.speaksFor(r, c) && !lifted && !otherJob {
			return r.ground
		}
	}
	for _, sharer := range m.at(c.address) {
		if slices.ContainsFunc(sharer.blocked, func(group string) bool { return m.within(job.company, group) }) {
			return blockedEmployer
		}
	}
	if c.employer == job.company {
		return blockedEmployer
	}
	return ""
}

// unmailable returns why a mail must not show this version of a job to a candidate.
func (m *refusalModel) unmailable(c *jobSeeker, job posting) ground {
	if why := m.refused(c, job); why != "" {
		return why
	}
	if i := slices.IndexFunc(m.holds, func(h refusal) bool { return h.candidate == c.id }); i >= 0 {
		return m.holds[i].ground
	}
	switch {
	case m.current(job.id).closed:
		return closedJob
	case job.place != c.place || job.salary < c.minSalary:
		return unfitJob
	case m.hasHad(c, job.id):
		return sentBefore
	}
	return ""
}

func (m *refusalModel) hasHad(c *jobSeeker, job string) bool {
	return slices.ContainsFunc(m.at(c.address), func(sharer *jobSeeker) bool {
		return slices.Contains(m.mailed[sharer.id], job)
	})
}

// endHolds ends a candidate's holds of one kind.
func (m *refusalModel) endHolds(c *jobSeeker, kind ground) {
	m.holds = slices.DeleteFunc(m.holds, func(h refusal) bool { return h.candidate == c.id && h.ground == kind })
}
