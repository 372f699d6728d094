// Package optout is what the public reaches: the page behind each mail's opt-out link, and the
// intake of bounces and complaints.
package optout

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"scoutmail/internal/scout"
)

const (
	// pagePath comes between the public URL and a token.
	pagePath = "/u/"
	// minSecretBytes keeps the secret from being guessed offline by anyone who holds one link.
	minSecretBytes = 16
	// maxURLBytes leaves room in a mail header for the longest token.
	maxURLBytes = 200
)

var tokenEncoding = base64.RawURLEncoding.Strict()

// Links makes and reads opt-out links. A token is an encrypted ticket, so it cannot be read or
// forged, and any server with the secret can act on it.
type Links struct {
	base *url.URL
	// keys starts with the one that seals.
	keys []cipher.AEAD
}

// NewLinks returns links under publicURL, sealed with secret. Links sealed with an older secret still open.
func NewLinks(publicURL, secret string, older ...string) (*Links, error) {
	base, err := url.Parse(strings.TrimRight(strings.TrimSpace(publicURL), "/"))
	if err != nil || base.Scheme != "https" && base.Scheme != "http" || base.Hostname() == "" || base.User != nil ||
		strings.ContainsAny(publicURL, "?#") || len(base.String()) > maxURLBytes ||
		base.Path != "" && base.Path != path.Clean(base.Path) {
		return nil, fmt.Errorf("public_url must be a URL such as https://mail.example.com, "+
			"of at most %d bytes, with no login, ? or #", maxURLBytes)
	}
	if len(secret) < minSecretBytes {
		return nil, fmt.Errorf("secret must be at least %d characters long; "+
			"`openssl rand -hex 32` makes one", minSecretBytes)
	}
	links := &Links{base: base}
	for _, text := range append([]string{secret}, older...) {
		key, err := newKey(text)
		if err != nil {
			return nil, err
		}
		links.keys = append(links.keys, key)
	}
	return links, nil
}

func newKey(secret string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "scoutmail opt-out link", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// OptOutURL returns the link for a mail that offers the jobs to the candidate.
func (l *Links) OptOutURL(candidate *scout.CandidateVersion, jobs []*scout.JobVersion) string {
	sealed := l.keys[0].Seal(nil, nil, newTicket(candidate, jobs).encode(), nil)
	return l.base.String() + pagePath + tokenEncoding.EncodeToString(sealed)
}

var errBadToken = errors.New("the token is not one of ours")

func (l *Links) open(token string) (ticket, error) {
	plain, err := l.unseal(token, nil)
	if err != nil {
		return ticket{}, err
	}
	return decodeTicket(plain)
}
