package console

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"scoutmail/internal/scout"
)

const (
	// linkLife must be shorter than a session's life, because only the session's row says that a link was used.
	linkLife       = time.Hour
	minSecretBytes = 16
)

var tokenEncoding = base64.RawURLEncoding.Strict()

// Keys sign links and cookies, so that any server with the secret honours them. Each purpose has a key of its
// own, derived apart from that of the opt-out links.
type Keys struct {
	link    signer[link]
	session signer[sessionCookie]
	attempt signer[oidcAttempt]
	// password is the hash of the password, or nil if there is none.
	password []byte
}

// link is what a link from `scoutmail login` says.
type link struct {
	ID  string
	Who scout.Account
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
	attempt, attemptErr := hkdf.Key(sha256.New, master, nil, "scoutmail console oidc", sha256.Size)
	keys := &Keys{link: link, session: session, attempt: attempt}
	if password != "" {
		keys.password = hashOf(password)
	}
	return keys, errors.Join(linkErr, sessionErr, attemptErr)
}

// Link returns a URL that signs an account in once, within linkLife from now.
func (k *Keys) Link(console *url.URL, who scout.Account, now time.Time) string {
	return console.String() + "/login?token=" + k.link.issue(link{rand.Text(), who}, now.Add(linkLife))
}

func (k *Keys) isPassword(text string) bool { return hmac.Equal(hashOf(text), k.password) }

func hashOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// cookieName differs between installations, because those on one host share their cookies whatever the port.
func (k *Keys) cookieName() string { return fmt.Sprintf("scoutmail-%x", k.link.sign(nil)[:4]) }

// signer is a key that turns values into tokens. Anyone can read a token, but nobody else can make or change one.
type signer[T any] []byte

type signed[T any] struct {
	Value   T
	Expires int64
}

func (s signer[T]) sign(message []byte) []byte {
	mac := hmac.New(sha256.New, s)
	mac.Write(message)
	return mac.Sum(nil)
}

func (s signer[T]) issue(value T, expires time.Time) string {
	message, _ := json.Marshal(signed[T]{value, expires.Unix()}) // The values hold only strings, which always encode.
	return tokenEncoding.EncodeToString(append(s.sign(message), message...))
}

// read returns the value in a token, or nil if the token is forged or has expired.
func (s signer[T]) read(token string, now time.Time) *T {
	data, err := tokenEncoding.DecodeString(token)
	if err != nil || len(data) < sha256.Size {
		return nil
	}
	signature, message := data[:sha256.Size], data[sha256.Size:]
	var content signed[T]
	if !hmac.Equal(signature, s.sign(message)) || json.Unmarshal(message, &content) != nil {
		return nil
	}
	if now.Unix() >= content.Expires {
		return nil
	}
	return &content.Value
}
