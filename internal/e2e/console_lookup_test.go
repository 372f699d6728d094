package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/relay/relaytest"
)

var nextPageLink = regexp.MustCompile(`href="([^"]*)">Next page`)

// nextPage returns the path of the page after one.
func (o *operator) nextPage(path string) string {
	o.t.Helper()
	link := nextPageLink.FindStringSubmatch(o.get(path))
	require.NotNil(o.t, link, "%s has no next page", path)
	return html.UnescapeString(link[1])
}

func TestSupportLooksUpPeopleRefusalsAndImports(t *testing.T) {
	t.Parallel()
	s := newSite(t, senderEnv(relaytest.Start(t, relaytest.Options{}).URL())...)
	people, optOuts := "id,email,name,consented_at,blocked_companies\n", "candidate_id,at\n"
	for i := range 55 {
		people += fmt.Sprintf("p%d,p%[1]d@mail.example,Member %[1]d,2020-01-01,\n", i)
		optOuts += fmt.Sprintf("p%d,2021-01-01\n", i)
	}
	s.ok("import", "candidates", s.write("people.csv", people+"c1,c1@mail.example,山田 太郎,2022-01-01,globex\n"))
	s.ok("import", "jobs", s.write("jobs.csv", "id,company_id,company_name,title\nj1,acme,株式会社アクメ,法人営業\n"))
	s.ok("import", "optouts", s.write("optouts.csv", optOuts))
	s.ok("import", "optouts", s.write("later.csv", "email,reason,at\nc1@mail.example,unsubscribe,2021-01-01\n"+
		"c1@mail.example,bounce,2021-01-01\nx@mail.example,complaint,2021-01-01\n"))
	s.ok("import", "exclusions", s.write("blocks.csv", "candidate_id,company_id\nc1,acme\n"))
	s.fails(3, "years", "import", "candidates", s.write("bad.csv", "id,years\nc1,plenty\n"))
	s.fails(1, "column", "import", "jobs", s.write("wrong.csv", "colour,size\nred,2\n"))
	_, _, console := s.serve()
	o := s.signIn(console)

	o.sees("/search?q="+url.QueryEscape("　山田太郎 "), "山田 太郎 c1 · c1@mail.example")
	o.sees("/search?q="+url.QueryEscape("ｱｸﾒ"), "Jobs 法人営業", "Companies 株式会社アクメ acme")
	o.sees(o.nextPage("/search?q=member"), "Candidates Member 20 ")

	o.sees("/refusals", "山田 太郎 c1 · c1@mail.example Unsubscribed Has consented again")
	o.sees(o.nextPage("/refusals"), "Member 0 p0 · p0@mail.example Unsubscribed Imported")
	o.lacks(o.nextPage("/refusals"), "Next page", "山田")
	o.sees("/refusals?list=record-blocks", "c1@mail.example globex")
	o.sees("/refusals?list=suppressions", "c1 · c1@mail.example Bounced", "x@mail.example No candidate's record")
	o.sees("/refusals?list=holds", "山田 太郎", "bad.csv:2: years")
	o.sees("/refusals?list=blocks", "c1@mail.example 株式会社アクメ")
	for list, order := range map[string]string{
		"holds": "lift-hold?candidate=c1", "blocks": "unblock?candidate=c1&company=acme",
	} {
		require.Contains(t, html.UnescapeString(o.get("/refusals?list="+list)), "/do/"+order)
		o.orders(order)
		o.lacks("/refusals?list="+list, "山田")
		o.ask(http.StatusConflict, http.MethodPost, "/do/"+order, nil)
	}

	o.sees("/imports", "Jobs Failed", "Candidates Rows rejected", "Added 56")
	o.lacks("/imports?troubled=yes", "Added 56")
	o.sees("/imports/6", "2 山田 太郎 c1 · c1@mail.example years:")
	o.sees("/imports/7", "It stopped early", "column")
	o.ask(http.StatusNotFound, http.MethodGet, "/imports/8", nil)
}
