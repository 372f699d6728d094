package importer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/records"
)

func TestAPatchOfPayNeverMixesPeriods(t *testing.T) {
	w := newWorld(t)
	const before = "month 240000-300000"
	for i, c := range []struct{ members, want, problem string }{
		{`"salary_max": 320000`, "month 240000-320000", ""},
		{`"salary": "25～31"`, "month 250000-310000", ""},
		{`"salary": 2000000`, " 2000000-2000000", ""},
		{`"salary": "時給1,200円～"`, "hour 1200-0", ""},
		{`"salary_period": "hour", "salary_min": 1200, "salary_max": 1500`, "hour 1200-1500", ""},
		{`"salary_period": "月給", "年収": "400万円"`, " 4000000-4000000", ""},
		{`"salary_period": "month"`, before, ""},
		{`"salary_min": null`, "month 0-300000", ""},
		{`"年収": "400万円", "給与": "詳細は面談で"`, " 4000000-4000000", ""},
		{`"年収": "", "時給": 1300`, "hour 1300-1300", ""},
		{`"給与": "詳細は面談で"`, before, "pay: this is not pay"},
		{`"salary_period": "year"`, before, "stored pay is for another period"},
		{`"salary_max": 6000000`, before, "stored pay is for another period"},
		{`"salary_min": "時給1,200円"`, before, "stored pay is for another period"},
		{`"salary_period": "month", "salary": "時給1,200円"`, before, "its period disagrees"},
		{`"salary_period": "month", "salary": 5000000`, before, "too much for a month's pay"},
	} {
		id := fmt.Sprint("j", i)
		w.load(importer.Jobs, "id,company_id,title,salary\n"+id+",c,t,月給24万円～30万円\n")
		r := w.try(importer.Jobs, `{"id": "`+id+`", `+c.members+`}`, importer.Options{})
		require.NoError(t, r.err)
		assert.Equal(t, c.problem == "", len(r.problems) == 0, "%s: %s", c.members, r.problems)
		assert.Contains(t, fmt.Sprint(r.problems), c.problem, c.members)
		j := w.job(id)
		low, high := j.SalaryPeriod.Of(j.SalaryMin.V), j.SalaryPeriod.Of(j.SalaryMax.V)
		assert.Equal(t, c.want, fmt.Sprintf("%s %.0f-%.0f", j.SalaryPeriod, low, high), c.members)
	}

	w.load(importer.Candidates, "id,email,希望年収,希望時給\na,a@example.com,月給25万円,\nb,b@example.com,,1500\n")
	assert.Equal(t, scout.Some[int64](3_000_000), w.candidate("a").MinSalary)
	assert.Equal(t, scout.Some[int64](3_120_000), w.candidate("b").MinSalary)
}

func TestCompaniesTermsArePatchedReportedAndUndone(t *testing.T) {
	w := newWorld(t)
	today := scout.DateOf(time.Now(), tokyo)
	terms := func(date scout.Date, id string) scout.CompanyTerms {
		uses, err := w.db.CompanyUses(t.Context(), date, tokyo, []string{id})
		require.NoError(t, err)
		return uses[0].CompanyTerms
	}
	first := "企業ID,企業名,daily_quota,monthly_quota,parent_id\na,A社,5,100通,g\nb,B社,,100,\n"
	require.Equal(t, 2, w.load(importer.Companies, first).Added)
	require.Equal(t, 2, w.load(importer.Companies, first).Unchanged)
	_, err := w.sql.Exec(`UPDATE former_company_terms SET until_time = until_time - INTERVAL 3 MONTH`)
	require.NoError(t, err)

	patch := w.load(importer.Companies, "company_id,monthly_quota\na,200\nb,50\n")
	require.Equal(t, 2, patch.Updated)
	a := scout.CompanyTerms{Name: "A社", DailyQuota: scout.Some(5), MonthlyQuota: scout.Some(200)}
	require.Equal(t, a, terms(today, "a"))
	require.Equal(t, scout.Some(100), terms(today.Month().First()-1, "a").MonthlyQuota, "last month's quota")

	var last int64
	require.NoError(t, w.sql.Get(&last, `SELECT MAX(id) FROM imports`))
	_, err = w.db.Records.UndoImport(t.Context(), records.Undo{Import: last, By: audit.Staff{Actor: "operator"}})
	require.NoError(t, err)
	require.Equal(t, scout.Some(100), terms(today, "a").MonthlyQuota)
	require.Equal(t, scout.Some(50), terms(today, "b").MonthlyQuota, "a lower quota is kept")

	w.load(importer.History, "candidate_id,job_id,sent_at\nc1,j1,"+today.String()+"\nc2,j1,"+today.String()+"\n")
	w.load(importer.Jobs, "id,company_id,title\nj1,a,t\n")
	uses, err := w.db.CompanyUses(t.Context(), today, tokyo, []string{"a", "g"})
	require.NoError(t, err)
	require.Equal(t, scout.QuotaUse{Day: 2, Month: 2}, uses[0].Used)
	require.Zero(t, uses[1].Used, "a parent's quota does not cover its subsidiaries")
}
