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
	zone                     *time.Location
	listFields, numberFields scout.Fields[scout.Candidate]
	analysers                sync.Pool
	valuesFinished           sync.Once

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
func NewBuilder(
	run *scout.Run, catalogue *scout.Catalogue, end scout.CandidateNum, companies scout.CompanyTree,
) (*Builder, error) {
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
	pool := &Pool{
		Date: run.Date, At: at, Settings: run.Settings, aliases: aliases, companies: companies,
		present: &set{}, reachable: &set{}, avoidCompany: labelSets{}, avoidJob: labelSets{},
		labels: map[string]labelSets{}, numbers: map[string]*numberField{},
		sameAddress: map[uint32][]uint32{}, placeIDs: dictionary{},
		IDOrders: make([]uint32, size), profiles: make([]profile, size), textRevisions: make([]int64, size),
	}
	pool.setCatalogue(catalogue, true)
	b := &Builder{
		zone:         zone,
		listFields:   listFields(catalogue),
		numberFields: numberFields(catalogue),
		pool:         pool,
		people:       make([]person, size),
		byID:         make(map[string]uint32, size),
		byAddress:    make(map[string][]uint32, size),
		learner:      newLearner(size),
		resumes:      newResumeBuilder(size),
	}
	b.analysers.New = func() any { return newAnalyser(&pool.aliases) }
	return b, nil
}

// foldCache remembers folded labels, which repeat a great deal.
type foldCache map[string]string

func (f foldCache) all(labels []string, fold func(string) string) []string {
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

// analyser does the slow part of adding a record, outside the builder's lock. It serves one goroutine at a time.
type analyser struct {
	aliases *aliases
	counter *termCounter
	labels  foldCache
}

func newAnalyser(aliases *aliases) *analyser {
	return &analyser{aliases, newTermCounter(aliases), foldCache{}}
}

func (a *analyser) fold(labels []string) []string { return a.labels.all(labels, a.aliases.label) }

// analysed is a record's text, folded and counted.
type analysed struct {
	title                       string
	occupations, skills, places []string
	terms                       []termCount
	work                        statedWork
}

// AddCandidates takes in a page of candidates.
func (b *Builder) AddCandidates(page []*scout.CandidateVersion) {
	own := b.analysers.Get().(*analyser)
	defer b.analysers.Put(own)
	var scratch []termCount
	all := make([]analysed, len(page))
	for i, c := range page {
		a := analysed{title: scout.Fold(c.Title), occupations: own.fold(c.Occupations), skills: own.fold(c.Skills)}
		a.places = b.pool.taxonomies[placesField].appendKeys(nil, c.Locations)
		a.work = b.pool.candidateWork(&c.Candidate)
		if c.Resume != "" {
			scratch = own.counter.count(scratch[:0], c.SearchText())
			a.terms = slices.Clone(scratch)
		}
		all[i] = a
	}
	values := b.readValues(page)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addValues(page, values)
	for i, c := range page {
		b.addPerson(c)
		b.addForScoring(c, &all[i])
	}
}

func (b *Builder) addPerson(c *scout.CandidateVersion) {
	address := scout.Address(c.Email)
	inactive := c.Status != scout.StatusActive
	b.people[c.Num] = person{id: c.ID, address: address, consentedAt: c.ConsentedAt, optedOut: inactive}
	b.byID[c.ID] = c.Num
	b.byAddress[address] = append(b.byAddress[address], c.Num)
	b.pool.present.Members = append(b.pool.present.Members, c.Num)
	b.pool.textRevisions[c.Num] = c.TextRevision
	for _, company := range c.Avoids() {
		b.pool.avoidCompany.add(company, c.Num)
	}
}

func (b *Builder) addForScoring(c *scout.CandidateVersion, a *analysed) {
	p := profile{HalfYears: halfYears(c.Years), Activity: uint16(unknownLikeness)}
	p.Arm = b.pool.armIndex(b.people[c.Num].address)
	if !c.LastActiveAt.IsZero() {
		p.Activity = uint16(activityFit(scout.DateOf(c.LastActiveAt, b.zone), b.pool.Date))
	}
	if len(a.places) > 0 {
		p.FirstPlace = b.pool.placeIDs.id(a.places[0])
	}
	if salary := c.MinSalary.V; salary > 0 {
		p.PerYen = float32(whole) / float32(salary)
	}
	b.pool.profiles[c.Num] = p
	b.learner.candidates[c.Num] = b.learner.record(a.title, a.skills, a.occupations)
	b.learner.candidates[c.Num].num, b.learner.candidates[c.Num].work = c.Num, a.work
	b.resumes.addResume(c.Num, a.terms)
}

// AddJobs takes in a page of jobs, and lists the open ones.
func (b *Builder) AddJobs(page []*scout.JobVersion) {
	b.valuesFinished.Do(b.finishValues)
	own := b.analysers.Get().(*analyser)
	defer b.analysers.Put(own)
	var (
		terms    []termCount
		listings []listing
		all      []analysed
	)
	for _, job := range page {
		if !job.OpenAt(b.pool.At) {
			continue
		}
		first := len(terms)
		terms = own.counter.count(terms, jobText(&job.Job))
		listings = append(listings, b.pool.listingOf(job))
		a := analysed{
			title:       scout.Fold(job.Title),
			occupations: own.fold(job.Scout.Occupations),
			skills:      own.fold(slices.Concat(job.Scout.Skills, job.Skills)),
			work:        b.pool.jobWork(&job.Job),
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
		r := b.learner.record(a.title, a.skills, a.occupations)
		r.id, r.terms, r.work = listings[i].id, a.terms, a.work
		b.learner.jobs = append(b.learner.jobs, r)
	}
}

// Build returns the pool and the chunks of open jobs. The builder cannot be used afterwards.
func (b *Builder) Build() (*Pool, []*Chunk) {
	p := b.pool
	b.valuesFinished.Do(b.finishValues)
	b.restrict()
	p.CandidatesByID = slices.SortedFunc(slices.Values(p.present.Members), func(x, y scout.CandidateNum) int {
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
	p.resumeModel = b.resumes.build()
	b.learner.learn(p)
	return p, planChunks(b.listings, p.Settings.ChunkJobs, p.present.len())
}
