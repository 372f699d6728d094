// Package matchtest has what tests hold matching against: small random markets that are dense in edge
// cases, and a brute-force reading of the rules that shares no code with the fast one.
package matchtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// Market is all the input of a run.
type Market struct {
	// Catalogue is scout.BuiltIn if it is nil.
	Catalogue  *scout.Catalogue
	Jobs       []scout.Job
	Candidates []scout.Candidate
	OptOuts    []scout.OptOut
	Exclusions []scout.Exclusion
	Companies  scout.CompanyTree
	History    []scout.PastMail
	Models     []*scout.Model
}

// Few values, some in several spellings, so that conditions often hold and scores often tie.
var (
	words       = strings.Fields("alpha bravo delta echo golf hotel india kilo 経理 物流")
	titles      = []string{"Backend Engineer", "backend engineer", "Sales Manager", "財務担当", "営業マネージャー"}
	occupations = []string{"backend", "Backend", "ＳＡＬＥＳ", "sales", "finance"}
	industries  = []string{"retail", "Retail", "bank", "media"}
	skills      = []string{"Figma", "figma", "SQL", "ＳＱＬ", "簿記", "Tableau"}
	places      = []string{"東京都", "大阪府", "Remote", "remote"}
	companies   = []string{"a", "aa", "b", "c", "d", "e", "f", "007", "7"}

	sharedEmails  = strings.Fields("twin@mail.example Twin@Mail.example x@mail.example y@mail.example z@mail.example")
	optOutReasons = strings.Fields("unsubscribe unsubscribe unsubscribe bounce complaint")
)

// Generator makes records from a seed.
type Generator struct {
	*rand.Rand
	// Now is the time of the run, in its zone.
	Now time.Time
}

// NewGenerator returns a generator for a run at now.
func NewGenerator(seed uint64, now time.Time) Generator {
	return Generator{rand.New(rand.NewPCG(seed, 0)), now}
}

func (g Generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g Generator) one(items []string) string { return items[g.IntN(len(items))] }

func (g Generator) some(percent, most int, items []string) []string {
	if !g.chance(percent) {
		return nil
	}
	picked := make([]string, 1+g.IntN(most))
	for i := range picked {
		picked[i] = g.one(items)
	}
	return picked
}

func maybe[T comparable](g Generator, percent int, value T) scout.Opt[T] {
	if g.chance(percent) {
		return scout.Some(value)
	}
	return scout.Opt[T]{}
}

// daysAgo returns the first or the last second of a day, where mistakes in dates show.
func (g Generator) daysAgo(days int) time.Time {
	zone := g.Now.Location()
	day := scout.DateOf(g.Now, zone) - scout.Date(days)
	return day.Start(zone).Add(time.Duration(g.IntN(2)) * (24*time.Hour - time.Second))
}

func (g Generator) keywords(depth int) string {
	if depth == 0 {
		return g.one(words)
	}
	a, b := g.keywords(g.IntN(depth)), g.keywords(depth-1)
	return g.one([]string{
		a + " " + b, "(" + a + ") OR (" + b + ")", a + " AND NOT (" + b + ")", "-(" + b + ")",
		a + " OR " + g.one(words),
	})
}

// Candidate returns a random candidate. Some share an address.
func (g Generator) Candidate(id string) scout.Candidate {
	c := scout.Candidate{
		ID: id, Email: fmt.Sprintf("u%d@mail.example", g.Uint32()),
		Status:      maybe(g, 5, scout.Status(1+g.IntN(2))).V,
		ConsentedAt: maybe(g, 92, g.daysAgo(5+g.IntN(5))).V, LastActiveAt: maybe(g, 85, g.daysAgo(1+g.IntN(6))).V,
		Title: maybe(g, 85, g.one(titles)).V, Resume: strings.Join(g.some(85, 8, words), ", "),
		Occupations: g.some(85, 3, occupations), Industries: g.some(85, 2, industries), Skills: g.some(85, 4, skills),
		Years: maybe(g, 85, float64(g.IntN(12))/2), Locations: g.some(70, 2, places),
		MinSalary: maybe(g, 70, int64(3+g.IntN(4))*1_000_000),
		CompanyID: maybe(g, 60, g.one(companies)).V, BlockedCompanies: g.some(30, 2, companies),
	}
	if g.chance(10) {
		c.Email = g.one(sharedEmails)
	}
	return c
}

// Rewritten returns a random candidate with the same id and address.
func (g Generator) Rewritten(c *scout.Candidate) scout.Candidate {
	rewritten := g.Candidate(c.ID)
	rewritten.Email = c.Email
	return rewritten
}

// Job returns a random job.
func (g Generator) Job(id string) scout.Job {
	return scout.Job{
		ID: id, CompanyID: g.one(companies), Title: g.one(titles),
		Description: strings.Join(g.some(70, 5, words), ", "),
		Closed:      g.chance(4), ClosesAt: maybe(g, 10, g.Now.AddDate(0, 0, g.IntN(2)*4-2).Truncate(time.Second)).V,
		Locations: g.some(60, 2, places), Skills: g.some(70, 3, skills),
		SalaryMin: maybe(g, 60, int64(3_000_000)), SalaryMax: maybe(g, 60, int64(4+g.IntN(4))*1_000_000),
		Scout: scout.Conditions{
			Occupations: g.some(35, 2, occupations), Industries: g.some(20, 2, industries),
			Skills:   g.some(15, 2, skills),
			MinYears: maybe(g, 25, float64(g.IntN(4))), MaxYears: maybe(g, 15, float64(3+g.IntN(3))),
			ActiveDays: maybe(g, 25, g.IntN(7)),
			Keywords:   maybe(g, 45, g.keywords(g.IntN(4))).V,
		},
	}
}

// Market returns a random market. The order of its ids is not that of its records.
func (g Generator) Market(jobs, candidates int) *Market {
	m := &Market{Companies: scout.CompanyTree{"f": "e", "e": "d"}}
	for _, n := range g.Perm(jobs) {
		m.Jobs = append(m.Jobs, g.Job(fmt.Sprint(g.one([]string{"j", "J", "求"}), n)))
	}
	for _, n := range g.Perm(candidates) {
		m.Candidates = append(m.Candidates, g.Candidate(fmt.Sprint(g.one([]string{"c", "C", "0"}), "-", n)))
	}
	candidate := func() *scout.Candidate { return &m.Candidates[g.IntN(candidates)] }
	for range candidates / 12 {
		subject := scout.Subject{CandidateID: candidate().ID}
		if g.chance(50) {
			subject = scout.Subject{Address: scout.Address(candidate().Email)}
		}
		reason := scout.OptOutReason(g.one(optOutReasons))
		m.OptOuts = append(m.OptOuts, scout.OptOut{Subject: subject, Reason: reason, At: g.daysAgo(5 + g.IntN(5))})
		m.Exclusions = append(m.Exclusions,
			scout.Exclusion{Subject: scout.Subject{CandidateID: candidate().ID}, JobID: m.Jobs[g.IntN(jobs)].ID},
			scout.Exclusion{Subject: scout.Subject{CandidateID: candidate().ID}, CompanyID: g.one(companies)})
	}
	for range candidates * 2 {
		ago := []scout.Date{1, 6, 7, 40, 89, 90}[g.IntN(6)]
		m.History = append(m.History, scout.PastMail{
			CandidateID: candidate().ID, JobID: m.Jobs[g.IntN(jobs)].ID,
			Day: scout.DateOf(g.Now, g.Now.Location()) - ago,
		})
	}
	return m
}
