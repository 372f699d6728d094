package digest

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestSharedPartsCarryNothingFromOneReaderToTheNext(t *testing.T) {
	personal := &fstest.MapFile{Data: []byte(`{{define "employer"}}{{.Employer}} {{.Link}} {{.Message}}{{end}}`)}
	for _, opts := range []Options{{}, {Templates: fstest.MapFS{"ja.tmpl": personal, "en.tmpl": personal}}} {
		opts.JobLink = "https://jobs.example/{{.ScoutID}}"
		shared := newRenderer(t, opts)
		for reader := range 8 {
			m := sampleMail([]scout.Locale{scout.Japanese, scout.English}[reader%2])
			m.Candidate.Name, m.Candidate.MinSalary = fmt.Sprint("<reader ", reader), scout.Some(int64(reader)*2e6)
			for i := range m.Offers {
				offer, revision := &m.Offers[i], int64(reader/4)
				offer.Version = JobVersion{Num: scout.JobNum(i + 1), Revision: revision}
				offer.ScoutID = fmt.Sprint("s", reader)
				offer.Job.Message, offer.Job.Title = "Hello {name}", fmt.Sprint("<b>Title ", i, revision)
			}
			content := must(shared.Preview(m))
			require.Equal(t, must(newRenderer(t, opts).Preview(m)), content)
			require.NotContains(t, content.HTML, "<b>Title")
			require.NotContains(t, content.HTML, "<reader")
		}
	}
}
