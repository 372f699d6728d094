package match

import "scoutmail/internal/scout"

// weighing is one arm's scout.Scoring, made ready for the pairs of a pool.
type weighing struct {
	// most is from the weights, and units has the same parts in a narrow band.
	most, units Parts
	// learnt holds the job in hand, and jobPoints is what its employer and its traits add in a narrow band.
	learnt    modelScorer
	jobPoints scout.Score
	// byYears is what experience and seniority add there, by a candidate's half years. yearTables keeps it for each
	// number of years that jobs have asked for.
	byYears    *[noYears + 1]scout.Score
	yearTables map[scout.Opt[float64]]*[noYears + 1]scout.Score
}

// armsByIndex gives the meaning of profile.Arm. Everyone is at 0 in a run that has one scoring.
var armsByIndex = [...]scout.Arm{scout.Control, scout.Treatment}

func newWeighings(pool *Pool, g grading) (weighings [len(armsByIndex)]weighing) {
	for i, arm := range armsByIndex {
		w, scoring := &weighings[i], pool.Settings.Scoring(arm)
		model := pool.model(scoring.Model)
		w.most, w.learnt = maxParts(scoring.Weights, model), newModelScorer(model)
		w.yearTables = map[scout.Opt[float64]]*[noYears + 1]scout.Score{}
		w.units = (&Fits{grading: g}).Most(&w.most)
	}
	return weighings
}

func (w *weighing) setJob(catalogue *scout.Catalogue, job *scout.Job) {
	w.learnt.setJob(catalogue, job)
	w.jobPoints = w.learnt.employer.of(w.units.Employer) + w.learnt.traits.of(w.units.Traits)
	least := job.Scout.MinYears
	if w.byYears = w.yearTables[least]; w.byYears != nil {
		return
	}
	w.byYears = new([noYears + 1]scout.Score)
	for half := range w.byYears {
		w.byYears[half] = experienceFit(uint8(half), least).of(w.units.Experience) +
			w.learnt.seniority(uint8(half), least).of(w.units.Seniority)
	}
	w.yearTables[least] = w.byYears
}

// armIndex returns profile.Arm for an address.
func (p *Pool) armIndex(address string) uint8 {
	treatment := p.Settings.Treatment
	return uint8(bit(treatment != nil && treatment.Split.ArmOf(address) == scout.Treatment))
}

// weighingOf returns how a candidate's pairs are weighed.
func (t *pairScorer) weighingOf(num scout.CandidateNum) *weighing {
	return &t.weighings[t.pool.profiles[num].Arm]
}
