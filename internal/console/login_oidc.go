package console

import (
	"errors"
	"net/http"
	"time"

	"scoutmail/internal/sso"
	"scoutmail/internal/store/sessions"
	"scoutmail/internal/store/sqldb"
)

const (
	oidcPath = "/login/oidc"
	// oidcCallbackPath is registered at the provider, so it cannot change.
	oidcCallbackPath = "/login/oidc/callback"
	// attemptLife is how long someone may take at the provider.
	attemptLife = 15 * time.Minute
)

// oidcAttempt is kept in a cookie, so that any server can finish what another began.
type oidcAttempt struct {
	sso.Attempt
	Next string
}

func (c *Console) attemptCookie() string { return c.Keys.cookieName() + "-oidc" }

func (c *Console) beginOIDC(v *visit) (*page, error) {
	if c.OIDC == nil {
		return nil, sqldb.ErrNotFound
	}
	provider, attempt, err := c.OIDC.Begin(v.Context(), c.URL.String()+oidcCallbackPath)
	if err != nil {
		return c.oidcFailure(v, err), nil
	}
	token := c.Keys.attempt.issue(oidcAttempt{attempt, c.next(v)}, v.now.Add(attemptLife))
	c.setCookie(v, c.attemptCookie(), token, attemptLife)
	return &page{redirect: provider}, nil
}

func (c *Console) finishOIDC(v *visit) (*page, error) {
	if c.OIDC == nil {
		return nil, sqldb.ErrNotFound
	}
	attempt := c.Keys.attempt.read(v.cookie(c.attemptCookie()), v.now)
	if attempt == nil {
		return c.oidcFailure(v, sso.ErrOtherAttempt), nil
	}
	who, err := c.OIDC.Finish(v.Context(), attempt.Attempt, v.Form)
	if err != nil {
		return c.oidcFailure(v, err), nil
	}
	if who.Role == "" {
		return c.loginPage(v, http.StatusForbidden, v.t("staff.no_role", "Account", who.Name)), nil
	}
	c.deleteCookie(v, c.attemptCookie())
	return c.signIn(v, who, sessions.ByOIDC, attempt.Next)
}

// oidcFailure leaves the cause to the log, since the visitor is still a stranger.
func (c *Console) oidcFailure(v *visit, err error) *page {
	if errors.Is(err, sso.ErrOtherAttempt) {
		return c.loginPage(v, http.StatusBadRequest, v.t("staff.oidc_stale"))
	}
	c.Log.Warn("signing in by OpenID Connect failed", "error", err)
	if errors.Is(err, sso.ErrDenied) {
		return c.loginPage(v, http.StatusUnauthorized, v.t("staff.oidc_denied"))
	}
	return c.loginPage(v, http.StatusBadGateway, v.t("staff.oidc_failed"))
}
