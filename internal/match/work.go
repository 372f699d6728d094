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

// kindSigns is what a person's occupations say of a pair's fit.
type kindSigns struct {
	// least is the fit without any text, and mostByText the most that text can earn.
	least, mostByText scout.Fit
	sameOccupation    bool
	// described reports that the person has an occupation or a wish.
	described bool
}

// most is a fit that no title, skills or resume can take the pair above.
func (s kindSigns) most() scout.Fit { return max(s.least, s.mostByText) }

// titleSigns is what a person's title says of a pair's fit.
type titleSigns struct {
	// title is how surely the titles name the same work, and skills what the skills are worth beside them.
	title, skills uint16
	// described reports that the person has a title.
	described bool
	// partTitle reports that the titles share only their lesser words, as "Bus Driver" and "Bus Mechanic" do.
	partTitle bool
}

// wordingPart takes the likeness of the titles, or of the resume and the description. Where occupations show the work
// to be the same, words that differ are mostly other words for it, so the difference counts half.
func (s kindSigns) wordingPart(likeness fraction) fraction {
	return likeness + (whole-likeness)/2*fraction(bit(s.sameOccupation))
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
	// byOccupation reports that the occupations which the job scouts single people out.
	byOccupation bool
	// leastForAll is singledOutFit if the abilities that it asks for do so, and otherwise 0.
	leastForAll scout.Fit

	// Many candidates share an occupation, a kind or a title, so what each means for the job is remembered.
	byOccupationID memo[scout.Fit]
	byKind         memo[kindSigns]
	byTitle        memo[titleSigns]
}

func newWorkScorer(pool *Pool, reader *wordReader, terms *termReader) workScorer {
	t := workScorer{pool: pool, model: pool.workModel, reader: reader, terms: terms}
	t.byKind = newMemo[kindSigns](1)
	if m := t.model; m != nil {
		t.byOccupationID = newMemo[scout.Fit](len(m.Parents))
		t.byKind = newMemo[kindSigns](len(m.Stances))
		t.byTitle = newMemo[titleSigns](len(m.TitleCores.Starts))
		t.resumeWorth = fraction(int(resumeWorth) * m.Resumes / (m.Resumes + fewResumes))
	}
	return t
}

func (t *workScorer) setJob(job *scout.Job) {
	m := t.model
	if m == nil {
		return
	}
	if job.Title != t.title {
		t.title, t.core = job.Title, t.reader.coreOf(scout.Fold(job.Title))
		t.byTitle.forget()
		t.forgetKinds()
	}
	occupations := t.appendIDs(nil, OccupationsOf(job))
	if inferred := m.InferredForJobs[job.ID]; inferred != 0 {
		occupations = append(occupations, inferred)
	}
	unstated, byOccupation := len(OccupationsOf(job)) == 0, t.singlesOutByOccupation(job)
	if !slices.Equal(occupations, t.occupations) || unstated != t.unstated || byOccupation != t.byOccupation {
		t.occupations, t.unstated, t.byOccupation = occupations, unstated, byOccupation
		t.inHierarchy = slices.ContainsFunc(occupations, func(id uint32) bool { return m.Roots[id] != 0 })
		t.forgetKinds()
	}
	t.leastForAll = singledOutFit * scout.Fit(bit(t.singlesOutByAbility(job)))
}

func (t *workScorer) forgetKinds() {
	t.byOccupationID.forget()
	t.byKind.forget()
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
	if !t.byOccupationID.has(occupation) {
		t.compare(occupation)
	}
	return t.byOccupationID.at(occupation)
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
	t.byOccupationID.set(occupation, fit)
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

// singlesOut reports whether the job's conditions single out those of a kind who meet them.
func (t *workScorer) singlesOut(kind uint32) bool {
	return t.leastForAll > 0 || t.singlesOutKind(kind)
}

// singlesOutKind looks at occupations alone. A past one does not single out someone who wants to leave it.
func (t *workScorer) singlesOutKind(kind uint32) bool {
	return t.byOccupation && t.model.Stances[kind] != leaving
}

// workKind returns a candidate's kind. All are of one kind in a run that knows no kinds of work.
func (p *Pool) workKind(num scout.CandidateNum) uint32 {
	if p.workModel == nil {
		return 0
	}
	return p.workModel.KindOf[num]
}

// signs returns those of a kind that byKind has.
func (t *workScorer) signs(kind uint32) kindSigns {
	s := t.byKind.at(kind)
	s.least = max(s.least, t.leastForAll)
	return s
}

// compareKind returns what byKind should have.
func (t *workScorer) compareKind(kind uint32) kindSigns {
	m := t.model
	if m == nil {
		return kindSigns{least: scout.MaxFit}
	}
	s := kindSigns{described: kind != 0 && m.Kinds.at(kind)[0].Weight != refusedWorth}
	s.least, s.mostByText = t.byOccupations(kind)
	s.sameOccupation = s.least >= scout.GoodFit
	if t.singlesOutKind(kind) {
		s.least = max(s.least, singledOutFit)
	}
	return s
}

// compareTitle takes the number of a candidate's title, and how much of the title part it earns.
func (t *workScorer) compareTitle(title uint32, likeness fraction) titleSigns {
	core := t.model.TitleCores.at(title)
	s := titleSigns{skills: uint16(skillsWorth), described: len(core) > 0}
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

// fit takes the number of the candidate's title, and how much of the title, skills and resume parts they earn.
func (t *workScorer) fit(kind kindSigns, titleID uint32, likeness, skills, resume fraction) scout.Fit {
	if kind.least >= kind.mostByText {
		return kind.least
	}
	if !t.byTitle.has(titleID) {
		t.byTitle.set(titleID, t.compareTitle(titleID, likeness))
	}
	s := t.byTitle.at(titleID)
	title := fraction(s.title)
	if s.partTitle && skills < unknownLikeness {
		// Having none of the job's skills costs the title a third.
		title -= title.times((unknownLikeness - skills) * 4 / 3)
	}
	// Each sign removes a share of the doubt that the others leave.
	doubt := whole - title
	doubt -= doubt.times(aboveOrdinary(skills).times(fraction(s.skills)))
	doubt -= doubt.times(aboveOrdinary(resume).times(t.resumeWorth))
	fit := max(kind.least, scout.Fit((whole - doubt).of(scout.Score(kind.mostByText))), 1)
	if !kind.described && !s.described && fit < scout.FairFit/2 {
		return scout.UnknownFit
	}
	return fit
}

// aboveOrdinary rescales a likeness so that what a blank earns is no sign at all.
func aboveOrdinary(likeness fraction) fraction { return max(likeness-unknownLikeness, 0) * 4 / 3 }
