package console

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/words"
)

const (
	// requestLimit covers an order that waits for Temporal twice.
	requestLimit   = 45 * time.Second
	languageCookie = "scoutmail-language"
	languageLife   = 365 * 24 * time.Hour
)

// visit is one request, with its form parsed.
type visit struct {
	*http.Request
	*language
	w http.ResponseWriter
	// operator is the account that is signed in, or "". Its role is that of the language.
	operator string
	// secret is that of the session, if MySQL has confirmed it.
	secret string
	now    time.Time
	// countCtx ends when the page stops waiting for slow counts, and counting reports that one was left out.
	countCtx context.Context
	counting bool
}

// page is what a handler wants shown. A nil page means that it has answered by itself.
type page struct {
	template string
	status   int
	redirect string
	// overtaken reports that what the order that led here did is no longer so.
	overtaken bool

	Title string
	// Tab is the entry of the menu that the page belongs to.
	Tab string
	// Live has the browser fetch the page again every few seconds.
	Live bool
	Body any
}

type handler func(*visit) (*page, error)

// frame is a page and what surrounds it.
type frame struct {
	*page
	Language        words.Language
	Operator, Query string
	Role            scout.Access
	// Done says what the order that led here did.
	Done          *notice
	OtherLanguage string
	Now           time.Time
	Zone          string
}

func (c *Console) serve(show handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestLimit)
		defer cancel()
		ctx, stopLooking := c.untilOutage(ctx)
		defer stopLooking()
		countCtx, giveUp := context.WithTimeout(ctx, countWait)
		defer giveUp()
		v := &visit{Request: r.WithContext(ctx), w: w, now: time.Now(), countCtx: countCtx}
		v.language = c.languageOf(v)
		var p *page
		err := c.identify(v)
		if err == nil {
			err = v.readForm()
		}
		if err == nil {
			p, err = show(v)
		}
		if err != nil {
			p = c.errorPage(v, err)
		}
		if p != nil {
			c.write(v, p)
		}
	})
}

func (v *visit) readForm() error {
	if err := v.ParseForm(); err != nil {
		return badRequest(reason.UnreadableForm)
	}
	for name := range v.Form {
		if !utf8.ValidString(v.Form.Get(name)) {
			return badRequest(reason.UnreadableForm)
		}
	}
	return nil
}

func (c *Console) languageOf(v *visit) *language {
	if chosen := c.languages[words.Language(v.URL.Query().Get("lang"))]; chosen != nil {
		c.setCookie(v, languageCookie, string(chosen.lang), languageLife)
		return chosen
	}
	if chosen := c.languages[words.Language(v.cookie(languageCookie))]; chosen != nil {
		return chosen
	}
	return c.languages[words.Preferred(v.Header.Get("Accept-Language"))]
}

func (c *Console) write(v *visit, p *page) {
	if p.redirect != "" {
		http.Redirect(v.w, v.Request, p.redirect, http.StatusSeeOther)
		return
	}
	p.Live = p.Live || v.counting
	f := frame{
		page: p, Language: v.lang, Operator: v.operator, Query: v.Form.Get("q"), Now: v.now, Zone: c.zone.String(),
		Role: v.role,
	}
	query := v.URL.Query()
	if !p.overtaken {
		f.Done = v.doneNotice()
	}
	query.Del("done")
	query.Set("lang", v.t("language.other_code"))
	f.OtherLanguage = "?" + query.Encode()

	var html bytes.Buffer
	if err := v.pages[p.template].Execute(&html, f); err != nil {
		c.Log.Error("a template of the console failed", "error", err)
		http.Error(v.w, v.t("error.not_drawn"), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = html.WriteTo(v.w) // It fails only if the browser has gone.
}

func slotPath(key scout.SlotKey) string {
	return "/slots/" + key.Date.String() + "/" + url.PathEscape(key.Name)
}

// present turns sqldb.ErrNotFound into a nil result.
func present[T any](found *T, err error) (*T, error) {
	if errors.Is(err, sqldb.ErrNotFound) {
		return nil, nil
	}
	return found, err
}

func pointerTo[T any](value T, err error) (*T, error) { return &value, err }
