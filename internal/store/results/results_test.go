package results_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// day1 is in the past, and just before the start of a stored period of several days.
const day1 scout.Date = 20_007

var staff = audit.Staff{Actor: "tester"}

// fixture has the candidates c1 to c4. The jobs j1 and j2 are acme's, and j3 is bolt's.
type fixture struct {
	*store.Store
	t   *testing.T
	sql *sqlx.DB
}

func newFixture(t *testing.T) fixture {
	f := fixture{t: t}
	f.Store, f.sql = storetest.OpenWithSQL(t)
	for i := 1; i <= 4; i++ {
		person := scout.Candidate{ID: fmt.Sprint("c", i), Email: fmt.Sprintf("c%d@mail.example", i)}
		require.NoError(t, f.Records.PutCandidates(t.Context(), []scout.Candidate{person}))
	}
	for i, company := range []string{"acme", "acme", "bolt"} {
		f.putJob(fmt.Sprint("j", i+1), company)
	}
	return f
}

func (f fixture) putJob(id, company string) {
	require.NoError(f.t, f.Records.PutJobs(f.t.Context(), []scout.Job{{ID: id, CompanyID: company, Title: id}}))
}

// planned returns a mail whose first job scores 100, its second 75, and so on.
func planned(to scout.CandidateNum, arm scout.Arm, jobs ...scout.JobNum) *scout.PlannedMail {
	mail := &scout.PlannedMail{Candidate: to, Address: fmt.Sprintf("c%d@mail.example", to), Arm: arm}
	for place, job := range jobs {
		mail.Jobs = append(mail.Jobs, scout.ScoredJob{Job: job, Score: scout.MaxScore / 4 * scout.Score(4-place)})
	}
	return mail
}

// plan saves a slot in the ledger in use. It returns the id of a real one.
func (f fixture) plan(day scout.Date, name string, mails ...*scout.PlannedMail) (slotID int64) {
	ctx, key := f.t.Context(), scout.SlotKey{Date: day, Name: name}
	revision, err := f.Revision(ctx)
	require.NoError(f.t, err)
	if f.trial() == 0 {
		slot, err := f.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
		require.NoError(f.t, err)
		slotID = slot.ID
	}
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, Revision: revision, JobsPerMail: 3, Mails: mails}
	require.NoError(f.t, f.Ledger.Of(f.trial()).SavePlan(ctx, key, plan))
	return slotID
}

func (f fixture) trial() int64 {
	trial, err := f.Ledger.ShadowTrial(f.t.Context())
	require.NoError(f.t, err)
	return trial
}

// end gives mails a state and a new change id, as a sender does.
func (f fixture) end(slot int64, state scout.DeliveryState, candidates ...scout.CandidateNum) {
	for _, candidate := range candidates {
		f.sql.MustExec(`UPDATE deliveries SET state = ?, change_id = ? WHERE slot_id = ? AND candidate = ?`,
			state, time.Now().UnixMicro(), slot, candidate)
	}
	f.sql.MustExec(`UPDATE slots SET ended_at = NOW(), state = 'finished' WHERE id = ?`, slot)
}

func response(slot int64, who, job uint32, kind scout.ResponseKind, day scout.Date) scout.Response {
	ref := scout.ScoutRef{Slot: slot, Pair: scout.Pair{Candidate: who, Job: job}}
	return scout.Response{ScoutRef: ref, Kind: kind, At: day.Start(time.UTC)}
}

func (f fixture) respond(responses ...scout.Response) {
	_, err := f.Results.Add(f.t.Context(), imports.Write, time.UTC, responses)
	require.NoError(f.t, err)
}

// want updates the totals from several callers at once, and compares a table's rows.
func (f fixture) want(by results.Dimension, q results.Query, rows ...string) {
	f.t.Helper()
	var callers errgroup.Group
	for range 3 {
		callers.Go(func() error { return f.Results.Update(f.t.Context()) })
	}
	require.NoError(f.t, callers.Wait())
	report, err := f.Results.Report(f.t.Context(), q)
	require.NoError(f.t, err)
	table, err := report.Table(f.t.Context(), by, true)
	require.NoError(f.t, err)
	var got []string
	for _, row := range table[1:] {
		got = append(got, row[0]+": "+strings.Join(row[1:6], " ")+" / "+strings.Join(row[6:], " "))
	}
	require.Equal(f.t, rows, got,
		"scouts clicks replies applications dismissals / mails unsubscribes bounces complaints")
}

func (f fixture) wantUnmatched(want int) {
	f.t.Helper()
	unmatched, err := f.Results.Unmatched(f.t.Context(), results.Query{})
	require.NoError(f.t, err)
	require.Equal(f.t, want, unmatched)
}

var all results.Query

func TestRealResults(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	first := f.plan(day1, "morning",
		planned(1, scout.Control, 1, 2, 3), planned(2, scout.Treatment, 3), planned(3, "", 1), planned(4, "", 1))
	f.end(first, scout.Sent, 1)
	f.end(first, scout.Failed, 4)
	f.respond(
		response(first, 1, 1, scout.Click, day1), response(0, 1, 1, scout.Click, day1+1), // One scout, twice.
		response(0, 1, 3, scout.Apply, day1+20),                                          // Late.
		response(0, 2, 3, scout.Reply, day1), response(first, 2, 3, scout.Click, day1-9), // Not yet sent.
		response(0, 1, 2, scout.Click, day1-1), // Before the mail.
		response(0, 4, 1, scout.Click, day1),   // Never sent.
	)
	f.want(results.ByDay, all, "2024-10-11: 3 1 0 1 0 / 1 0 0 0")
	f.wantUnmatched(4)

	f.end(first, scout.Sent, 1, 2)
	f.want(results.ByDay, all, "2024-10-11: 4 2 1 1 0 / 2 0 0 0")
	f.wantUnmatched(2)

	// The job moves to another company, and is mailed to the same person again.
	f.putJob("j1", "bolt")
	second := f.plan(day1+9, "evening", planned(1, "", 1))
	f.end(second, scout.Sent, 1)
	f.respond(response(0, 1, 1, scout.Dismiss, day1+9), response(0, 1, 1, scout.Reply, day1+8))
	at := (day1 + 2).Start(time.UTC)
	_, err := f.Consent.ImportOptOuts(ctx, imports.Write, []scout.OptOut{
		{Subject: scout.Subject{CandidateID: "c1"}, Reason: scout.Unsubscribe, At: at},
		{Subject: scout.Subject{CandidateID: "c1"}, Reason: scout.Unsubscribe, At: at.Add(time.Hour)},
		{Subject: scout.Subject{Address: "c2@mail.example"}, Reason: scout.Complaint, At: at},
		{Subject: scout.Subject{Address: "c4@mail.example"}, Reason: scout.Bounce, At: at},
	})
	require.NoError(t, err)
	// This one comes long after any mail.
	require.NoError(t, f.Consent.Unsubscribe(ctx, scout.Subject{CandidateID: "c2"}, consent.FromPage))

	check := func() {
		f.want(results.ByDay, all, "2024-10-11: 4 2 2 1 0 / 2 1 1 1", "2024-10-20: 1 0 0 0 1 / 1 0 0 0")
		f.want(results.ByCompany, all, "acme: 2 1 1 0 0 / 1 1 1 0", "bolt: 3 1 1 1 1 / 3 1 0 1")
		f.want(results.ByJob, results.Query{Company: "bolt"}, "j1: 1 0 0 0 1 / 1 0 0 0", "j3: 2 1 1 1 0 / 2 1 0 1")
		f.want(results.ByPlace, all,
			"1: 3 2 2 0 1 / 3 1 1 1", "2: 1 0 0 0 0 / 1 1 0 0", "3: 1 0 0 1 0 / 1 1 0 0")
		f.want(results.ByScore, results.Query{Company: "acme"},
			"70 to 80: 1 0 0 0 0 / 1 1 0 0", "90 to 100: 1 1 1 0 0 / 1 1 1 0")
		f.want(results.ByArm, results.Query{To: scout.Some(day1 + 8)},
			"control: 3 1 1 1 0 / 1 1 0 0", "none: 0 0 0 0 0 / 0 0 1 0", "treatment: 1 1 1 0 0 / 1 0 0 1")
		f.want(results.BySlot, results.Query{From: scout.Some(day1 + 1)}, "evening: 1 0 0 0 1 / 1 0 0 0")
	}
	var mails []results.SentMail
	require.NoError(t, f.Results.EachMail(ctx, 0, day1, day1, func(m results.SentMail) error {
		mails = append(mails, m)
		return nil
	}))
	require.Len(t, mails, 2)
	require.True(t, mails[0].Outcomes.Has(results.Unsubscribes))
	require.Equal(t, results.Scout{
		ScoredJob: scout.ScoredJob{Job: 3, Score: scout.MaxScore / 2}, Place: 3, Outcomes: 1 << results.Applications,
	}, mails[0].Scouts[2])
	check()

	_, err = storetest.BeginForgetting(ctx, f.Store, "tester", "c1")
	require.NoError(t, err)
	require.NoError(t, f.Retention.EraseRecords(ctx, 1))
	check()
	pruned, err := f.Retention.Prune(ctx, day1+200, retention.Limits{}, func(int) {})
	require.NoError(t, err)
	require.Equal(t, 2, pruned.Slots)
	f.respond(response(0, 2, 3, scout.Reply, day1), response(first, 2, 3, scout.Click, day1-9))
	check()
}

func TestABouncedMailCountsOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	slot := f.plan(day1, "morning", planned(1, "", 1, 2), planned(2, "", 1))
	f.end(slot, scout.Sent, 1)
	f.want(results.ByDay, all, "2024-10-11: 2 0 0 0 0 / 1 0 0 0")
	// The second mail comes back before it was ever counted as sent.
	f.end(slot, scout.Bounced, 1, 2)
	_, err := f.Consent.ImportOptOuts(t.Context(), imports.Write, []scout.OptOut{
		{Subject: scout.Subject{CandidateID: "c1"}, Reason: scout.Bounce, At: (day1 + 1).Start(time.UTC)},
	})
	require.NoError(t, err)
	f.want(results.ByDay, all, "2024-10-11: 3 0 0 0 0 / 2 0 2 0")
}

func TestAnOptOutCountsAgainstNoMailThatCameAfterIt(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	_, err := f.Runs.Freeze(ctx, "workflow", day1, scout.MatchSettings{Zone: "Asia/Tokyo"}, "analysis")
	require.NoError(t, err)
	first := f.plan(day1, "morning", planned(1, "", 1), planned(2, "", 1), planned(3, "", 1))
	f.end(first, scout.Sent, 1, 2, 3)
	f.end(f.plan(day1+1, "morning", planned(1, "", 2), planned(2, "", 2)), scout.Sent, 1, 2)
	// In Tokyo, the first is late on the first day, and the second is on the next.
	at := func(id string, hour time.Duration) scout.OptOut {
		when := day1.Start(time.UTC).Add(hour * time.Hour)
		return scout.OptOut{Subject: scout.Subject{CandidateID: id}, Reason: scout.Unsubscribe, At: when}
	}
	_, err = f.Consent.ImportOptOuts(ctx, imports.Write, []scout.OptOut{at("c1", 14), at("c2", 23)})
	require.NoError(t, err)
	f.want(results.ByDay, all, "2024-10-11: 3 0 0 0 0 / 3 1 0 0", "2024-10-12: 2 0 0 0 0 / 2 1 0 0")
}

func TestALateBounceCountsOnlyForItsOwnMail(t *testing.T) {
	t.Parallel()
	f, today := newFixture(t), scout.DateOf(time.Now(), time.UTC)
	morning := f.plan(today, "morning", planned(1, "", 1))
	f.end(f.plan(today, "evening", planned(1, "", 2)), scout.Sent, 1)
	f.end(morning, scout.Bounced, 1)
	dead := scout.Subject{Address: "c1@mail.example"}
	require.NoError(t, f.Consent.Suppress(t.Context(), dead, scout.Bounce, consent.FromReport))
	f.want(results.ByJob, all, "j1: 1 0 0 0 0 / 1 0 1 0", "j2: 1 0 0 0 0 / 1 0 0 0")
}

func TestATrialsResultsAreApart(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.end(f.plan(day1, "morning", planned(1, "", 1)), scout.Sent, 1)
	require.NoError(t, f.Ledger.SetShadow(ctx, staff, true))
	trial := results.Query{Trial: f.trial()}

	f.plan(day1+1, "morning", planned(1, "", 3, 2), planned(2, "", 2))
	f.respond(response(0, 1, 1, scout.Click, day1+1), response(0, 1, 2, scout.Click, day1+1),
		response(0, 2, 2, scout.Apply, day1+1), response(0, 3, 1, scout.Reply, day1+2))
	f.want(results.ByPlace, trial, "1: 2 0 0 1 0 / 2 0 0 0", "2: 1 1 0 0 0 / 1 0 0 0")
	f.want(results.ByJob, all, "j1: 1 1 0 0 0 / 1 0 0 0")

	// The first release kept only a slot's pairs.
	f.plan(day1+2, "morning", planned(3, "", 1))
	f.sql.MustExec(`DELETE FROM shadow_mails WHERE candidate = 3`)
	trial.From = scout.Some(day1 + 2)
	f.want(results.ByPlace, trial, "unknown: 1 0 1 0 0 / 1 0 0 0")

	require.NoError(t, f.Ledger.SetShadow(ctx, staff, false))
	f.want(results.ByDay, trial)
	var kept []string
	require.NoError(t, f.sql.Select(&kept, `SELECT CONCAT(candidate, ' ', job, ' ', kind) FROM outcomes ORDER BY 1`))
	require.Equal(t, []string{"1 1 click", "2 2 apply"}, kept, "only the real click and the application stay")
	f.end(f.plan(day1+1, "morning", planned(2, "", 2)), scout.Sent, 2)
	f.want(results.ByJob, all, "j1: 1 1 0 0 0 / 1 0 0 0", "j2: 1 0 0 0 0 / 1 0 0 0")
}
