package forgotten_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestAForgottenPersonIsNotStoredAgain(t *testing.T) {
	ctx := t.Context()
	db, plain := storetest.OpenWithSQL(t)
	gone := scout.Subject{CandidateID: "gone", Address: "gone@example.com"}
	kept := scout.Subject{CandidateID: "kept", Address: "kept@example.com"}
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{{ID: gone.CandidateID, Email: gone.Address}}))
	_, err := storetest.BeginForgetting(ctx, db, "support", gone.CandidateID)
	require.NoError(t, err)

	subjects := []scout.Subject{gone, kept, {CandidateID: "gone", Address: kept.Address}, {Address: "kept"}}
	found, err := db.Forgotten.Find(ctx, subjects)
	require.NoError(t, err)
	for i, hashes := range found {
		subjects[i] = hashes.Without(subjects[i])
	}
	require.Equal(t, []scout.Subject{{}, kept, {Address: kept.Address}, {Address: "kept"}}, subjects)

	require.NoError(t, db.Consent.Unsubscribe(ctx, gone, consent.FromPage))
	batch := []scout.OptOut{{Subject: gone, Reason: scout.Complaint}, {Subject: kept, Reason: scout.Complaint}}
	_, err = db.Consent.ImportOptOuts(ctx, imports.Write, batch)
	require.NoError(t, err)
	var stored []scout.Subject
	err = db.Consent.EachOptOut(ctx, sqldb.StillCurrent-1, func(o scout.OptOut) { stored = append(stored, o.Subject) })
	require.NoError(t, err)
	require.Equal(t, []scout.Subject{kept}, stored)

	require.NoError(t, db.Rollout.SetCohortList(ctx, audit.Staff{Actor: "tester"}, []string{"gone", "kept"}))
	require.NoError(t, db.Kept.Keep(ctx, "unreadable", []byte(gone.Address), []string{gone.Address}))
	var traces []string
	require.NoError(t, plain.Select(&traces,
		`SELECT candidate_id FROM cohort_members UNION ALL SELECT why FROM kept_messages`))
	require.Equal(t, []string{"kept"}, traces)
}
