package optout

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/bounce"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/testbed"
)

// mockProvider writes a provider's events, and posts them as that provider does.
type mockProvider struct {
	name, contentType string
	// retries reports whether it sends a request again after a status.
	retries func(status int) bool
	// Each event is a format that takes the recipient, our Message-ID and the provider's own id.
	bounce, delivered, complaint, unknown string
}

var mockProviders = []mockProvider{
	{
		name: "ses", contentType: "text/plain; charset=UTF-8",
		retries: func(status int) bool { return status >= 500 || status == 429 },
		bounce: `{"notificationType":"Bounce","mail":{"messageId":%[3]q},"bounce":{"bounceType":"Permanent",
			"bounceSubType":"General","bouncedRecipients":[{"emailAddress":%[1]q,"status":"5.1.1"}]}}`,
		delivered: `{"eventType":"Delivery","mail":{"messageId":%[3]q},"delivery":{"recipients":[%[1]q]}}`,
		complaint: `{"eventType":"Complaint","mail":{"messageId":"x","headers":[{"name":"Message-ID","value":%[2]q}]},
			"complaint":{"complainedRecipients":[{"emailAddress":"redacted@example.net"}]}}`,
		unknown: `{"eventType":"Teleported","mail":{"messageId":%[3]q}}`,
	},
	{
		name: "sendgrid", contentType: "application/json;charset=utf-8",
		retries:   func(status int) bool { return status/100 != 2 },
		bounce:    `[{"event":"bounce","type":"bounce","email":%[1]q,"smtp-id":"<%[2]s>","status":"5.1.1"}]`,
		delivered: `[{"event":"delivered","email":%[1]q,"smtp-id":"<%[2]s>","response":"250 OK"}]`,
		complaint: `[{"event":"spamreport","email":%[1]q,"sg_message_id":%[3]q,"timestamp":1513299569}]`,
		unknown:   `[{"event":"teleported","email":%[1]q}]`,
	},
	{
		name: "postmark", contentType: "application/json",
		retries:   func(status int) bool { return status != 200 && status != 403 },
		bounce:    `{"RecordType":"Bounce","ID":42,"Type":"HardBounce","TypeCode":1,"Email":%[1]q,"MessageID":%[3]q}`,
		delivered: `{"RecordType":"Delivery","Recipient":%[1]q,"MessageID":%[3]q}`,
		complaint: `{"RecordType":"SpamComplaint","Type":"SpamComplaint","Email":%[1]q,"MessageID":%[3]q}`,
		unknown:   `{"RecordType":"Teleported","Recipient":%[1]q}`,
	},
	{
		name: "mailgun", contentType: "application/json",
		retries: func(status int) bool { return status != 200 && status != 406 },
		bounce: `{"signature":{},"event-data":{"event":"failed","severity":"permanent","reason":"bounce",
			"recipient":%[1]q,"message":{"headers":{"message-id":%[2]q}},"delivery-status":{"code":550}}}`,
		delivered: `{"event-data":{"event":"delivered","recipient":%[1]q,"message":{"headers":{"message-id":%[2]q}}}}`,
		complaint: `{"event-data":{"event":"complained","recipient":%[1]q,"message":{"headers":{"message-id":%[2]q}}}}`,
		unknown:   `{"event-data":{"event":"teleported","recipient":%[1]q}}`,
	},
}

// post gives the password only when it is challenged, as SNS does. It returns the last status.
func (p mockProvider) post(w *world, body string) int {
	w.t.Helper()
	mux := http.NewServeMux()
	w.Register(mux)
	server := httptest.NewServer(mux)
	defer server.Close()
	send := func(password string) *http.Request {
		url := server.URL + hooksPath + p.name
		request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, url, strings.NewReader(body))
		must(w.t, err)
		request.Header.Set("Content-Type", p.contentType)
		if password != "" {
			request.SetBasicAuth(p.name, password)
		}
		return request
	}
	challenge := httptest.NewRecorder()
	mux.ServeHTTP(challenge, send(""))
	require.Equal(w.t, http.StatusUnauthorized, challenge.Code)
	require.Contains(w.t, challenge.Header().Get("WWW-Authenticate"), "Basic realm=")
	reply, err := server.Client().Do(send(testToken))
	must(w.t, err)
	must(w.t, reply.Body.Close())
	return reply.StatusCode
}

func snsEnvelope(t *testing.T, event string) string {
	message, err := json.Marshal(event)
	must(t, err)
	return `{"Type":"Notification","MessageId":"m","TopicArn":"arn","Message":` + string(message) + `}`
}

func TestProvidersEvents(t *testing.T) {
	w := newWorld(t)
	down, err := store.Open(testbed.MySQL(t))
	must(t, err)
	must(t, down.Close())
	for i, p := range mockProviders {
		t.Log(p.name)
		w.putJobs(scout.Job{ID: p.name, CompanyID: p.name, Title: "Clerk"})
		slot := w.plan(scout.SlotKey{Date: scout.Date(1 + i), Name: "morning"}, scout.JobNum(3+i), "ann", "bo")
		w.claim(slot, "ann")(p.name + "-id-of-ann")
		w.send(slot, "bo", scout.Unknown)
		event := func(format, id string) string {
			c := w.candidate(id)
			return fmt.Sprintf(format, c.Email, slot.MessageID(c.Num, "jobs.example"), p.name+"-id-of-"+id)
		}
		take := func(body string) {
			require.Equal(t, http.StatusOK, p.post(w, body), body)
			if p.name == "ses" {
				require.Equal(t, http.StatusOK, p.post(w, snsEnvelope(t, body)))
			}
		}

		w.Store = down
		require.True(t, p.retries(p.post(w, event(p.bounce, "ann"))), "an outage must be retried")
		w.Store = w.db
		take(event(p.unknown, "ann"))
		take(fmt.Sprintf(p.bounce, "stranger@c.example", "other@c.example", "some-other-id"))
		w.wantBar("ann", "")

		// The news of the delivery comes late, and the bounce twice.
		for _, format := range []string{p.bounce, p.delivered, p.bounce} {
			take(event(format, "ann"))
			w.wantState(slot, "ann", scout.Bounced)
		}
		w.wantBar("ann", "opted out: bounce")
		take(event(p.delivered, "bo"))
		w.wantState(slot, "bo", scout.Sent)
		take(event(p.complaint, "bo"))
		w.wantBar("bo", "opted out: complaint")

		status := p.post(w, "not JSON")
		require.Equal(t, 4, status/100)
		require.Equal(t, p.name == "sendgrid", p.retries(status), "only SendGrid has no status that stops it")
		for _, id := range []string{"ann", "bo"} {
			who := scout.Subject{CandidateID: id, Address: scout.Address(w.candidate(id).Email)}
			must(t, w.db.Consent.SupportUnsuppress(t.Context(), audit.Staff{Actor: "test"}, who))
		}
	}
}

func TestOneBadEventDoesNotSpoilItsBatch(t *testing.T) {
	w, sendGrid := newWorld(t), mockProviders[1]
	slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann", "bo")
	w.send(slot, "ann", scout.Sent)
	w.send(slot, "bo", scout.Sent)
	delivered := strings.Repeat(`{"event":"delivered","email":"ann@a.example"},`, reportsPerCommit)
	batch := `[{"event":7},` + delivered + `{"event":"unsubscribe","email":"bo@b.example"}]`
	require.Equal(t, http.StatusOK, sendGrid.post(w, batch))
	w.wantBar("ann", "")
	w.wantBar("bo", "opted out: unsubscribe")
	require.Len(t, w.kept(), 1)
	w.request(http.StatusRequestEntityTooLarge, http.MethodPost, publicURL+hooksPath+sendGrid.name,
		batch+strings.Repeat(" ", bounce.MaxBytes), "Authorization", "Bearer "+testToken)
}

func TestAnEventAboutOtherMailMarksNoMailOfOurs(t *testing.T) {
	for _, p := range mockProviders {
		if p.name == "postmark" {
			continue // Its events need not name a mail.
		}
		t.Run(p.name, func(t *testing.T) {
			w := newWorld(t)
			slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann")
			w.claim(slot, "ann")("id-of-our-mail")
			event := fmt.Sprintf(p.bounce, "ann@a.example", "receipt@shop.example", "id-of-a-receipt")
			require.Equal(t, http.StatusOK, p.post(w, event))
			w.wantState(slot, "ann", scout.Sent)
			w.wantBar("ann", "opted out: bounce")
		})
	}
}

func TestDeliveryIsBelievedBeforeTheSenderRecordsIt(t *testing.T) {
	w, p := newWorld(t), mockProviders[1]
	slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann")
	w.claim(slot, "ann")
	event := fmt.Sprintf(p.delivered, "ann@a.example", slot.MessageID(w.candidate("ann").Num, "jobs.example"), "")
	require.Equal(t, http.StatusOK, p.post(w, event))
	_, err := w.db.Ledger.SurveySlot(t.Context(), slot.SlotKey, nil)
	must(t, err)
	w.wantState(slot, "ann", scout.Sent)
}

func TestSNSConfirmationIsShownAndNeverFetched(t *testing.T) {
	w := newWorld(t)
	var fetched atomic.Bool
	amazon := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Store(true) }))
	defer amazon.Close()
	link := amazon.URL + "/?Action=ConfirmSubscription&Token=abc"
	body := fmt.Sprintf(`{"Type":"SubscriptionConfirmation","SubscribeURL":%q,"SigningCertURL":%q}`, link, amazon.URL)
	require.Equal(t, http.StatusOK, mockProviders[0].post(w, body))
	require.Contains(t, w.kept()[0].Why, link)
	require.False(t, fetched.Load())
}
