package learning

import "scoutmail/internal/match"

// circumstanceSpread is the prior's standard deviation for a day, a place in the mail or a kind of work.
const circumstanceSpread = 1

// circumstance is something that changes how many respond, and that the score must not take credit for.
type circumstance struct {
	kind  string
	value int
}

// describer appends a scout's parts, and returns its two cells besides those of its circumstances.
type describer func(parts []float32, s *Scout) ([]float32, [2]int32)

// addRows gives a regression a row for each scout of some people. Its day is allowed for, because the latest days'
// outcomes are not all in yet. Its kind of work is, because no model may change the order of those.
func (in *Input) addRows(r *regression, people []person, describe describer) {
	known := map[circumstance]int32{}
	cellOf := func(kind string, value int) int32 {
		key := circumstance{kind, value}
		if known[key] == 0 {
			known[key] = r.addCell(r.addParam(circumstanceSpread))
		}
		return known[key]
	}
	var sum, squares float64
	for _, scouts := range people {
		for i := range scouts {
			s := &scouts[i]
			var own [2]int32
			r.parts, own = describe(r.parts, s)
			worth := worths[s.Response]
			r.rows = append(r.rows, row{worth, [...]int32{
				cellOf("day", int(s.Day)), cellOf("place", int(s.Place)),
				cellOf("work", match.BandOfScore(in.Jobs[s.Job], s.Score)), own[0], own[1],
			}})
			sum, squares = sum+worth, squares+worth*worth
		}
		r.ends = append(r.ends, len(r.rows))
	}
	// The regression takes the worths for counts, whose variance equals their mean. On this scale, theirs does.
	for i := range r.rows {
		r.rows[i].worth *= sum / squares
	}
}
