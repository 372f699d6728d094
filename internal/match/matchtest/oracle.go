package matchtest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Oracle answers for one pair at a time, straight from the rules.
type Oracle struct {
	// Has reports whether a candidate's text holds a keyword.
	Has func(c *scout.Candidate, term string) bool

	market    *Market
	run       *scout.Run
	zone      *time.Location
	byAddress map[string][]*scout.Candidate
	mailed    map[string][]scout.PastMail
	jobs      map[string]*scout.Job
	nums      map[string]scout.CandidateNum
	scorer    *match.Scorer

	fields []ruledField
	labels map[labelName]scout.Label
}

// Row is a scored pair.
type Row struct {
	CandidateID, JobID string
	Score              scout.Score
}

// HasWord is the keyword test for text that is plain words between commas and spaces.
func HasWord(c *scout.Candidate, term string) bool {
	return slices.Contains(strings.Fields(strings.ReplaceAll(strings.ToLower(c.Resume+" "+c.Title), ",", " ")), term)
}

// Versions numbers a market's records in their order.
func (m *Market) Versions() (jobs []*scout.JobVersion, candidates []*scout.CandidateVersion) {
	for i, job := range m.Jobs {
		jobs = append(jobs, &scout.JobVersion{Job: job, Num: uint32(i + 1)})
	}
	for i, c := range m.Candidates {
		candidates = append(candidates, &scout.CandidateVersion{Candidate: c, Num: uint32(i + 1)})
	}
	return jobs, candidates
}

// Build builds a market's whole pool, numbered as by Versions.
func (m *Market) Build(run *scout.Run) (*match.Pool, []*match.Chunk, error) {
	in, err := m.Input(run)
	if err != nil {
		return nil, nil, err
	}
	return match.Build(in)
}

// Input compiles a market's records.
func (m *Market) Input(run *scout.Run) (*match.Input, error) {
	catalogue := cmp.Or(m.Catalogue, scout.BuiltIn)
	compiler, err := match.NewCompiler(&run.Settings, catalogue)
	if err != nil {
		return nil, err
	}
	return &match.Input{
		Run: run, Catalogue: catalogue, Companies: m.Companies, Models: m.Models,
		Candidates: compiled(m.Candidates, compiler.Candidate), CandidateEnd: uint32(len(m.Candidates) + 1),
		Jobs: compiled(m.Jobs, compiler.Job), JobEnd: uint32(len(m.Jobs) + 1),
		OptOuts: each(m.OptOuts), Exclusions: each(m.Exclusions),
	}, nil
}

// CompiledJobs returns a market's jobs as a run scores them, in their order.
func (m *Market) CompiledJobs(settings *scout.MatchSettings) ([]*match.CompiledJob, error) {
	compiler, err := match.NewCompiler(settings, cmp.Or(m.Catalogue, scout.BuiltIn))
	jobs := make([]*match.CompiledJob, len(m.Jobs))
	for i := 0; err == nil && i < len(jobs); i++ {
		jobs[i], err = match.DecodeJob(uint32(i+1), compiler.Job(&m.Jobs[i]))
	}
	return jobs, err
}

func compiled[R any](records []R, compile func(*R) []byte) match.Records {
	byNum := make([][]byte, len(records)+1)
	for i := range records {
		byNum[i+1] = compile(&records[i])
	}
	return func(first, end uint32, visit func(uint32, []byte) error) (err error) {
		for num := max(first, 1); num < end && err == nil; num++ {
			err = visit(num, byNum[num])
		}
		return err
	}
}

func each[T any](items []T) func(visit func(T)) error {
	return func(visit func(T)) error {
		for _, item := range items {
			visit(item)
		}
		return nil
	}
}

// NewOracle returns the oracle of a run over a market. It takes a pair's score from the code that
// explains one, which has none of the shortcuts of a run.
func NewOracle(m *Market, run *scout.Run) (*Oracle, error) {
	pool, _, err := m.Build(run)
	if err != nil {
		return nil, err
	}
	o := &Oracle{
		Has: HasWord, market: m, run: run, scorer: match.NewScorer(pool, nil),
		byAddress: map[string][]*scout.Candidate{}, mailed: map[string][]scout.PastMail{},
		jobs: map[string]*scout.Job{}, nums: map[string]uint32{},
	}
	for i := range m.Candidates {
		c := &m.Candidates[i]
		address := strings.ToLower(c.Email)
		o.byAddress[address] = append(o.byAddress[address], c)
		o.nums[c.ID] = uint32(i + 1)
	}
	for i := range m.Jobs {
		o.jobs[m.Jobs[i].ID] = &m.Jobs[i]
	}
	for _, mailed := range m.History {
		o.mailed[mailed.CandidateID] = append(o.mailed[mailed.CandidateID], mailed)
	}
	o.learn(cmp.Or(m.Catalogue, scout.BuiltIn))
	o.zone, err = time.LoadLocation(run.Settings.Zone)
	return o, err
}

// Eligible applies every rule.
func (o *Oracle) Eligible(job *scout.Job, c *scout.Candidate) bool {
	s := &job.Scout
	lacks := func(skill string) bool { return !o.coversAny("skills", []string{skill}, c.Skills) }
	return !job.Closed && (job.ClosesAt.IsZero() || job.ClosesAt.After(o.run.FrozenAt)) &&
		o.passesFields(job, c) &&
		!slices.ContainsFunc(s.Skills, lacks) &&
		(len(job.Locations) == 0 || len(c.Locations) == 0 || PlacesMeet(job.Locations, c.Locations)) &&
		(!job.SalaryMax.Valid || !c.MinSalary.Valid || job.SalaryMax.V >= c.MinSalary.V) &&
		(!s.MinYears.Valid || c.Years.Valid && c.Years.V >= s.MinYears.V) &&
		(!s.MaxYears.Valid || c.Years.Valid && c.Years.V <= s.MaxYears.V) &&
		(!s.ActiveDays.Valid || o.activeWithin(c, s.ActiveDays.V)) &&
		c.Status == scout.StatusActive && o.reachable(c) && !o.blocked(job, c) && o.satisfies(c, s.Keywords)
}

func (o *Oracle) activeWithin(c *scout.Candidate, days int) bool {
	since := o.run.Date.Start(o.zone).AddDate(0, 0, -days)
	return !c.LastActiveAt.IsZero() && !c.LastActiveAt.Before(since)
}

func (o *Oracle) anyAtAddress(c *scout.Candidate, holds func(*scout.Candidate) bool) bool {
	return slices.ContainsFunc(o.byAddress[strings.ToLower(c.Email)], holds)
}

func (o *Oracle) covers(subject scout.Subject, c *scout.Candidate) bool {
	named := func(other *scout.Candidate) bool { return other.ID == subject.CandidateID }
	return subject.Address == strings.ToLower(c.Email) || o.anyAtAddress(c, named)
}

func (o *Oracle) reachable(c *scout.Candidate) bool {
	return !c.ConsentedAt.IsZero() && !slices.ContainsFunc(o.market.OptOuts, func(optOut scout.OptOut) bool {
		if optOut.Reason == scout.Bounce && optOut.Address != "" {
			optOut.CandidateID = ""
		}
		return o.covers(optOut.Subject, c) && (optOut.Reason != scout.Unsubscribe || !optOut.At.Before(c.ConsentedAt))
	})
}

func (o *Oracle) blocked(job *scout.Job, c *scout.Candidate) bool {
	for company := job.CompanyID; company != ""; company = o.market.Companies[company] {
		if o.anyAtAddress(c, func(other *scout.Candidate) bool {
			return other.CompanyID == company || slices.Contains(other.BlockedCompanies, company)
		}) || slices.ContainsFunc(o.market.Exclusions, func(e scout.Exclusion) bool {
			return (e.JobID == job.ID || e.CompanyID == company) && o.covers(e.Subject, c)
		}) {
			return true
		}
	}
	return false
}

func (o *Oracle) satisfies(c *scout.Candidate, text string) bool {
	var holds func(k *scout.Keywords) bool
	holds = func(k *scout.Keywords) bool {
		switch k.Op {
		case scout.KeywordTerm:
			return o.Has(c, k.Term)
		case scout.KeywordAnd:
			return !slices.ContainsFunc(k.Operands, func(operand *scout.Keywords) bool { return !holds(operand) })
		case scout.KeywordOr:
			return slices.ContainsFunc(k.Operands, holds)
		default:
			return !holds(k.Operands[0])
		}
	}
	keywords, err := scout.ParseKeywords(text)
	return err == nil && (keywords == nil || holds(keywords))
}

// Cooling reports whether the job or its employer reached the candidate's address too recently.
func (o *Oracle) Cooling(job *scout.Job, c *scout.Candidate) bool {
	cooldowns := o.run.Settings.Cooldowns
	return o.anyAtAddress(c, func(other *scout.Candidate) bool {
		return slices.ContainsFunc(o.mailed[other.ID], func(mailed scout.PastMail) bool {
			days := int(o.run.Date - mailed.Day)
			return mailed.JobID == job.ID && days < cooldowns.PairDays ||
				o.jobs[mailed.JobID].CompanyID == job.CompanyID && days < cooldowns.EmployerDays
		})
	})
}

func (o *Oracle) row(job *scout.Job, c *scout.Candidate) Row {
	return Row{c.ID, job.ID, o.scorer.Parts(job, o.nums[c.ID]).Total()}
}

func bestFirst(rows []Row) []Row {
	slices.SortFunc(rows, func(x, y Row) int {
		return cmp.Or(
			cmp.Compare(y.Score, x.Score),
			strings.Compare(x.JobID, y.JobID),
			strings.Compare(x.CandidateID, y.CandidateID),
		)
	})
	return rows
}

// Audience returns everyone eligible for a job, best first.
func (o *Oracle) Audience(job *scout.Job) (rows []Row) {
	for i := range o.market.Candidates {
		if c := &o.market.Candidates[i]; o.Eligible(job, c) {
			rows = append(rows, o.row(job, c))
		}
	}
	return bestFirst(rows)
}

// Shortlist returns a candidate's best jobs.
func (o *Oracle) Shortlist(c *scout.Candidate) (rows []Row) {
	for i := range o.market.Jobs {
		if job := &o.market.Jobs[i]; o.Eligible(job, c) && !o.Cooling(job, c) {
			rows = append(rows, o.row(job, c))
		}
	}
	return bestFirst(rows)[:min(len(rows), o.run.Settings.ShortlistSize)]
}
