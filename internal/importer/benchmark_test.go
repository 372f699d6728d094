package importer_test

import (
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/synthetic"
)

var (
	benchJobs       = flag.Int("jobs", 3_500, "jobs in the import benchmark; 70000 is full size")
	benchCandidates = flag.Int("candidates", 10_000, "candidates in the import benchmark; 200000 is full size")
)

// BenchmarkImport times an import from JSON Lines beside 1,000-row INSERTs of the same records, already
// parsed, into one table a kind with the same columns and only a primary key.
func BenchmarkImport(b *testing.B) {
	options := synthetic.Options{Seed: 1, Jobs: *benchJobs, Candidates: *benchCandidates, Today: time.Now()}
	candidates, jobs := generate(synthetic.New(options))
	candidateFile, jobFile := jsonLines(b, candidates, candidateObject), jsonLines(b, jobs, jobObject)
	var plain, first, again time.Duration
	for b.Loop() {
		w := newWorld(b)
		plain += plainInserts(w, "candidate_versions", candidates, candidateObject)
		plain += plainInserts(w, "job_versions", jobs, jobObject)
		start := time.Now()
		require.Equal(b, len(candidates), w.load(importer.Candidates, candidateFile).Added)
		require.Equal(b, len(jobs), w.load(importer.Jobs, jobFile).Added)
		first += time.Since(start)
		start = time.Now()
		require.Equal(b, len(candidates), w.load(importer.Candidates, candidateFile).Unchanged)
		require.Equal(b, len(jobs), w.load(importer.Jobs, jobFile).Unchanged)
		again += time.Since(start)
	}
	rows := float64(b.N * (len(candidates) + len(jobs)))
	b.ReportMetric(rows/plain.Seconds(), "plain-rows/s")
	b.ReportMetric(rows/first.Seconds(), "import-rows/s")
	b.ReportMetric(rows/again.Seconds(), "unchanged-rows/s")
	b.ReportMetric(plain.Seconds()/first.Seconds(), "import/plain")
}

// plainInserts returns the time spent in the statements alone.
func plainInserts[R any](w *world, like string, records []R, object func(*R) map[string]any) (spent time.Duration) {
	cfg, err := mysql.ParseDSN(w.dsn)
	require.NoError(w.t, err)
	cfg.InterpolateParams = true
	db := sqlx.MustOpen("mysql", cfg.FormatDSN())
	defer db.Close()

	columns := slices.Sorted(maps.Keys(object(&records[0])))
	columns = slices.DeleteFunc(columns, func(name string) bool { return name == "id" })
	list := strings.Join(columns, ", ")
	db.MustExec(`CREATE TABLE plain_` + like + ` (PRIMARY KEY (num)) CHARSET utf8mb4
		SELECT num, company_id AS id, ` + list + ` FROM ` + like)
	row, num := "(?,?"+strings.Repeat(",?", len(columns))+")", 0
	for batch := range slices.Chunk(records, 1000) {
		var values []any
		for i := range batch {
			fields := object(&batch[i])
			num++
			values = append(values, num, fields["id"])
			for _, name := range columns {
				if items, isList := fields[name].([]string); isList {
					fields[name] = strings.Join(items, "\n")
				}
				values = append(values, fields[name])
			}
		}
		start := time.Now()
		db.MustExec(`INSERT INTO plain_`+like+` VALUES `+row+strings.Repeat(","+row, len(batch)-1), values...)
		spent += time.Since(start)
	}
	return spent
}

func generate(market *synthetic.Market) (candidates []scout.Candidate, jobs []scout.Job) {
	for i := range market.Candidates {
		candidates = append(candidates, market.Candidate(i))
	}
	for i := range market.Jobs {
		jobs = append(jobs, market.Job(i))
	}
	return candidates, jobs
}

func jsonLines[R any](t testing.TB, records []R, object func(*R) map[string]any) string {
	t.Helper()
	var file strings.Builder
	encoder := json.NewEncoder(&file)
	for i := range records {
		require.NoError(t, encoder.Encode(object(&records[i])))
	}
	return file.String()
}

func candidateObject(c *scout.Candidate) map[string]any {
	return map[string]any{
		"id": c.ID, "email": c.Email, "name": c.Name,
		"locale": string(c.Locale), "consented_at": timeOrNull(c.ConsentedAt),
		"last_active_at": timeOrNull(c.LastActiveAt), "title": c.Title,
		"resume": c.Resume, "occupations": c.Occupations,
		"industries": c.Industries, "skills": c.Skills, "years": orNull(c.Years), "locations": c.Locations,
		"min_salary": orNull(c.MinSalary), "company_id": c.CompanyID, "blocked_companies": c.BlockedCompanies,
	}
}

func jobObject(j *scout.Job) map[string]any {
	s := j.Scout
	return map[string]any{
		"id": j.ID, "company_id": j.CompanyID, "company_name": j.CompanyName,
		"title": j.Title, "description": j.Description,
		"url": j.URL, "closes_at": timeOrNull(j.ClosesAt), "locations": j.Locations, "salary_min": orNull(j.SalaryMin),
		"salary_max": orNull(j.SalaryMax), "skills": j.Skills,
		"daily_quota": orNull(j.DailyQuota), "scout_occupations": s.Occupations,
		"scout_industries": s.Industries, "scout_skills": s.Skills, "scout_min_years": orNull(s.MinYears),
		"scout_max_years": orNull(s.MaxYears), "scout_active_days": orNull(s.ActiveDays), "scout_keywords": s.Keywords,
	}
}

func orNull[T comparable](o scout.Opt[T]) any {
	if !o.Valid {
		return nil
	}
	return o.V
}

func timeOrNull(t time.Time) any { return orNull(scout.Opt[time.Time]{V: t, Valid: !t.IsZero()}) }
