package sso_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/sso"
	"scoutmail/internal/sso/ssotest"
)

type (
	claims = ssotest.Claims
	answer = ssotest.Answer
)

func newClient(provider *ssotest.Provider, claim string) *sso.Client {
	return &sso.Client{
		Issuer: provider.URL, ID: ssotest.ClientID, Secret: ssotest.ClientSecret,
		Roles: sso.Roles{
			Accounts: map[string]scout.Access{
				"ops@example.com": scout.Operator, "@example.com": scout.Viewer, "sub:user-7": scout.Support,
			},
			Claim: claim, Values: map[string]scout.Access{"desk": scout.Support, "all": scout.Viewer},
		},
	}
}

// visit goes to the provider as a browser would, and returns the query that it is sent back with.
func visit(t *testing.T, client *sso.Client) (sso.Attempt, url.Values) {
	page, attempt, err := client.Begin(t.Context(), "http://127.0.0.1/back")
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, page, nil)
	require.NoError(t, err)
	reply, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	back, err := reply.Location()
	require.NoError(t, err)
	return attempt, back.Query()
}

func TestWhoGetsWhichRole(t *testing.T) {
	provider := ssotest.Start(t)
	for what, c := range map[string]struct {
		claim  string
		answer answer
		name   string
		role   scout.Access
	}{
		"a listed address": {"", ssotest.Verified("Ops@Example.com"), "ops@example.com", scout.Operator},
		"a listed domain":  {"", ssotest.Verified("a@example.com"), "a@example.com", scout.Viewer},
		"a subdomain":      {"", ssotest.Verified("a@mail.example.com"), "a@mail.example.com", ""},
		"a stranger":       {"groups", ssotest.Verified("a@other.example"), "a@other.example", ""},
		"an unverified address": {
			"", answer{Token: claims{"email": "ops@example.com"}}, "sub:user-1 ops@example.com", "",
		},
		"verified, in quotes": {
			"", answer{Token: claims{"email": "a@example.com", "email_verified": "true"}},
			"a@example.com", scout.Viewer,
		},
		"a listed id": {
			"", answer{Token: claims{"sub": "user-7"}, UserInfo: claims{"sub": "user-7"}}, "sub:user-7", scout.Support,
		},
		"the highest of a list": {
			"groups", answer{Token: claims{"groups": []string{"desk", "x", "all"}}}, "sub:user-1", scout.Support,
		},
		"a claim that is not asked for": {"", answer{Token: claims{"groups": "desk"}}, "sub:user-1", ""},
		"a value that is not listed":    {"groups", answer{Token: claims{"groups": "operator"}}, "sub:user-1", ""},
		"a claim of another type":       {"groups", answer{Token: claims{"groups": 7}}, "sub:user-1", ""},
		"a claim inside another": {
			"realm.roles", answer{Token: claims{"realm": claims{"roles": "desk"}}}, "sub:user-1", scout.Support,
		},
		"a claim with dots in its name": {
			"example.com/roles", answer{Token: claims{"example.com/roles": "all"}}, "sub:user-1", scout.Viewer,
		},
		"details that come only on request": {
			"groups", answer{UserInfo: claims{"email": "a@b.example", "email_verified": true, "groups": "desk"}},
			"a@b.example", scout.Support,
		},
		"the same address in the details": {
			"groups",
			answer{Token: ssotest.Verified("a@example.com").Token, UserInfo: claims{"email": "a@example.com"}},
			"a@example.com", scout.Viewer,
		},
		"another address in the details": {
			"groups",
			answer{Token: ssotest.Verified("a@b.example").Token, UserInfo: claims{"email": "ops@example.com"}},
			"sub:user-1 ops@example.com", "",
		},
	} {
		provider.Answers(c.answer)
		client := newClient(provider, c.claim)
		attempt, query := visit(t, client)
		account, err := client.Finish(t.Context(), attempt, query)
		require.NoError(t, err, what)
		assert.Equal(t, scout.Account{Name: c.name, Role: c.role}, account, what)
	}
}

func TestAWrongAnswerSignsNobodyIn(t *testing.T) {
	provider := ssotest.Start(t)
	client := newClient(provider, "")
	wantError := func(cause string, attempt sso.Attempt, query url.Values) {
		t.Helper()
		account, err := client.Finish(t.Context(), attempt, query)
		assert.ErrorContains(t, err, cause)
		assert.Zero(t, account)
	}
	for cause, wrong := range map[string]answer{
		"audience":           {Token: claims{"aud": "another-client"}},
		"different provider": {Token: claims{"iss": "https://other.example"}},
		"expired":            {Token: claims{"exp": 1}},
		"another attempt":    {Token: claims{"nonce": "another"}},
		"names nobody":       {Token: claims{"sub": ""}},
		"signature":          {WrongKey: true},
		"someone else":       {UserInfo: claims{"sub": "user-7"}},
		"access_denied":      {Error: "access_denied"},
	} {
		provider.Answers(wrong)
		attempt, query := visit(t, client)
		wantError(cause, attempt, query)
	}

	provider.Answers(ssotest.Verified("ops@example.com"))
	first, firstQuery := visit(t, client)
	second, secondQuery := visit(t, client)
	wantError("another attempt", first, secondQuery)
	wantError("another attempt", sso.Attempt{}, url.Values{})
	wantError("invalid_grant", second, url.Values{"state": secondQuery["state"], "code": firstQuery["code"]})
	_, err := client.Finish(t.Context(), second, secondQuery)
	require.NoError(t, err)
	wantError("invalid_grant", second, secondQuery)

	provider.Close()
	_, _, err = newClient(provider, "").Begin(t.Context(), first.RedirectURL)
	require.ErrorContains(t, err, "the provider's description")
}
