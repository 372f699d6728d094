package digest

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/emersion/go-msgauth/dkim"

	"scoutmail/internal/scout"
)

const minRSABits = 1024 // RFC 8301

// DKIM is the signing key and where its public half is published. The zero value signs nothing.
type DKIM struct {
	Domain, Selector string
	// Key is an RSA or Ed25519 private key in PEM, not encrypted.
	Key []byte
}

// Naming a header once more than it occurs breaks the signature if anyone adds another.
var signedHeaders = []string{
	"From", "From", "To", "To", "Subject", "Subject", "Reply-To", "Date", "Message-ID", "Feedback-ID",
	"MIME-Version", "Content-Type", "List-Unsubscribe", "List-Unsubscribe", "List-Unsubscribe-Post",
}

func (d DKIM) signOptions(headers []string) (*dkim.SignOptions, error) {
	switch {
	case d.Domain == "" && d.Selector == "" && len(d.Key) == 0:
		return nil, nil
	case !scout.IsHostName(d.Domain):
		return nil, errors.New("the domain is missing or malformed")
	case !scout.IsHostName(strings.ReplaceAll(d.Selector, "_", "-")):
		return nil, errors.New("the selector is missing or malformed")
	}
	key, err := parseKey(d.Key)
	if err != nil {
		return nil, err
	}
	return &dkim.SignOptions{
		Domain: d.Domain, Selector: d.Selector, Signer: key, HeaderKeys: headers,
		HeaderCanonicalization: dkim.CanonicalizationRelaxed,
		BodyCanonicalization:   dkim.CanonicalizationRelaxed,
	}, nil
}

func parseKey(text []byte) (crypto.Signer, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.New("the key is missing or not in PEM form")
	}
	var key crypto.PrivateKey
	var err error
	switch block.Type {
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case "PRIVATE KEY":
		key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	default:
		return nil, fmt.Errorf("the key file holds a %q, not an unencrypted RSA or Ed25519 private key", block.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return key, nil
	case *rsa.PrivateKey:
		if bits := key.N.BitLen(); bits < minRSABits {
			return nil, fmt.Errorf("the RSA key has %d bits, which receivers refuse; use 2048", bits)
		}
		return key, nil
	}
	return nil, errors.New("the key is neither RSA nor Ed25519")
}

// SignedSample returns a small message with our signature, by which the published key can be checked.
// The renderer must have a key.
func (r *Renderer) SignedSample() ([]byte, error) {
	return sign([]byte(headerField{"From", mailbox("", r.sender.Email)}.line()+"\r\n"), r.signing)
}

func sign(message []byte, opts *dkim.SignOptions) ([]byte, error) {
	var signed bytes.Buffer
	if err := dkim.Sign(&signed, bytes.NewReader(message), opts); err != nil {
		return nil, fmt.Errorf("sign the mail: %w", err)
	}
	return signed.Bytes(), nil
}
