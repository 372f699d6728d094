package companies_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestCompanies(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	put := func(t *testing.T, mode imports.Mode, company, parent string) scout.Change {
		batch := []scout.Affiliation{{CompanyID: company, ParentID: parent}}
		outcomes, err := db.Companies.PutAffiliations(ctx, mode, batch)
		require.NoError(t, err)
		return outcomes[0].Change
	}

	t.Run("a revision keeps the parents that it had", func(t *testing.T) {
		require.Equal(t, scout.Added, put(t, imports.Write, "shop", "chain"))
		require.Equal(t, scout.Added, put(t, imports.Write, "chain", "group"))
		revision, err := db.Revision(ctx)
		require.NoError(t, err)
		require.Equal(t, scout.Rejected, put(t, imports.Write, "group", "shop"))
		require.Equal(t, scout.Updated, put(t, imports.Write, "chain", "fund"))
		require.Equal(t, scout.Updated, put(t, imports.DryRun, "chain", ""))

		before, err := db.Companies.Parents(ctx, revision)
		require.NoError(t, err)
		require.Equal(t, scout.CompanyTree{"shop": "chain", "chain": "group"}, before)
		now, err := db.Companies.Ancestry(ctx, []string{"chain"})
		require.NoError(t, err)
		require.Equal(t, scout.CompanyTree{"chain": "fund"}, now)
	})

	t.Run("a block by name finds a company that is imported later", func(t *testing.T) {
		candidate := scout.Candidate{ID: "c1", Email: "c1@example.com", BlockedCompanies: []string{"ＡＣＭＥ"}}
		require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{candidate}))
		unmatched, err := db.Companies.UnmatchedBlocks(ctx)
		require.NoError(t, err)
		require.Equal(t, []companies.UnmatchedBlock{{CandidateID: "c1", Company: "ＡＣＭＥ"}}, unmatched)

		put(t, imports.Write, "acme", "holding")
		unmatched, err = db.Companies.UnmatchedBlocks(ctx)
		require.NoError(t, err)
		require.Empty(t, unmatched)
		meanings, err := db.Companies.BlockMeanings(ctx)
		require.NoError(t, err)
		require.Equal(t, scout.BlockMeanings{"ＡＣＭＥ": {"acme"}}, meanings)
		for id, want := range map[string]bool{"acme": true, "holding": true, "ＡＣＭＥ": false} {
			known, err := db.Companies.Knows(ctx, id)
			require.NoError(t, err)
			require.Equal(t, want, known, id)
		}
	})
}
