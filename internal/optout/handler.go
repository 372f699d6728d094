package optout

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

const (
	// workLimit is how long a request may wait for MySQL.
	workLimit = 20 * time.Second
	// retryAfter is the seconds after which a request that failed may be repeated.
	retryAfter = "60"
)

// Site is the public listener's pages.
type Site struct {
	Store *store.Store
	// Reserved, if set, has connections that only unsubscribes use. Other requests may hold all of Store's while
	// they wait for a lock.
	Reserved *store.Store
	Links    *Links
	Log      *slog.Logger
	// Platform and Contact are the sender's, as the mail's footer gives them.
	Platform, Contact string
	// Zone gives the day on which a pause ends.
	Zone *time.Location
	// WebhookToken is empty where there is no webhook.
	WebhookToken string
}

// Register adds the pages to mux, both under the public URL's path and without it, since a proxy may strip it.
// It also answers every address that nothing else on mux does.
func (s *Site) Register(mux *http.ServeMux) {
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		s.render(w, http.StatusNotFound, page{Problem: "not-found"}, scout.Japanese, scout.English)
	})
	for _, prefix := range s.Links.Prefixes() {
		mux.HandleFunc("GET "+prefix+pagePath+"{token}", s.servePage)
		mux.HandleFunc("POST "+prefix+pagePath+"{token}", s.servePage)
		if s.WebhookToken != "" {
			s.registerWebhooks(mux, prefix)
		}
	}
}

// BadLink answers a link from a mail that cannot be read. The reader's language is in the link, so it shows both.
func (s *Site) BadLink(w http.ResponseWriter, _ *http.Request) {
	s.render(w, http.StatusNotFound, page{Problem: "bad-link"}, scout.Japanese, scout.English)
}

var errBadAction = errors.New("the page offers no such action")

func (s *Site) servePage(w http.ResponseWriter, r *http.Request) {
	t, err := s.Links.open(r.PathValue("token"))
	if err != nil {
		s.BadLink(w, r)
		return
	}
	switch err := s.answer(w, r, t); {
	case errors.Is(err, errBadAction):
		s.render(w, http.StatusBadRequest, page{Problem: "bad-action"}, t.locale)
	case err != nil:
		s.Log.Error("an opt-out page failed", "method", r.Method, "candidate", t.candidate, "error", err)
		w.Header().Set("Retry-After", retryAfter)
		s.render(w, http.StatusServiceUnavailable, page{Problem: "unavailable"}, t.locale)
	}
}

func (s *Site) forUnsubscribes() *store.Store { return cmp.Or(s.Reserved, s.Store) }

// answer writes the reply, unless it returns an error.
func (s *Site) answer(w http.ResponseWriter, r *http.Request, t ticket) error {
	// A mail provider that hangs up without waiting has still asked.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), workLimit)
	defer cancel()
	db, query := s.Store, r.URL.Query()
	if do := query.Get("do"); r.Method == http.MethodPost && (do == "" || action(do) == unsubscribe) {
		db = s.forUnsubscribes()
	}
	who, err := subjectOf(ctx, db, t)
	if err != nil {
		return err
	}
	switch {
	case r.Method != http.MethodPost:
		p, err := s.describe(ctx, t, who)
		if err != nil {
			return err
		}
		s.render(w, http.StatusOK, p.after(parseRequest(query, "done")), t.locale)
	case query.Get("do") == "":
		// RFC 8058 forbids a redirect. The action is in the query so that no body or encoding can hinder this.
		if err := db.Consent.Unsubscribe(ctx, who, consent.FromPage); err != nil {
			return err
		}
		s.render(w, http.StatusOK, page{Done: unsubscribe, Mail: &setting{On: true}}, t.locale)
	default:
		done, err := s.change(ctx, t, who, query)
		if err != nil {
			return err
		}
		// A bare query keeps whatever path the proxy shows. http.Redirect would put this server's path before it.
		w.Header().Set("Location", done.query("done"))
		w.WriteHeader(http.StatusSeeOther)
	}
	return nil
}

// change carries out what a form asks for, and returns the request whose result is to be shown.
func (s *Site) change(ctx context.Context, t ticket, who scout.Subject, query url.Values) (request, error) {
	asked := parseRequest(query, "do")
	switch asked.action {
	case unsubscribe:
		return asked, s.forUnsubscribes().Consent.Unsubscribe(ctx, who, consent.FromPage)
	case resubscribe:
		return asked, s.Store.Consent.UndoUnsubscribe(ctx, who)
	case oneADay, oneAWeek, everyMail:
		return asked, s.Store.Consent.SetFrequency(ctx, who, frequencies[asked.action])
	case pause:
		until, valid := scout.PauseEnd(s.today(), asked.days)
		if !valid {
			return asked, errBadAction
		}
		return asked, s.Store.Consent.SetPause(ctx, who, until)
	case resume:
		return asked, s.Store.Consent.SetPause(ctx, who, 0)
	case block, unblock:
		return s.changeBlock(ctx, t, who, asked, query.Get("company"))
	}
	return asked, errBadAction
}

// changeBlock blocks or unblocks an employer of the mail, given by its id or else by the request's job.
func (s *Site) changeBlock(
	ctx context.Context, t ticket, who scout.Subject, asked request, company string,
) (request, error) {
	jobs, err := s.mailedJobs(ctx, t, who)
	if err != nil {
		return asked, err
	}
	if company != "" {
		asked.job = 1 + slices.IndexFunc(jobs, func(job records.MailedJob) bool { return job.CompanyID == company })
	}
	switch {
	case asked.job >= 1 && asked.job <= len(jobs) && jobs[asked.job-1].CompanyID != "":
		company = jobs[asked.job-1].CompanyID
	case company != "" && t.revisions == nil && len(jobs) > 0:
		// The pages that went with links of the first format offered each job's latest employer.
		latest, err := s.Store.Records.LatestJobs(ctx, t.jobs, false)
		if err != nil {
			return asked, err
		}
		employs := func(num scout.JobNum) bool { return latest[num] != nil && latest[num].CompanyID == company }
		if !slices.ContainsFunc(t.jobs, employs) {
			return asked, errBadAction
		}
	default:
		return asked, errBadAction
	}
	if asked.action == unblock {
		return asked, s.Store.Consent.UndoBlock(ctx, who, company)
	}
	return asked, s.Store.Consent.Block(ctx, who, company, consent.FromPage)
}

// mailedJobs returns the jobs of a ticket as its mail showed them.
func (s *Site) mailedJobs(ctx context.Context, t ticket, who scout.Subject) ([]records.MailedJob, error) {
	// Where the candidate's number no longer holds, neither do the jobs'.
	if who.CandidateID == "" || len(t.jobs) == 0 {
		return nil, nil
	}
	if t.revisions != nil {
		return s.Store.Records.MailedJobs(ctx, t.jobs, t.revisions)
	}
	revision, err := s.Store.Ledger.MailedRevision(ctx, t.candidate, t.address, t.jobs)
	if err != nil {
		return nil, err
	}
	return s.Store.Records.MailedJobs(ctx, t.jobs, slices.Repeat([]int64{revision}, len(t.jobs)))
}

// subjectOf returns whom a ticket is about: its address, and its candidate if the number still stands for them.
func subjectOf(ctx context.Context, db *store.Store, t ticket) (scout.Subject, error) {
	who := scout.Subject{Address: t.address}
	switch id, err := db.Records.CandidateID(ctx, t.candidate); {
	case errors.Is(err, sqldb.ErrNotFound):
	case err != nil:
		return who, err
	case digestID(id) == t.idDigest:
		who.CandidateID = id
	}
	return who, nil
}
