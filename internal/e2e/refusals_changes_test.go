package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// changes are all that can happen between two sendings. Each tells both the product and the model.
// Each touches a record or two, as a day's ordinary churn does.
var changes = []func(*playthrough, *jobSeeker){
	(*playthrough).importEveryone,
	(*playthrough).importEveryone,
	(*playthrough).importRejectedRecord,
	(*playthrough).changeStatus,
	(*playthrough).moveToNewAddress,
	(*playthrough).moveToSharedAddress,
	(*playthrough).moveToAnOptOut,
	(*playthrough).consentAgain,
	(*playthrough).blockInRecord,
	(*playthrough).blockByName,
	(*playthrough).joinEmployer,
	(*playthrough).raiseMinimumPay,
	(*playthrough).importOptOut,
	(*playthrough).importOptOutByAddress,
	(*playthrough).importRejectedOptOut,
	(*playthrough).correctHolds,
	(*playthrough).excludeJob,
	(*playthrough).excludeCompany,
	(*playthrough).importRejectedExclusion,
	(*playthrough).joinBlockedGroup,
	(*playthrough).editJob,
	(*playthrough).editJob,
	(*playthrough).closeJobInRejectedRow,
	(*playthrough).unsubscribeByLink,
	(*playthrough).blockByLink,
	(*playthrough).optOutBySupport,
	(*playthrough).blockBySupport,
	(*playthrough).resubscribeByLink,
	(*playthrough).unblockBySupport,
	(*playthrough).importBrokenFeed,
	(*playthrough).forceAndUndoBrokenFeed,
}

const (
	allLoaded, someRejected = 0, 3
	homePlace, otherPlace   = "東京都", "大阪府"
)

var (
	personColumns = []string{
		"id", "email", "name", "locale", "status", "consented_at", "locations", "min_salary", "company_id",
		"blocked_companies", "years",
	}
	postingColumns = []string{"id", "company_id", "company_name", "title", "status", "locations", "salary", "url"}
)

func (c *jobSeeker) row() []string {
	return []string{
		c.id, c.address, "Person " + c.id, "en", c.status, timestamp(c.consentedAt), c.place,
		strconv.Itoa(c.minSalary), c.employer, strings.Join(c.blockedAs, "|"), "5",
	}
}

// row puts the version in the title, so that a mail tells which one it shows.
func (p posting) row() []string {
	status := "open"
	if p.closed {
		status = "closed"
	}
	title := fmt.Sprintf("Role %s v%d", p.id, p.version)
	return []string{p.id, p.company, companyName(p.company), title, status, p.place, strconv.Itoa(p.salary), ""}
}

// spoiled returns a row with a last cell that cannot be read.
func spoiled(row []string) []string { return append(row[:len(row)-1], "not valid") }

func companyName(id string) string { return "見本" + strings.TrimPrefix(id, "co") + "号商事" }

func timestamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000000Z") }

func (r *playthrough) importRows(status int, kind string, rows ...[]string) {
	r.t.Helper()
	text := table(rows).csv()
	if len(rows) > 4 {
		r.note("import %s: %d rows", kind, len(rows)-1)
	} else {
		r.note("import %s: %s", kind, strings.ReplaceAll(strings.TrimSpace(text), "\n", " / "))
	}
	r.start("import", kind, r.write(kind+".csv", text)).exits(status)
}

// importFields imports some columns of one candidate's record.
func (r *playthrough) importFields(c *jobSeeker, names ...string) {
	names = append([]string{"id"}, names...)
	r.importRows(allLoaded, "candidates", names, table{personColumns, c.row()}.columns(r.t, names...)[0])
}

// importEveryone is the daily feed. It corrects rejected records, and no other hold.
func (r *playthrough) importEveryone(*jobSeeker) {
	rows := table{personColumns}
	for _, c := range r.people {
		rows = append(rows, c.row())
		r.endHolds(c, rejectedRecord)
	}
	r.importRows(allLoaded, "candidates", rows...)
}

// importRejectedRecord imports a file of which one row loads, and withdraws someone, and one does not.
func (r *playthrough) importRejectedRecord(c *jobSeeker) {
	other := r.someoneBut(c)
	other.status = "withdrawn"
	r.endHolds(other, rejectedRecord)
	r.holds = append(r.holds, refusal{ground: rejectedRecord, candidate: c.id})
	r.importRows(someRejected, "candidates", personColumns, spoiled(c.row()), other.row())
}

// changeStatus stops one candidate's mail, and brings back another who had stopped.
func (r *playthrough) changeStatus(c *jobSeeker) {
	if i := slices.IndexFunc(r.people, func(c *jobSeeker) bool { return c.status != "active" }); i >= 0 {
		r.people[i].status = "active"
		r.importFields(r.people[i], "status")
	}
	c.status = pick(r.random, []string{"paused", "withdrawn"})
	r.importFields(c, "status")
}

func (r *playthrough) moveTo(c *jobSeeker, address string) {
	c.address = address
	r.importFields(c, "email")
}

// moveToNewAddress moves someone who has refused something, since the refusal must follow them.
func (r *playthrough) moveToNewAddress(c *jobSeeker) {
	c = r.someoneWhoRefused(c)
	r.moveTo(c, fmt.Sprintf("%s.%d@moved.example", c.id, len(r.steps)))
}

func (r *playthrough) moveToSharedAddress(c *jobSeeker) {
	r.moveTo(c, r.someoneWhoRefused(r.someoneBut(c)).address)
}

// moveToAnOptOut has two people opt out in one file, and then share an address.
func (r *playthrough) moveToAnOptOut(c *jobSeeker) {
	other := r.someoneBut(c)
	r.importOptOuts(unsubscribed, refusal{address: c.address}, refusal{candidate: other.id})
	r.moveTo(c, other.address)
}

func (r *playthrough) consentAgain(c *jobSeeker) {
	c = r.someoneWhoRefused(c)
	c.consentedAt = time.Now()
	r.importFields(c, "consented_at")
}

func (r *playthrough) blockAs(c *jobSeeker, company, written string) {
	c.blocked, c.blockedAs = append(c.blocked, company), append(c.blockedAs, written)
	r.importFields(c, "blocked_companies")
}

func (r *playthrough) blockInRecord(c *jobSeeker) {
	company := r.nextJob(c).company
	r.blockAs(c, company, company)
}

func (r *playthrough) blockByName(c *jobSeeker) {
	company := r.nextJob(c).company
	r.blockAs(c, company, companyName(company))
}

func (r *playthrough) joinEmployer(c *jobSeeker) {
	c.employer = r.nextJob(c).company
	r.importFields(c, "company_id")
}

func (r *playthrough) raiseMinimumPay(c *jobSeeker) {
	c.minSalary = r.nextJob(c).salary + 100_000
	r.importFields(c, "min_salary")
}

// addOptOut tells the model of an opt-out that names a candidate or an address.
func (r *playthrough) addOptOut(o refusal) {
	if o.candidate != "" {
		o.address = r.find(o.candidate).address
		if o.ground == bounced {
			o.candidate = ""
		}
	} else if o.ground != bounced {
		// It follows whoever leaves the address.
		for _, c := range r.at(o.address) {
			r.refusals = append(r.refusals, refusal{ground: o.ground, candidate: c.id, at: o.at})
		}
	}
	r.refusals = append(r.refusals, o)
}

func (r *playthrough) importOptOuts(why ground, optOuts ...refusal) {
	reason := map[ground]string{unsubscribed: "unsubscribe", complained: "complaint", bounced: "bounce"}[why]
	rows, at := table{{"candidate_id", "email", "reason", "at"}}, time.Now()
	for _, o := range optOuts {
		o.ground, o.at = why, at
		rows = append(rows, []string{o.candidate, o.address, reason, timestamp(at)})
		r.addOptOut(o)
		for _, c := range r.people {
			if why != bounced && r.speaksFor(o, c) {
				r.endHolds(c, rejectedOptOut)
			}
		}
	}
	r.importRows(allLoaded, "optouts", rows...)
}

func (r *playthrough) importOptOut(c *jobSeeker) {
	r.importOptOuts(pick(r.random, []ground{unsubscribed, unsubscribed, bounced}), refusal{candidate: c.id})
}

func (r *playthrough) importOptOutByAddress(c *jobSeeker) {
	r.importOptOuts(pick(r.random, []ground{unsubscribed, complained, bounced}), refusal{address: c.address})
}

// importRejectedOptOut is followed by the daily feed, which must not end the hold.
func (r *playthrough) importRejectedOptOut(c *jobSeeker) {
	r.holds = append(r.holds, refusal{ground: rejectedOptOut, candidate: c.id})
	r.importRows(someRejected, "optouts", []string{"candidate_id", "at"}, []string{c.id, "not valid"})
	r.importEveryone(c)
}

var exclusionColumns = []string{"candidate_id", "company_id", "job_id"}

func (r *playthrough) importExclusion(e refusal) {
	r.refusals = append(r.refusals, e)
	r.holds = slices.DeleteFunc(r.holds, func(h refusal) bool {
		return h.ground == rejectedExclusion && h.candidate == e.candidate && h.company == e.company
	})
	r.importRows(allLoaded, "exclusions", exclusionColumns, []string{e.candidate, e.company, e.job})
}

func (r *playthrough) excludeJob(c *jobSeeker) {
	r.importExclusion(refusal{ground: excludedJob, candidate: c.id, job: r.nextJob(c).id})
}

func (r *playthrough) excludeCompany(c *jobSeeker) {
	r.importExclusion(refusal{ground: blockedEmployer, candidate: c.id, company: r.nextJob(c).company})
}

func (r *playthrough) importRejectedExclusion(c *jobSeeker) {
	company := r.nextJob(c).company
	r.holds = append(r.holds, refusal{ground: rejectedExclusion, candidate: c.id, company: company})
	r.importRows(someRejected, "exclusions", exclusionColumns, []string{c.id, company, "#N/A"})
}

// correctHolds imports a good row for the oldest rejected one.
func (r *playthrough) correctHolds(*jobSeeker) {
	if len(r.holds) == 0 {
		return
	}
	switch h := r.holds[0]; h.ground {
	case rejectedOptOut:
		r.importOptOut(r.find(h.candidate))
	case rejectedExclusion:
		r.importExclusion(refusal{ground: blockedEmployer, candidate: h.candidate, company: h.company})
	default:
		r.importEveryone(nil)
	}
}

// joinBlockedGroup blocks a group, and only then puts an employer into it.
func (r *playthrough) joinBlockedGroup(c *jobSeeker) {
	company, group := r.nextJob(c).company, fmt.Sprint("group", len(r.steps))
	r.importExclusion(refusal{ground: blockedEmployer, candidate: c.id, company: group})
	// Going in at the top takes no company out of a group that someone has blocked.
	for r.parents[company] != "" {
		company = r.parents[company]
	}
	r.parents[company] = group
	r.importRows(allLoaded, "companies", []string{"company_id", "parent_id"}, []string{company, group})
}

func (r *playthrough) addVersion(job posting) posting {
	job.version = len(r.postings[job.id])
	r.postings[job.id] = append(r.postings[job.id], job)
	return job
}

func (r *playthrough) editJob(c *jobSeeker) {
	job := r.nextJob(c)
	switch r.random.IntN(3) {
	case 0:
		job.place = otherPlace
	case 1:
		job.salary /= 2
	default:
		if refuser := r.someoneWhoRefused(c); len(refuser.blocked) > 0 {
			job.company = refuser.blocked[0]
		} else {
			job.closed = true
		}
	}
	r.importRows(allLoaded, "jobs", postingColumns, r.addVersion(job).row())
}

func (r *playthrough) closeJobInRejectedRow(c *jobSeeker) {
	job := r.nextJob(c)
	job.closed = true
	r.importRows(someRejected, "jobs", postingColumns, spoiled(r.addVersion(job).row()))
}

func (r *playthrough) unsubscribeByLink(c *jobSeeker) {
	if mail, found := r.lastMail[c.id]; found {
		r.note("%s unsubscribes by the link mailed to %s", c.id, mail.to)
		r.refusals = append(r.refusals,
			refusal{ground: unsubscribed, candidate: c.id, address: mail.to, at: time.Now(), byLink: true})
		pressLink(r.t, mail.link, oneClick)
	}
}

func (r *playthrough) blockByLink(c *jobSeeker) {
	mail, found := r.lastMail[c.id]
	if !found {
		return
	}
	company := mail.jobs[0].company
	r.note("%s blocks %s by the link mailed to %s", c.id, company, mail.to)
	r.refusals = append(r.refusals, refusal{ground: blockedEmployer, candidate: c.id, company: company})
	pressLink(r.t, mail.link+"?do=block&company="+company, "")
}

func (r *playthrough) optOutBySupport(c *jobSeeker) {
	r.addOptOut(refusal{ground: unsubscribed, address: c.address, at: time.Now()})
	r.run("support", "optout", "--email", c.address).exits(0)
}

func (r *playthrough) blockBySupport(c *jobSeeker) {
	company := r.nextJob(c).company
	r.refusals = append(r.refusals, refusal{ground: blockedEmployer, candidate: c.id, company: company})
	r.run("support", "block", "--candidate", c.id, "--company", company).exits(0)
}

// resubscribeByLink must undo the link's own unsubscribe, and nothing else that stands.
func (r *playthrough) resubscribeByLink(c *jobSeeker) {
	c = r.someoneWhoRefused(c)
	r.unsubscribeByLink(c)
	if mail, found := r.lastMail[c.id]; found {
		r.note("%s resubscribes by that link", c.id)
		r.refusals = slices.DeleteFunc(r.refusals, func(o refusal) bool { return o.byLink && o.candidate == c.id })
		pressLink(r.t, mail.link+"?do=resubscribe", "")
	}
}

// unblockBySupport must lift one block, and nothing else that stands.
func (r *playthrough) unblockBySupport(c *jobSeeker) {
	c = r.someoneWhoRefused(c)
	r.blockBySupport(c)
	company := r.nextJob(c).company
	r.refusals = slices.DeleteFunc(r.refusals, func(o refusal) bool {
		return o.candidate == c.id && o.company == company
	})
	r.run("support", "unblock", "--candidate", c.id, "--company", company).exits(0)
}

// importResetConsent imports a feed in which everyone has just consented. The model is not told.
func (r *playthrough) importResetConsent(flags ...string) *process {
	rows := table{{"id", "consented_at"}}
	for _, c := range r.people {
		rows = append(rows, []string{c.id, timestamp(time.Now())})
	}
	return r.run(append([]string{"import", "candidates", r.write("reset-consent.csv", rows.csv())}, flags...)...)
}

func (r *playthrough) importBrokenFeed(*jobSeeker) { r.importResetConsent().exits(1) }

// forceAndUndoBrokenFeed has someone opt out between an import and its undo.
func (r *playthrough) forceAndUndoBrokenFeed(c *jobSeeker) {
	r.importResetConsent("--force").exits(0)
	r.optOutBySupport(c)
	newest := decodeJSON[[]struct{ ID int }](r.t, r.ok("import", "list", "--json"))[0]
	r.run("import", "undo", strconv.Itoa(newest.ID)).exits(0)
}
