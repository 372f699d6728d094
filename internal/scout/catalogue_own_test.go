package scout

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAgeAndSexAreKnownByTheirUsualNames(t *testing.T) {
	for _, name := range []string{
		"age", "Age group", "max_age", "ageRange", "sex", "Gender", "date_of_birth", "birthday", "dob", "is_female",
		"年齢", "性別", "年代", "生年月日", "男女",
	} {
		require.True(t, IsProtected(name), name)
	}
	for _, name := range []string{"language", "managed", "wage", "stage", "agency", "agenda", "Essex", "経験年数"} {
		require.False(t, IsProtected(name), name)
	}
}

func TestALabelIsFoundByItsCodeBeforeAnyName(t *testing.T) {
	catalogue, err := NewCatalogue(nil, []Label{
		{Field: "skills", Code: "S1", Name: "営業", Parent: "S"},
		{Field: "skills", Code: "S", Name: "営業", NameEN: "Sales", FormerNames: []string{"販売", "その他"}},
		{Field: "skills", Code: "S9", Name: "その他", Parent: "S"},
		{Field: "skills", Code: "T9", Name: "その他", NameEN: "S1"},
	})
	require.NoError(t, err)
	labels := catalogue.Labels("skills")
	for text, want := range map[string][]string{
		"ｓ１": {"s1", "s"}, "S1": {"s1", "s"}, "営業": {"s"}, " SALES": {"s"}, "販売": {"s"},
		"その他": {"その他"}, "Go": {"go"},
	} {
		require.Equal(t, want, labels.Lineage(text), text)
	}
	require.True(t, labels.IsAmbiguous("その他"))
}

func TestBlankOverridesWhatAMissingValueDoes(t *testing.T) {
	catalogue, err := NewCatalogue([]Declaration{
		{Name: "a", Of: OfCandidate, Type: OwnNumber},
		{Name: "a", Of: OfJob, Type: OwnNumber},
		{Name: "b", Of: OfCandidate, Type: OwnLabel, Blank: BlankPasses},
		{Name: "industries", Of: OfJob, Type: OwnLabel, Blank: BlankFails},
	}, nil)
	require.NoError(t, err)
	for name, passes := range map[string]bool{
		"scout_a": false, "scout_min_a": false, "scout_not_a": true, "accepted_max_a": true, "scout_b": true,
		"accepted_industries": false, "refused_industries": true, "accepted_occupations": true,
	} {
		require.Equal(t, passes, catalogue.Condition(name).BlankPasses, name)
	}
	require.True(t, BuiltIn.Condition("accepted_industries").BlankPasses)
}
