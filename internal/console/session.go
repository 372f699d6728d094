package console

import (
	"crypto/rand"
	"errors"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sessions"
	"scoutmail/internal/store/sqldb"
)

// sessionCookie is what a browser holds of its session. Only MySQL says whether the session is still good.
type sessionCookie struct {
	Secret string
	// Who lets any server explain an outage to staff while MySQL cannot be asked. It opens no page.
	Who scout.Account
	// Link is the token of the link that gave the cookie, if one did.
	Link string `json:",omitempty"`
}

// identify finds out who is signed in. If MySQL fails, the visit still has the account that the cookie names.
func (c *Console) identify(v *visit) error {
	cookie := c.Keys.session.read(v.cookie(c.Keys.cookieName()), v.now)
	if cookie == nil {
		return nil
	}
	switch session, err := c.findSession(v, cookie); {
	case errors.Is(err, sqldb.ErrNotFound):
		return nil
	case err != nil:
		v.become(cookie.Who)
		return err
	default:
		v.become(session.Account)
		v.secret = cookie.Secret
		return nil
	}
}

// become treats a role that is not known as not being signed in.
func (v *visit) become(who scout.Account) {
	if forRole := v.byRole[who.Role]; forRole != nil {
		v.operator, v.language = who.Name, forRole
	}
}

// findSession also begins the session of a link. A link is used up only here, when its cookie first comes back, so a
// program that just fetches the link does not spoil it.
func (c *Console) findSession(v *visit, cookie *sessionCookie) (sessions.Session, error) {
	ctx := v.Context()
	session, err := c.Store.Sessions.Find(ctx, cookie.Secret)
	link := c.Keys.link.read(cookie.Link, v.now)
	if link == nil || !errors.Is(err, sqldb.ErrNotFound) {
		return session, err
	}
	if err := c.Store.Sessions.Begin(ctx, cookie.Secret, link.Who, sessions.ByLink, link.ID); err != nil {
		return session, err
	}
	return c.Store.Sessions.Find(ctx, cookie.Secret)
}

// signIn begins a session, and leads to the page that was asked for.
func (c *Console) signIn(v *visit, who scout.Account, method sessions.Method, next string) (*page, error) {
	cookie := sessionCookie{Secret: rand.Text(), Who: who}
	if err := c.Store.Sessions.Begin(v.Context(), cookie.Secret, who, method, ""); err != nil {
		return nil, err
	}
	return c.giveCookie(v, cookie, next)
}

// giveCookie ends the session that the browser had, since it could no longer sign out of it.
func (c *Console) giveCookie(v *visit, cookie sessionCookie, next string) (*page, error) {
	if err := c.endSession(v); err != nil {
		return nil, err
	}
	c.setCookie(v, c.Keys.cookieName(), c.Keys.session.issue(cookie, v.now.Add(sessions.Life)), sessions.Life)
	if v.cookie(c.nextCookie()) != "" {
		c.deleteCookie(v, c.nextCookie())
	}
	return &page{redirect: next}, nil
}

func (c *Console) endSession(v *visit) error {
	if v.secret == "" {
		return nil
	}
	return c.Store.Sessions.End(v.Context(), v.secret)
}

func (c *Console) logout(v *visit) (*page, error) {
	if err := c.endSession(v); err != nil {
		return nil, err
	}
	c.deleteCookie(v, c.Keys.cookieName())
	return &page{redirect: "/login"}, nil
}

// cookie returns a cookie's value, or "".
func (v *visit) cookie(name string) string {
	cookie, err := v.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (c *Console) deleteCookie(v *visit, name string) { c.setCookie(v, name, "", -time.Second) }
