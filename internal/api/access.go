package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/time/rate"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/tokens"
	"scoutmail/internal/words"
)

// burstSeconds is how many seconds' worth of requests a token may make at once.
const burstSeconds = 10

// caller is who made a request, and the language in which they want sentences.
type caller struct {
	tokens.Token
	language words.Language
}

type callerKey struct{}

// callerOf returns a caller with no role until the token has been read.
func callerOf(ctx context.Context) caller {
	who, _ := ctx.Value(callerKey{}).(caller)
	return who
}

// staff names the caller in the audit log.
func (c caller) staff() audit.Staff { return audit.Staff{Actor: "token " + c.Name} }

// ServeHTTP looks at the token before anything else, so that a stranger learns nothing. It reads no cookie.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), requestLimit)
	defer cancel()
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	token, err := a.tokenOf(ctx, r)
	if err != nil {
		writeProblem(w, a.problemOf(ctx, "token", err))
		return
	}
	if !a.rates.allow(token.Name, a.Rate) {
		detail := fmt.Sprintf("a token may make %d requests a second", a.Rate)
		writeProblem(w, retryAfter(1, huma.Error429TooManyRequests(detail)))
		return
	}
	if _, pattern := a.mux.Handler(r); pattern == "" {
		writeProblem(w, huma.Error404NotFound("no operation has this method and path; see "+base+"/openapi.json"))
		return
	}
	who := caller{token, words.Preferred(r.Header.Get("Accept-Language"))}
	a.mux.ServeHTTP(w, r.WithContext(context.WithValue(ctx, callerKey{}, who)))
}

func (a *API) tokenOf(ctx context.Context, r *http.Request) (tokens.Token, error) {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if token, err := a.Store.Tokens.Use(ctx, strings.TrimSpace(secret)); !errors.Is(err, sqldb.ErrNotFound) {
			return token, err
		}
	}
	refusal := huma.Error401Unauthorized("send a valid token as `Authorization: Bearer TOKEN`")
	return tokens.Token{}, huma.ErrorWithHeaders(refusal, http.Header{"Www-Authenticate": {"Bearer"}})
}

// requireRole refuses a caller who has less than a role.
func requireRole(ctx context.Context, role scout.Access) error {
	if has := callerOf(ctx).Role; !has.Allows(role) {
		return huma.Error403Forbidden(fmt.Sprintf("this needs the role %s, and the token has %s", role, has))
	}
	return nil
}

// admit checks the role, and then waits until few enough requests for the operation are being served.
func (a *API) admit(role scout.Access) func(huma.Context, func(huma.Context)) {
	serving := make(chan struct{}, atOnce)
	return func(ctx huma.Context, next func(huma.Context)) {
		if err := requireRole(ctx.Context(), role); err != nil {
			_ = huma.WriteErr(a.huma, ctx, http.StatusForbidden, err.Error()) // It fails only if the caller has gone.
			return
		}
		select {
		case serving <- struct{}{}:
			defer func() { <-serving }()
			next(ctx)
		case <-ctx.Context().Done():
			ctx.SetHeader("Retry-After", strconv.Itoa(outageSeconds))
			_ = huma.WriteErr(a.huma, ctx, http.StatusServiceUnavailable, "the server is too busy")
		}
	}
}

// noteLook records that staff have looked at a candidate. The platform's site shows people their own data all day,
// which is not recorded.
func (a *API) noteLook(ctx context.Context, candidateID, what string) error {
	who := callerOf(ctx)
	if who.Role == scout.Platform {
		return nil
	}
	return a.Store.Audit.RecordLook(ctx, who.staff(), candidateID, what)
}

// rates limits the requests of each token on this server.
type rates struct {
	mu     sync.Mutex
	byName map[string]*rate.Limiter
}

func (r *rates) allow(name string, perSecond int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName == nil {
		r.byName = map[string]*rate.Limiter{}
	}
	if r.byName[name] == nil {
		r.byName[name] = rate.NewLimiter(rate.Limit(perSecond), perSecond*burstSeconds)
	}
	return r.byName[name].Allow()
}
