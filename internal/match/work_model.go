package match

import (
	"scoutmail/internal/scout"
)

// stance says what a person's wishes mean for their experience.
type stance = byte

const (
	// noWish is also that of a person who has no occupation.
	noWish stance = iota
	// staying is a wish for work that they do already, and leaving one for other work only.
	staying
	leaving
	// unclear is a wish of a person whose own occupation is not known.
	unclear
)

// workModel is what a run knows of the kinds of work. Occupations are numbered from 1.
type workModel struct {
	// IDs numbers occupations by the hashes of their keys, so that the pool keeps nobody's own words.
	IDs map[uint64]uint32
	// Parents has 0 at the top. Roots has 0 for an occupation that is in no hierarchy.
	Parents, Roots []uint32
	// Holders counts the candidates who have each occupation, or one beneath it.
	Holders  []uint32
	UsualPay []float32
	// Names has the cores of each occupation's two names, and TitleCores that of each of the candidates' titles.
	Names, TitleCores vectors

	// Candidates who want and have the same occupations are of one kind. KindOf has each candidate's.
	KindOf []uint32
	// Kinds has each kind's occupations, weighted by what they count.
	Kinds   vectors
	Stances []stance
	// InferredForJobs has, by id, the occupation of a job that gives none.
	InferredForJobs map[string]uint32
	// LabelHolders counts those whom each label of an own field meets, by labelHash.
	LabelHolders map[uint64]uint32

	Candidates, Resumes int
}

func (m *workModel) arrays() map[string]array {
	return map[string]array{
		"work.parents": flat(&m.Parents), "work.roots": flat(&m.Roots), "work.holders": flat(&m.Holders),
		"work.kind_of": flat(&m.KindOf), "work.stances": flat(&m.Stances), "work.usual_pay": flat(&m.UsualPay),
		"work.names.starts": flat(&m.Names.Starts), "work.names.items": flat(&m.Names.Items),
		"work.cores.starts": flat(&m.TitleCores.Starts), "work.cores.items": flat(&m.TitleCores.Items),
		"work.kinds.starts": flat(&m.Kinds.Starts), "work.kinds.items": flat(&m.Kinds.Items),
	}
}

// covers reports whether an occupation is another one, or above it.
func (m *workModel) covers(upper, lower uint32) bool {
	for lower != 0 && lower != upper {
		lower = m.Parents[lower]
	}
	return lower != 0
}

// nearness returns how near a job's occupation is to a person's, by the hierarchy alone.
func (m *workModel) nearness(job, person uint32) scout.Fit {
	switch {
	case m.covers(person, job):
		return sameOccupation
	case m.Roots[job] == 0 || m.Roots[job] != m.Roots[person]:
		return 0
	case m.covers(job, person):
		return broaderOccupation
	case m.Parents[job] == m.Parents[person]:
		return siblingOccupation
	}
	return cousinOccupation
}
