// Package sso signs staff in through an OpenID Connect provider, by the authorization code flow.
package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"scoutmail/internal/scout"
)

// requestLimit bounds each request to the provider.
const requestLimit = 10 * time.Second

var (
	// ErrOtherAttempt reports an answer to an attempt that this browser did not begin.
	ErrOtherAttempt = errors.New("the provider's answer belongs to another attempt")
	// ErrDenied reports that the provider, or the person, has refused.
	ErrDenied = errors.New("the provider has refused")
)

// Client is this installation, as its provider knows it.
type Client struct {
	Issuer, ID, Secret string
	// Scopes are asked for beside "openid".
	Scopes []string
	Roles  Roles

	provider atomic.Pointer[oidc.Provider]
}

// Attempt is what the browser must keep while it is at the provider. State ties the answer to this browser, Nonce
// ties the ID token to it, and Verifier (PKCE) makes a stolen code useless.
type Attempt struct {
	RedirectURL, State, Nonce, Verifier string
}

// Begin returns the provider's page that signs someone in, and then sends them to redirectURL.
func (c *Client) Begin(ctx context.Context, redirectURL string) (page string, attempt Attempt, err error) {
	provider, err := c.discover(withTimeouts(ctx))
	if err != nil {
		return "", attempt, err
	}
	attempt = Attempt{redirectURL, rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	challenge := oauth2.S256ChallengeOption(attempt.Verifier)
	return c.config(provider, attempt).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), challenge), attempt, nil
}

// Finish reads the query with which the provider has sent the browser back. The account may have no role.
func (c *Client) Finish(ctx context.Context, attempt Attempt, answer url.Values) (scout.Account, error) {
	if attempt.State == "" || answer.Get("state") != attempt.State {
		return scout.Account{}, ErrOtherAttempt
	}
	if code := answer.Get("error"); code != "" {
		return scout.Account{}, fmt.Errorf("%w: %.100q", ErrDenied, code)
	}
	said, err := c.redeem(withTimeouts(ctx), attempt, answer.Get("code"))
	if err != nil {
		return scout.Account{}, err
	}
	return c.Roles.accountOf(said), nil
}

// redeem exchanges a code for what the provider says about the person.
func (c *Client) redeem(ctx context.Context, attempt Attempt, code string) (said claims, err error) {
	provider, err := c.discover(ctx)
	if err != nil {
		return nil, err
	}
	tokens, err := c.config(provider, attempt).Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return nil, fmt.Errorf("exchanging the code: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string) // Verify refuses an empty one.
	token, err := provider.Verifier(&oidc.Config{ClientID: c.ID}).Verify(ctx, signed)
	if err != nil {
		return nil, fmt.Errorf("checking the ID token: %w", err)
	}
	if token.Nonce != attempt.Nonce {
		return nil, ErrOtherAttempt
	}
	if token.Subject == "" {
		return nil, errors.New("the ID token names nobody")
	}
	if err := token.Claims(&said); err != nil {
		return nil, err
	}
	// Some providers keep the ID token small, and give the rest only when they are asked.
	if provider.UserInfoEndpoint() == "" || c.Roles.canDecide(said) {
		return said, nil
	}
	return said, addUserInfo(ctx, provider, tokens, said)
}

func addUserInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, said claims) error {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return fmt.Errorf("asking for the user's details: %w", err)
	}
	if info.Subject != said.text("sub") {
		return errors.New("the user's details are about someone else than the ID token")
	}
	if info.Email != "" && info.Email != said.text("email") {
		// What the token says about its own address must not vouch for this one.
		delete(said, "email_verified")
	}
	return info.Claims(&said)
}

// discover reads the provider's description on first use, so that a provider that is down stops no server.
func (c *Client) discover(ctx context.Context) (*oidc.Provider, error) {
	if known := c.provider.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(ctx, c.Issuer)
	if err != nil {
		return nil, fmt.Errorf("reading the provider's description: %w", err)
	}
	c.provider.Store(provider)
	return provider, nil
}

func (c *Client) config(provider *oidc.Provider, attempt Attempt) *oauth2.Config {
	return &oauth2.Config{
		ClientID: c.ID, ClientSecret: c.Secret, Endpoint: provider.Endpoint(), RedirectURL: attempt.RedirectURL,
		Scopes: append([]string{oidc.ScopeOpenID}, c.Scopes...),
	}
}

func withTimeouts(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: requestLimit})
}
