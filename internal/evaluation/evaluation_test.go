package evaluation_test

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/config"
	"scoutmail/internal/evaluation"
	"scoutmail/internal/importer/table"
	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// marketRun is a run in memory, over a market with no keywords.
type marketRun struct {
	market *matchtest.Market
	pool   *match.Pool
}

func (r marketRun) IDs() (candidates, jobs []string) {
	for _, num := range r.pool.CandidatesByID {
		candidates = append(candidates, r.market.Candidates[num-1].ID)
	}
	for _, num := range r.pool.JobsByID {
		jobs = append(jobs, r.market.Jobs[num-1].ID)
	}
	return candidates, jobs
}

func (r marketRun) MaxParts(weights scout.Weights) match.Parts { return r.pool.MaxParts(weights) }

func (r marketRun) EachAudience(
	_ context.Context, jobs []uint32, among []bool, visit func(uint32, []match.Member),
) error {
	scorer := match.NewScorer(r.pool, nil)
	for _, job := range jobs {
		visit(job, scorer.Members(nil, &r.market.Jobs[r.pool.JobsByID[job]-1], among))
	}
	return nil
}

// byDefinition averages the metrics of whole rankings, each given as the grades of its entries.
func byDefinition(ranked, relevant map[string][]float64, k int) (mean evaluation.Metrics) {
	gain := func(grades []float64) (sum float64) {
		for i, grade := range grades {
			sum += grade / math.Log2(float64(i+2))
		}
		return sum
	}
	for id, ideal := range relevant {
		slices.Sort(ideal)
		slices.Reverse(ideal)
		share, found := 1/float64(len(ideal)*len(relevant)), 0.0
		for i, grade := range ranked[id] {
			if grade > 0 {
				found++
				mean.MAP += found / float64(i+1) * share
				if i < k {
					mean.Recall += share
				}
			}
		}
		mean.NDCG += gain(ranked[id]) / gain(ideal) / float64(len(relevant))
	}
	return mean
}

func TestEachTrialEqualsARunUnderItsWeights(t *testing.T) {
	settings := config.New()
	now := time.Date(2026, time.April, 1, 3, 0, 0, 0, settings.Zone)
	for seed := range uint64(4) {
		g := matchtest.NewGenerator(seed, now)
		m, labels := g.Market(40, 80), &evaluation.Labels{Grades: map[evaluation.Pair]float64{}}
		m.History = nil
		for i := range m.Jobs {
			m.Jobs[i].Scout.Keywords, m.Jobs[i].Closed, m.Jobs[i].ClosesAt = "", false, time.Time{}
		}
		for range 300 {
			pair := evaluation.Pair{CandidateID: m.Candidates[g.IntN(50)].ID, JobID: m.Jobs[g.IntN(25)].ID}
			labels.Grades[pair] = float64(g.IntN(4))
		}
		known := maps.Clone(labels.Grades)
		labels.Grades[evaluation.Pair{CandidateID: "nobody", JobID: m.Jobs[0].ID}] = 1

		run := &scout.Run{Date: scout.DateOf(now, settings.Zone), FrozenAt: now, Settings: settings.MatchSettings()}
		run.Settings.ShortlistSize = len(m.Jobs)
		pool, _, err := m.Build(run)
		must(t, err)
		weights := []scout.Weights{run.Settings.Weights, {Title: 1, Salary: 3}}
		report, err := evaluation.Evaluate(t.Context(), marketRun{m, pool}, labels, weights, 3)
		must(t, err)
		if report.Unknown != 1 || report.Ineligible == 0 || report.Ineligible > report.Relevant-10 {
			t.Errorf("counts are %+v", report)
		}
		for n, trial := range report.Trials {
			run.Settings.Weights = weights[n]
			perCandidate, perJob := fromOracle(t, m, run, known)
			for _, pair := range [][2]evaluation.Metrics{{trial.PerCandidate, perCandidate}, {trial.PerJob, perJob}} {
				got, want := pair[0], pair[1]
				off := math.Abs(got.MAP-want.MAP) + math.Abs(got.NDCG-want.NDCG) + math.Abs(got.Recall-want.Recall)
				if math.IsNaN(off) || off >= 1e-9 {
					t.Errorf("seed %d, weights %v: got %+v, want %+v", seed, weights[n], got, want)
				}
			}
		}
	}
}

func fromOracle(
	t *testing.T, m *matchtest.Market, run *scout.Run, grades map[evaluation.Pair]float64,
) (perCandidate, perJob evaluation.Metrics) {
	oracle, err := matchtest.NewOracle(m, run)
	must(t, err)
	gradesOf := func(rows []matchtest.Row) (list []float64) {
		for _, row := range rows {
			list = append(list, grades[evaluation.Pair{CandidateID: row.CandidateID, JobID: row.JobID}])
		}
		return list
	}
	shortlists, audiences := map[string][]float64{}, map[string][]float64{}
	ofCandidate, ofJob := map[string][]float64{}, map[string][]float64{}
	for i := range m.Candidates {
		shortlists[m.Candidates[i].ID] = gradesOf(oracle.Shortlist(&m.Candidates[i]))
	}
	for i := range m.Jobs {
		audiences[m.Jobs[i].ID] = gradesOf(oracle.Audience(&m.Jobs[i]))
	}
	for pair, grade := range grades {
		if grade > 0 {
			ofCandidate[pair.CandidateID] = append(ofCandidate[pair.CandidateID], grade)
			ofJob[pair.JobID] = append(ofJob[pair.JobID], grade)
		}
	}
	return byDefinition(shortlists, ofCandidate, 3), byDefinition(audiences, ofJob, 3)
}

func TestLabelsAreReadAsPeopleSaveThem(t *testing.T) {
	want := map[evaluation.Pair]float64{{CandidateID: "007", JobID: "j1"}: 1, {CandidateID: "c2", JobID: "j1"}: 1}
	for _, text := range []string{
		"candidate_id,job_id\n007,j1\nc2,j1\n",
		"\ufeffReplies in May\r\n\r\nJob ID;Candidate ID;Replied\r\nj1; 007 ;YES\r\n\r\nj1;c2;1\r\nj1;c2;no\r\n",
		`{"candidate_id":"007","job_id":"j1","grade":1}` + "\n" + `{"candidate_id":"c2","job_id":"j1"}`,
	} {
		labels, err := evaluation.ReadLabels(strings.NewReader(text), table.Options{})
		if err != nil || !maps.Equal(labels.Grades, want) {
			t.Errorf("%q gives %v, %v", text, labels, err)
		}
	}
}

func TestBadLabelsNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		"a,b\n1,2\n":                                 "candidate_id and job_id",
		"candidate_id,grade\nc,1\n":                  "line 2: job_id is missing",
		"candidate_id,job_id,grade\nc,j,1\nc,k,\n":   "line 3: grade must be",
		"candidate_id,job_id,grade\nc,j,NaN\n":       "grade must be",
		"candidate_id,job_id,grade\nc,j,-1\n":        "grade must be",
		"candidate_id,job_id,grade,label\nc,j,1,1\n": "the same column",
		`{"candidate_id":["c"],"job_id":"j"}`:        "a string or a number",
	} {
		_, err := evaluation.ReadLabels(strings.NewReader(text), table.Options{})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", text, err, cause)
		}
	}
}
