package match

import (
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// basis says which sign gave a pair its fit.
func (t *workScorer) basis(job *scout.Job, num scout.CandidateNum, fit scout.Fit) reason.Reason {
	if t.model == nil {
		return reason.Reason{}
	}
	kind := t.model.KindOf[num]
	for _, own := range t.model.Kinds.at(kind) {
		if fit == scout.UnknownFit || t.earned(own) != fit {
			continue
		}
		basis := reason.Of(occupationBases[own.Weight])
		if t.model.InferredForJobs[job.ID] != 0 {
			return reason.Join(basis, reason.Of(reason.JobOccupationInferred))
		}
		return basis
	}
	switch {
	case fit == scout.UnknownFit:
		return reason.Of(reason.TooLittleKnown)
	case fit == singledOutFit && t.singlesOut(kind):
		return reason.Of(reason.BySinglingOut)
	}
	return reason.Of(reason.ByText)
}

var occupationBases = map[float32]reason.Code{
	wantedWorth: reason.ByWish, acceptedWorth: reason.ByWish, heldWorth: reason.ByOccupation,
	inferredWorth: reason.ByInferredOccupation, pastWorth: reason.ByPastOccupation,
}
