package optout

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/delivery"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/storetest"
)

// mail returns a candidate's mail in a slot, as operators see it.
func (w *world) mail(slot *scout.Slot, id string) (scout.DeliveryState, reason.Code) {
	w.t.Helper()
	mails, err := w.db.Ledger.Mails(w.t.Context(), slot, []scout.CandidateNum{w.candidate(id).Num})
	must(w.t, err)
	return mails[0].State, mails[0].Reason.Code
}

func (w *world) wantState(slot *scout.Slot, id string, want scout.DeliveryState) {
	w.t.Helper()
	state, _ := w.mail(slot, id)
	require.Equal(w.t, want, state)
}

func (w *world) wantQuotaUsed(slot *scout.Slot, want int) {
	w.t.Helper()
	used, err := w.db.Ledger.JobMails(w.t.Context(), slot.Date, slot.Date, nil)
	must(w.t, err)
	require.Equal(w.t, want, used[1])
}

// claim claims a candidate's mail, and returns the step that records it as sent under the relay's id.
func (w *world) claim(slot *scout.Slot, id string) (record func(relayID string)) {
	w.t.Helper()
	claimer, num := delivery.NewClaimer(w.db, slot.SlotKey, "test", 0), w.candidate(id).Num
	claimed, err := claimer.Exchange(w.t.Context(), slot.Date, nil, []scout.CandidateNum{num})
	must(w.t, err)
	require.NotNil(w.t, claimed.Claims[num])
	return func(relayID string) {
		sent := []delivery.Settlement{{Candidate: num, State: scout.Sent, RelayID: relayID}}
		_, err := claimer.Exchange(w.t.Context(), slot.Date, sent, nil)
		must(w.t, err)
	}
}

func (w *world) idHeader(slot *scout.Slot, id string) string {
	return "Message-ID: <" + slot.MessageID(w.candidate(id).Num, "jobs.example") + ">"
}

func (w *world) kept() []kept.Message {
	w.t.Helper()
	messages, err := w.db.Kept.List(w.t.Context())
	must(w.t, err)
	return messages
}

func TestABounceGivesItsQuotaBackOnce(t *testing.T) {
	w := newWorld(t)
	slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann", "bo")
	w.send(slot, "ann", scout.Unknown)
	recordBo := w.claim(slot, "bo")
	must(t, w.db.Ledger.FoldLedger(t.Context()))
	w.wantQuotaUsed(slot, 2)

	t.Log("a hard bounce outranks a soft one, in any order")
	for _, status := range []string{"5.2.2", "5.1.1", "5.2.2", "5.1.1"} {
		w.report(http.StatusOK, rawType, dsn("ann@a.example", status, w.idHeader(slot, "ann")))
	}
	state, why := w.mail(slot, "ann")
	require.Equal(t, scout.Bounced, state)
	require.Equal(t, reason.NoSuchMailbox, why)
	w.wantQuotaUsed(slot, 1)

	t.Log("a bounce may come before its mail is recorded as sent")
	w.report(http.StatusOK, rawType, dsn("bo@b.example", "5.2.2", w.idHeader(slot, "bo")))
	recordBo("")
	w.wantState(slot, "bo", scout.Bounced)
	w.wantQuotaUsed(slot, 0)
	w.wantBar("bo", "")

	t.Log("nothing sends the job again")
	staff := audit.Staff{Actor: "test"}
	states := []scout.DeliveryState{scout.Failed, scout.Unknown, scout.Expired}
	redriven, err := w.db.Ledger.Redrive(t.Context(), staff, slot.SlotKey, states, "", slot.ExpiresAt)
	must(t, err)
	require.Zero(t, redriven)
	past, err := w.db.Ledger.PastMails(t.Context(), []int64{slot.ID}, []scout.CandidateNum{1, 2})
	must(t, err)
	require.Len(t, past, 2, "a bounced mail keeps its cooldown")

	counts, err := w.db.Ledger.DomainReports(t.Context(), 1)
	must(t, err)
	want := map[string]scout.Feedback{"a.example": {HardBounces: 1, SoftBounces: 1}, "b.example": {SoftBounces: 1}}
	require.Equal(t, want, counts)

	t.Log("a report that is sent again does not undo what staff did since")
	must(t, w.db.Consent.SupportUnsuppress(t.Context(), staff, scout.Subject{Address: "ann@a.example"}))
	wantText(t, w.report(http.StatusOK, rawType, dsn("ann@a.example", "5.1.1", w.idHeader(slot, "ann"))), whyRepeated)
	w.wantBar("ann", "")
}

func TestReturnedMailIsTiedByTheRelaysID(t *testing.T) {
	w := newWorld(t)
	slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann")
	returned := dsn("ann@a.example", "5.1.1", "Message-ID: <0100-relay-id-000000@email.example>")
	record := w.claim(slot, "ann")
	w.report(http.StatusServiceUnavailable, rawType, returned)
	record("0100-relay-id-000000")
	w.report(http.StatusOK, rawType, returned)
	w.wantState(slot, "ann", scout.Bounced)
	w.wantBar("ann", "opted out: bounce")
}

func TestWeeksOfSoftBouncesRestAnAddress(t *testing.T) {
	w := newWorld(t)
	for i := range 5 {
		job := fmt.Sprint("weekly", i)
		w.putJobs(scout.Job{ID: job, CompanyID: job, Title: "Clerk"})
	}
	for i, date := range []scout.Date{1, 8, 15, 16, 29} {
		slot := w.plan(scout.SlotKey{Date: date, Name: "morning"}, scout.JobNum(3+i), "ann", "bo")
		require.True(t, w.send(slot, "bo", scout.Sent))
		if !w.send(slot, "ann", scout.Sent) {
			_, why := w.mail(slot, "ann")
			require.Equal(t, reason.Resting, why)
			require.Equal(t, scout.Date(16), date)
			continue
		}
		require.NotEqual(t, scout.Date(16), date)
		w.report(http.StatusOK, rawType, dsn("ann@a.example", "5.2.2", w.idHeader(slot, "ann")))
	}
}

func TestReportsAndKeptMessagesAreExportedAndForgotten(t *testing.T) {
	w := newWorld(t)
	slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann")
	w.claim(slot, "ann")("0100-relay-id-000000")
	returned := dsn("ann@a.example", "5.2.2", w.idHeader(slot, "ann"))
	for _, message := range []string{returned, dsn("Ann@a.example", "5.1.1", ""), dsn("joann@a.example", "5.1.1", "")} {
		w.report(http.StatusOK, rawType, message)
	}
	data, err := w.db.Retention.PersonalData(t.Context(), "ann")
	must(t, err)
	require.Len(t, data.Reports, 1)
	require.Len(t, data.Kept, 1)

	forgetting, err := storetest.BeginForgetting(t.Context(), w.db, "test", "ann")
	must(t, err)
	must(t, w.db.Retention.EraseRecords(t.Context(), forgetting.Candidate))
	require.Len(t, w.kept(), 1)
	require.NotEqual(t, data.Kept, w.kept())
	counts, err := w.db.Ledger.DomainReports(t.Context(), 1)
	must(t, err)
	require.Empty(t, counts)
}

func TestKeptMessagesAreBounded(t *testing.T) {
	w := newWorld(t)
	for i := range kept.MaxMessages + 1 {
		must(t, w.db.Kept.Keep(t.Context(), fmt.Sprint(i), fmt.Append(nil, i), nil))
	}
	must(t, w.db.Kept.Keep(t.Context(), "large", make([]byte, kept.MaxBytes+1), nil))
	messages := w.kept()
	require.Len(t, messages, kept.MaxMessages)
	require.Equal(t, "2", messages[0].Why)
	content, err := w.db.Kept.Content(t.Context(), messages[kept.MaxMessages-1].ID)
	must(t, err)
	require.Len(t, content, kept.MaxBytes)
}
