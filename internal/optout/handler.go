package optout

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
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
	Links *Links
	Log   *slog.Logger
	// Platform and Contact are the sender's, as the mail's footer gives them.
	Platform, Contact string
	// WebhookToken is empty where there is no webhook.
	WebhookToken string
}

// Register adds the pages to mux, both under the public URL's path and without it, since a proxy may strip it.
func (s *Site) Register(mux *http.ServeMux) {
	for _, prefix := range slices.Compact([]string{"", s.Links.base.EscapedPath()}) {
		mux.HandleFunc("GET "+prefix+pagePath+"{token}", s.servePage)
		mux.HandleFunc("POST "+prefix+pagePath+"{token}", s.servePage)
		if s.WebhookToken != "" {
			mux.HandleFunc("POST "+prefix+webhookPath, s.serveWebhook)
		}
	}
}

// action is what a POST asks for. It comes in the query, so that a POST to the bare link unsubscribes
// whatever its body and encoding.
type action string

const (
	unsubscribe action = ""
	block       action = "block"
	oneADay     action = "one-a-day"
	everyMail   action = "every-mail"
)

var errBadAction = errors.New("the page offers no such action")

func (s *Site) servePage(w http.ResponseWriter, r *http.Request) {
	t, err := s.Links.open(r.PathValue("token"))
	if err != nil {
		s.render(w, http.StatusNotFound, page{Problem: "bad-link"}, scout.Japanese, scout.English)
		return
	}
	p, err := s.answer(r, t)
	switch {
	case errors.Is(err, errBadAction):
		s.render(w, http.StatusBadRequest, page{Problem: "bad-action"}, t.locale)
	case err != nil:
		s.Log.Error("an opt-out page failed", "method", r.Method, "candidate", t.candidate, "error", err)
		w.Header().Set("Retry-After", retryAfter)
		s.render(w, http.StatusServiceUnavailable, page{Problem: "unavailable"}, t.locale)
	default:
		s.render(w, http.StatusOK, p, t.locale)
	}
}

func (s *Site) answer(r *http.Request, t ticket) (page, error) {
	// A mail provider that hangs up without waiting has still asked.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), workLimit)
	defer cancel()
	who, err := subjectOf(ctx, s.Store, t)
	if err != nil {
		return page{}, err
	}
	posted, asked := r.Method == http.MethodPost, action(r.URL.Query().Get("do"))
	if posted && asked == unsubscribe {
		return page{Stopped: true}, s.Store.Unsubscribe(ctx, who, store.FromPage)
	}
	var employers []store.Employer
	// Where the candidate's number no longer holds, neither do the jobs'.
	if who.CandidateID != "" {
		if employers, err = s.Store.EmployersOf(ctx, t.jobs); err != nil {
			return page{}, err
		}
	}
	if posted {
		if err := s.change(ctx, who, asked, r.URL.Query().Get("company"), employers); err != nil {
			return page{}, err
		}
	}
	box, err := s.Store.MailboxOf(ctx, who)
	if err != nil {
		return page{}, err
	}
	p := describe(box, employers)
	if posted {
		p.Done = asked
	}
	return p, nil
}

func (s *Site) change(ctx context.Context, who scout.Subject, asked action, company string, employers []store.Employer) error {
	switch {
	case asked == oneADay, asked == everyMail:
		return s.Store.SetOneADay(ctx, who, asked == oneADay)
	case asked == block && slices.ContainsFunc(employers, func(e store.Employer) bool { return e.ID == company }):
		return s.Store.Block(ctx, who, company, store.FromPage)
	}
	return errBadAction
}

// subjectOf returns whom a ticket is about: its address, and its candidate if the number still stands for them.
func subjectOf(ctx context.Context, db *store.Store, t ticket) (scout.Subject, error) {
	who := scout.Subject{Address: t.address}
	switch id, err := db.CandidateID(ctx, t.candidate); {
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return who, err
	case digestID(id) == t.idDigest:
		who.CandidateID = id
	}
	return who, nil
}
