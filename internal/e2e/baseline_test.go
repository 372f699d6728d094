package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/synthetic"
)

// The baseline is the usual way, done competently: Solr holds every field, each job is one query with
// its conditions as cached filters, four threads work at once, and every pair is stored by 1,000-row
// INSERTs in key order. It takes Solr's score as it comes and ranks nothing, which is in its favour.
const (
	baselineThreads = 4
	baselineRows    = 1000
)

type baselineDocument struct {
	ID          string   `json:"id"`
	Num         int      `json:"num_i"`
	Text        string   `json:"text_txt_ja"`
	Consented   bool     `json:"consented_b"`
	Avoids      []string `json:"avoids_ss,omitempty"`
	Locations   []string `json:"locations_ss"`
	Occupations []string `json:"occupations_ss,omitempty"`
	Industries  []string `json:"industries_ss,omitempty"`
	Skills      []string `json:"skills_ss,omitempty"`
	Years       float64  `json:"years_d"`
	MinSalary   int64    `json:"salary_l"`
	ActiveDay   int      `json:"active_i"`
}

type baseline struct {
	url    string
	db     *sqlx.DB
	market *synthetic.Market
	today  scout.Date
	// sizes are the jobs' audiences, the smallest first.
	sizes []runs.AudienceSize
}

func post(ctx context.Context, address, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.500s", response.Status, reply)
	}
	return reply, err
}

// newBaseline indexes the market into a collection with Solr's stock schema, and warms it up: a real batch
// would spend nearly all its time with Solr's compiler and caches warm. None of that is timed.
func (s *site) newBaseline(market *synthetic.Market, sizes []runs.AudienceSize) *baseline {
	slices.SortStableFunc(sizes, func(x, y runs.AudienceSize) int { return cmp.Compare(x.Matched, y.Matched) })
	ctx, name := s.t.Context(), s.collection+"_baseline"
	b := &baseline{
		url: s.solrURL + "/" + name, db: s.sql(), market: market, sizes: sizes,
		today: scout.DateOf(market.Today, market.Today.Location()),
	}
	b.db.SetMaxIdleConns(baselineThreads)
	b.db.MustExecContext(ctx, `CREATE TABLE baseline_pairs
		(job INT, candidate INT, score FLOAT NOT NULL, PRIMARY KEY (job, candidate))`)
	_, err := post(ctx, s.solrURL+"/admin/collections?action=CREATE&numShards=1&name="+name, "application/json", nil)
	must(s.t, err)
	var group errgroup.Group
	group.SetLimit(baselineThreads)
	for first := 0; first < market.Candidates; first += 1000 {
		group.Go(func() error { return b.index(ctx, first, min(first+1000, market.Candidates)) })
	}
	must(s.t, group.Wait())
	_, err = post(ctx, b.url+"/update?commit=true", "application/json", []byte("[]"))
	must(s.t, err)
	b.pass(s.t, 0, 3*b.step())
	return b
}

func (b *baseline) index(ctx context.Context, first, end int) error {
	var documents []baselineDocument
	for i := first; i < end; i++ {
		c := b.market.Candidate(i)
		if len(c.Locations) == 0 {
			c.Locations = []string{"anywhere"}
		}
		documents = append(documents, baselineDocument{
			ID: c.ID, Num: i, Text: strings.Join(c.SearchText(), "\n"),
			Consented: !c.ConsentedAt.IsZero(), Avoids: c.Avoids(),
			Locations: c.Locations, Occupations: c.Occupations, Industries: c.Industries, Skills: c.Skills,
			Years: c.Years.Or(-1), MinSalary: c.MinSalary.V,
			ActiveDay: int(scout.DateOf(c.LastActiveAt, b.market.Today.Location())),
		})
	}
	body, err := json.Marshal(documents)
	if err == nil {
		_, err = post(ctx, b.url+"/update", "application/json", body)
	}
	return err
}

func luceneQuery(k *scout.Keywords) string {
	if k == nil {
		return "*:*"
	}
	var operands []string
	for _, operand := range k.Operands {
		operands = append(operands, luceneQuery(operand))
	}
	switch k.Op {
	case scout.KeywordTerm:
		return "text_txt_ja:" + strconv.Quote(k.Term)
	case scout.KeywordAnd:
		return "(" + strings.Join(operands, " AND ") + ")"
	case scout.KeywordOr:
		return "(" + strings.Join(operands, " OR ") + ")"
	default:
		return "(*:* -" + operands[0] + ")"
	}
}

func (b *baseline) filters(job *scout.Job) []string {
	filters := []string{"consented_b:true", "-avoids_ss:" + strconv.Quote(job.CompanyID)}
	add := func(set bool, format string, value any) {
		if set {
			filters = append(filters, fmt.Sprintf(format, value))
		}
	}
	s := &job.Scout
	add(len(job.Locations) > 0, "{!terms f=locations_ss}anywhere,%s", strings.Join(job.Locations, ","))
	add(len(s.Occupations) > 0, "{!terms f=occupations_ss}%s", strings.Join(s.Occupations, ","))
	add(len(s.Industries) > 0, "{!terms f=industries_ss}%s", strings.Join(s.Industries, ","))
	for _, skill := range s.Skills {
		add(true, "{!term f=skills_ss}%s", skill)
	}
	add(job.SalaryMax.Valid, "salary_l:[* TO %d]", job.SalaryMax.V)
	add(s.MinYears.Valid, "years_d:[%v TO *]", s.MinYears.V)
	add(s.MaxYears.Valid, "years_d:[0 TO %v]", s.MaxYears.V)
	add(s.ActiveDays.Valid, "active_i:[%d TO *]", int(b.today)-s.ActiveDays.V)
	return filters
}

// match searches for one job and stores its pairs. size is its audience, which a real batch would not
// know in advance; it spares Solr a needlessly long result queue.
func (b *baseline) match(ctx context.Context, index, size int) (int, error) {
	job := b.market.Job(index)
	keywords, err := scout.ParseKeywords(job.Scout.Keywords)
	if err != nil || job.Closed {
		return 0, err
	}
	query := url.Values{
		"q": {luceneQuery(keywords)}, "fq": b.filters(&job), "fl": {"num_i,score"},
		"rows": {strconv.Itoa(2*size + 100)}, "indent": {"false"},
	}
	body, err := post(ctx, b.url+"/select", "application/x-www-form-urlencoded", []byte(query.Encode()))
	if err != nil {
		return 0, err
	}
	type hit struct {
		Num   int     `json:"num_i"`
		Score float32 `json:"score"`
	}
	var reply struct{ Response struct{ Docs []hit } }
	if err := json.Unmarshal(body, &reply); err != nil {
		return 0, err
	}
	hits := reply.Response.Docs
	slices.SortFunc(hits, func(x, y hit) int { return x.Num - y.Num })
	for rows := range slices.Chunk(hits, baselineRows) {
		statement := []byte("INSERT INTO baseline_pairs VALUES ")
		for _, row := range rows {
			statement = fmt.Appendf(statement, "(%d,%d,%g),", index, row.Num, row.Score)
		}
		if _, err := b.db.ExecContext(ctx, string(statement[:len(statement)-1])); err != nil {
			return 0, err
		}
	}
	return len(hits), nil
}

func (b *baseline) step() int { return max(len(b.sizes) / *baselineSample, 1) }

// time returns how long all jobs would take, from the nth of a few samples. Audience sizes are far from
// even, so a sample is taken at even steps through the jobs sorted by size, and scaled by pairs.
func (b *baseline) time(t testing.TB, n int) time.Duration {
	total := 0
	for _, size := range b.sizes {
		total += size.Matched
	}
	took, pairs := b.pass(t, (b.step()/2+n)%b.step(), b.step())
	whole := time.Duration(float64(took) * float64(total) / float64(pairs))
	t.Logf("baseline: %d pairs of every %dth job in %v, %.0f a second: %.0f s in all",
		pairs, b.step(), took, float64(pairs)/took.Seconds(), whole.Seconds())
	return whole
}

// pass matches some of the jobs into an empty table, and checks that it finds the pairs that match does.
func (b *baseline) pass(t testing.TB, first, step int) (took time.Duration, pairs int) {
	var (
		sample []runs.AudienceSize
		found  atomic.Int64
		group  errgroup.Group
	)
	for i := first; i < len(b.sizes); i += step {
		sample, pairs = append(sample, b.sizes[i]), pairs+b.sizes[i].Matched
	}
	slices.SortFunc(sample, func(x, y runs.AudienceSize) int { return cmp.Compare(x.Job, y.Job) })
	defer b.db.MustExec(`TRUNCATE baseline_pairs`)
	group.SetLimit(baselineThreads)
	began := time.Now()
	for _, size := range sample {
		group.Go(func() error {
			// Jobs were stored in order, and are numbered from 1.
			n, err := b.match(t.Context(), int(size.Job)-1, size.Matched)
			found.Add(int64(n))
			return err
		})
	}
	must(t, group.Wait())
	if off := float64(found.Load())/float64(pairs) - 1; off < -0.01 || off > 0.01 {
		t.Fatalf("the baseline finds %d pairs where match finds %d", found.Load(), pairs)
	}
	return time.Since(began), pairs
}
