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

// wishlist is a job's skills: the credit of each skill that has any.
type wishlist struct {
	grants []grant
	// quarters has a quarter of the shares of each set of the rarest wanted skills. It is nil if the job lists no skill.
	quarters []uint16
}

type grant struct {
	skill  uint32
	credit credit
}

// skillTarget is one job's wishlist, as the credit of each skill that there is.
type skillTarget struct {
	pool  *Pool
	model *skillModel
	wishlist
	credits []credit
	// keys remembers the keys of labels, which repeat a great deal.
	keys foldCache
}

func newSkillTarget(pool *Pool) skillTarget {
	return skillTarget{pool: pool, model: &pool.skillModel, credits: make([]credit, len(pool.skillModel.Rarity)), keys: foldCache{}}
}

// read leaves the target aimed at nothing.
func (t *skillTarget) read(job *scout.Job) (w wishlist) {
	t.aim(w)
	wanted, total := t.wanted(job)
	if len(job.Skills)+len(job.Scout.Skills) == 0 {
		return w
	}
	give := func(skill uint32, c credit) {
		if t.credits[skill] == 0 && c != 0 {
			w.grants = append(w.grants, grant{skill: skill})
		}
		t.credits[skill] |= c
	}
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
	for i, g := range w.grants {
		w.grants[i].credit, t.credits[g.skill] = t.credits[g.skill], 0
	}
	w.quarters = make([]uint16, 1<<min(len(wanted), standIns))
	for set := 1; set < len(w.quarters); set++ {
		w.quarters[set] = w.quarters[set&(set-1)] + uint16(shares[bits.TrailingZeros(uint(set))]/4)
	}
	return w
}

// wanted returns those of a job's skills that the model knows, and the weight of all of them.
func (t *skillTarget) wanted(job *scout.Job) (known []item, total float32) {
	keys := t.keys.all(slices.Concat(job.Skills, job.Scout.Skills), func(skill string) string { return skillKey(t.pool.aliases.label(skill)) })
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

func (t *skillTarget) aim(w wishlist) {
	for _, g := range t.grants {
		t.credits[g.skill] = 0
	}
	for _, g := range w.grants {
		t.credits[g.skill] = g.credit
	}
	t.wishlist = w
}

// fit takes the candidate's entry in Spans.
func (t *skillTarget) fit(own span) fraction {
	if t.quarters == nil || own.First == own.End {
		return unknownLikeness
	}
	var sum, all credit
	for _, skill := range t.model.Skills[own.First:own.End] {
		c := t.credits[skill]
		sum, all = sum+c, all|c
	}
	lacking := ^uint8(all >> heldShift)
	return min(fraction(uint16(sum))+fraction(t.quarters[uint8(all>>compoundShift)&lacking])+fraction(t.quarters[uint8(all>>relatedShift)&lacking]), whole)
}
