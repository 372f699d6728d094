package optout

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"scoutmail/internal/bounce"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

const (
	hook    = publicURL + webhookPath
	rawType = "message/rfc822"
)

func report(partType, fields, original string) string {
	return fmt.Sprintf("From: daemon@relay.example\nContent-Type: multipart/report; boundary=b\n\n"+
		"--b\nContent-Type: %s\n\n%s\n\n"+
		"--b\nContent-Type: text/rfc822-headers\n\nSubject: Jobs\n%s\n\n--b--\n", partType, fields, original)
}

func dsn(address, status, original string) string {
	fields := "Reporting-MTA: dns; relay.example\n\n" +
		"Final-Recipient: rfc822; " + address + "\nAction: failed\nStatus: " + status
	return report("message/delivery-status", fields, original)
}

func arf(original string) string {
	return report("message/feedback-report", "Feedback-Type: abuse", original)
}

func (w *world) report(status int, contentType, body string) string {
	w.t.Helper()
	reply, _ := w.request(status, http.MethodPost, hook, body,
		"Content-Type", contentType, "Authorization", "Bearer "+testToken)
	return reply
}

func TestReportsSuppressOnlyWhomWeMailed(t *testing.T) {
	w := newWorld(t)
	// Bo's mail is planned, and never sent.
	slot := w.plan(scout.SlotKey{Date: 1, Name: "morning"}, 1, "ann", "bo")
	w.send(slot, "ann", scout.Sent)
	ann, bo := w.candidate("ann").Num, w.candidate("bo").Num
	id := slot.MessageID(ann, "jobs.example")
	guessed := strings.Replace(slot.MessageID(bo, "jobs.example"), fmt.Sprint("-", bo), fmt.Sprint("-", ann), 1)
	idHeader := "Message-ID: <" + id + ">"
	const bounced, complained = "opted out: bounce", "opted out: complaint"
	const jsonType = "application/json"
	for name, c := range map[string]struct{ contentType, body, want string }{
		"a bounce that anyone could write":    {rawType, dsn("ann@a.example", "5.1.1", ""), ""},
		"a complaint that anyone could write": {rawType, arf("To: ann@a.example\nMessage-ID: <x@relay.example>"), ""},
		"JSON about no mail":                  {jsonType, `{"type":"hard_bounce","email":"bo@b.example"}`, ""},
		"a bounce that blames bo":             {rawType, dsn("bo@b.example", "5.1.1", idHeader), bounced},
		"a complaint by Message-ID":           {rawType, arf(idHeader), complained},
		"a complaint by link": {
			rawType, arf("Message-ID: <x@relay.example>\nList-Unsubscribe: <" + w.link("ann") + ">"), complained,
		},
		"JSON by address": {jsonType, `{"type":"hard_bounce","email":"ANN@a.example"}`, bounced},
		"JSON by Message-ID": {
			"application/json; charset=utf-8", `{"type":"complaint","message_id":"<` + id + `>"}`, complained,
		},
		"a full mailbox":        {rawType, dsn("ann@a.example", "5.2.2", idHeader), ""},
		"a soft bounce in JSON": {jsonType, `{"type":"soft_bounce","email":"ann@a.example"}`, ""},
		"an auto-reply": {
			rawType, "From: ann@a.example\nAuto-Submitted: auto-replied\nIn-Reply-To: <" + id + ">\n\n" +
				"550 5.1.1 I am away\n", "",
		},
		"a bounce of no mail":         {rawType, dsn("bo@b.example", "5.1.1", "Message-ID: <x@relay.example>"), ""},
		"another mail's Message-ID":   {rawType, arf("Message-ID: <" + guessed + ">"), ""},
		"a link that is none of ours": {rawType, arf("List-Unsubscribe: <https://jobs.example/u/AAAA>"), ""},
	} {
		t.Log(name)
		for range 2 {
			wantText(t, w.report(http.StatusOK, c.contentType, c.body), fmt.Sprintf(`"suppressed":%t`, c.want != ""))
		}
		w.wantBar("ann", c.want)
		w.wantBar("bo", "")
		if c.want != "" {
			if rows := len(w.mailbox("ann").OptOuts); rows != 1 {
				t.Fatalf("a repeat left %d rows", rows)
			}
			subject := scout.Subject{Address: "ann@a.example"}
			must(t, w.db.Consent.SupportUnsuppress(t.Context(), audit.Staff{Actor: "test"}, subject))
		}
	}
}

func TestANewAddressEndsABounceButNoComplaint(t *testing.T) {
	w := newWorld(t)
	w.report(http.StatusOK, rawType, dsn("ann@a.example", "5.1.1", "List-Unsubscribe: <"+w.link("ann")+">"))
	w.report(http.StatusOK, rawType, arf("List-Unsubscribe: <"+w.link("bo")+">"))
	w.wantBar("ann", "opted out: bounce")
	w.ann.Email, w.bo.Email = "new@a.example", "new@b.example"
	w.put(w.ann, w.bo)
	w.wantBar("ann", "")
	w.wantBar("bo", "opted out: complaint")
	if former, err := w.db.Consent.Mailbox(t.Context(), "ann@a.example"); err != nil || len(former.OptOuts) != 1 {
		t.Fatalf("the former address has %+v, %v", former, err)
	}
}

func TestWebhookRefusals(t *testing.T) {
	w := newWorld(t)
	complaint := arf("List-Unsubscribe: <" + w.link("ann") + ">")
	for _, authorization := range []string{"", "Bearer", "Bearer " + testToken[1:], testToken} {
		w.request(http.StatusUnauthorized, http.MethodPost, hook, complaint,
			"Content-Type", rawType, "Authorization", authorization)
	}
	w.report(http.StatusRequestEntityTooLarge, rawType, complaint+strings.Repeat("x", bounce.MaxBytes))
	w.report(http.StatusRequestEntityTooLarge, "application/json", strings.Repeat(" ", maxEventBytes+1))
	wantText(t, w.report(http.StatusBadRequest, "text/plain", complaint), "Content-Type")
	for body, cause := range map[string]string{
		`[]`: "one JSON object", `{"type":"bounce"}`: "hard_bounce",
		`{"type":"complaint"}`: "message_id", `{"type":"complaint","email":"ann"}`: "no @",
	} {
		wantText(t, w.report(http.StatusBadRequest, "application/json", body), cause)
	}
	w.WebhookToken = ""
	w.request(http.StatusNotFound, http.MethodPost, hook, complaint, "Content-Type", rawType)
	w.wantBar("ann", "")

	w.WebhookToken = testToken
	w.request(http.StatusOK, http.MethodPost, hook, complaint, "Content-Type", rawType,
		"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("relay:"+testToken)))
	w.wantBar("ann", "opted out: complaint")
}
