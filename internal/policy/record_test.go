package policy

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func randomDecisions(random *rand.Rand) (all []Decisions) {
	reasons := []reason.Reason{
		{}, reason.Of(reason.Chosen), {Code: reason.JobQuota, Limit: random.IntN(1000)},
		{Code: reason.EmployerCooldown, Name: "求人\"1", From: "2026-04-01", Until: "2026-04-08"},
	}
	pick := func() reason.Reason { return reasons[random.IntN(len(reasons))] }
	for i := range 1 + random.IntN(20) {
		d := Decisions{Candidate: scout.CandidateNum(i * 100_000), Person: pick()}
		for range random.IntN(6) {
			d.Jobs = append(d.Jobs, JobDecision{random.Uint32(), pick()})
		}
		all = append(all, d)
	}
	return all
}

func pack(all []Decisions) []byte {
	var record Record
	for _, d := range all {
		record.Add(d)
	}
	return record.Pack()
}

func TestARecordReadsBackAsWritten(t *testing.T) {
	for seed := range uint64(100) {
		all := randomDecisions(rand.New(rand.NewPCG(seed, 0)))
		got, err := Unpack(pack(all))
		require.NoError(t, err)
		require.Equal(t, all, got)

		rest, err := Without(pack(all), func(num scout.CandidateNum) bool { return num == 0 })
		require.NoError(t, err)
		require.Equal(t, pack(all[1:]), rest)
	}
}

// TestFormat1IsStillRead holds bytes that are stored in users' databases, so they never change.
func TestFormat1IsStillRead(t *testing.T) {
	got, err := Unpack([]byte("\x01\x01\x1e" + `{"code":"job_quota","limit":3}` + "\x07\x00\x01\xac\x02\x01"))
	require.NoError(t, err)
	quota := JobDecision{300, reason.Reason{Code: reason.JobQuota, Limit: 3}}
	require.Equal(t, []Decisions{{Candidate: 7, Jobs: []JobDecision{quota}}}, got)
}

func TestAnUnreadableRecordIsAnError(t *testing.T) {
	packed := pack([]Decisions{{Candidate: 1, Jobs: []JobDecision{{2, reason.Of(reason.Chosen)}}}})
	for _, size := range []int{1, 5, len(packed) - 1} {
		_, err := Unpack(packed[:size])
		require.ErrorIs(t, err, errDamagedRecord)
	}
	packed[0]++
	_, err := Unpack(packed)
	require.ErrorContains(t, err, "needs a newer release")
}

func TestAmendKeepsTheLatestDecisionAboutEachJob(t *testing.T) {
	closed, blocked := reason.Of(reason.JobClosed), reason.Of(reason.Blocked)
	packed, err := Amend(nil, 1, []JobDecision{{1, closed}, {2, closed}})
	require.NoError(t, err)
	packed, err = Amend(packed, 1, []JobDecision{{2, blocked}})
	require.NoError(t, err)
	got, err := Unpack(packed)
	require.NoError(t, err)
	require.Equal(t, []Decisions{{Candidate: 1, Jobs: []JobDecision{{2, blocked}, {1, closed}}}}, got)
}
