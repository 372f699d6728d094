package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

func (s *site) importText(kind, text string) {
	s.t.Helper()
	s.ok("import", kind, s.write("input.csv", text))
}

// shownPairs returns the pairs of both views, which must agree, as "candidate job".
func (s *site) shownPairs() (pairs []string) {
	s.t.Helper()
	var best []string
	const columns = `SELECT CONCAT(candidate_id, ' ', job_id) AS pair FROM `
	must(s.t, s.sql().Select(&pairs, columns+`current_shortlists ORDER BY pair`))
	must(s.t, s.sql().Select(&best, columns+`current_best_candidates ORDER BY pair`))
	require.Equal(s.t, pairs, best)
	return pairs
}

func (s *site) sentPairs() (pairs []string) {
	s.t.Helper()
	must(s.t, s.sql().Select(&pairs, `SELECT CONCAT(candidate_id, ' ', job_id) AS pair FROM scout_deliveries
		WHERE state = 'sent' ORDER BY pair`))
	return pairs
}

func TestABlockCoversTheCompanyThatItMeans(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.importText("candidates", "id,email,consented_at,company_id,blocked_companies\n"+
		"name,a@mail.example,2020-01-01,,見本商事\n"+
		"works,b@mail.example,2020-01-01,㈱見本商事,\n"+
		"zeros,c@mail.example,2020-01-01,,42|nobody\n"+
		"exact,d@mail.example,2020-01-01,,7\n"+
		"excluded,e@mail.example,2020-01-01,,\n")
	s.importText("exclusions", "candidate_id,company_id\nexcluded,見本商事 株式会社\n")
	s.importText("jobs", "id,company_id,company_name,title\n"+
		"parent,0042,株式会社見本商事,Clerk\nchild,007,,Clerk\nother,7,,Clerk\n")
	s.importText("companies", "company_id,parent_id\n007,0042\n")
	s.worker()
	s.ok("match")
	want := []string{"exact child", "exact parent", "excluded other", "name other", "works other", "zeros other"}
	require.Equal(t, want, s.shownPairs())
	require.Len(t, s.export("matches"), 6)
	require.Equal(t, [][]string{{"zeros", "nobody"}}, s.export("unmatched-blocks"))
}

func TestChangesAfterTheMatchBindTheViewsAndTheMail(t *testing.T) {
	t.Parallel()
	s := newSite(t, senderEnv(relaytest.Start(t, relaytest.Options{}).URL())...)
	people := "id,email,consented_at,locations,min_salary\ntwin,blocks@mail.example,2020-01-01,,\n"
	for _, id := range []string{"stays", "quits", "withdraws", "blocks", "names", "held", "excludes"} {
		people += id + "," + id + "@mail.example,2020-01-01,沖縄県,4500000\n"
	}
	s.importText("candidates", people)
	s.importText("jobs", "id,company_id,company_name,title,locations,salary_max\n"+
		"a,ca,A社,Clerk,沖縄県,5000000\nb,cb,B社,Clerk,沖縄県,5000000\n")
	s.importText("companies", "company_id,parent_id\ncb,group\n")
	s.worker()
	s.ok("match")
	require.Len(t, s.shownPairs(), 16)

	s.importText("optouts", "email,at\nquits@mail.example,2021-01-01\n")
	s.importText("candidates", "id,status\nwithdraws,withdrawn\n")
	s.importText("candidates", "id,blocked_companies\nblocks,group\nnames,A社\n")
	s.importText("exclusions", "candidate_id,job_id\nexcludes,a\n")
	s.fails(3, "rejected", "import", "optouts", s.write("bad.csv", "candidate_id,at\nheld,soon\n"))
	require.Equal(t, []string{"blocks a", "excludes b", "names b", "stays a", "stays b", "twin a"}, s.shownPairs())
	require.Contains(t, s.ok("status"), "bad.csv:2: at:")

	s.importText("jobs", "id,locations\na,北海道\n")
	s.importText("jobs", "id,title,salary_max\nb,Senior clerk,4600000\n")
	s.importText("candidates", "id,min_salary\nnames,9000000\n")
	s.ok("holds", "lift", "--candidate", "held")
	s.ok("mail", "--slot", "morning")
	require.Subset(t, s.sentPairs(), []string{"excludes b", "held b", "stays b"})
	require.Subset(t, []string{"excludes b", "held b", "stays b", "twin a"}, s.sentPairs())
}
