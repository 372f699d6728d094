package evaluation

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"scoutmail/internal/scout"
)

// Metrics are means over candidates or over jobs, each from 0 to 1.
type Metrics struct {
	MAP    float64 `json:"map"`
	NDCG   float64 `json:"ndcg"`
	Recall float64 `json:"recall"`
}

// position orders the entries of a ranking as a run does: by score, then by id. The least comes first.
type position uint64

func positionOf(score scout.Score, idOrder uint32) position {
	return position(scout.MaxScore-score)<<32 | position(idOrder)
}

// ranking is one candidate's jobs or one job's candidates. It holds only the relevant entries, and counts
// the others that come before each, so that memory follows the labels and not the audiences.
type ranking struct {
	hits []hit
}

type hit struct {
	position position
	grade    float64
	// behind counts the entries between the hit before and this one.
	behind int
}

// add takes a relevant entry. Add all of them, then call sort, then count.
func (r *ranking) add(at position, grade float64) {
	r.hits = append(r.hits, hit{position: at, grade: grade})
}

func (r *ranking) sort() {
	slices.SortFunc(r.hits, func(x, y hit) int { return cmp.Compare(x.position, y.position) })
}

// count takes any entry of the ranking.
func (r *ranking) count(at position) {
	if n := sort.Search(len(r.hits), func(i int) bool { return r.hits[i].position > at }); n < len(r.hits) {
		r.hits[n].behind++
	}
}

// measure takes the grades of all relevant entries, ranked or not, highest first.
func (r *ranking) measure(grades []float64, mailSize int) (m Metrics) {
	discount := func(rank int) float64 { return 1 / math.Log2(float64(rank+1)) }
	rank, ideal := 1, 0.0
	for n, h := range r.hits {
		rank += h.behind
		m.MAP += float64(n+1) / float64(rank)
		m.NDCG += h.grade * discount(rank)
		if rank <= mailSize {
			m.Recall++
		}
	}
	for n, grade := range grades {
		ideal += grade * discount(n+1)
	}
	return Metrics{m.MAP / float64(len(grades)), m.NDCG / ideal, m.Recall / float64(len(grades))}
}

// side holds the rankings of every candidate, or of every job, by place in the order of ids.
type side struct {
	grades [][]float64
	// rankings has one for each set of weights, where there are grades.
	rankings [][]ranking
}

func newSide(size int) *side { return &side{make([][]float64, size), make([][]ranking, size)} }

func (s *side) label(place uint32, grade float64, trials int) {
	if s.grades[place] == nil {
		s.rankings[place] = make([]ranking, trials)
	}
	s.grades[place] = append(s.grades[place], grade)
}

// labelled returns the places that have a relevant entry, as a list and as marks.
func (s *side) labelled() (places []uint32, marks []bool) {
	marks = make([]bool, len(s.grades))
	for place, grades := range s.grades {
		if marks[place] = grades != nil; marks[place] {
			places = append(places, uint32(place))
		}
	}
	return places, marks
}

func (s *side) sort() {
	for place, rankings := range s.rankings {
		slices.SortFunc(s.grades[place], func(x, y float64) int { return cmp.Compare(y, x) })
		for trial := range rankings {
			rankings[trial].sort()
		}
	}
}

func (s *side) mean(trial, mailSize int) (sum Metrics) {
	places, _ := s.labelled()
	for _, place := range places {
		m := s.rankings[place][trial].measure(s.grades[place], mailSize)
		sum = Metrics{sum.MAP + m.MAP, sum.NDCG + m.NDCG, sum.Recall + m.Recall}
	}
	n := float64(len(places))
	return Metrics{sum.MAP / n, sum.NDCG / n, sum.Recall / n}
}
