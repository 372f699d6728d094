package match

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"scoutmail/internal/scout"
	"scoutmail/internal/spelling"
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
		return spelling.Loanword(key)
	}
	if len(key) <= 4 {
		return cmp.Or(key, skill)
	}
	return stem(key)
}

// standIns is how many of a job's skills, the rarest, another skill can stand in for.
const standIns = 8

// credit is what having a skill does for one job. Its low 16 bits are the share that it earns. Above them are
// three bytes with a bit for each of the rarest wanted skills: that it is that one, a compound of it, or either
// a compound or a companion. Taken together by OR, many stand-ins for a skill earn no more than the best.
type credit uint64

const (
	heldShift     = 16
	compoundShift = heldShift + standIns
	relatedShift  = compoundShift + standIns
)

// skillScorer holds one job's skills as the credit of each skill that there is.
type skillScorer struct {
	pool  *Pool
	model *skillModel
	// earning lists the skills that have been given credit.
	earning []uint32
	credits []credit
	// shortCredits is the same memory, indexed as shortSkills are.
	shortCredits *[shortSkillEnd]credit
	// quarters has a quarter of the total share of each subset of the rarest wanted skills, indexed by its bits.
	quarters [1 << standIns]uint16
	// listed reports that the job lists any skill.
	listed bool
	// keys remembers the keys of labels, which repeat a great deal.
	keys foldCache
}

func newSkillScorer(pool *Pool) skillScorer {
	m := &pool.skillModel
	credits := make([]credit, max(1+len(m.Rarity), shortSkillEnd))
	return skillScorer{
		pool: pool, model: m, credits: credits[1:], shortCredits: (*[shortSkillEnd]credit)(credits), keys: foldCache{},
	}
}

func (t *skillScorer) setJob(job *scout.Job) {
	for _, skill := range t.earning {
		t.credits[skill] = 0
	}
	t.earning, t.listed = t.earning[:0], len(job.Skills)+len(job.Scout.Skills) > 0
	give := func(skill uint32, c credit) {
		t.earning = append(t.earning, skill)
		t.credits[skill] |= c
	}
	wanted, total := t.wanted(job)
	slices.SortFunc(wanted, heavierFirst)
	var shares [standIns]fraction
	for n, skill := range wanted {
		share := fraction(skill.Weight / total * float32(whole))
		give(skill.ID, credit(share))
		if n >= standIns {
			continue
		}
		shares[n] = share
		give(skill.ID, 1<<(heldShift+n))
		for _, other := range t.model.Compounds.at(skill.ID) {
			give(other.ID, 1<<(compoundShift+n)|1<<(relatedShift+n))
		}
		for _, other := range t.model.Companions.at(skill.ID) {
			give(other.ID, 1<<(relatedShift+n))
		}
	}
	for set := 1; set < 1<<min(len(wanted), standIns); set++ {
		t.quarters[set] = t.quarters[set&(set-1)] + uint16(shares[bits.TrailingZeros(uint(set))]/4)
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
	var sum, all credit
	for _, skill := range t.model.Skills[own.First:own.End] {
		c := t.credits[skill]
		sum, all = sum+c, all|c
	}
	return t.earned(sum, all)
}

// earned takes the sum and the union of the credits of a candidate's skills.
func (t *skillScorer) earned(sum, all credit) fraction {
	lacking := ^uint8(all >> heldShift)
	compounds := t.quarters[uint8(all>>compoundShift)&lacking]
	related := t.quarters[uint8(all>>relatedShift)&lacking]
	return min(fraction(uint16(sum))+fraction(compounds)+fraction(related), whole)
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
	if !t.listed {
		return unknownLikeness
	}
	if own[0] == 0 {
		return t.fit(t.model.Spans[num])
	}
	credits := t.shortCredits
	var sum, all credit
	for i := 0; i <= len(own)-4; i += 4 {
		a, b, c, d := credits[own[i]], credits[own[i+1]], credits[own[i+2]], credits[own[i+3]]
		sum, all = sum+a+b+c+d, all|a|b|c|d
	}
	return t.earned(sum, all)
}
