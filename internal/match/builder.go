package match

import (
	"slices"
	"strings"
	"sync"
	"time"

	"scoutmail/internal/scout"
)

// Builder compiles a run's input. Its Add methods are safe for concurrent use; add every candidate
// before any job or restriction.
type Builder struct {
	zone      *time.Location
	analysers sync.Pool

	mu       sync.Mutex
	pool     *Pool
	people   []person
	byID     map[string]scout.CandidateNum
	learner  *learner
	resumes  *resumeBuilder
	listings []listing
	// byAddress lists who has each address.
	byAddress map[string][]scout.CandidateNum
}

// person is what the builder needs of a candidate until the end, and the pool must not keep.
type person struct {
	id, address string
	consentedAt time.Time
	// optedOut also covers a candidate who is paused or withdrawn.
	optedOut bool
}

// NewBuilder starts the pool of a run whose candidates are numbered below end.
func NewBuilder(run *scout.Run, end scout.CandidateNum, companies scout.CompanyTree) (*Builder, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	at := run.FrozenAt
	if start := run.Date.Start(zone); start.After(at) {
		at = start
	}
	aliases, err := newAliases(&run.Settings)
	if err != nil {
		return nil, err
	}
	size := int(end)
	pool := newPool(run, aliases, size)
	pool.At, pool.Companies = at, companies
	return &Builder{
		zone: zone, analysers: sync.Pool{New: func() any { return &analyser{newTermCounter(aliases.Groups), folder{}, folder{}} }},
		people: make([]person, size), byID: make(map[string]uint32, size), byAddress: make(map[string][]uint32, size),
		learner: newLearner(size), resumes: newResumeBuilder(size),
		pool: pool,
	}, nil
}

func newPool(run *scout.Run, aliases aliases, size int) *Pool {
	return &Pool{
		Date: run.Date, Settings: run.Settings, Aliases: aliases,
		Present: &set{}, Reachable: &set{}, Anywhere: &set{},
		Occupations: labelSets{}, Industries: labelSets{}, Skills: labelSets{}, Places: labelSets{},
		AvoidCompany: labelSets{}, AvoidJob: labelSets{}, Twins: map[uint32][]uint32{}, PlaceIDs: dictionary{},
		MinSalaries: make([]float64, size), Years: make([]float64, size), ActiveDays: make([]float64, size),
		IDOrders: make([]uint32, size), Profiles: make([]profile, size), TextRevisions: make([]int64, size),
	}
}

// folder remembers folded labels, which repeat a great deal.
type folder map[string]string

func (f folder) all(labels []string, fold func(string) string) []string {
	folded := make([]string, len(labels))
	for i, label := range labels {
		known, ok := f[label]
		if !ok {
			known = fold(label)
			f[label] = known
		}
		folded[i] = known
	}
	return folded
}

// analyser is what one goroutine keeps from page to page.
type analyser struct {
	counter        *termCounter
	labels, places folder
}

// analysed is the slow part of adding a record, done outside the lock.
type analysed struct {
	terms                                          []termCount
	title, occupations, industries, skills, places []string
}

// AddCandidates takes in a page of candidates.
func (b *Builder) AddCandidates(page []*scout.CandidateVersion) {
	own := b.analysers.Get().(*analyser)
	defer b.analysers.Put(own)
	var scratch []termCount
	all, titles, labels, places := make([]analysed, len(page)), folder{}, own.labels, own.places
	for i, c := range page {
		all[i] = b.pool.foldLabels(&c.Candidate, labels, places)
		all[i].title = titles.all([]string{c.Title}, scout.Fold)
		if c.Resume != "" {
			scratch = own.counter.count(scratch[:0], c.SearchText())
			all[i].terms = slices.Clone(scratch)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, c := range page {
		b.addPerson(c)
		b.pool.addTraits(c.Num, &c.Candidate, all[i], b.zone)
		b.addFeatures(c, &all[i])
	}
}

func (b *Builder) addPerson(c *scout.CandidateVersion) {
	address := scout.Address(c.Email)
	b.people[c.Num] = person{id: c.ID, address: address, consentedAt: c.ConsentedAt, optedOut: c.Status != scout.StatusActive}
	b.byID[c.ID], b.byAddress[address] = c.Num, append(b.byAddress[address], c.Num)
	b.pool.Present.Members = append(b.pool.Present.Members, c.Num)
	b.pool.TextRevisions[c.Num] = c.TextRevision
	for _, company := range c.Avoids() {
		b.pool.AvoidCompany.add(company, c.Num)
	}
}

func (p *Pool) foldLabels(c *scout.Candidate, labels, places folder) analysed {
	return analysed{
		occupations: labels.all(c.Occupations, p.Label),
		industries:  labels.all(c.Industries, p.Label),
		skills:      labels.all(c.Skills, p.Label),
		places:      places.all(c.Locations, p.Place),
	}
}

// addTraits takes in what the rules read of a candidate.
func (p *Pool) addTraits(num scout.CandidateNum, c *scout.Candidate, a analysed, zone *time.Location) {
	add := func(sets labelSets, labels []string) {
		for _, label := range labels {
			sets.add(label, num)
		}
	}
	add(p.Occupations, a.occupations)
	add(p.Industries, a.industries)
	add(p.Skills, a.skills)
	add(p.Places, a.places)
	if len(a.places) == 0 {
		p.Anywhere.Members = append(p.Anywhere.Members, num)
	}
	p.MinSalaries[num], p.Years[num], p.ActiveDays[num] = missing, c.Years.Or(missing), missing
	if c.MinSalary.V > 0 {
		p.MinSalaries[num] = float64(c.MinSalary.V)
	}
	if !c.LastActiveAt.IsZero() {
		p.ActiveDays[num] = float64(scout.DateOf(c.LastActiveAt, zone))
	}
}

func (b *Builder) addFeatures(c *scout.CandidateVersion, a *analysed) {
	p := profile{HalfYears: halfYears(c.Years), Activity: uint16(unknownLikeness)}
	if !c.LastActiveAt.IsZero() {
		p.Activity = uint16(activityFit(scout.DateOf(c.LastActiveAt, b.zone), b.pool.Date))
	}
	if len(a.places) > 0 {
		p.FirstPlace = b.pool.PlaceIDs.id(a.places[0])
	}
	if salary := c.MinSalary.V; salary > 0 {
		p.PerYen = float32(whole) / float32(salary)
	}
	b.pool.Profiles[c.Num] = p
	b.learner.candidates[c.Num] = b.learner.record(a.title[0], a.skills, a.occupations)
	b.learner.candidates[c.Num].num = c.Num
	b.resumes.addResume(c.Num, a.terms)
}

// AddJobs takes in a page of jobs, and lists the open ones.
func (b *Builder) AddJobs(page []*scout.JobVersion) {
	own := b.analysers.Get().(*analyser)
	defer b.analysers.Put(own)
	var (
		terms    []termCount
		listings []listing
		all      []analysed
	)
	titles, labels := folder{}, own.labels
	for _, job := range page {
		if !job.OpenAt(b.pool.At) {
			continue
		}
		first := len(terms)
		terms, listings = own.counter.count(terms, jobText(&job.Job)), append(listings, b.pool.list(job))
		a := analysed{
			title: titles.all([]string{job.Title}, scout.Fold), occupations: labels.all(job.Scout.Occupations, b.pool.Label),
			skills: labels.all(slices.Concat(job.Scout.Skills, job.Skills), b.pool.Label),
		}
		if job.Description != "" {
			a.terms = slices.Clone(sample(terms[first:], recordTerms))
		}
		all = append(all, a)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.resumes.addJobTerms(terms)
	b.listings = append(b.listings, listings...)
	for i, a := range all {
		r := b.learner.record(a.title[0], a.skills, a.occupations)
		r.id, r.terms = listings[i].id, a.terms
		b.learner.jobs = append(b.learner.jobs, r)
	}
}

// Build returns the pool and the chunks of open jobs. The builder is spent afterwards.
func (b *Builder) Build() (*Pool, []*Chunk) {
	p := b.pool
	b.restrict()
	p.CandidatesByID = slices.SortedFunc(slices.Values(p.Present.Members), func(x, y scout.CandidateNum) int {
		return strings.Compare(b.people[x].id, b.people[y].id)
	})
	for order, num := range p.CandidatesByID {
		p.IDOrders[num] = uint32(order)
	}
	slices.SortFunc(b.listings, func(x, y listing) int { return strings.Compare(x.id, y.id) })
	for order := range b.listings {
		b.listings[order].IDOrder = uint32(order)
		p.JobsByID = append(p.JobsByID, b.listings[order].Num)
	}
	p.ResumeModel = b.resumes.build()
	b.learner.learn(p)
	p.index()
	return p, planChunks(b.listings, p.Settings.ChunkJobs, p.Present.len())
}
