package scout

// Fit is how well a job's work suits a person, from 0 to 100. Pay, place and the weights play no part in it.
type Fit uint8

const (
	// UnknownFit is that of a person whose record says too little about their work. Any other fit is at least 1.
	UnknownFit Fit = 0
	// FairFit and above is work near the person's own, and GoodFit and above is the work that they do or want.
	FairFit Fit = 50
	GoodFit Fit = 75
	MaxFit  Fit = 100
)

// A boost of halfBoost earns half of MaxBoostPoints.
const (
	MaxBoostPoints = 25 * scoreUnit
	halfBoost      = 10
)

// BoostPoints returns what the job's boost adds to the score of a pair that has a fit. The points level off, so that a
// small boost shows and a large one does not swamp the score.
func (j *Job) BoostPoints(fit Fit) Score {
	if fit < FairFit {
		return 0
	}
	return Score(MaxBoostPoints * j.Boost.V / (j.Boost.V + halfBoost))
}
