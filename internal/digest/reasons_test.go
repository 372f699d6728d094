package digest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestReasonsGiveRelatedWorkAndThePreferencesThatAreMet(t *testing.T) {
	catalogue, err := scout.NewCatalogue([]scout.Declaration{
		{Name: "shift", Of: scout.OfJob, Type: scout.OwnLabel},
		{Name: "french", Of: scout.OfCandidate, Type: scout.OwnLevel},
	}, []scout.Label{
		{Field: "occupations", Code: "kitchen"},
		{Field: "occupations", Code: "baker", Parent: "kitchen"},
		{Field: "occupations", Code: "chef", Parent: "kitchen"},
		{Field: "french", Code: "basic", Rank: scout.Some(1.0)},
		{Field: "french", Code: "fluent", Rank: scout.Some(2.0)},
	})
	require.NoError(t, err)
	c := &scout.Candidate{
		Occupations: []string{"baker"}, Own: scout.OwnValues{}.With("wanted_shift", "day").With("french", "fluent"),
	}
	job := &scout.Job{
		Occupations: []string{"chef"}, Own: scout.OwnValues{}.With("shift", "day").With("preferred_french", "basic"),
	}
	require.Equal(t, []reason{
		{Kind: relatedWork, Labels: []string{"baker"}},
		{Kind: metWishes, Labels: []string{"shift: day"}},
		{Kind: preferred, Labels: []string{"french: fluent"}},
	}, reasonsFor(catalogue, c, job, scout.English))

	job = &scout.Job{Occupations: []string{"diver"}, Own: scout.OwnValues{}.With("shift", "night")}
	require.Equal(t, []reason{{Kind: eligible}}, reasonsFor(catalogue, c, job, scout.English))
}

func TestReasonsNameTheNarrowerPlaceAndAnOccupationOnce(t *testing.T) {
	c := &scout.Candidate{Occupations: []string{"baker"}, Locations: []string{"大阪府", "福岡県"}}
	c.Wanted.Occupations = c.Occupations
	for offered, want := range map[string][]string{
		"全国": {"大阪府", "福岡県"}, "九州": {"福岡県"}, "大阪府": {"大阪府"}, "大阪府堺市": {"大阪府堺市"},
	} {
		job := &scout.Job{Occupations: c.Occupations, Locations: []string{offered}}
		require.Equal(t, []reason{{Kind: wantedWork, Labels: c.Occupations}, {Kind: sharedPlace, Labels: want}},
			reasonsFor(scout.BuiltIn, c, job, scout.Japanese), offered)
	}
}
