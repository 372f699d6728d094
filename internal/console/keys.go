package console

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"time"
)

const (
	// linkLife is how long a sign-in link works.
	linkLife    = time.Hour
	sessionLife = 12 * time.Hour

	minSecretBytes = 16
	// MaxName is the most bytes of an operator's name.
	MaxName = 255
)

var tokenEncoding = base64.RawURLEncoding.Strict()

// Keys sign links and sessions, so that any server with the secret honours them. Each purpose has a key of its
// own, derived apart from that of the opt-out links.
type Keys struct {
	link, session signer
	// password is the signature of the password, or nil if there is none.
	password []byte
}

// NewKeys derives the keys. Changing the secret or the password ends every session.
func NewKeys(secret, password string) (*Keys, error) {
	if len(secret) < minSecretBytes {
		const advice = "signing in needs SCOUTMAIL_SECRET, of at least %d characters, as `serve` has it"
		return nil, fmt.Errorf(advice, minSecretBytes)
	}
	master := []byte(secret)
	link, linkErr := hkdf.Key(sha256.New, master, nil, "scoutmail console link", sha256.Size)
	session, sessionErr := hkdf.Key(sha256.New, master, []byte(password), "scoutmail console session", sha256.Size)
	keys := &Keys{link: link, session: session}
	if password != "" {
		keys.password = keys.session.sign([]byte(password))
	}
	return keys, errors.Join(linkErr, sessionErr)
}

// Link returns a URL that signs in under a name, for linkLife from now.
func (k *Keys) Link(console *url.URL, name string, now time.Time) string {
	return console.String() + "/login?token=" + k.link.issue(name, now.Add(linkLife))
}

func (k *Keys) isPassword(text string) bool {
	return hmac.Equal(k.session.sign([]byte(text)), k.password)
}

// cookieName differs between installations, because those on one host share their cookies whatever the port.
func (k *Keys) cookieName() string { return fmt.Sprintf("scoutmail-%x", k.link.sign(nil)[:4]) }

type signer []byte

func (s signer) sign(message []byte) []byte {
	mac := hmac.New(sha256.New, s)
	mac.Write(message)
	return mac.Sum(nil)
}

// issue returns a token: a signature, the expiry and the name.
func (s signer) issue(name string, expires time.Time) string {
	claim := append(binary.BigEndian.AppendUint64(nil, uint64(expires.Unix())), name...)
	return tokenEncoding.EncodeToString(append(s.sign(claim), claim...))
}

// bearer returns the name in a token, or "" if it is forged or has expired.
func (s signer) bearer(token string, now time.Time) string {
	data, err := tokenEncoding.DecodeString(token)
	if err != nil || len(data) < sha256.Size+8 {
		return ""
	}
	signature, claim := data[:sha256.Size], data[sha256.Size:]
	if !hmac.Equal(signature, s.sign(claim)) || now.Unix() >= int64(binary.BigEndian.Uint64(claim)) {
		return ""
	}
	return string(claim[8:])
}
