package ledger

import (
	"cmp"
	"maps"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/rollout"
)

// claimer holds what the checks of one exchange have read.
type claimer struct {
	*exchange
	boxes map[string]*scout.Mailbox
	past  map[scout.CandidateNum][]pastMail
	// pastJobs gives the employers of past mails.
	pastJobs map[scout.JobNum]*scout.Job
	// jobs holds nil for a retired one, and mailed only those with a quota.
	jobs   map[scout.JobNum]*scout.JobVersion
	mailed map[scout.JobNum]int
	// employers holds only those with a quota.
	employers map[string]*employerUse
	// keywords are those that the jobs had in the run.
	keywords    map[scout.JobNum]string
	recheck     *match.Recheck
	runRevision int64
}

// claimAll checks each wanted mail against things as they stand, and claims or suppresses it.
func (x *exchange) claimAll(wanted []scout.CandidateNum) error {
	var due []*mailRow
	for _, candidate := range wanted {
		if mail := x.mails[candidate]; mail != nil && mail.state == scout.Pending && !mail.nextAttempt.After(x.now) {
			due = append(due, mail)
		}
	}
	if x.result.Taken = len(wanted) - len(due); len(due) == 0 {
		return nil
	}
	c := &claimer{exchange: x, jobs: map[scout.JobNum]*scout.JobVersion{}, mailed: map[scout.JobNum]int{}, employers: map[string]*employerUse{}, keywords: map[scout.JobNum]string{}}
	if err := c.load(due); err != nil {
		return err
	}
	x.result.Claims = make(map[scout.CandidateNum]*Claim, len(due))
	for _, mail := range due {
		if err := c.claimOne(mail); err != nil {
			return err
		}
	}
	return nil
}

func (c *claimer) load(due []*mailRow) (err error) {
	var (
		addresses []string
		planned   []scout.ScoredJob
		members   []scout.CandidateNum
		pastJobs  []scout.JobNum
	)
	for _, mail := range due {
		addresses, planned = append(addresses, mail.address), append(planned, mail.jobs...)
	}
	if c.boxes, err = consent.LoadMailboxes(c.ctx, c.tx, addresses); err != nil {
		return err
	}
	if err := rollout.MarkOutside(c.ctx, c.tx, c.rollout, c.boxes); err != nil {
		return err
	}
	if err := markServed(c.ctx, c.tx, c.boxes, c.slot.Date, c.slot.ID); err != nil {
		return err
	}
	for _, box := range c.boxes {
		members = append(members, box.Members...)
	}
	if c.past, err = unseenMails(c.ctx, c.tx, c.slot, members); err != nil {
		return err
	}
	for mails := range maps.Values(c.past) {
		for _, mail := range mails {
			pastJobs = append(pastJobs, mail.job)
		}
	}
	if len(pastJobs) > 0 {
		if c.pastJobs, err = records.JobTerms(c.ctx, c.tx, `WHERE r.num IN (?)`, pastJobs); err != nil {
			return err
		}
	}
	if c.companiesRevision != c.revision {
		companies, err := companies.Parents(c.ctx, c.tx, c.revision)
		if err != nil {
			return err
		}
		c.companies, c.companiesRevision = companies, c.revision
	}
	if err := c.loadRecheck(); err != nil {
		return err
	}
	return c.loadJobs(planned)
}

func (c *claimer) loadJobs(offers []scout.ScoredJob) error {
	var missing, limited []scout.JobNum
	for _, offer := range offers {
		if _, known := c.jobs[offer.Job]; !known {
			c.jobs[offer.Job], missing = nil, append(missing, offer.Job)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	jobs, err := records.QueryJobs(c.ctx, c.tx, `AND v.revision = j.revision WHERE j.num IN (?)`, missing)
	for _, job := range jobs {
		if c.jobs[job.Num] = job; job.DailyQuota.Valid {
			limited = append(limited, job.Num)
		}
	}
	if err == nil {
		err = c.loadEmployers(jobs)
	}
	if err == nil {
		err = c.loadKeywords(jobs)
	}
	if err != nil || len(limited) == 0 {
		return err
	}
	mailed, err := jobMails(c.ctx, c.tx, c.slot.Date, `AND job IN (?)`, limited)
	maps.Copy(c.mailed, mailed)
	return err
}

func (c *claimer) claimOne(mail *mailRow) error {
	box := c.boxes[mail.address]
	if reason := box.Bars(mail.candidate); reason != "" {
		c.suppress(mail, reason)
		return nil
	}
	if c.capReached(mail) {
		c.suppress(mail, scout.CapReached)
		return nil
	}
	chosen, dropped := c.choose(mail, nil, mail.jobs)
	if dropped != "" {
		if err := c.loadJobs(mail.spares); err != nil {
			return err
		}
		if chosen, _ = c.choose(mail, chosen, mail.spares); len(chosen) == 0 {
			c.suppress(mail, "no job is left: "+dropped)
			return nil
		}
		slices.SortStableFunc(chosen, func(a, b scout.ScoredJob) int { return cmp.Compare(b.Score, a.Score) })
	}
	claim := &Claim{Candidate: box.Member(mail.candidate), Attempt: mail.attempts + 1, LastReason: mail.reason}
	for _, job := range chosen {
		claim.Jobs = append(claim.Jobs, c.jobs[job.Job])
	}
	c.change(mail, func() {
		mail.spares = slices.DeleteFunc(mail.spares, func(spare scout.ScoredJob) bool { return hasJob(chosen, spare.Job) })
		mail.state, mail.claim, mail.jobs, mail.attempts = claimed, c.claim, chosen, claim.Attempt
		mail.candidateRevision, mail.revision, mail.mailedOn = claim.Candidate.Revision, c.revision, scout.Some(c.today.String())
	})
	c.result.Claims[mail.candidate] = claim
	return nil
}

func (c *claimer) suppress(mail *mailRow, reason string) {
	c.change(mail, func() {
		mail.state, mail.reason, mail.spares, mail.revision = scout.Suppressed, reason, nil, c.revision
	})
}

// choose adds offers to chosen while the mail has room, and returns why the first that it dropped could not go.
func (c *claimer) choose(mail *mailRow, chosen, offers []scout.ScoredJob) (_ []scout.ScoredJob, dropped string) {
	for _, offer := range offers {
		if len(chosen) >= c.slot.JobsPerMail {
			break
		}
		if reason := c.obstacle(mail, chosen, offer.Job); reason != "" {
			dropped = cmp.Or(dropped, reason)
		} else {
			chosen = append(chosen, offer)
		}
	}
	return chosen, dropped
}

// obstacle returns why a job cannot join those chosen for a mail, or "" if it can.
func (c *claimer) obstacle(mail *mailRow, chosen []scout.ScoredJob, num scout.JobNum) string {
	job, box := c.jobs[num], c.boxes[mail.address]
	switch {
	case job == nil || !job.OpenAt(c.now):
		return "closed"
	case box.Blocks(&job.Job, c.companies):
		return "blocked or excluded"
	case c.recheck.Needed(box.Member(mail.candidate), job) && c.recheck.Fails(box.Member(mail.candidate), &job.Job, c.keywords[num]) != "":
		return "no longer eligible"
	case c.rollout.Stops(job.CompanyID, c.companies):
		return scout.EmployerStopped
	case c.imported.cooled[scout.Pair{Job: num, Candidate: mail.candidate}], c.cooled(box, job):
		return "in cooldown"
	case slices.ContainsFunc(chosen, func(other scout.ScoredJob) bool { return c.jobs[other.Job].CompanyID == job.CompanyID }):
		return "same employer"
	case c.employerSpent(mail, job):
		return scout.EmployerSpent
	}
	used := c.mailed[num] + c.deltas[num] + c.imported.mails[num]
	if hasJob(mail.doubted, num) {
		used--
	}
	if job.DailyQuota.Valid && used >= job.DailyQuota.V {
		return "daily quota used up"
	}
	return ""
}

func (c *claimer) cooled(box *scout.Mailbox, job *scout.JobVersion) bool {
	cool := slotCooling(c.slot, c.today)
	for _, member := range box.Members {
		for _, past := range c.past[member] {
			if past.job == job.Num && cool.coversPair(past.day) || cool.coversEmployer(past.day) && sameEmployer(c.pastJobs[past.job], &job.Job) {
				return true
			}
		}
	}
	return false
}
