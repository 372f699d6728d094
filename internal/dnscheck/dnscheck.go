// Package dnscheck reads a sender's SPF, DKIM and DMARC records, and says what a receiver would find wrong with them.
package dnscheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/emersion/go-msgauth/dkim"
	"github.com/emersion/go-msgauth/dmarc"
	"golang.org/x/net/publicsuffix"
)

// ErrNoAnswer reports a lookup that failed, which says nothing about the record.
var ErrNoAnswer = errors.New("the resolver gave no answer")

// Checker asks one resolver.
type Checker struct{ resolver *net.Resolver }

// New returns a checker that asks only the given resolver, or the system's if that is not valid.
func New(resolver netip.AddrPort) Checker {
	if !resolver.IsValid() {
		return Checker{net.DefaultResolver}
	}
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, resolver.String())
	}
	return Checker{&net.Resolver{PreferGo: true, Dial: dial}}
}

var reserved = regexp.MustCompile(`(^|\.)(example|test|invalid|localhost|example\.(com|net|org))$`)

// IsReserved reports whether a domain is kept for examples and tests (RFC 2606), so that nobody can send from it.
func IsReserved(domain string) bool { return reserved.MatchString(domain) }

// record returns a name's TXT record of a kind, or "" if it has none. Receivers accept no more than one.
func (c Checker) record(ctx context.Context, name string, kind *regexp.Regexp) (string, error) {
	// The final dot keeps the system's search domains out.
	records, err := c.resolver.LookupTXT(ctx, strings.TrimSuffix(name, ".")+".")
	if failure, ok := errors.AsType[*net.DNSError](err); ok && !failure.IsNotFound {
		// The whole error would name the system's resolver, even where another was asked.
		return "", fmt.Errorf("%w about %s: %s", ErrNoAnswer, name, failure.Err)
	}
	records = slices.DeleteFunc(records, func(record string) bool { return !kind.MatchString(record) })
	if len(records) > 1 {
		return "", fmt.Errorf("%s has %d such records, and must have one", name, len(records))
	}
	return strings.Join(records, ""), nil
}

var dkimRecord = regexp.MustCompile(`(^|;)\s*p\s*=`)

// DKIM verifies a message that we signed, as a receiver would. That shows whether the published key is ours.
func (c Checker) DKIM(ctx context.Context, signed []byte) (string, error) {
	var (
		name, record string
		lookupErr    error
	)
	lookUp := func(asked string) ([]string, error) {
		name = asked
		record, lookupErr = c.record(ctx, name, dkimRecord)
		return []string{record}, lookupErr
	}
	results, err := dkim.VerifyWithOptions(bytes.NewReader(signed), &dkim.VerifyOptions{LookupTXT: lookUp})
	switch {
	case err != nil || lookupErr != nil:
		return "", errors.Join(err, lookupErr)
	case record == "":
		return "", fmt.Errorf("%s has no DKIM record: publish the public half of dkim_key_file there", name)
	case results[0].Err != nil:
		return "", fmt.Errorf("the key at %s is not the public half of dkim_key_file (%w)", name, results[0].Err)
	}
	return name + " has our key", nil
}

// Domains are those that a mail names.
type Domains struct {
	// From is the sender's, and Return that of the bounce address.
	From, Return string
	// Signer is that of our DKIM signature, or empty if the relay signs.
	Signer string
}

var dmarcRecord = regexp.MustCompile(`^v\s*=\s*DMARC1\s*(;|$)`)

// DMARC checks that the sender's domain has a policy, and that our mail can pass it.
func (c Checker) DMARC(ctx context.Context, d Domains) (string, error) {
	name := "_dmarc." + d.From
	text, err := c.record(ctx, name, dmarcRecord)
	if parent := organization(d.From); err == nil && text == "" && parent != d.From {
		name = "_dmarc." + parent
		text, err = c.record(ctx, name, dmarcRecord)
	}
	if err != nil {
		return "", err
	}
	if text == "" {
		return "", fmt.Errorf(`_dmarc.%s has no DMARC record, which Gmail and Yahoo require: `+
			`start with "v=DMARC1; p=none"`, d.From)
	}
	record, err := dmarc.Parse(text)
	if err != nil {
		return "", fmt.Errorf("the record at %s is malformed (%w)", name, err)
	}
	// Where the relay signs, its signature may be the one that passes.
	if d.Signer != "" && !aligned(d.From, d.Signer, record.DKIMAlignment) &&
		!aligned(d.From, d.Return, record.SPFAlignment) {
		return "", fmt.Errorf("mail would fail DMARC: under the record at %s, neither dkim_domain %s nor "+
			"the bounce address's domain %s is aligned with %s", name, d.Signer, d.Return, d.From)
	}
	return fmt.Sprintf("%s has %q", name, text), nil
}

func aligned(from, other string, mode dmarc.AlignmentMode) bool {
	if mode == dmarc.AlignmentStrict {
		return strings.EqualFold(from, other)
	}
	return organization(from) == organization(other)
}

// organization returns the registered domain that a name is under, such as example.co.jp.
func organization(domain string) string {
	domain = strings.ToLower(domain)
	if registered, err := publicsuffix.EffectiveTLDPlusOne(domain); err == nil {
		return registered
	}
	return domain
}
