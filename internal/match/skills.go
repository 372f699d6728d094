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
func skillKey(skill string) string {
	key := strings.Map(func(r rune) rune {
		if wordScript(r) == separator {
			return -1
		}
		return r
	}, skill)
	if strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) {
		return settleKana(key)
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

// skillTarget is one job's skills, as the credit of each skill that there is.
type skillTarget struct {
	pool     *Pool
	model    *skillModel
	credits  []credit
	credited []uint32
	// quarters has a quarter of the shares of each set of the rarest wanted skills.
	quarters [1 << standIns]fraction
	wanted   []item
	missing  bool
	// keys remembers the keys of labels, which repeat a great deal.
	keys folder
}

func newSkillTarget(pool *Pool) skillTarget {
	return skillTarget{pool: pool, model: &pool.SkillModel, credits: make([]credit, len(pool.SkillModel.Rarity)), keys: folder{}}
}

func (t *skillTarget) aim(job *scout.Job) {
	for _, id := range t.credited {
		t.credits[id] = 0
	}
	t.credited = t.credited[:0]
	total := t.read(job)
	slices.SortFunc(t.wanted, heavierFirst)
	var shares [standIns]fraction
	for n, skill := range t.wanted {
		share := fraction(skill.Weight / total * float32(whole))
		t.grant(skill.ID, credit(share))
		if n >= standIns {
			continue
		}
		shares[n] = share
		t.grant(skill.ID, 1<<(heldShift+n))
		for _, other := range t.model.Compounds.at(skill.ID) {
			t.grant(other.ID, 1<<(compoundShift+n)|1<<(relatedShift+n))
		}
		for _, other := range t.model.Companions.at(skill.ID) {
			t.grant(other.ID, 1<<(relatedShift+n))
		}
	}
	for set := 1; set < 1<<min(len(t.wanted), standIns); set++ {
		t.quarters[set] = t.quarters[set&(set-1)] + shares[bits.TrailingZeros(uint(set))]/4
	}
}

// read sets wanted, and returns the weight of all the job's skills.
func (t *skillTarget) read(job *scout.Job) (total float32) {
	keys := t.keys.all(slices.Concat(job.Skills, job.Scout.Skills), func(skill string) string { return skillKey(t.pool.Label(skill)) })
	slices.Sort(keys)
	t.wanted = t.wanted[:0]
	for _, key := range slices.Compact(keys) {
		weight := t.model.Unseen
		if id, ok := t.model.IDs[key]; ok {
			weight = t.model.Rarity[id]
			t.wanted = append(t.wanted, item{id, weight})
		}
		total += weight
	}
	t.missing = len(keys) == 0
	return total
}

func (t *skillTarget) grant(id uint32, c credit) {
	t.credits[id] |= c
	t.credited = append(t.credited, id)
}

func (t *skillTarget) fit(num scout.CandidateNum) fraction {
	own := t.model.Spans[num]
	if t.missing || own.First == own.End {
		return unknownLikeness
	}
	var sum, all credit
	for _, skill := range t.model.Skills[own.First:own.End] {
		c := t.credits[skill]
		sum, all = sum+c, all|c
	}
	lacking := ^uint8(all >> heldShift)
	return min(fraction(uint16(sum))+t.quarters[uint8(all>>compoundShift)&lacking]+t.quarters[uint8(all>>relatedShift)&lacking], whole)
}
