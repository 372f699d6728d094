// Package match decides who is eligible for a job, scores the pairs and ranks them. It does no I/O.
//
// A Compiler works on each record once. Build turns a run's compiled records into a Pool and a list of Chunks, and a
// large pool is cut into shards. A Shortlister matches a chunk's jobs against a pool, and a Ranker merges the chunks'
// partial shortlists. A Scorer answers questions about one job. Nothing here depends on the order of the input, or
// on how it is cut into chunks and shards.
package match

import (
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// Pool is a run's candidates, laid out for matching. Its slices are indexed by candidate number unless their comments
// say otherwise. It is safe for concurrent use, except for Forget.
type Pool struct {
	Date scout.Date
	// At is when jobs must be open.
	At       time.Time
	Settings scout.MatchSettings
	// Models are those that Settings names. Whoever builds the pool adds them.
	Models []*scout.Model
	// Catalogue has the fields and labels as they were when the run was frozen.
	Catalogue  *scout.Catalogue
	aliases    aliases
	taxonomies taxonomies

	// present holds everyone in the run, and reachable those who consented and have not opted out.
	present, reachable *set
	// labels and numbers hold each field of a candidate that a condition reads, by the field's name. A field that
	// nobody has filled in may be missing. lists answers questions about labels.
	labels  map[string]labelSets
	lists   map[string]*listField
	numbers map[string]*numberField
	// avoidCompany and avoidJob say who must not get a company's jobs, or one job, by its id.
	avoidCompany, avoidJob labelSets
	companies              scout.CompanyTree
	// sameAddress lists those who share an address, under the first of them.
	sameAddress map[scout.CandidateNum][]scout.CandidateNum

	profiles    []profile
	titleModel  titleModel
	skillModel  skillModel
	resumeModel resumeModel
	placeIDs    dictionary
	// workModel is nil before format 3. Every job then suits everyone.
	workModel *workModel

	// CandidatesByID and JobsByID list the numbers in the order of their ids' bytes, which breaks ties.
	CandidatesByID []scout.CandidateNum
	JobsByID       []scout.JobNum
	// IDOrders has each candidate's index in CandidatesByID.
	IDOrders []uint32

	shard shard
}

// newPool returns a pool with no candidates.
func newPool(settings *scout.MatchSettings, catalogue *scout.Catalogue) (*Pool, error) {
	aliases, err := newAliases(settings)
	if err != nil {
		return nil, err
	}
	p := &Pool{Settings: *settings, aliases: aliases}
	p.setCatalogue(catalogue, true)
	p.makeSets()
	return p, nil
}

func (p *Pool) makeSets() {
	p.present, p.reachable, p.avoidCompany, p.avoidJob = &set{}, &set{}, labelSets{}, labelSets{}
	p.labels, p.numbers = map[string]labelSets{}, map[string]*numberField{}
	p.sameAddress, p.placeIDs = map[scout.CandidateNum][]scout.CandidateNum{}, dictionary{}
}

// profile is what scoring reads of one candidate, besides the lists in the models. Four fit a cache line.
type profile struct {
	Title      uint32 // 0 if missing
	FirstPlace uint32 // 0 if missing
	PerYen     float32
	Activity   uint16
	HalfYears  uint8 // noYears if missing
	Arm        uint8 // an index of armsByIndex
}

// size is one more than the highest candidate number.
func (p *Pool) size() int { return len(p.profiles) }

func (p *Pool) allLabelSets() []labelSets {
	return append(slices.Collect(maps.Values(p.labels)), p.avoidCompany, p.avoidJob)
}
