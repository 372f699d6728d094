package digest

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestAMailShowsLabelsByNameAndOnlyTheOwnFieldsThatAreAskedFor(t *testing.T) {
	catalogue, err := scout.NewCatalogue([]scout.Declaration{
		{Name: "remote", Of: scout.OfJob, Type: scout.OwnLabel, Title: "リモート", TitleEN: "Remote work"},
		{Name: "tier", Of: scout.OfJob, Type: scout.OwnLabel},
		{Name: "recruiter", Of: scout.OfJob, Type: scout.OwnText},
		{Name: "adviser", Of: scout.OfCandidate, Type: scout.OwnText},
	}, []scout.Label{
		{Field: "remote", Code: "R1", Name: "週3日", NameEN: "Three days"},
		{Field: "occupations", Code: "O1", Name: "営業", NameEN: "Sales"},
		{Field: "occupations", Code: "O2", Name: "法人営業", NameEN: "Corporate sales", Parent: "O1"},
	})
	require.NoError(t, err)
	mail := Mail{
		Catalogue: catalogue, OptOutURL: "https://example.com/out",
		Candidate: scout.Candidate{
			Occupations: []string{"法人営業"}, Locations: []string{"関東"},
			Wanted: scout.Categories{Occupations: []string{"O1"}},
			Own:    scout.OwnValues{}.With("wanted_remote", "R1").With("adviser", "Desk 4"),
		},
		Offers: []Offer{{Job: scout.Job{
			Title: "T", Occupations: []string{"O2"}, Locations: []string{"東京都"},
			Scout: scout.Conditions{Occupations: []string{"O1"}},
			Own:   scout.OwnValues{}.With("remote", "R1").With("tier", "secret").With("recruiter", "<b>Team\nA"),
		}}},
	}
	const intro = `{{define "intro"}}{{.Fields.adviser}}{{range .Jobs}} [{{.Fields.recruiter}}{{.Fields.none}}]` +
		`{{end}}{{end}}`
	renderer, err := New(Options{
		Sender:    Sender{Name: "S", Email: "s@example.com", PostalAddress: "P", Contact: "C"},
		Templates: fstest.MapFS{"en.tmpl": {Data: []byte(intro)}},
	})
	require.NoError(t, err)
	var content Content
	for _, c := range []struct {
		locale scout.Locale
		want   []string
	}{
		{scout.Japanese, []string{"リモート: 週3日", "ご希望の分野（法人営業）", "職種（営業）", "勤務地（東京都）"}},
		{scout.English, []string{
			"Remote work: Three days", "you want: Corporate sales", "your field: Sales", "to work: Tokyo",
			"Location: Tokyo", "Desk 4 [<b>Team A]",
		}},
	} {
		mail.Candidate.Locale = c.locale
		content, err = renderer.Preview(mail)
		require.NoError(t, err)
		for _, want := range c.want {
			require.Contains(t, content.Text, want)
		}
		require.NotRegexp(t, `\b(R1|O1|O2|secret)\b`, content.Text+content.HTML)
	}
	require.Contains(t, content.HTML, "[&lt;b&gt;Team A]")
}
