package consent_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var (
	staff     = audit.Staff{Actor: "support"}
	consented = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
)

// fixture gives one case a candidate of its own in the shared database.
type fixture struct {
	*store.Store
	t   *testing.T
	who scout.Subject
}

func TestConsent(t *testing.T) {
	db := storetest.Open(t)
	for name, run := range map[string]func(*testing.T, fixture){
		"page-undo":      pageUndoesOnlyItsOwnChoices,
		"reimport":       repeatedImportsAddNothing,
		"suppressions":   suppressionsAreLiftedWithAnAuditEntry,
		"holds":          aHoldFollowsItsCandidate,
		"shared-address": refusalsCoverASharedAddress,
		"moved-bounce":   anImportedBounceStaysAtItsAddress,
		"moved-choices":  choicesByAddressFollowTheCandidate,
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture{db, t, scout.Subject{CandidateID: name, Address: "a@" + name + ".example"}}
			f.putCandidate(f.who.CandidateID, f.who.Address)
			run(t, f)
		})
	}
}

func (f fixture) putCandidate(id, email string) {
	candidate := scout.Candidate{ID: id, Email: email, ConsentedAt: consented}
	require.NoError(f.t, f.Records.PutCandidates(f.t.Context(), []scout.Candidate{candidate}))
}

func (f fixture) mailbox() *scout.Mailbox {
	box, err := f.Consent.MailboxOf(f.t.Context(), f.who)
	require.NoError(f.t, err)
	return box
}

func pageUndoesOnlyItsOwnChoices(t *testing.T, f fixture) {
	ctx := t.Context()
	for range 2 {
		require.NoError(t, f.Consent.Unsubscribe(ctx, f.who, consent.FromPage))
	}
	require.NoError(t, f.Consent.Block(ctx, f.who, "own", consent.FromPage))
	require.NoError(t, f.Consent.SupportBlock(ctx, staff, f.who, "by-support"))
	choices, err := f.Consent.PageChoicesOf(ctx, f.who)
	require.NoError(t, err)
	require.Len(t, choices.Unsubscribes, 1, "a repeat adds no row")
	require.Equal(t, []string{"own"}, choices.Blocks)

	require.NoError(t, f.Consent.UndoUnsubscribe(ctx, f.who))
	require.NoError(t, f.Consent.UndoBlock(ctx, f.who, "own"))
	require.NoError(t, f.Consent.UndoBlock(ctx, f.who, "by-support"))
	require.Empty(t, f.mailbox().OptOuts)
	require.Equal(t, []string{"by-support"}, f.mailbox().BlockedCompanies)

	require.NoError(t, f.Consent.SupportUnblock(ctx, staff, f.who, "by-support"))
	require.ErrorIs(t, f.Consent.SupportUnblock(ctx, staff, f.who, "by-support"), consent.ErrNotBlocked)
}

func repeatedImportsAddNothing(t *testing.T, f fixture) {
	optOuts := []scout.OptOut{
		{Subject: scout.Subject{CandidateID: f.who.CandidateID}, Reason: scout.Unsubscribe},
		{Subject: f.who, Reason: scout.Unsubscribe, At: consented.Add(-time.Hour)},
	}
	exclusions := []scout.Exclusion{{Subject: f.who, JobID: "j1", CompanyID: "co1"}, {Subject: f.who, JobID: "j2"}}
	for _, round := range []struct {
		mode imports.Mode
		want int
	}{{imports.DryRun, 2}, {imports.Write, 2}, {imports.Write, 0}} {
		added, err := f.Consent.ImportOptOuts(t.Context(), round.mode, optOuts)
		require.NoError(t, err)
		require.Equal(t, round.want, added)
		added, err = f.Consent.ImportExclusions(t.Context(), round.mode, exclusions)
		require.NoError(t, err)
		require.Equal(t, round.want, added)
	}
	box := f.mailbox()
	overridesConsent := func(o scout.OptOut) bool { return !o.At.Before(consented) }
	require.True(t, slices.ContainsFunc(box.OptOuts, overridesConsent), "an opt-out with no time overrides consent")
	require.ElementsMatch(t, []string{"j1", "j2"}, box.ExcludedJobs)
	require.Equal(t, []string{"co1"}, box.BlockedCompanies)
}

func anImportedBounceStaysAtItsAddress(t *testing.T, f fixture) {
	importBounce := func() {
		bounce := scout.OptOut{Subject: scout.Subject{CandidateID: f.who.CandidateID}, Reason: scout.Bounce}
		_, err := f.Consent.ImportOptOuts(t.Context(), imports.Write, []scout.OptOut{bounce})
		require.NoError(t, err)
	}
	importBounce()
	require.Len(t, f.mailbox().OptOuts, 1)
	f.putCandidate(f.who.CandidateID, "new@"+scout.Domain(f.who.Address))
	importBounce()
	require.Empty(t, f.mailbox().OptOuts, "tomorrow's feed has the same row, about the old address")
	f.putCandidate(f.who.CandidateID, f.who.Address)
	require.Len(t, f.mailbox().OptOuts, 1)
}

func suppressionsAreLiftedWithAnAuditEntry(t *testing.T, f fixture) {
	ctx := t.Context()
	require.NoError(t, f.Consent.Suppress(ctx, f.who, scout.Bounce, consent.FromRelay))
	require.NoError(t, f.Consent.Unsubscribe(ctx, f.who, consent.FromPage))
	filter := consent.SuppressionFilter{Domain: scout.Domain(f.who.Address)}
	_, err := f.Consent.LiftSuppressions(ctx, audit.Staff{}, filter)
	require.ErrorContains(t, err, "needs the name")

	lifted, err := f.Consent.LiftSuppressions(ctx, staff, filter)
	require.NoError(t, err)
	require.Equal(t, 1, lifted)
	entries, err := f.Audit.Recent(ctx, 1)
	require.NoError(t, err)
	require.Equal(t, "unsuppress", entries[0].Action)
	require.Equal(t, scout.Subject{Address: f.who.Address}, entries[0].Subject)
	require.Len(t, f.mailbox().OptOuts, 1, "the unsubscribe stays")
	require.ErrorIs(t, f.Consent.SupportUnsuppress(ctx, staff, f.who), consent.ErrNotSuppressed)
}

func aHoldFollowsItsCandidate(t *testing.T, f fixture) {
	ctx := t.Context()
	hold := scout.Hold{Subject: scout.Subject{Address: f.who.Address}, Kind: scout.HoldOptOut, At: consented}
	placed, err := f.Consent.PlaceHolds(ctx, imports.Write, []scout.Hold{hold})
	require.NoError(t, err)
	require.Equal(t, f.who, placed[0].Subject)
	f.putCandidate(f.who.CandidateID, "new-"+f.who.Address)
	require.True(t, f.mailbox().Held)

	require.NoError(t, f.Consent.LiftHolds(ctx, staff, f.who))
	require.False(t, f.mailbox().Held)
	require.ErrorIs(t, f.Consent.LiftHolds(ctx, staff, f.who), consent.ErrNotHeld)
}

func refusalsCoverASharedAddress(t *testing.T, f fixture) {
	ctx := t.Context()
	other := scout.Subject{CandidateID: f.who.CandidateID + "-2"}
	f.putCandidate(other.CandidateID, f.who.Address)
	require.NoError(t, f.Consent.SetFrequency(ctx, other, scout.Weekly))
	require.NoError(t, f.Consent.SetPause(ctx, other, 20_000))
	require.NoError(t, f.Consent.Suppress(ctx, other, scout.Complaint, consent.FromWebhook))
	box := f.mailbox()
	require.Len(t, box.Members, 2)
	require.Equal(t, scout.MailChoice{Frequency: scout.Weekly, PausedUntil: 20_000}, box.Choice)
	require.Len(t, box.OptOuts, 1)
	require.Equal(t, scout.Complaint, box.OptOuts[0].Reason)

	require.NoError(t, f.Consent.SetFrequency(ctx, f.who, scout.Daily))
	require.Equal(t, scout.MailChoice{Frequency: scout.Daily, PausedUntil: 20_000}, f.mailbox().Choice)
	require.NoError(t, f.Consent.SetFrequency(ctx, f.who, scout.EverySlot))
	require.NoError(t, f.Consent.SetPause(ctx, f.who, 0))
	require.Zero(t, f.mailbox().Choice)
}

func choicesByAddressFollowTheCandidate(t *testing.T, f fixture) {
	address, until := scout.Subject{Address: f.who.Address}, scout.DateOf(consented, time.UTC)+30
	require.NoError(t, f.Consent.SupportPause(t.Context(), staff, address, until))
	require.NoError(t, f.Consent.SupportFrequency(t.Context(), staff, address, scout.Weekly))
	f.who.Address = "new-" + f.who.Address
	f.putCandidate(f.who.CandidateID, f.who.Address)
	require.Equal(t, scout.MailChoice{Frequency: scout.Weekly, PausedUntil: until}, f.mailbox().Choice)
}
