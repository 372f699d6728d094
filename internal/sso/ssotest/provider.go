// Package ssotest is an OpenID Connect provider on loopback, for tests.
package ssotest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// The one client that the provider knows.
const (
	ClientID     = "scoutmail"
	ClientSecret = "a-secret-of-the-test-provider"
)

const keyID = "the-key"

// Claims are members of a JSON object.
type Claims map[string]any

// Answer is what the provider says about whoever comes next.
type Answer struct {
	// Token is added to the ID token, and may replace its usual claims. UserInfo does the same for that endpoint.
	Token, UserInfo Claims
	// Error is sent in place of a code.
	Error string
	// WrongKey signs the ID token with a key that the provider has not published.
	WrongKey bool
}

// Verified is the answer for someone with a verified address.
func Verified(email string) Answer {
	return Answer{Token: Claims{"email": email, "email_verified": true}}
}

// Provider signs anyone in without a question. It insists on the client's secret and PKCE, and takes a code once.
type Provider struct {
	*httptest.Server
	key, wrongKey *ecdsa.PrivateKey

	mu     sync.Mutex
	answer Answer
	// requests has the query that each code was given for.
	requests map[string]url.Values
}

// Start returns a provider, whose URL is its issuer.
func Start(t testing.TB) *Provider {
	p := &Provider{key: newKey(t), wrongKey: newKey(t), requests: map[string]url.Values{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.token)
	mux.HandleFunc("GET /userinfo", p.userInfo)
	published := oidctest.PublicKey{PublicKey: p.key.Public(), KeyID: keyID, Algorithm: oidc.ES256}
	mux.Handle("GET /keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{published}})
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return key
}

// Answers sets what the provider says from now on.
func (p *Provider) Answers(answer Answer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answer = answer
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	reply(w, Claims{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"userinfo_endpoint": p.URL + "/userinfo", "jwks_uri": p.URL + "/keys",
		"id_token_signing_alg_values_supported": []string{oidc.ES256},
	})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("client_id") != ClientID || query.Get("code_challenge_method") != "S256" {
		http.Error(w, "invalid_request", http.StatusBadRequest)
		return
	}
	back := url.Values{"state": {query.Get("state")}}
	if p.answer.Error != "" {
		back.Set("error", p.answer.Error)
	} else {
		back.Set("code", rand.Text())
		p.requests[back.Get("code")] = query
	}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	request := p.requests[r.FormValue("code")]
	delete(p.requests, r.FormValue("code"))
	id, secret, _ := r.BasicAuth()
	if id != ClientID || secret != ClientSecret || r.FormValue("redirect_uri") != request.Get("redirect_uri") ||
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != request.Get("code_challenge") {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	claims := Claims{
		"iss": p.URL, "aud": ClientID, "sub": "user-1", "nonce": request.Get("nonce"),
		"exp": time.Now().Add(time.Hour).Unix(),
	}
	maps.Copy(claims, p.answer.Token)
	encoded, _ := json.Marshal(claims) // Tests give only values that encode.
	key := p.key
	if p.answer.WrongKey {
		key = p.wrongKey
	}
	signed := oidctest.SignIDToken(key, keyID, oidc.ES256, string(encoded))
	reply(w, Claims{"access_token": rand.Text(), "token_type": "Bearer", "id_token": signed})
}

func (p *Provider) userInfo(w http.ResponseWriter, _ *http.Request) {
	claims := Claims{"sub": "user-1"}
	maps.Copy(claims, p.answer.UserInfo)
	reply(w, claims)
}

func reply(w http.ResponseWriter, body Claims) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
