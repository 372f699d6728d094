package match

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// A stored pool has four parts: the format's header, the length of the head in four bytes, the head, and the arrays.
// The head is a gob of everything that is small. The arrays are flat and little-endian, and are used where they lie,
// so nearly all of a pool needs no decoding.

// arrayAlignment is a cache line. It suits every type of element, and keeps a profile or a resume from lying across
// more lines than it must.
const arrayAlignment = 64

// storedPool is a pool on its way to or from storage. Its gob is the head, in which the slices that arrays lists
// are empty.
type storedPool struct {
	Date        scout.Date
	At          time.Time
	Settings    scout.MatchSettings
	Aliases     aliases
	Companies   scout.CompanyTree
	SameAddress map[scout.CandidateNum][]scout.CandidateNum
	PlaceIDs    dictionary
	TitleModel  titleModel
	SkillModel  skillModel
	ResumeModel resumeModel

	// A pool that was first stored in format 1 lacks these, and keeps flatPlaces.
	Declarations []scout.Declaration
	LabelRows    []scout.Label
	PlacesNest   bool
	WorkModel    *workModel
	Models       []*scout.Model
	// Shard is nil in a pool that has the whole run.
	Shard *shard

	Labels                 map[string]*storedSets
	Numbers                map[string]*storedNumbers
	AvoidCompany, AvoidJob storedSets

	// Sections says where each array lies, counted from the first.
	Sections map[string]section

	present, reachable, candidatesByID, jobsByID, idOrders []uint32
	profiles                                               []profile
}

type section struct{ Offset, Length int }

// storedSets has the members of all of its labels' sets in one array, in the order of the labels.
type storedSets struct {
	Labels  []string
	Sizes   []int
	Members []scout.CandidateNum
}

type storedNumbers struct{ Values []float64 }

// arrays names the flat arrays. Writing and reading both go through it.
func (s *storedPool) arrays() map[string]array {
	titles, skills, resumes := &s.TitleModel, &s.SkillModel, &s.ResumeModel
	arrays := map[string]array{
		"present":          flat(&s.present),
		"reachable":        flat(&s.reachable),
		"candidates_by_id": flat(&s.candidatesByID),
		"jobs_by_id":       flat(&s.jobsByID),
		"id_orders":        flat(&s.idOrders),
		"profiles":         flat(&s.profiles),
		"avoid_company":    flat(&s.AvoidCompany.Members),
		"avoid_job":        flat(&s.AvoidJob.Members),
		"title.rarity":     flat(&titles.Rarity),
		"skill.rarity":     flat(&skills.Rarity),
		"skill.spans":      flat(&skills.Spans),
		"skill.skills":     flat(&skills.Skills),
		"resume.terms":     flat(&resumes.Terms),
		"resume.rarity":    flat(&resumes.Rarity),
		"resume.words":     flat(&resumes.Words),
		"resume.scales":    flat(&resumes.Scales),
	}
	for name, v := range map[string]*vectors{
		"title.titles":     &titles.Titles,
		"title.titles_of":  &titles.TitlesOf,
		"title.alike":      &titles.Alike,
		"title.related":    &titles.Related,
		"skill.compounds":  &skills.Compounds,
		"skill.companions": &skills.Companions,
	} {
		arrays[name+".starts"] = flat(&v.Starts)
		arrays[name+".items"] = flat(&v.Items)
	}
	if s.WorkModel != nil {
		maps.Copy(arrays, s.WorkModel.arrays())
	}
	if s.Shard != nil {
		arrays["run_orders"] = flat(&s.Shard.RunOrders)
	}
	for field, sets := range s.Labels {
		arrays["labels."+field] = flat(&sets.Members)
	}
	for field, numbers := range s.Numbers {
		arrays["numbers."+field] = flat(&numbers.Values)
	}
	return arrays
}

func aligned(offset int) int { return (offset + arrayAlignment - 1) / arrayAlignment * arrayAlignment }

// Encode returns the pool as DecodePool reads it.
func (p *Pool) Encode() ([]byte, error) {
	s := p.stored()
	arrays, contents, end := s.arrays(), map[string][]byte{}, 0
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		content, err := arrays[name].take()
		if err != nil {
			return nil, err
		}
		contents[name] = content
		s.Sections[name] = section{Offset: end, Length: len(content)}
		end = aligned(end + len(content))
	}
	head, err := appendGob(nil, s)
	if err != nil {
		return nil, err
	}
	start := binary.LittleEndian.AppendUint32(poolFormat.header(), uint32(len(head)))
	start = append(start, head...)
	data := make([]byte, aligned(len(start))+end)
	copy(data, start)
	for name, at := range s.Sections {
		copy(data[aligned(len(start))+at.Offset:], contents[name])
	}
	return data, nil
}

// DecodePool reads a pool in any format that a release has written. The pool goes on using data as its memory.
func DecodePool(data []byte) (*Pool, error) {
	version, body, err := poolFormat.open(data)
	if err != nil {
		return nil, err
	}
	var pool *Pool
	if version == 1 {
		pool, err = decodePoolFormat1(body)
	} else {
		pool, err = decodeSectionedPool(data)
	}
	if err != nil {
		return nil, poolFormat.damaged(err)
	}
	pool.resumeModel.index()
	pool.indexLists()
	return pool, nil
}

var errCutShort = errors.New("it is cut short")

// decodeSectionedPool reads format 3. Format 2 was never released.
func decodeSectionedPool(data []byte) (*Pool, error) {
	headStart := len(poolFormat.header()) + 4
	if len(data) < headStart {
		return nil, errCutShort
	}
	headEnd := headStart + int(binary.LittleEndian.Uint32(data[headStart-4:]))
	if len(data) < aligned(headEnd) {
		return nil, errCutShort
	}
	s, err := decodeGob[storedPool](data[headStart:headEnd])
	if err != nil {
		return nil, err
	}
	contents := data[aligned(headEnd):]
	for name, array := range s.arrays() {
		at, ok := s.Sections[name]
		if !ok || at.Offset < 0 || at.Length < 0 || at.Length > len(contents)-at.Offset {
			return nil, fmt.Errorf("%s: %w", name, errCutShort)
		}
		if err := array.load(contents[at.Offset:][:at.Length]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return s.pool()
}

func (p *Pool) stored() *storedPool {
	s := &storedPool{
		Date: p.Date, At: p.At, Settings: p.Settings, Aliases: p.aliases, Models: p.Models,
		Companies: p.companies, SameAddress: p.sameAddress, PlaceIDs: p.placeIDs,
		TitleModel: p.titleModel, SkillModel: p.skillModel, ResumeModel: p.resumeModel,
		AvoidCompany: *p.avoidCompany.stored(), AvoidJob: *p.avoidJob.stored(),
		Labels: map[string]*storedSets{}, Numbers: map[string]*storedNumbers{}, Sections: map[string]section{},
		present: p.present.Members, reachable: p.reachable.Members,
		candidatesByID: p.CandidatesByID, jobsByID: p.JobsByID, idOrders: p.IDOrders,
		profiles: p.profiles,
	}
	s.Declarations, s.LabelRows = p.Catalogue.Declarations, p.Catalogue.LabelRows
	_, s.PlacesNest = p.taxonomies[placesField].(*placeTaxonomy)
	if p.workModel != nil {
		// Encoding empties the arrays of the copy.
		s.WorkModel = new(*p.workModel)
	}
	if p.IsShard() {
		s.Shard = new(p.shard)
	}
	for field, sets := range p.labels {
		s.Labels[field] = sets.stored()
	}
	for field, numbers := range p.numbers {
		s.Numbers[field] = &storedNumbers{numbers.values}
	}
	return s
}

func (s *storedPool) pool() (*Pool, error) {
	var failure error
	unpack := func(stored *storedSets) labelSets {
		sets, err := stored.sets()
		failure = errors.Join(failure, err)
		return sets
	}
	p := &Pool{
		Date: s.Date, At: s.At, Settings: s.Settings, aliases: s.Aliases, Models: s.Models,
		companies: s.Companies, sameAddress: s.SameAddress, placeIDs: s.PlaceIDs,
		titleModel: s.TitleModel, skillModel: s.SkillModel, resumeModel: s.ResumeModel, workModel: s.WorkModel,
		avoidCompany: unpack(&s.AvoidCompany), avoidJob: unpack(&s.AvoidJob),
		labels: map[string]labelSets{}, numbers: map[string]*numberField{},
		present: &set{Members: s.present}, reachable: &set{Members: s.reachable},
		CandidatesByID: s.candidatesByID, JobsByID: s.jobsByID, IDOrders: s.idOrders,
		profiles: s.profiles,
	}
	if s.Shard != nil {
		p.shard = *s.Shard
	}
	for field, sets := range s.Labels {
		p.labels[field] = unpack(sets)
	}
	for field, numbers := range s.Numbers {
		p.numbers[field] = &numberField{values: numbers.Values}
	}
	catalogue, err := scout.NewCatalogue(s.Declarations, s.LabelRows)
	if err != nil {
		return nil, err
	}
	p.setCatalogue(catalogue, s.PlacesNest)
	return p, failure
}

func (p *Pool) setCatalogue(catalogue *scout.Catalogue, placesNest bool) {
	p.Catalogue, p.taxonomies = catalogue, newTaxonomies(catalogue, &p.aliases, p.Settings.Aliases)
	if !placesNest {
		p.taxonomies[placesField] = flatPlaces{p.aliases.Places}
	}
}

func (l labelSets) stored() *storedSets {
	s := &storedSets{Labels: slices.Sorted(maps.Keys(l))}
	var members [][]scout.CandidateNum
	for _, label := range s.Labels {
		s.Sizes = append(s.Sizes, l[label].len())
		members = append(members, l[label].members())
	}
	s.Members = slices.Concat(members...)
	return s
}

func (s *storedSets) sets() (labelSets, error) {
	if len(s.Sizes) != len(s.Labels) {
		return nil, errCutShort
	}
	byLabel, sets, rest := make(labelSets, len(s.Labels)), make([]set, len(s.Labels)), s.Members
	for i, size := range s.Sizes {
		if size < 0 || size > len(rest) {
			return nil, errCutShort
		}
		sets[i].Members, rest = rest[:size:size], rest[size:]
		byLabel[s.Labels[i]] = &sets[i]
	}
	return byLabel, nil
}
