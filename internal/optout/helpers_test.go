package optout

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/delivery"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const (
	testSecret = "a-secret-that-is-only-for-tests"
	testToken  = "a-token-that-is-only-for-tests"
	publicURL  = "https://jobs.example/scout"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world has two jobs, and the candidates ann (in English) and bo.
type world struct {
	t   *testing.T
	db  *store.Store
	dsn string
	*Site
	ann, bo scout.Candidate
}

func newWorld(t *testing.T) *world {
	dsn := storetest.DSN(t)
	db, err := store.Open(dsn)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	links, err := NewLinks(publicURL, testSecret)
	must(t, err)
	consented := time.Unix(1e9, 0)
	w := &world{
		t: t, db: db, dsn: dsn,
		Site: &Site{
			Store: db, Links: links, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
			Platform: "Sample Jobs", WebhookToken: testToken, Zone: time.UTC,
		},
		ann: scout.Candidate{
			ID: "ann", Email: "Ann@a.example", Name: "Sample Ann", Locale: scout.English, ConsentedAt: consented,
		},
		bo: scout.Candidate{ID: "bo", Email: "bo@b.example", ConsentedAt: consented},
	}
	must(t, db.Records.PutJobs(t.Context(), []scout.Job{
		{ID: "j1", CompanyID: "a&b =1", CompanyName: "<b>Acme</b>", Title: "Engineer"},
		{ID: "j2", CompanyID: "co2", Title: "Analyst"},
	}))
	w.put(w.ann, w.bo)
	return w
}

func (w *world) put(candidates ...scout.Candidate) {
	w.t.Helper()
	must(w.t, w.db.Records.PutCandidates(w.t.Context(), candidates))
}

func (w *world) revision() int64 {
	w.t.Helper()
	revision, err := w.db.Revision(w.t.Context())
	must(w.t, err)
	return revision
}

func (w *world) candidate(id string) *scout.CandidateVersion {
	w.t.Helper()
	c, err := w.db.Records.Candidate(w.t.Context(), w.revision(), id)
	must(w.t, err)
	return c
}

func (w *world) link(id string) string {
	w.t.Helper()
	jobs, err := w.db.Records.JobsAt(w.t.Context(), w.revision(), []scout.JobNum{1, 2})
	must(w.t, err)
	return w.Links.OptOutURL(w.candidate(id), jobs)
}

func (w *world) putJobs(jobs ...scout.Job) {
	w.t.Helper()
	must(w.t, w.db.Records.PutJobs(w.t.Context(), jobs))
}

// importOptOut imports an unsubscribe of ann's.
func (w *world) importOptOut(at time.Time) {
	w.t.Helper()
	var mode imports.Mode
	optOut := scout.OptOut{Subject: scout.Subject{CandidateID: "ann"}, Reason: scout.Unsubscribe, At: at}
	_, err := w.db.Consent.ImportOptOuts(w.t.Context(), mode, []scout.OptOut{optOut})
	must(w.t, err)
}

// importBlock imports an exclusion of the company co2 for ann.
func (w *world) importBlock() {
	w.t.Helper()
	var mode imports.Mode
	exclusion := scout.Exclusion{Subject: scout.Subject{CandidateID: "ann"}, CompanyID: "co2"}
	_, err := w.db.Consent.ImportExclusions(w.t.Context(), mode, []scout.Exclusion{exclusion})
	must(w.t, err)
}

func (w *world) wantBlocks(id string, want ...string) {
	w.t.Helper()
	if got := slices.Compact(slices.Sorted(slices.Values(w.mailbox(id).BlockedCompanies))); !slices.Equal(got, want) {
		w.t.Fatalf("%s blocks %q, want %q", id, got, want)
	}
}

func (w *world) mailbox(id string) *scout.Mailbox {
	w.t.Helper()
	box, err := w.db.Consent.MailboxOf(w.t.Context(), scout.Subject{CandidateID: id})
	must(w.t, err)
	return box
}

// wantBar checks why a candidate gets no mail; "" is that they do.
func (w *world) wantBar(id, want string) {
	w.t.Helper()
	if got := policy.Consent(w.mailbox(id), w.candidate(id).Num).String(); got != want {
		w.t.Fatalf("%s is barred by %q, want %q", id, got, want)
	}
}

// request goes to a new mux each time, as it might to another server. header holds names and values in turn.
func (w *world) request(status int, method, url, body string, header ...string) (string, http.Header) {
	w.t.Helper()
	r := httptest.NewRequest(method, url, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	mux, reply := http.NewServeMux(), httptest.NewRecorder()
	w.Register(mux)
	mux.ServeHTTP(reply, r)
	text, _ := io.ReadAll(reply.Body)
	if reply.Code != status {
		w.t.Fatalf("%s gave %d, want %d:\n%s", method, reply.Code, status, text)
	}
	return string(text), reply.Header()
}

func (w *world) get(url string) string {
	w.t.Helper()
	page, _ := w.request(http.StatusOK, http.MethodGet, url, "")
	return page
}

func (w *world) post(url string) string {
	w.t.Helper()
	page, _ := w.request(http.StatusOK, http.MethodPost, url, "")
	return page
}

// tap posts a form of the page, and returns the page to which that leads.
func (w *world) tap(link, form string) string {
	w.t.Helper()
	_, header := w.request(http.StatusSeeOther, http.MethodPost, link+form, "")
	return w.get(link + header.Get("Location"))
}

// plan writes a slot that offers one job to each of the candidates.
func (w *world) plan(key scout.SlotKey, job scout.JobNum, ids ...string) *scout.Slot {
	w.t.Helper()
	_, err := w.db.Ledger.OpenSlot(w.t.Context(), key, time.Now().Add(time.Hour))
	must(w.t, err)
	plan := &ledger.Plan{Run: &scout.Run{ID: 1}, Revision: w.revision(), JobsPerMail: 1}
	for _, id := range ids {
		c := w.candidate(id)
		plan.Mails = append(plan.Mails, &scout.PlannedMail{
			Candidate: c.Num, Address: scout.Address(c.Email), Jobs: []scout.ScoredJob{{Job: job}},
		})
	}
	must(w.t, w.db.Ledger.SavePlan(w.t.Context(), key, plan))
	slot, err := w.db.Ledger.Slot(w.t.Context(), key)
	must(w.t, err)
	return slot
}

// send claims a candidate's mail and ends it in a state. It reports whether the claim was granted.
func (w *world) send(slot *scout.Slot, id string, state scout.DeliveryState) bool {
	w.t.Helper()
	claimer, num := delivery.NewClaimer(w.db, slot.SlotKey, "test", 0), w.candidate(id).Num
	claimed, err := claimer.Exchange(w.t.Context(), slot.Date, nil, []scout.CandidateNum{num})
	must(w.t, err)
	_, err = claimer.Exchange(w.t.Context(), slot.Date, []delivery.Settlement{{Candidate: num, State: state}}, nil)
	must(w.t, err)
	return claimed.Claims[num] != nil
}

func wantText(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(page, part) {
			t.Fatalf("no %q in:\n%s", part, page)
		}
	}
}

func wantNoText(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(page, part) {
			t.Fatalf("%q is in:\n%s", part, page)
		}
	}
}
