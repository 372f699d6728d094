package dnscheck

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/digest"
	"scoutmail/internal/dnscheck/dnstest"
)

// wantFault checks that an error mentions a fault, or that there is none if fault is empty.
func wantFault(t *testing.T, err error, fault string, about []string) {
	t.Helper()
	if fault == "" {
		require.NoError(t, err, about)
	} else {
		require.ErrorContains(t, err, fault, about)
	}
}

type recordCase struct {
	records []string
	fault   string
}

func TestSPF(t *testing.T) {
	for _, c := range []recordCase{
		{[]string{"site-verification=1", "v=spf1 include:relay.example ~all"}, ""},
		{[]string{"V=SPF1 a/24 mx:a.example ip6:2001:db8::/32 exp=why.example -all junk"}, ""},
		{[]string{"v=spf1 redirect=relay.example"}, ""},
		{[]string{"v=spf1 include:%{i}.relay.example -all"}, ""},
		{[]string{"v=spf10"}, "jobs.example has no SPF record"},
		{[]string{"v=spf1 a -all", "v=spf1 mx -all"}, "must have one"},
		{[]string{"v=spf1 -all"}, "lets no server send"},
		{[]string{"v=spf1 redirect=relay.example -all"}, "lets no server send"},
		{[]string{"v=spf1 ~include:relay.example -all"}, "lets no server send"},
		{[]string{"v=spf1 mx +all"}, "lets anyone send"},
		{[]string{"v=spf1 ip4:192.0.2 -all"}, "not a term"},
		{[]string{"v=spf1 inclde:relay.example -all"}, "not a term"},
		{[]string{"v=spf1 include:gone.example -all"}, "gone.example has no SPF record"},
		{[]string{"v=spf1 include:jobs.example -all"}, "more than 10 lookups"},
		{nil, ErrNoAnswer.Error()},
	} {
		records := dnstest.Records{"jobs.example": c.records, "relay.example": {"v=spf1 ip4:192.0.2.0/24 -all"}}
		_, err := New(dnstest.Start(t, records)).SPF(t.Context(), "jobs.example")
		wantFault(t, err, c.fault, c.records)
	}
}

func TestDKIM(t *testing.T) {
	newKey := func() (private []byte, record string) {
		key, err := rsa.GenerateKey(rand.Reader, 2048)
		require.NoError(t, err)
		public, err := x509.MarshalPKIXPublicKey(key.Public())
		require.NoError(t, err)
		private = pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
		return private, "v=DKIM1; k=rsa; p=" + base64.StdEncoding.EncodeToString(public)
	}
	key, ours := newKey()
	_, another := newKey()
	renderer, err := digest.New(digest.Options{
		Sender: digest.Sender{Name: "Jobs", Email: "scout@jobs.example", PostalAddress: "1 Sample St", Contact: "1"},
		DKIM:   digest.DKIM{Domain: "jobs.example", Selector: "s1", Key: key},
	})
	require.NoError(t, err)
	signed, err := renderer.SignedSample()
	require.NoError(t, err)
	for _, c := range []recordCase{
		{[]string{ours}, ""},
		{[]string{another}, "is not the public half"},
		{[]string{ours[:255]}, "is not the public half"},
		{[]string{"v=DKIM1; p="}, "revoked"},
		{[]string{"v=spf1 -all"}, "s1._domainkey.jobs.example has no DKIM record"},
		{nil, ErrNoAnswer.Error()},
	} {
		records := dnstest.Records{"s1._domainkey.jobs.example": c.records}
		_, err := New(dnstest.Start(t, records)).DKIM(t.Context(), signed)
		wantFault(t, err, c.fault, c.records)
	}
}

func TestDMARC(t *testing.T) {
	domains := Domains{From: "mail.jobs.example", Return: "relay.example", Signer: "jobs.example"}
	for _, name := range []string{"_dmarc.mail.jobs.example", "_dmarc.jobs.example"} {
		for _, c := range []recordCase{
			{[]string{"v=spf1 -all", "v=DMARC1; p=reject"}, ""},
			{[]string{"v=DMARC1; p=none; adkim=s"}, "would fail DMARC"},
			{[]string{"v=DMARC1; p=block"}, "malformed"},
			{[]string{"v=DMARC1; p=none", "v=DMARC1; p=reject"}, "must have one"},
			{[]string{"p=none"}, "has no DMARC record"},
		} {
			_, err := New(dnstest.Start(t, dnstest.Records{name: c.records})).DMARC(t.Context(), domains)
			wantFault(t, err, c.fault, c.records)
		}
	}
}

func TestOnlyDomainsForExamplesAreReserved(t *testing.T) {
	for domain, want := range map[string]bool{
		"jobs.example": true, "mail.example.com": true, "myexample.com": false, "test.co.jp": false,
	} {
		require.Equal(t, want, IsReserved(domain), domain)
	}
}
