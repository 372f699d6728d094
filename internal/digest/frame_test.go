package digest

import (
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

var awkwardPieces = strings.Split(
	`a|日本|<b>|&amp;|"|'|+|%|%2F|(|)|=|?|#| |\|javascript:|BLANK0<" é/KNALB|{name}|`+"\n", "|")

func awkwardText(r *rand.Rand) (text string) {
	for range r.IntN(5) {
		text += awkwardPieces[r.IntN(len(awkwardPieces))]
	}
	return text
}

func awkwardMail(r *rand.Rand) Mail {
	m := sampleMail([]scout.Locale{scout.Japanese, scout.English}[r.IntN(2)])
	m.Date += scout.Date(r.IntN(2))
	m.Candidate.Name, m.OptOutURL = awkwardText(r), "https://jobs.example/"+strings.Trim(awkwardText(r), "%")+"/out"
	m.OptOutURL = strings.NewReplacer("%", "%25", "\n", "").Replace(m.OptOutURL)
	m.Offers = m.Offers[:1+r.IntN(len(m.Offers))]
	for i := range m.Offers {
		job, path := &m.Offers[i].Job, awkwardText(r)
		job.Title, job.CompanyName, job.Message = awkwardText(r), awkwardText(r), awkwardText(r)
		job.URL = []string{"", "https://jobs.example/?" + awkwardText(r)}[r.IntN(2)]
		if r.IntN(2) == 0 {
			m.Offers[i].Redirect = func(string) string { return "https://go.example/" + path }
		}
	}
	return m
}

func framedTemplates(r *Renderer) (all []*framed) {
	for _, l := range []*layout{r.japanese.text, r.japanese.html, r.english.text, r.english.html} {
		all = append(all, l.whole, l.jobBlock, l.reason)
	}
	return all
}

func TestFramesWriteWhatTheTemplatesWould(t *testing.T) {
	for phrases, fitsFrames := range map[string]bool{
		``: true,
		`{{define "greeting"}}<i title='{{.Name}}'>{{or .Name .Subject}}</i> {{.Date.Day}} {{len .Jobs}}{{end}}`: true,
		`{{define "reason"}}{{if eq .Kind "skills"}}<b>{{.Labels}}</b>{{end}}{{end}}`:                            true,
		`{{define "enquiry"}}<a href="/{{.Link}}">{{.}}</a>{{end}}`:                                              true,

		`{{define "greeting"}}{{if gt (len .Name) 3}}long{{end}}{{end}}`:                             false,
		`{{define "greeting"}}{{if eq .Name "a"}}a{{end}}{{end}}`:                                    false,
		`{{define "greeting"}}{{if eq .Name .Subject}}same{{end}}{{end}}`:                            false,
		`{{define "greeting"}}{{printf "%.2s" .Name}}{{end}}`:                                        false,
		`{{define "greeting"}}{{.Name | urlquery}}{{end}}`:                                           false,
		`{{define "greeting"}}<a href="{{.Name}}">x</a>{{end}}`:                                      false,
		`{{define "greeting"}}<a href="/?to={{.OptOutURL}}">x</a>{{end}}`:                            false,
		`{{define "greeting"}}<i title={{.Name}}>x</i>{{end}}`:                                       false,
		`{{define "greeting"}}<i style="color:{{.Name}}">x</i>{{end}}`:                               false,
		`{{define "greeting"}}<script>var name = {{.Name}}</script>{{end}}`:                          false,
		`{{define "greeting"}}{{range .Jobs}}<i title="{{jobBlock .}}">x</i>{{end}}{{end}}`:          false,
		`{{define "greeting"}}{{range .Jobs}}{{.Title}} {{.PayMin}}{{end}}{{.Fields.skills}}{{end}}`: false,
	} {
		file := &fstest.MapFile{Data: []byte(phrases)}
		opts := Options{Templates: fstest.MapFS{"ja.tmpl": file, "en.tmpl": file}}
		quick, direct := newRenderer(t, opts), newRenderer(t, opts)
		for _, template := range framedTemplates(direct) {
			template.refuses.Store(true)
		}
		r := rand.New(rand.NewPCG(1, 0))
		for range 100 {
			m := awkwardMail(r)
			require.Equal(t, must(direct.Preview(m)), must(quick.Preview(m)), phrases)
		}
		refused := false
		for _, template := range framedTemplates(quick) {
			refused = refused || template.refuses.Load()
		}
		require.Equal(t, fitsFrames, !refused, phrases)
	}
}
