package forgotten_test

import (
	"crypto/sha256"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/store/storetest"
)

func TestOnlyTheSecretTellsWhoWasForgotten(t *testing.T) {
	ctx := t.Context()
	db, plain := storetest.OpenWithSQL(t)
	gone := scout.Candidate{ID: "gone", Email: "shared@example.com"}
	people := []scout.Candidate{gone, {ID: "twin", Email: gone.Email}, {ID: "another", Email: "another@example.com"}}
	require.NoError(t, db.Records.PutCandidates(ctx, people))
	_, err := storetest.BeginForgetting(ctx, db, "support", gone.ID)
	require.NoError(t, err)
	guessable := func() (found bool) {
		guess := sha256.Sum256([]byte("address:" + gone.Email))
		require.NoError(t, plain.Get(&found, `SELECT EXISTS (SELECT 1 FROM forgotten WHERE digest = ?)`, guess[:]))
		return found
	}
	wantKeptOut := func() {
		t.Helper()
		require.NoError(t, db.Forgotten.SealKey(ctx))
		found, err := db.Forgotten.Find(ctx, []scout.Subject{{CandidateID: gone.ID, Address: gone.Email}})
		require.NoError(t, err)
		require.True(t, found[0].ID.Stands() && found[0].Address.Stands())
	}
	wantKeptOut()
	require.True(t, guessable(), "there is no secret yet")
	db.UseSecrets("mistyped")
	wantKeptOut()
	require.True(t, guessable(), "no worker has brought a secret yet")
	database, err := db.Installation.Database(ctx)
	require.NoError(t, err)
	profile := installation.Profile{Secret: database.Fingerprint("first")}
	require.NoError(t, db.Installation.Replace(ctx, "worker", installation.Settings{}, profile, nil))
	_, err = storetest.BeginForgetting(ctx, db, "support", "another")
	require.NoError(t, err)
	wantKeptOut()
	require.True(t, guessable(), "that secret is not the installation's")
	db.UseSecrets("first")
	wantKeptOut()
	require.False(t, guessable())

	db.UseSecrets("second")
	require.ErrorIs(t, db.Forgotten.SealKey(ctx), forgotten.ErrNoKey)
	require.ErrorIs(t, db.Records.PutCandidates(ctx, []scout.Candidate{gone}), forgotten.ErrNoKey)
	_, err = storetest.BeginForgetting(ctx, db, "support", "twin")
	require.ErrorIs(t, err, forgotten.ErrNoKey)
	// Mail and refusals need no key.
	other := scout.Subject{Address: "other@example.com"}
	require.NoError(t, db.Consent.Suppress(ctx, other, scout.Bounce, consent.FromRelay))
	require.NoError(t, db.Consent.Unsubscribe(ctx, other, consent.FromPage))
	boxes, err := db.Consent.Mailboxes(ctx, []string{gone.Email, other.Address})
	require.NoError(t, err)
	require.Equal(t, []scout.CandidateNum{2}, boxes[gone.Email].Forgotten)
	require.Len(t, boxes[other.Address].OptOuts, 2)

	// While the secret is being changed, processes have both, the new one or the old one.
	for _, secrets := range [][]string{{"second", "first"}, {"second"}, {"first"}} {
		db.UseSecrets(secrets[0], secrets[1:]...)
		wantKeptOut()
	}
}
