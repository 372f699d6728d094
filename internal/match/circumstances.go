package match

import (
	"math"
	"slices"

	"scoutmail/internal/scout"
)

// The parts that compare no text: experience, salary, location and activity.

const (
	noYears = math.MaxUint8
	// activityHalfLife is the idle days that halve the activity part.
	activityHalfLife = 30
)

func halfYears(years scout.Opt[float64]) uint8 {
	if !years.Valid {
		return noYears
	}
	return uint8(min(2*years.V, noYears-1))
}

// experienceFit is best from 3 to 10 years past what the job asks for, and lower for those who only
// just qualify or have long outgrown it.
func experienceFit(half uint8, least scout.Opt[float64]) fraction {
	if !least.Valid || half == noYears {
		return unknownFit
	}
	beyond := float64(half)/2 - least.V
	return fractionOf(min(0.6+beyond*0.4/3, 1, max(1-float64((beyond-10)*0.04), 0.4)))
}

func activityFit(active, today scout.Date) fraction {
	return fractionOf(math.Exp2(-float64(max(today-active, 0)) / activityHalfLife))
}

// circumstances is what one job asks for in years, and offers in pay and place.
type circumstances struct {
	minYears scout.Opt[float64]
	pay      float32
	// places are the first places that the job's meet. byPlace is what each first place earns if there are any.
	places  []uint32
	byPlace []fraction
}

// The location part favours the place that the candidate listed first. An eligible pair's places meet somewhere.
const inFirstPlace, inOtherPlace = whole, whole * 3 / 4

func newCircumstances(pool *Pool) circumstances {
	return circumstances{byPlace: slices.Repeat([]fraction{inOtherPlace}, len(pool.placeIDs)+1)}
}

func (c *circumstances) setJob(pool *Pool, job *scout.Job) {
	c.minYears, c.pay = job.Scout.MinYears, middlePay(job)
	c.setPlaces(pool, job)
	c.byPlace[0] = unknownFit
}

func (c *circumstances) setPlaces(pool *Pool, job *scout.Job) {
	for _, place := range c.places {
		c.byPlace[place] = inOtherPlace
	}
	c.places = c.places[:0]
	field := pool.lists[placesField]
	if field == nil {
		return
	}
	for _, key := range appendJobKeys(field.taxonomy, nil, job.Locations) {
		for _, met := range [][]string{{key}, field.keysAbove(key), field.keysBeneath(key)} {
			for _, place := range met {
				id := pool.placeIDs[place]
				c.places, c.byPlace[id] = append(c.places, id), inFirstPlace
			}
		}
	}
}

// salaryFit holds the middle of the job's range against the least that the candidate would take: a
// half where they are equal, all at half as much again, and nothing at half of it.
func (c *circumstances) salaryFit(p *profile) fraction {
	if c.pay == 0 {
		return unknownFit
	}
	fit := fraction(min(max(int64(c.pay*p.PerYen)-int64(whole/2), 0), int64(whole)))
	return either(p.PerYen == 0, unknownFit, fit)
}

func (c *circumstances) locationFit(p *profile) fraction {
	if len(c.places) == 0 {
		return unknownFit
	}
	return c.byPlace[p.FirstPlace]
}
