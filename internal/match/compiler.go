package match

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"runtime/debug"
	"slices"
	"time"

	"scoutmail/internal/keyword"
	"scoutmail/internal/scout"
	"scoutmail/internal/scout/place"
)

// compilerVersion must be raised with any change to what a Compiler returns, for builds that have no version.
const compilerVersion = 3

// Compiler does the work on a record that is the same in every run: it splits the prose, and gives each label the
// form in which it compares. Build reads the result. A Compiler serves one goroutine.
type Compiler struct {
	// empty is a pool with no candidates, for its aliases and its catalogue.
	empty                    *Pool
	zone                     *time.Location
	listFields, numberFields scout.Fields[scout.Candidate]

	counter *termCounter
	counts  []termCount
	labels  foldCache
	// keys remembers the keys of each item, for each of listFields.
	keys []map[string][]string
	out  packer
}

// NewCompiler returns the compiler of the runs that have these settings and this catalogue.
func NewCompiler(settings *scout.MatchSettings, catalogue *scout.Catalogue) (*Compiler, error) {
	zone, err := time.LoadLocation(settings.Zone)
	if err != nil {
		return nil, err
	}
	empty, err := newPool(settings, catalogue)
	if err != nil {
		return nil, err
	}
	c := &Compiler{
		empty: empty, zone: zone, listFields: listFields(catalogue), numberFields: numberFields(catalogue),
		counter: newTermCounter(&empty.aliases), labels: foldCache{},
	}
	for range c.listFields {
		c.keys = append(c.keys, map[string][]string{})
	}
	return c, nil
}

// Recipe stands for all that a Compiler's results depend on, besides the records. A result of another recipe must not
// be used.
func Recipe(settings *scout.MatchSettings, catalogue *scout.Catalogue) (int64, error) {
	ingredients := struct {
		Version                 int
		Release, Spelling, Zone string
		BuiltinAliases          []string
		Aliases                 scout.AliasGroups   `json:",omitempty"`
		Declarations            []scout.Declaration `json:",omitempty"`
		Labels                  []scout.Label       `json:",omitempty"`
	}{
		Version: compilerVersion, Spelling: keyword.Version(), Zone: settings.Zone, Aliases: settings.Aliases,
		Declarations: catalogue.Declarations, Labels: catalogue.LabelRows,
	}
	if settings.BuiltinAliases {
		ingredients.BuiltinAliases = []string{builtinAliases, builtinLabelAliases}
	}
	// Much code has a say in the result, so each release compiles anew.
	if build, ok := debug.ReadBuildInfo(); ok {
		ingredients.Release = build.Main.Version + " " + build.GoVersion
	}
	text, err := json.Marshal(ingredients)
	sum := sha256.Sum256(text)
	return int64(binary.LittleEndian.Uint64(sum[:])), err
}

// Candidate compiles a candidate, for builder.addCandidate.
func (c *Compiler) Candidate(candidate *scout.Candidate) []byte {
	out := c.start(candidate.Resume != "", candidate.SearchText())

	out.text(candidate.ID)
	out.text(scout.Address(candidate.Email))
	out.time(candidate.ConsentedAt)
	out.flag(candidate.Status == scout.StatusActive)
	out.texts(candidate.Avoids())

	out.count(int(halfYears(candidate.Years)))
	out.number(float64(candidate.MinSalary.V))
	if out.flag(!candidate.LastActiveAt.IsZero()); !candidate.LastActiveAt.IsZero() {
		out.number(float64(scout.DateOf(candidate.LastActiveAt, c.zone)))
	}
	places := c.empty.taxonomies[placesField].appendKeys(nil, candidate.Locations)
	out.texts(places[:min(len(places), 1)])

	c.packWork(candidate.Title, candidate.Skills, candidate.Occupations, c.empty.candidateWork(candidate))
	c.packValues(candidate)
	return slices.Clone(c.out)
}

// packValues packs the fields that conditions read.
func (c *Compiler) packValues(candidate *scout.Candidate) {
	var keys []string
	for n, field := range c.listFields {
		items := field.List(candidate)
		if field.Type == scout.TypePlaces {
			items = place.Join(items)
		}
		keys = keys[:0]
		for _, item := range items {
			known, ok := c.keys[n][item]
			if !ok {
				known = c.empty.taxonomies[field.Subject].appendKeys(nil, []string{item})
				c.keys[n][item] = known
			}
			keys = append(keys, known...)
		}
		c.out.texts(keys)
	}
	for _, field := range c.numberFields {
		number := numberOf(field, candidate, c.zone)
		if c.out.flag(number != blankNumber); number != blankNumber {
			c.out.number(number)
		}
	}
}

// Job compiles a job, for DecodeJob and builder.addJob.
func (c *Compiler) Job(job *scout.Job) []byte {
	out := c.start(!job.Closed, jobText(job))
	out.text(string(packJob(job)))
	out.flag(job.Closed)
	out.time(job.ClosesAt)
	if job.Closed {
		return slices.Clone(c.out)
	}
	out.text(job.ID)
	out.text(job.CompanyID)
	out.text(c.empty.kindOf(job))
	out.texts(c.empty.Terms(job))
	packDemands(out, c.empty.Catalogue, job)

	out.flag(job.Description != "")
	out.number(float64(middlePay(job)))
	work := statedWork{own: c.empty.occupationKeys(OccupationsOf(job))}
	c.packWork(job.Title, slices.Concat(job.Scout.Skills, job.Skills), job.Scout.Occupations, work)
	return slices.Clone(c.out)
}

// start begins a record with its terms, if its prose counts.
func (c *Compiler) start(counts bool, prose []string) *packer {
	c.out, c.counts = c.out[:0], c.counts[:0]
	if counts {
		c.counts = c.counter.count(c.counts, prose)
	}
	c.out.terms(c.counts)
	return &c.out
}

// packWork packs what learner.unpack reads.
func (c *Compiler) packWork(title string, skills, occupations []string, work statedWork) {
	c.out.text(scout.Fold(title))
	c.out.texts(c.labels.all(skills, c.empty.aliases.label))
	c.out.texts(c.labels.all(occupations, c.empty.aliases.label))
	var lists packer
	for _, list := range [...][]string{work.own, work.wanted, work.accepted, work.refused} {
		lists.texts(list)
	}
	c.out.text(string(lists))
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
