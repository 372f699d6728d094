package digest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestARelatedTitleIsTheReasonWhenNothingElseIs(t *testing.T) {
	c := &scout.Candidate{Title: "Software Engineer"}
	for title, want := range map[string]reason{
		"Backend Developer": {Kind: relatedWork, Labels: []string{c.Title}},
		"Sales Engineer":    {Kind: eligible},
	} {
		require.Equal(t, []reason{want}, reasonsFor(scout.BuiltIn, c, &scout.Job{Title: title}, scout.English), title)
	}
}
