package scout

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSeveralCompaniesAreNotOneID(t *testing.T) {
	require.NoError(t, CheckCompanyID("株式会社 A-1"))
	for _, id := range []string{"", "a,b", "a，b", "a｜b", "a；b", "a､b", "a\tb"} {
		require.Error(t, CheckCompanyID(id), id)
	}
}

func TestApplyingAnAffiliationNeverMakesACycle(t *testing.T) {
	tree := CompanyTree{}
	for _, step := range []struct {
		Affiliation
		want Change
	}{
		{Affiliation{"shop", "chain"}, Added},
		{Affiliation{"chain", "group"}, Added},
		{Affiliation{"shop", "chain"}, Unchanged},
		{Affiliation{"group", "shop"}, Rejected},
		{Affiliation{"group", "group"}, Rejected},
		{Affiliation{"chain", ""}, Updated},
		{Affiliation{"group", "shop"}, Added},
	} {
		require.Equal(t, step.want, tree.Apply(step.Affiliation).Change, step.Affiliation)
	}
	require.Equal(t, []string{"group", "shop", "chain"}, tree.Lineage("group"))
}
