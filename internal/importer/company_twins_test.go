package importer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/policy"
	"scoutmail/internal/store/companies"
)

func TestABlockCoversEverySpellingOfACompanysID(t *testing.T) {
	ctx, w := t.Context(), newWorld(t)
	w.load(importer.Jobs, "id,company_id,title\nacme,acme,T\nshop,shop,T\nsub,sub,T\nother,other,T\n")
	w.load(importer.Candidates, "id,email,blocked_companies\n"+
		"c1,c1@example.com,acme\nc2,c2@example.com,\nc3,c3@example.com,Group Inc.\nc4,c4@example.com,group\n")
	warnings := w.load(importer.Jobs, "id,company_id,title\nupper,ACME,T\n").Warnings
	require.Len(t, warnings, 1)
	require.Contains(t, warnings[0], `2 company ids, such as "ACME"`)
	w.load(importer.Exclusions, "candidate_id,company_id\nc2,ACME\n")
	w.load(importer.Companies, "company_id,parent_id\nsub,Ａｃｍｅ\nＳＨＯＰ,group\n")
	require.Empty(t, w.load(importer.Jobs, "id,company_id,title\nupper,ACME,Again\n").Warnings)

	want := func(blocked ...string) {
		t.Helper()
		require.ElementsMatch(t, blocked, w.column(`SELECT CONCAT(c.id, ' ', j.id) FROM blocked_pairs b
			JOIN candidates c ON c.num = b.candidate JOIN jobs j ON j.num = b.job`), "in the views")
		tree, err := w.db.Companies.Parents(ctx, w.revision())
		require.NoError(t, err)
		var atClaim []string
		for _, id := range w.column(`SELECT id FROM candidates`) {
			box, err := w.db.Consent.Mailbox(ctx, id+"@example.com")
			require.NoError(t, err)
			for _, job := range w.column(`SELECT id FROM jobs`) {
				if policy.Blocks(box, &w.job(job).Job, tree) {
					atClaim = append(atClaim, id+" "+job)
				}
			}
		}
		require.ElementsMatch(t, blocked, atClaim, "at a claim")
	}
	ofAcme := []string{"c1 acme", "c1 upper", "c1 sub", "c2 acme", "c2 upper", "c2 sub"}
	want(append(ofAcme, "c3 shop", "c4 shop")...)

	meanings, err := w.db.Companies.BlockMeanings(ctx)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"ACME", "Ａｃｍｅ"}, meanings["acme"])
	ofDraft, err := w.db.Companies.BlocksNaming(ctx, companies.Company{ID: "Shop"})
	require.NoError(t, err)
	require.Subset(t, ofDraft, []string{"shop", "ＳＨＯＰ", "group"})

	w.load(importer.Companies, "company_id,parent_id\nＳＨＯＰ,fund\n")
	want(ofAcme...)
}
