package importer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
)

type input struct {
	kind importer.Kind
	text string
}

func TestAHoldEndsOnlyWhenItsCauseIsCorrected(t *testing.T) {
	for name, c := range map[string]struct {
		rejected   input
		unrelated  []input
		correction input
	}{
		"an opt-out by id": {
			input{importer.OptOuts, "candidate_id,at\nc1,soon\n"},
			[]input{
				{importer.OptOuts, "candidate_id,at\nc1,2019-01-01\nc2,2025-01-01\n"},
				{importer.OptOuts, "email,at,reason\nc1@example.com,2025-01-01,bounce\n"},
			},
			input{importer.OptOuts, "email,at\nc1@example.com,2025-02-01\n"},
		},
		"an opt-out by address": {
			input{importer.OptOuts, "email,at\nC1@example.com,soon\n"},
			[]input{{importer.Candidates, "id,email\nc1,moved@example.com\n"}},
			input{importer.OptOuts, "email,at\nc1@example.com,2025-02-01\n"},
		},
		"two companies in one cell": {
			input{importer.Exclusions, "candidate_id,company_id\nc1,a|b\n"},
			[]input{{importer.Exclusions, "candidate_id,company_id\nc1,a\nc1,other\nc2,b\n"}},
			input{importer.Exclusions, "candidate_id,company_id\nc1,b\n"},
		},
		"a mangled company": {
			input{importer.Exclusions, "candidate_id,company_id\nc1,1.2E+11\n"},
			[]input{{importer.Exclusions, "candidate_id,company_id\nc1,known\n"}},
			input{importer.Exclusions, "candidate_id,company_id\nc1,120000000001\n"},
		},
		"a withdrawal": {
			input{importer.Candidates, "id,退会フラグ\nc1,maybe\n"},
			[]input{{importer.Candidates, "id,スカウト受信\nc1,受け取る\n"}},
			input{importer.Candidates, "id,status\nc1,withdrawn\n"},
		},
		"an opt-out beside an older one": {
			input{importer.OptOuts, "candidate_id,at\nc1,soon\nc1,2020-01-01\n"},
			[]input{{importer.OptOuts, "candidate_id,at\nc2,2025-01-01\n"}},
			input{importer.OptOuts, "candidate_id,at\nc1,2025-02-01\n"},
		},
		"broken JSON with a block": {
			input{importer.Candidates, "\n" + `{"id": "c1", "blocked_companies": ["a"],}`},
			[]input{{importer.Candidates, "id,years\nc1,3\n"}},
			input{importer.Candidates, "id,blocked_companies\nc1,a\n"},
		},
		"a record with a block": {
			input{importer.Candidates, "id,years,blocked_companies\nc1,many,a\n"},
			[]input{{importer.Candidates, "id,years\nc1,3\n"}, {importer.OptOuts, "candidate_id,at\nc1,2018-01-01\n"}},
			input{importer.Candidates, "id,blocked_companies\nc1,a\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.load(importer.Candidates, people(2))
			w.load(importer.OptOuts, "candidate_id,at\nc1,2019-01-01\n")
			w.load(importer.Exclusions, "candidate_id,company_id\nc1,known\n")
			require.Equal(t, 1, w.try(c.rejected.kind, c.rejected.text, importer.Options{}).Held)
			holds, _, err := w.db.Consent.Holds(t.Context(), 1)
			require.NoError(t, err)
			require.Contains(t, holds[0].Cause, "in:2: ")

			for _, in := range append([]input{{importer.Candidates, people(2)}}, c.unrelated...) {
				w.load(in.kind, in.text)
				box, err := w.db.Consent.MailboxOf(t.Context(), scout.Subject{CandidateID: "c1"})
				require.NoError(t, err)
				require.True(t, box.Held, in.text)
			}
			w.try(c.correction.kind, c.correction.text, importer.Options{DryRun: true})
			require.Equal(t, []string{"c1"}, w.held())
			w.load(c.correction.kind, c.correction.text)
			require.Empty(t, w.held())
		})
	}
}

func TestARejectedOptOutHoldsSomeoneWhoIsImportedLater(t *testing.T) {
	w := newWorld(t)
	const badTimes = "candidate_id,email,at\nc1,,soon\n,c2@example.com,soon\n"
	require.Equal(t, 2, w.try(importer.OptOuts, badTimes, importer.Options{}).Held)
	w.load(importer.Candidates, people(3))
	w.load(importer.Candidates, "id,email\nc2,moved@example.com\n")
	held := func(id string) bool {
		box, err := w.db.Consent.MailboxOf(t.Context(), scout.Subject{CandidateID: id})
		require.NoError(t, err)
		return box.Held
	}
	require.Equal(t, []bool{true, true, false}, []bool{held("c1"), held("c2"), held("c3")})

	staff := audit.Staff{Actor: "operator"}
	require.NoError(t, w.db.Consent.LiftHolds(t.Context(), staff, scout.Subject{CandidateID: "c1"}))
	require.ErrorIs(t, w.db.Consent.LiftHolds(t.Context(), staff, scout.Subject{CandidateID: "c3"}), consent.ErrNotHeld)
	require.Equal(t, []bool{false, true}, []bool{held("c1"), held("c2")})
	require.NoError(t, w.db.Consent.LiftHoldsOfKind(t.Context(), staff, scout.HoldOptOut))
	require.Empty(t, w.held())
}

func TestARejectedNewcomerWhoRefusesHoldsTheAddress(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(2))
	const file = "id,email,blocked_companies,years\nn1,c1@example.com,a,many\nn2,c2@example.com,,many\n"
	require.Equal(t, 2, w.try(importer.Candidates, file, importer.Options{}).Rejected)
	require.Equal(t, []string{"c1"}, w.held())
}

func TestPeopleWithTheSameRefusalsMoveThroughASharedAddress(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(3))
	w.load(importer.OptOuts, "candidate_id,at\nc1,2025-01-01\nc2,2025-01-01\n")
	w.load(importer.Candidates, "id,email\nc1,c2@example.com\nc3,c2@example.com\n")
	w.load(importer.OptOuts, "candidate_id,email,at\nc1,,2025-02-01\nc2,,2025-02-01\n,c2@example.com,2025-02-01\n")
	for _, id := range []string{"c1", "c2"} {
		who := scout.Subject{CandidateID: id, Address: "c2@example.com"}
		require.NoError(t, w.db.Consent.Block(t.Context(), who, "acme", consent.FromPage))
	}
	w.load(importer.Candidates, "id,email,blocked_companies\nc3,elsewhere@example.com,globex\n")

	box, err := w.db.Consent.Mailbox(t.Context(), "elsewhere@example.com")
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"acme", "globex"}, box.BlockedCompanies)
	require.Len(t, box.OptOuts, 2)
}

func TestARefusedHeaderStillHoldsThoseWhoHaveWithdrawn(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(2))
	const file = "id,退会フラグ,NG勤務地\nc1,1,\nc2,0,人材\n"
	require.ErrorContains(t, w.try(importer.Candidates, file, importer.Options{}).err, "NG勤務地")
	require.Equal(t, []string{"c1"}, w.held())
	require.NoError(t, w.try(importer.Candidates, file, importer.Options{Map: map[string]string{"NG勤務地": "-"}}).err)
	require.Empty(t, w.held())
	require.Equal(t, scout.StatusWithdrawn, w.candidate("c1").Status)
}

func TestARejectedRowWithASpareColumnOfPayHoldsItsCandidate(t *testing.T) {
	w := newWorld(t)
	const header = "id,email,希望時給,years\n"
	w.load(importer.Candidates, header+"a,a@example.com,1500,1\n")
	holds := func() int {
		_, total, err := w.db.Consent.Holds(t.Context(), 1)
		require.NoError(t, err)
		return total
	}
	require.NoError(t, w.try(importer.Candidates, header+"a,a@example.com,1500,many\n", importer.Options{}).err)
	require.Equal(t, 1, holds())
	w.load(importer.Candidates, header+"a,a@example.com,1500,2\n")
	require.Zero(t, holds())
}
