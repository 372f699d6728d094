package api

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
)

var resumeWords = []string{
	"Java8", "JavaScript", "Go言語", "data lake", "data. Lake", "経理", "法人営業", "簿記2級", "C++", "SQL", "intern",
}

func resume(r *rand.Rand) string {
	var words []string
	for range 4 {
		words = append(words, resumeWords[r.IntN(len(resumeWords))])
	}
	return strings.Join(words, "、")
}

func (s *site) putPeople(t *testing.T, r *rand.Rand, count int) {
	s.put(t, "fields", `{"name": "reports", "of": "candidate", "type": "number"}`,
		`{"name": "contract", "of": "job", "type": "label"}`)
	var people []string
	for i := range count {
		people = append(people, fmt.Sprintf(`{"id": "c%d", "email": "c%[1]d@example.com", "title": "Engineer",
			"consented_at": "2020-01-01", "resume": %q, "reports": %d, "years": %d, "min_salary": %d,
			"refused_contract": %q, "blocked_companies": %q}`,
			i, resume(r), r.IntN(9), r.IntN(15), 3_000_000+1_000_000*r.IntN(5),
			[]string{"", "", "temp"}[r.IntN(3)], []string{"", "", "acme", "Newco Inc."}[r.IntN(4)]))
	}
	s.put(t, "candidates", people...)
}

func TestADraftsAudienceIsWhatAMatchFinds(t *testing.T) {
	t.Parallel()
	s, r := newSite(t), rand.New(rand.NewPCG(1, 2))
	s.putPeople(t, r, 120)
	s.put(t, "jobs", `{"id": "stored", "company_id": "acme", "title": "Engineer", "scout_keywords": "SQL"}`)
	s.match(t)

	// draftsAgree counts some drafts, and then lets a match count them among the same people.
	draftsAgree := func(beforeMatch func(), drafts map[string]string) {
		var jobs []string
		counted := map[string]int{}
		for id, members := range drafts {
			job := fmt.Sprintf(`{"id": %q, "title": "Engineer", %s}`, id, members)
			jobs, counted[id] = append(jobs, job), s.audienceOf(t, job).Matched
		}
		beforeMatch()
		s.put(t, "jobs", jobs...)
		s.match(t)
		for id, matched := range counted {
			found := decode[BestCandidates](t, s.send(t, http.StatusOK, call{path: "/jobs/" + id + "/candidates"}))
			assert.Equal(t, found.Matched, matched, id)
			assert.Equal(t, id == "closed", matched == 0, id)
		}
	}
	draftsAgree(func() {}, map[string]string{
		"stored":      `"scout_min_years": 4`,
		"known":       `"company_id": "acme", "scout_keywords": "SQL", "salary_max": "500万円"`,
		"unseen":      `"company_id": "acme", "scout_keywords": "(Java OR 営業) -intern"`,
		"own-fields":  `"company_id": "other", "scout_min_reports": 3, "contract": "temp"`,
		"new-company": `"company_id": "n1", "company_name": "NEWCO"`,
		"closed":      `"company_id": "acme", "status": "closed", "scout_keywords": "JavaScript"`,
	})

	// Solr moves on: half of the resumes change, and there is a newcomer.
	revision, err := s.Store.Revision(t.Context())
	require.NoError(t, err)
	var changed, restored []string
	for i := range 60 {
		c, err := s.Store.Records.Candidate(t.Context(), revision, fmt.Sprint("c", 2*i))
		require.NoError(t, err)
		changed = append(changed, fmt.Sprintf(`{"id": %q, "resume": %q}`, c.ID, resume(r)))
		restored = append(restored, fmt.Sprintf(`{"id": %q, "resume": %q}`, c.ID, c.Resume))
	}
	s.put(t, "candidates", append(changed,
		`{"id": "new", "email": "new@example.com", "resume": "経理 C++", "consented_at": "2020-01-01"}`)...)
	_, err = s.pipeline.Index(t.Context(), unwatched)
	require.NoError(t, err)
	draftsAgree(func() { s.put(t, "candidates", append(restored, `{"id": "new", "status": "withdrawn"}`)...) },
		map[string]string{
			"word":   `"company_id": "acme", "scout_keywords": "経理"`,
			"phrase": `"company_id": "acme", "scout_keywords": "\"data lake\""`,
			"mixed":  `"company_id": "other", "scout_keywords": "(SQL OR Go OR 簿記二級) -C++"`,
		})

	s.put(t, "fields", `{"name": "toeic", "of": "candidate", "type": "number"}`)
	for job, location := range map[string]string{
		`{"company_id": "acme", "scout_min_toeic": 700}`:      "body.scout_min_toeic",
		`{"company_id": "acme", "scout_min_years": "plenty"}`: "body.scout_min_years",
		`{"company_id": "acme", "scout_keywords": "(Java"}`:   "body.scout_keywords",
		`{"title": "Engineer"}`:                               "body.company_id",
		`[]`:                                                  "body",
	} {
		reply := s.send(t, http.StatusUnprocessableEntity, call{path: "/audience", body: job})
		assert.Equal(t, location, decode[huma.ErrorModel](t, reply).Errors[0].Location, job)
	}
}

func TestARecruitersFiguresDoNotDependOnBlocks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.putPeople(t, rand.New(rand.NewPCG(3, 4)), 120)
	s.put(t, "jobs", `{"id": "j", "company_id": "globex", "title": "Engineer"}`)
	s.match(t)
	const draft = `{"id": "j", "scout_min_years": 8, "scout_max_reports": 7}`
	before := s.audienceOf(t, draft)
	require.Equal(t, match.RuleYears, before.Relax)
	require.Equal(t, before.Matched/10*10, before.ForRecruiter.Matched)

	var blocks []string
	for i := range 60 {
		blocks = append(blocks, fmt.Sprintf(`{"candidate_id": "c%d", "company_id": "globex"}`, i),
			fmt.Sprintf(`{"candidate_id": "c%d", "job_id": "j"}`, 60+i))
	}
	s.put(t, "exclusions", blocks...)
	s.match(t)
	after := s.audienceOf(t, draft)
	assert.Zero(t, after.Matched)
	assert.NotZero(t, after.ForRecruiter.Matched)
	assert.Equal(t, before.ForRecruiter, after.ForRecruiter)
}
