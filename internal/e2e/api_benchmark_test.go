package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/synthetic"
)

// draftsTimed is how many drafts of each sort are timed.
const draftsTimed = 50

// timeAudiences times drafts whose keywords the run knows, drafts with new ones, and new ones again once Solr has
// taken in a day's changes.
func (s *site) timeAudiences(b *testing.B, market *agingMarket) {
	s.needRuns(market, 1)
	worker := s.worker()
	token := s.ok("token", "create", "site")
	server, _, console := s.serve()
	defer server.kill()

	// timeDrafts reports the first draft by itself, since it waits for whatever the server has not yet loaded.
	timeDrafts := func(name string, keywords func(i int, job *scout.Job) string) {
		times := make([]time.Duration, 1+draftsTimed)
		for i := range times {
			job := market.Job(i % market.Jobs)
			draft, err := json.Marshal(map[string]string{"id": job.ID, "scout_keywords": keywords(i, &job)})
			must(b, err)
			began := time.Now()
			withToken(b, http.StatusOK, token, console+"/api/v1/audience", string(draft))
			times[i] = time.Since(began)
		}
		slices.Sort(times[1:])
		b.ReportMetric(float64(times[0].Milliseconds()), name+"-first-ms")
		b.ReportMetric(float64(times[draftsTimed/2].Milliseconds()), name+"-median-ms")
		b.ReportMetric(float64(times[draftsTimed].Milliseconds()), name+"-slowest-ms")
	}
	timeDrafts("known", func(_ int, job *scout.Job) string { return job.Scout.Keywords })
	timeDrafts("new", func(i int, _ *scout.Job) string { return unseenKeywords(market.Market, i) })
	s.nextDay(market)
	s.ok("index")
	timeDrafts("moved-on", func(i int, _ *scout.Job) string {
		return unseenKeywords(market.Market, 1+draftsTimed+i)
	})
	b.ReportMetric(server.peakMiB(), "serve-MiB")
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
}

// unseenKeywords asks for any of the first phrases of a resume. No job has such keywords, and many people have each.
func unseenKeywords(market *synthetic.Market, i int) string {
	const phrases, length = 3, 6
	text := []rune(strings.Join(strings.Fields(market.Candidate(i%market.Candidates).Resume), " "))
	var quoted []string
	for phrase := range slices.Chunk(text[:min(len(text), phrases*length)], length) {
		quoted = append(quoted, fmt.Sprintf("%q", string(phrase)))
	}
	return strings.Join(quoted, " OR ")
}
