package console

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"scoutmail/internal/words"
)

const (
	pagePolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; " +
		"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// maxRequestBytes bounds a form, and a URL's query.
	maxRequestBytes = 16 << 10
)

// guard sets the headers of every answer, and turns away what no operator's browser would send.
func (c *Console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		l := c.languages[words.Preferred(r.Header.Get("Accept-Language"))]
		// Any other name may be a stranger's that was made to resolve to this server.
		if host := hostOf(r); host != "localhost" && net.ParseIP(host) == nil && !c.isOwnHost(r) {
			http.Error(w, l.t("error.wrong_host"), http.StatusMisdirectedRequest)
			return
		}
		if len(r.URL.RawQuery) > maxRequestBytes {
			http.Error(w, l.t("error.long_url"), http.StatusRequestURITooLong)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		next.ServeHTTP(w, r)
	})
}

func hostOf(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

func (c *Console) isOwnHost(r *http.Request) bool {
	return strings.EqualFold(hostOf(r), c.URL.Hostname())
}

func (c *Console) setCookie(v *visit, name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.URL.Scheme == "https" && c.isOwnHost(v.Request),
	})
}
