package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestSettingsForSigningIn(t *testing.T) {
	read := func(arguments string) (*Settings, error) {
		s := New()
		if err := s.Flags().Parse(strings.Fields(arguments)); err != nil {
			return nil, err
		}
		return s, s.OIDC.validate()
	}
	const provider = "--oidc-issuer https://id.example/ --oidc-client-id console "
	s, err := read(provider + "--oidc-accounts Ops@Example.com=operator,ops@example.com=viewer,sub:Ab==support")
	require.NoError(t, err)
	assert.Equal(t, "https://id.example/", s.OIDC.Issuer)
	want := map[string]scout.Access{"ops@example.com": scout.Operator, "sub:Ab=": scout.Support}
	assert.Equal(t, want, s.OIDC.Accounts)

	for arguments, cause := range map[string]string{
		provider:                                   "nobody would have a role",
		"--oidc-issuer http://127.0.0.1:9":         "needs oidc_client_id",
		"--oidc-issuer http://id.example":          "https://",
		"--oidc-role-claim groups":                 "need oidc_issuer",
		"--oidc-accounts ops@example.com":          "NAME=ROLE",
		"--oidc-accounts example.com=viewer":       "@example.com",
		"--oidc-accounts ops@example.com=platform": "not a role of staff",
		"--console-password-role admin":            "not a role of staff",
	} {
		_, err := read(arguments)
		assert.ErrorContains(t, err, cause, arguments)
	}
}
