package importer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/storetest"
)

func TestConsentAfterTheForgettingMakesANewMember(t *testing.T) {
	ctx, w := t.Context(), newWorld(t)
	w.db.UseSecrets("a secret")
	const (
		header = "id,email,consented_at\n"
		stale  = "old,a@example.com,2020-01-01\nsame,b@example.com,2020-01-01\n"
		later  = "new,a@example.com,2022-01-01\nsame,b@example.com,2022-01-01\n"
	)
	skipped := func(rows string) int {
		t.Helper()
		r := w.try(importer.Candidates, header+rows, importer.Options{})
		require.NoError(t, r.err)
		return r.Forgotten
	}
	bar := func(id string) reason.Code {
		t.Helper()
		c := w.candidate(id)
		box, err := w.db.Consent.Mailbox(ctx, c.Email)
		require.NoError(t, err)
		return policy.Consent(box, c.Num).Code
	}
	w.load(importer.Candidates, header+stale+"twin,a@example.com,2020-01-01\n")
	answers, err := w.db.Retention.BeginForgetting(ctx, "test", []string{"old", "same", "nobody", "old"})
	require.NoError(t, err)
	require.Equal(t, []string{"twin"}, answers[0].Sharers)
	require.Error(t, answers[2].Err)
	require.Equal(t, answers[0], answers[3])
	w.sql.MustExec(`UPDATE erasures SET requested_at = '2021-01-01'`)
	require.Equal(t, 2, skipped(later), "the erasure has not run")
	nums := []scout.CandidateNum{answers[0].Candidate, answers[1].Candidate}
	require.NoError(t, w.db.Retention.EraseRecords(ctx, nums...))
	require.NoError(t, w.db.Retention.FinishErasure(ctx, nums))

	require.Equal(t, 4, skipped(stale+"new,a@example.com,2020-12-31\nother,b@example.com,\n"))
	require.Zero(t, skipped(later))
	require.NotContains(t, nums, w.candidate("same").Num)
	require.Equal(t, 3, skipped(stale+"other,b@example.com,2020-01-01\n"), "the old rows stay out")
	require.Empty(t, bar("new")+bar("same"))
	require.Equal(t, reason.AddressForgotten, bar("twin"))

	// They are members in every way.
	require.Equal(t, 1, w.load(importer.Candidates, "id,title\nsame,Cook\n").Updated)
	bounced := scout.Subject{Address: "a@example.com"}
	require.NoError(t, w.db.Consent.Suppress(ctx, bounced, scout.Bounce, consent.FromRelay))
	require.Equal(t, reason.Bounced, bar("new"))
	require.Zero(t, skipped("same,b@example.com,\n"))
	require.Equal(t, reason.NoConsent, bar("same"))
	again, err := storetest.BeginForgetting(ctx, w.db, "test", "same")
	require.NoError(t, err)
	require.NotContains(t, nums, again.Candidate)
	require.Equal(t, 1, skipped("same,b@example.com,2022-01-01\n"))
}
