package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// A pair's fit is the best of three signs: how near their occupations are, how alike their titles, skills and prose
// are, and whether the employer's conditions single the person out. docs/scoring.md gives the rules in words.

// How near a job's occupation is to a person's.
const (
	sameOccupation    scout.Fit = 100
	broaderOccupation scout.Fit = 70
	siblingOccupation scout.Fit = 65
	cousinOccupation  scout.Fit = 40
	// A title that has an occupation's name earns up to this.
	namedInTitle = 95
)

// The most that text can earn.
const (
	// againstOccupations is below scout.FairFit, and besideOccupations below scout.GoodFit.
	againstOccupations scout.Fit = 45
	besideOccupations  scout.Fit = 70
)

const singledOutFit scout.Fit = 60

// What each kind of text adds to the fit, when it is wholly alike.
const (
	coreWorth  = whole * 52 / 100
	titleWorth = whole * 58 / 100
	// Titles whose cores share nothing, or only a role word, are never enough by themselves.
	mostWithoutCore, mostByCore = whole * 30 / 100, whole * 80 / 100
	// One word that does not name the work of both titles earns up to mostByOneWord. Titles that the platform's own
	// records show to be much closer keep oneWordWorth of that closeness.
	mostByOneWord, oneWordWorth = whole * 45 / 100, whole * 64 / 100
	// One family is enough for related work. Two show that the work differs, whatever words the titles share.
	leastInFamily, mostAcrossFamilies = whole * 55 / 100, whole * 15 / 100
	// Titles that share less than this may name different work, and then skills must not disagree.
	leastOfCore = whole / 2
	// Skills alone do not make a job suit someone whose title names other work, since many trades share some.
	skillsWorth, skillsWorthAgainstTitle = whole * 60 / 100, whole * 45 / 100
	resumeWorth                          = whole * 80 / 100
	// Among fewResumes, resumes count half. So few cannot show which words are ordinary.
	fewResumes = 30
)

// OccupationsOf returns what work a job says that it is. Whom it scouts is the next best sign.
func OccupationsOf(job *scout.Job) []string {
	if len(job.Occupations) > 0 {
		return job.Occupations
	}
	return job.Scout.Occupations
}

// workSigns is all that decides a pair's fit, besides its skills and its resume.
type workSigns struct {
	// title is how surely the titles name the same work, and skills what the skills are worth beside them.
	title, skills uint16
	// least is the fit without any text, and mostByText the most that text can earn.
	least, mostByText scout.Fit
	// described reports that the person has a title, an occupation or a wish.
	described      bool
	sameOccupation bool
	// partTitle reports that the titles share only their lesser words, as "Bus Driver" and "Bus Mechanic" do.
	partTitle bool
}

// wordingPart takes the likeness of the titles, or of the resume and the description. Where occupations show the work
// to be the same, words that differ are mostly other words for it, so the difference counts half.
func (s workSigns) wordingPart(likeness fraction) fraction {
	if s.sameOccupation {
		return (likeness + whole) / 2
	}
	return likeness
}

// workScorer holds what work one job is.
type workScorer struct {
	pool        *Pool
	model       *workModel
	reader      *wordReader
	terms       *termReader
	resumeWorth fraction

	title       string
	core        []item
	occupations []uint32
	inHierarchy bool
	// unstated reports that the job gives no occupation, so no refusal can have made the pair ineligible.
	unstated bool
	// byOccupation and byAbility say which of the job's conditions single people out.
	byOccupation, byAbility bool

	// known remembers how near the job is to each occupation met.
	known []knownNearness
	epoch uint32
}

type knownNearness struct {
	epoch uint32
	fit   scout.Fit
}

func newWorkScorer(pool *Pool, reader *wordReader, terms *termReader) workScorer {
	t := workScorer{pool: pool, model: pool.workModel, reader: reader, terms: terms}
	if m := t.model; m != nil {
		t.known = make([]knownNearness, len(m.Parents))
		t.resumeWorth = fraction(int(resumeWorth) * m.Resumes / (m.Resumes + fewResumes))
	}
	return t
}

func (t *workScorer) setJob(job *scout.Job) {
	m := t.model
	if m == nil {
		return
	}
	t.epoch++
	if job.Title != t.title {
		t.title, t.core = job.Title, t.reader.coreOf(scout.Fold(job.Title))
	}
	t.occupations = t.appendIDs(t.occupations[:0], OccupationsOf(job))
	t.unstated = len(OccupationsOf(job)) == 0
	if inferred := m.InferredForJobs[job.ID]; inferred != 0 {
		t.occupations = append(t.occupations, inferred)
	}
	t.inHierarchy = slices.ContainsFunc(t.occupations, func(id uint32) bool { return m.Roots[id] != 0 })
	t.byOccupation, t.byAbility = t.singlesOutByOccupation(job), t.singlesOutByAbility(job)
}

func (t *workScorer) appendIDs(ids []uint32, occupations []string) []uint32 {
	for _, key := range t.pool.occupationKeys(occupations) {
		if id := t.model.IDs[hashText(key)]; id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// nearness returns how near the job is to one of a person's occupations.
func (t *workScorer) nearness(occupation uint32) scout.Fit {
	if t.known[occupation].epoch != t.epoch {
		t.compare(occupation)
	}
	return t.known[occupation].fit
}

func (t *workScorer) compare(occupation uint32) {
	m := t.model
	var fit scout.Fit
	for _, own := range t.occupations {
		fit = max(fit, m.nearness(own, occupation))
	}
	if !t.inHierarchy || m.Roots[occupation] == 0 {
		named := max(overlap(t.core, m.Names.at(2*occupation)), overlap(t.core, m.Names.at(2*occupation+1)))
		fit = max(fit, scout.Fit(named.of(namedInTitle)))
	}
	t.known[occupation] = knownNearness{t.epoch, fit}
}

// earned returns the fit that one of a kind's occupations earns.
func (t *workScorer) earned(own item) scout.Fit {
	return scout.Fit(own.Weight * float32(t.nearness(own.ID)))
}

// byOccupations returns the fit that a person's occupations earn, and the most that text may earn beside them.
func (t *workScorer) byOccupations(kind uint32) (fit, mostByText scout.Fit) {
	m := t.model
	mostByText = scout.MaxFit
	for _, own := range m.Kinds.at(kind) {
		if own.Weight == refusedWorth {
			if t.unstated && t.nearness(own.ID) >= namedInTitle {
				return 0, againstOccupations
			}
			continue
		}
		fit = max(fit, t.earned(own))
		if t.inHierarchy && m.Roots[own.ID] != 0 {
			mostByText = againstOccupations
		} else if len(t.occupations) > 0 {
			mostByText = min(mostByText, besideOccupations)
		}
	}
	switch m.Stances[kind] {
	case leaving:
		mostByText = againstOccupations
	case unclear:
		mostByText = min(mostByText, besideOccupations)
	}
	return fit, mostByText
}

// singlesOut reports whether the job's conditions single out those of a kind who meet them. A past occupation does not
// single out someone who wants to leave it.
func (t *workScorer) singlesOut(kind uint32) bool {
	return t.byAbility || t.byOccupation && t.model.Stances[kind] != leaving
}

// signs takes the number of the candidate's title, and how much of the title part they earn.
func (t *workScorer) signs(num scout.CandidateNum, title uint32, likeness fraction) workSigns {
	m := t.model
	if m == nil {
		return workSigns{least: scout.MaxFit}
	}
	kind := m.KindOf[num]
	s := workSigns{skills: uint16(skillsWorth)}
	s.least, s.mostByText = t.byOccupations(kind)
	s.sameOccupation = s.least >= scout.GoodFit
	if t.singlesOut(kind) {
		s.least = max(s.least, singledOutFit)
	}
	if s.least >= s.mostByText {
		return s
	}
	core := m.TitleCores.at(title)
	s.described = len(core) > 0 || kind != 0 && m.Kinds.at(kind)[0].Weight != refusedWorth
	if len(core) > 0 && len(t.core) > 0 {
		shared := overlap(t.core, core)
		most := min(mostWithoutCore+shared.times(mostByCore), whole)
		title := min(shared.times(coreWorth)+likeness.times(titleWorth), most)
		s.partTitle = shared < leastOfCore
		switch relate(t.core, core) {
		case ofOneFamily:
			title = max(title, leastInFamily)
		case ofOtherFamilies:
			title = min(title, mostAcrossFamilies)
		case sharingAWord:
			title, s.partTitle = min(title, max(mostByOneWord, title.times(oneWordWorth))), true
		}
		s.title = uint16(title)
		if fraction(s.title) < whole/6 {
			s.skills = uint16(skillsWorthAgainstTitle)
		}
	}
	return s
}

// fit takes how much of the skills and resume parts the pair earns. It never falls when they rise.
func (t *workScorer) fit(s workSigns, skills, resume fraction) scout.Fit {
	if s.least >= s.mostByText {
		return s.least
	}
	title := fraction(s.title)
	if s.partTitle && skills < unknownLikeness {
		// Having none of the job's skills costs the title a third.
		title -= title.times((unknownLikeness - skills) * 4 / 3)
	}
	// Each sign removes a share of the doubt that the others leave.
	doubt := whole - title
	doubt -= doubt.times(aboveOrdinary(skills).times(fraction(s.skills)))
	doubt -= doubt.times(aboveOrdinary(resume).times(t.resumeWorth))
	fit := max(s.least, scout.Fit((whole - doubt).of(scout.Score(s.mostByText))), 1)
	if !s.described && fit < scout.FairFit/2 {
		return scout.UnknownFit
	}
	return fit
}

// aboveOrdinary rescales a likeness so that what a blank earns is no sign at all.
func aboveOrdinary(likeness fraction) fraction { return max(likeness-unknownLikeness, 0) * 4 / 3 }
