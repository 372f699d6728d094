package optout

import (
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/imports"
)

const unsubscribed = "opted out: unsubscribe"

func TestGetChangesNothingAndShowsNobody(t *testing.T) {
	w := newWorld(t)
	before := w.revision()
	for _, query := range []string{"", "?do=one-a-day", "?do=block&company=co2", "?List-Unsubscribe=One-Click"} {
		page, header := w.request(http.StatusOK, http.MethodGet, w.link("ann")+query, "")
		wantText(t, page, `<html lang="en">`, "Unsubscribe", "&lt;b&gt;Acme", "Employer not named")
		if regexp.MustCompile(`(?i)a\.example|Sample Ann|https?:|<script`).MatchString(page) {
			t.Fatal(page)
		}
		wantText(t, header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
		wantText(t, header.Get("Referrer-Policy"), "no-referrer")
	}
	wantText(t, w.get(strings.Replace(w.link("bo"), "/scout/", "/", 1)), `<html lang="ja">`, "配信を停止する")
	if w.revision() != before {
		t.Fatal("a GET changed something")
	}
}

func TestOneClickInEveryEncoding(t *testing.T) {
	w := newWorld(t)
	for contentType, body := range map[string]string{
		"application/x-www-form-urlencoded": "List-Unsubscribe=One-Click",
		"multipart/form-data; boundary=b": "--b\r\nContent-Disposition: form-data; name=\"List-Unsubscribe\"\r\n\r\n" +
			"One-Click\r\n--b--\r\n",
		"": "",
	} {
		w.ann.ConsentedAt = time.Now()
		w.put(w.ann)
		w.wantBar("ann", "")
		page, header := w.request(http.StatusOK, http.MethodPost, w.link("ann"), body, "Content-Type", contentType)
		wantText(t, page, "You are unsubscribed")
		if header.Get("Location")+header.Get("Set-Cookie") != "" {
			t.Fatal(header)
		}
		w.wantBar("ann", unsubscribed)
	}
	w.wantBar("bo", "")
}

func TestOnlyLaterConsentLiftsAnUnsubscribe(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	w.post(link)
	w.put(w.ann)
	wantText(t, w.get(link), "You are unsubscribed")

	// Consent between two requests arrives after both.
	w.ann.ConsentedAt = time.Now()
	w.post(link)
	w.put(w.ann)
	w.wantBar("ann", unsubscribed)
	if rows := len(w.mailbox("ann").OptOuts); rows != 1 {
		t.Fatalf("repeats left %d rows", rows)
	}

	// The platform's clock is ahead.
	w.ann.ConsentedAt = time.Now().Add(time.Minute)
	w.put(w.ann)
	w.wantBar("ann", "")
	wantText(t, w.get(link), "Stop all scout mail")
	w.post(link)
	w.post(link)
	w.wantBar("ann", unsubscribed)
}

func TestALinkOutlivesAChangeOfAddress(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	w.ann.Email, w.bo.Email = "new@a.example", w.ann.Email
	w.put(w.ann, w.bo)
	w.post(link)
	w.wantBar("ann", unsubscribed)
	w.wantBar("bo", unsubscribed)
}

func TestALinkFromAnotherDatabaseGoesByItsAddress(t *testing.T) {
	w := newWorld(t)
	stale := *w.candidate("ann")
	stale.Num = w.candidate("bo").Num
	link := w.Links.OptOutURL(&stale, []*scout.JobVersion{{Num: 2}})
	w.request(http.StatusBadRequest, http.MethodPost, link+"?do=block&company=co2", "")
	w.post(link)
	w.wantBar("ann", unsubscribed)
	w.wantBar("bo", "")
}

func TestBlockingAnEmployerOfTheMail(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	form := html.UnescapeString(regexp.MustCompile(`\?do=block[^"]*`).FindString(w.get(link)))
	w.tap(link, form)
	wantText(t, w.tap(link, form), "The employer is blocked", "&lt;b&gt;Acme")
	for _, form := range []string{"?do=block", "?do=block&job=3", "?do=block&job=-1", "?do=unblock&job=x"} {
		w.request(http.StatusBadRequest, http.MethodPost, link+form, "")
	}
	w.request(http.StatusBadRequest, http.MethodPost, link+"?do=block&company=another", "")
	w.request(http.StatusBadRequest, http.MethodPost, link+"?do=dance", "")
	w.ann.ConsentedAt = time.Now()
	w.put(w.ann)
	if blocked := w.mailbox("ann").BlockedCompanies; !slices.Equal(blocked, []string{"a&b =1"}) {
		t.Fatal(blocked)
	}
	w.wantBar("ann", "")
}

func TestOneMailADayBindsClaims(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	must(t, w.db.Records.PutJobs(t.Context(), []scout.Job{
		{ID: "j3", CompanyID: "co3", Title: "Nurse"}, {ID: "j4", CompanyID: "co4", Title: "Clerk"},
	}))
	slot := func(date scout.Date, name string, job scout.JobNum) *scout.Slot {
		return w.plan(scout.SlotKey{Date: date, Name: name}, job, "ann", "bo")
	}
	// All are planned before the choice is made.
	first, second, third := slot(1, "a", 1), slot(1, "b", 2), slot(1, "c", 3)
	wantText(t, w.tap(link, "?do=one-a-day"), "?do=every-mail")
	w.tap(link, "?do=one-a-day")
	if !w.send(first, "ann", scout.Failed) || !w.send(second, "ann", scout.Unknown) {
		t.Fatal("a mail that failed counts as the day's")
	}
	if w.send(third, "ann", scout.Sent) {
		t.Fatal("a second mail went out on one day")
	}
	if !w.send(first, "bo", scout.Sent) || !w.send(second, "bo", scout.Sent) {
		t.Fatal("someone else is limited")
	}
	w.ann.Email = "new@a.example"
	w.put(w.ann)
	if w.send(slot(1, "d", 3), "ann", scout.Sent) {
		t.Fatal("a second mail went to the new address")
	}
	if !w.send(slot(2, "a", 3), "ann", scout.Sent) {
		t.Fatal("the next day has no mail")
	}
	wantText(t, w.tap(w.link("ann"), "?do=every-mail"), "?do=one-a-day")
	if !w.send(slot(2, "b", 4), "ann", scout.Sent) {
		t.Fatal("going back does not hold")
	}
	if w.tap(link, "?do=one-a-day"); w.mailbox("ann").Frequency() != scout.Daily {
		t.Fatal("choosing again does not hold")
	}
}

func TestPagesThatCannotHelp(t *testing.T) {
	w := newWorld(t)
	link := w.link("ann")
	page, _ := w.request(http.StatusNotFound, http.MethodPost, link[:len(link)-4], "")
	wantText(t, page, "このリンクは無効です", "This link does not work")
	page, _ = w.request(http.StatusNotFound, http.MethodGet, link+"/more", "")
	wantText(t, page, "ページが見つかりません", "Page not found")
	w.wantBar("ann", "")
	must(t, w.db.Close())
	page, _ = w.request(http.StatusServiceUnavailable, http.MethodPost, link, "")
	wantText(t, page, "did not go through")
}

func TestAnOptOutImportedAgainStaysLifted(t *testing.T) {
	w := newWorld(t)
	ann := scout.Subject{Address: "ann@a.example"}
	past := []scout.OptOut{{Subject: ann, Reason: scout.Bounce, At: time.Unix(1e9, 0)}}
	var mode imports.Mode
	_, err := w.db.Consent.ImportOptOuts(t.Context(), mode, past)
	must(t, err)
	w.wantBar("ann", "opted out: bounce")
	must(t, w.db.Consent.SupportUnsuppress(t.Context(), audit.Staff{Actor: "test"}, scout.Subject{CandidateID: "ann"}))
	_, err = w.db.Consent.ImportOptOuts(t.Context(), mode, past)
	must(t, err)
	w.wantBar("ann", "")
}
