package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
)

func TestValuesAsTheyAreWritten(t *testing.T) {
	w := newWorld(t)
	t.Run("HTML", func(t *testing.T) {
		message := "<p>Hello</p>" + strings.Repeat("<b></b>", 500)
		w.load(importer.Jobs, "id,company_id,company_name,title,message,skills,url\n"+
			"j,c,A &amp; B,Buyer<br>(Tokyo),"+message+",R&amp;D,https://a.example/?&amp;\n")
		require.Equal(t, scout.Job{
			ID: "j", CompanyID: "c", CompanyName: "A & B", Title: "Buyer (Tokyo)", Message: "Hello",
			Skills: []string{"R&D"}, URL: "https://a.example/?&amp;",
		}, w.job("j").Job)
	})
	t.Run("experience", func(t *testing.T) {
		// These are a candidate's years, and a job's minimum and maximum. No value is -1.
		for text, want := range map[string]string{
			"3年6ヶ月": "3.5 3.5 3.5", "10年以上": "10 10 -1", "1年未満": "0 -1 0.99", "未経験": "0 -1 0", "3～5年": "3 3 5",
		} {
			w.load(importer.Candidates, "id,email,years\ny,y@example.com,"+text+"\n")
			w.load(importer.Jobs, "id,company_id,title,scout_min_years,scout_max_years\ny,c,t,"+text+","+text+"\n")
			years, rules := w.candidate("y").Years, w.job("y").Scout
			require.Equal(t, want, fmt.Sprint(years.Or(-1), rules.MinYears.Or(-1), rules.MaxYears.Or(-1)))
		}
		r := w.try(importer.Jobs, "id,scout_min_years\ny,5年以下\n", importer.Options{})
		require.Contains(t, r.problems[0], "upper limit")
	})
	t.Run("decomposed text", func(t *testing.T) {
		const id, other, usual = "カ\u3099", "テ\u3099ータ\u00A0分析", "データ 分析"
		file := func(text string) string {
			return "id,email,title,skills,company_id\n" + id + ",n@example.com," + text + "," + text + "," + id + "\n"
		}
		stored := scout.Candidate{ID: id, Email: "n@example.com", Title: other, Skills: []string{other}, CompanyID: id}
		require.NoError(t, w.db.Records.PutCandidates(t.Context(), []scout.Candidate{stored}))
		require.Equal(t, 1, w.load(importer.Candidates, file(other)).Unchanged)
		require.Equal(t, 1, w.load(importer.Candidates, file(usual)).Unchanged)
		w.load(importer.Candidates, file(other+"2"))
		require.Equal(t, usual+"2", w.candidate(id).Title)
	})
	t.Run("no rows at all", func(t *testing.T) {
		for _, file := range []string{"", "\uFEFF\n", gzipped(t, ""), "\x1f\x8b", "PK\x03\x04"} {
			require.Error(t, w.try(importer.Jobs, file, importer.Options{}).err, "%q", file)
		}
	})
}

func TestACompanyTreeHasALimitedDepth(t *testing.T) {
	w := newWorld(t)
	var down, up strings.Builder
	for i := range 101 {
		fmt.Fprintf(&down, "d%d,d%d\n", i+1, i)
		fmt.Fprintf(&up, "u%d,u%d\n", i, i+1)
	}
	r := w.try(importer.Companies, "company_id,parent_id\n"+down.String()+up.String(), importer.Options{})
	require.NoError(t, r.err)
	require.Equal(t, []int{200, 2}, []int{r.Added, r.Rejected})
	require.Contains(t, r.problems[0], "more than 100 companies above it")

	// A deeper tree that is stored already still works.
	var deep []scout.Affiliation
	for i := range 1500 {
		deep = append(deep, scout.Affiliation{CompanyID: fmt.Sprint("s", i), ParentID: fmt.Sprint("s", i+1)})
	}
	_, err := w.db.Companies.PutAffiliations(t.Context(), imports.Write, deep)
	require.NoError(t, err)
	require.Equal(t, 1, w.load(importer.Companies, "company_id,parent_id\ns0,s1\n").Unchanged)
	above, err := w.db.Companies.Ancestry(t.Context(), []string{"s0"})
	require.NoError(t, err)
	require.Len(t, above, 1500)
}
