package importer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
)

// barred reports whether anything keeps mail from a candidate.
func (w *world) barred(id string) bool {
	w.t.Helper()
	c := w.candidate(id)
	box, err := w.db.Consent.Mailbox(w.t.Context(), scout.Address(c.Email))
	require.NoError(w.t, err)
	return policy.Consent(box, c.Num).Given()
}

func TestAListOfAddressesStandsAgainstStoredConsent(t *testing.T) {
	w := newWorld(t)
	ahead := time.Now().Add(50 * time.Second).Format(time.RFC3339)
	w.load(importer.Candidates, "id,email,consented_at\na,Ａ <A@example.com>,2025-04-01\n"+
		"b,b@例え.jp,"+ahead+"\nc,c@example.com,2025-04-01\n")
	const headerless = "\"Mihon, A\" <a@example.com>\r\n\r\nmailto:b@xn--r8jz45g.jp"
	require.Equal(t, 2, w.load(importer.OptOuts, headerless).Added)
	require.Equal(t, []bool{true, true, false}, []bool{w.barred("a"), w.barred("b"), w.barred("c")})

	revision := w.revision()
	for _, file := range []string{
		"email\na@example.com\nb@例え.jp\n",
		"配信停止リスト,,\n\"a@example.com\",,\nb@例え.jp.,,\n",
		"email,at\na@example.com,\nb@例え.jp,\n",
		"email;;\na@example.com;;\nb@例え.jp;;\n",
		";email\n0;a@example.com\n1;b@例え.jp\n",
		"Exported by staff@example.com\nemail\na@example.com\nb@例え.jp\n",
		`[{"email": "a@example.com"}, {"email": "b@例え.jp"}]`,
	} {
		require.Equal(t, importer.Summary{Rows: 2, Unchanged: 2}, w.load(importer.OptOuts, file), file)
	}
	require.Equal(t, revision, w.revision())

	// Someone who consents and is still listed is stopped again, once.
	w.load(importer.Candidates, "id,consented_at\na,"+ahead+"\n")
	require.False(t, w.barred("a"))
	require.Equal(t, 1, w.load(importer.OptOuts, "a@example.com\na@example.com\n").Added)
	require.Zero(t, w.load(importer.OptOuts, "a@example.com\n").Added)
	require.True(t, w.barred("a"))
}

func TestDataAboveTheHeaderIsNoTitle(t *testing.T) {
	w := newWorld(t)
	for _, file := range []string{
		"a@example.com\nemail\nz@example.com\n",
		"candidate_id\nc1\ncandidate_id,at\nc2,2025-04-01\n",
	} {
		require.ErrorContains(t, w.try(importer.OptOuts, file, importer.Options{}).err, "above the header", file)
	}
}

func TestUndatedOptOutsAreRepeatable(t *testing.T) {
	w := newWorld(t)
	w.load(importer.Candidates, people(2))
	const file = "candidate_id,email,reason\nc1,,\nc1,c1@example.com,\nc9,,\n,c2@example.com,bounce\n"
	require.Equal(t, 3, w.load(importer.OptOuts, file).Added)
	w.load(importer.Candidates, "id,email\nc1,moved@example.com\n")
	w.sql.MustExec(`UPDATE optouts SET until_revision = ? WHERE reason = 'bounce'`, w.revision())
	require.Equal(t, 4, w.load(importer.OptOuts, file).Unchanged, "a lifted suppression stays lifted")
}

func TestATableOfMembersIsNoListOfOptOuts(t *testing.T) {
	w := newWorld(t)
	for _, column := range []string{"consented_at", "unsubscribed", "スカウト受信"} {
		r := w.try(importer.OptOuts, "email,"+column+"\na@example.com,0\n", importer.Options{})
		require.ErrorContains(t, r.err, "not every row is an opt-out")
	}
	r := w.try(importer.OptOuts, "a@example.com,2025-04-01\nb@example.com,2025-04-01\n", importer.Options{})
	require.Equal(t, 2, r.Rejected)
	r = w.try(importer.OptOuts, "Recipient,Created\na@example.com,2025-04-01\n", importer.Options{})
	require.ErrorContains(t, r.err, "--map")
	require.Empty(t, w.column(`SELECT address FROM optouts`))
}

func TestProvidersReasons(t *testing.T) {
	w := newWorld(t)
	for reason, spellings := range map[string][]string{
		"unsubscribe": {"unsub", "Opt-Out", "group_unsubscribe", "ManualSuppression", "配信解除", "-"},
		"bounce":      {"hard_bounce", "HardBounce", "soft_bounce", "invalid", "550 5.1.1 User unknown", "宛先不明"},
		"complaint":   {"spamreport", "SpamComplaint", "unsubscribed: spam", "迷惑メール報告", "leave me alone"},
	} {
		for _, spelling := range spellings {
			w.sql.MustExec(`DELETE FROM optouts`)
			w.load(importer.OptOuts, "email,at,reason\na@example.com,2025-04-01,"+spelling+"\n")
			require.Equal(t, []string{reason}, w.column(`SELECT reason FROM optouts`), spelling)
		}
	}
	require.Equal(t, 1, w.try(importer.OptOuts, "email,reason\nb@example.com,delivered\n", importer.Options{}).Rejected)
}
