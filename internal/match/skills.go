package match

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"scoutmail/internal/scout"
)

// The skills part is the share of a job's skills that the candidate has, each weighted by rarity. In place of a
// skill that they lack, a compound of it earns a half, and one that often goes with it a quarter.

type skillModel struct {
	// IDs numbers skills by their keys.
	IDs    vocabulary
	Rarity []float32
	// Unseen is the rarity of a skill that nobody has.
	Unseen float32
	// Compounds and Companions have each skill's neighbours by name and by who holds them.
	Compounds, Companions vectors
	Spans                 []span
	Skills                []uint32
}

// skillKey gives the spellings and inflections of a folded skill one form.
func (a *aliases) skillKey(skill string) string {
	key := strings.Map(func(r rune) rune {
		if wordScript(r) == separator {
			return -1
		}
		return r
	}, a.respell(skill))
	if strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) {
		return a.loanword(key)
	}
	if len(key) <= 4 {
		return cmp.Or(key, skill)
	}
	return stem(key)
}

// standIns is how many of a job's skills, the rarest, another skill can stand in for.
const standIns = 8

// credit is what having a skill does for one job. It has three bytes, with a bit in each for each of the rarest wanted
// skills: that it is that one, a compound of it, or either a compound or a companion. Taken together by OR, many
// stand-ins for a skill earn no more than the best.
type credit uint32

const compoundShift, relatedShift = standIns, 2 * standIns

// skillScorer holds one job's skills as the credit of each skill that there is.
type skillScorer struct {
	pool  *Pool
	model *skillModel
	// earning lists the skills that have been given credit, or a share in lesser.
	earning []uint32
	credits []credit
	// shortCredits is the same memory, indexed as shortSkills are.
	shortCredits *[shortSkillEnd]credit
	// shares has the total share of each subset of the rarest wanted skills, indexed by its bits, and quarters what
	// each stand-in for them earns.
	shares, quarters [1 << standIns]uint16
	// lesser has the share of each other wanted skill. Few jobs have any, which hasLesser reports.
	lesser    []uint16
	hasLesser bool
	// listed reports that the job lists any skill.
	listed bool
	// keys remembers the keys of labels, which repeat a great deal.
	keys foldCache
}

func newSkillScorer(pool *Pool) skillScorer {
	m := &pool.skillModel
	credits := make([]credit, max(1+len(m.Rarity), shortSkillEnd))
	return skillScorer{
		pool: pool, model: m, credits: credits[1:], shortCredits: (*[shortSkillEnd]credit)(credits),
		lesser: make([]uint16, len(m.Rarity)), keys: foldCache{},
	}
}

func (t *skillScorer) setJob(job *scout.Job) {
	for _, skill := range t.earning {
		t.credits[skill], t.lesser[skill] = 0, 0
	}
	t.earning, t.listed = t.earning[:0], len(job.Skills)+len(job.Scout.Skills) > 0
	give := func(skill uint32, c credit) {
		t.earning = append(t.earning, skill)
		t.credits[skill] |= c
	}
	wanted, total := t.wanted(job)
	slices.SortFunc(wanted, heavierFirst)
	t.hasLesser = len(wanted) > standIns
	var shares [standIns]uint16
	for n, skill := range wanted {
		share := uint16(skill.Weight / total * float32(whole))
		if n >= standIns {
			t.earning, t.lesser[skill.ID] = append(t.earning, skill.ID), share
			continue
		}
		shares[n] = share
		give(skill.ID, 1<<n)
		for _, other := range t.model.Compounds.at(skill.ID) {
			give(other.ID, 1<<(compoundShift+n)|1<<(relatedShift+n))
		}
		for _, other := range t.model.Companions.at(skill.ID) {
			give(other.ID, 1<<(relatedShift+n))
		}
	}
	for set := 1; set < 1<<min(len(wanted), standIns); set++ {
		rest, share := set&(set-1), shares[bits.TrailingZeros(uint(set))]
		t.shares[set], t.quarters[set] = t.shares[rest]+share, t.quarters[rest]+share/4
	}
}

// wanted returns those of a job's skills that the model knows, and the weight of all of them.
func (t *skillScorer) wanted(job *scout.Job) (known []item, total float32) {
	keyOf := func(skill string) string { return t.pool.aliases.skillKey(t.pool.aliases.label(skill)) }
	keys := t.keys.all(slices.Concat(job.Skills, job.Scout.Skills), keyOf)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		weight := t.model.Unseen
		if id, ok := t.model.IDs[key]; ok {
			weight = t.model.Rarity[id]
			known = append(known, item{id, weight})
		}
		total += weight
	}
	return known, total
}

// fit takes the candidate's entry in Spans.
func (t *skillScorer) fit(own span) fraction {
	if !t.listed || own.First == own.End {
		return unknownLikeness
	}
	var (
		all    credit
		lesser fraction
	)
	for _, skill := range t.model.Skills[own.First:own.End] {
		all, lesser = all|t.credits[skill], lesser+fraction(t.lesser[skill])
	}
	return min(t.earned(all)+lesser, whole)
}

// earned takes the union of the credits of a candidate's skills. It may be more than whole.
func (t *skillScorer) earned(all credit) fraction {
	held := uint8(all)
	compounds, related := uint8(all>>compoundShift)&^held, uint8(all>>relatedShift)&^held
	return fraction(t.shares[held]) + fraction(t.quarters[compounds]) + fraction(t.quarters[related])
}

// shortSkills is a candidate's skills in a fixed size. Each is its number plus 1, and 0 pads the rest. A loop of a
// fixed length is far quicker than one whose end the processor must guess.
type shortSkills [16]uint16

const shortSkillEnd = 1 << 16

// shorten returns only padding for someone who has no skills, or whose skills do not fit.
func (m *skillModel) shorten(own span) (short shortSkills) {
	for i, skill := range m.Skills[own.First:own.End] {
		if i == len(short) || skill+1 >= shortSkillEnd {
			return shortSkills{}
		}
		short[i] = uint16(skill + 1)
	}
	return short
}

// shortFit gives the same as fit.
func (t *skillScorer) shortFit(num scout.CandidateNum, own *shortSkills) fraction {
	if own[0] == 0 || t.hasLesser || !t.listed {
		return t.fit(t.model.Spans[num])
	}
	c := t.shortCredits
	all := c[own[0]] | c[own[1]] | c[own[2]] | c[own[3]] | c[own[4]] | c[own[5]] | c[own[6]] | c[own[7]] |
		c[own[8]] | c[own[9]] | c[own[10]] | c[own[11]] | c[own[12]] | c[own[13]] | c[own[14]] | c[own[15]]
	return min(t.earned(all), whole)
}
