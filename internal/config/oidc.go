package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// OIDC holds the settings by which staff sign in to the console with OpenID Connect.
type OIDC struct {
	// Issuer is "" unless there is a provider.
	Issuer, ClientID, ClientSecret string
	Scopes                         []string
	RoleClaim                      string
	Accounts, RoleValues           map[string]scout.Access
}

func (o *OIDC) declare(flags *pflag.FlagSet) {
	parsedVar(flags, &o.Issuer, "oidc-issuer", "",
		"URL of the OpenID Connect provider through which staff sign in to the console (default: none)", parseIssuer)
	flags.StringVar(&o.ClientID, "oidc-client-id", "", "the console's client id at that provider")
	flags.StringVar(&o.ClientSecret, "oidc-client-secret", "",
		"the console's client secret at that provider (default: a public client)")
	parsedVar(flags, &o.Scopes, "oidc-scopes", "email,profile", "scopes to ask for, beside openid", splitList)
	parsedVar(flags, &o.Accounts, "oidc-accounts", "",
		"roles by verified address, domain or id, as ops@example.com=operator,@example.com=viewer,sub:ID=support",
		parseAccounts)
	flags.StringVar(&o.RoleClaim, "oidc-role-claim", "",
		"claim that gives roles, such as groups or realm_access.roles (default: only oidc-accounts gives roles)")
	parsedVar(flags, &o.RoleValues, "oidc-role-values", "viewer=viewer,support=support,operator=operator",
		"the values of that claim that give a role, as VALUE=ROLE", parseRoles)
}

func (o *OIDC) validate() error {
	givesRoles := len(o.Accounts) > 0 || o.RoleClaim != ""
	switch {
	case o.Issuer == "" && (o.ClientID != "" || givesRoles):
		return errors.New("the other oidc settings need oidc_issuer")
	case o.Issuer != "" && o.ClientID == "":
		return errors.New("oidc_issuer needs oidc_client_id")
	case o.Issuer != "" && !givesRoles:
		return errors.New("oidc_issuer needs oidc_accounts or oidc_role_claim, or else nobody would have a role")
	}
	return nil
}

// parseIssuer keeps the text as it is, because the provider must give exactly the same.
func parseIssuer(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	if issuer, err := url.Parse(text); err == nil && issuer.Hostname() != "" {
		local := issuer.Hostname() == "localhost" || net.ParseIP(issuer.Hostname()).IsLoopback()
		if issuer.Scheme == "https" || issuer.Scheme == "http" && local {
			return text, nil
		}
	}
	return "", errors.New("it must be an https:// URL, or an http:// one on loopback")
}

// parseRoles reads a list of NAME=ROLE. A name may itself have an equals sign.
func parseRoles(text string) (map[string]scout.Access, error) {
	items, _ := splitList(text)
	roles := map[string]scout.Access{}
	for i, item := range items {
		at := strings.LastIndex(item, "=")
		if at < 1 {
			return nil, fmt.Errorf("item %d is not written as NAME=ROLE", i+1)
		}
		role, err := scout.ParseStaffRole(strings.TrimSpace(item[at+1:]))
		if err != nil {
			return nil, err
		}
		addRole(roles, strings.TrimSpace(item[:at]), role)
	}
	return roles, nil
}

func parseAccounts(text string) (map[string]scout.Access, error) {
	written, err := parseRoles(text)
	roles := map[string]scout.Access{}
	for name, role := range written {
		switch {
		case strings.HasPrefix(name, "sub:"):
			addRole(roles, name, role)
		case strings.Contains(name, "@"):
			addRole(roles, strings.ToLower(name), role)
		default:
			return nil, errors.New("an account is written as name@example.com, @example.com or sub:ID")
		}
	}
	return roles, err
}

// addRole keeps the higher role of a name that is given twice.
func addRole(roles map[string]scout.Access, name string, role scout.Access) {
	if !roles[name].Allows(role) {
		roles[name] = role
	}
}
