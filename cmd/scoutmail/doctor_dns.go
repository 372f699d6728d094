package main

import (
	"cmp"
	"context"
	"errors"

	"scoutmail/internal/dnscheck"
	"scoutmail/internal/scout"
)

// recordCheck checks one of the sender's DNS records.
type recordCheck func(context.Context, dnscheck.Checker, dnscheck.Domains) (string, error)

// inDNS runs a check. Where mail reaches nobody it asks no resolver, unless the settings name one.
func (d *doctor) inDNS(check recordCheck) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		m, resolver := &d.settings.Mail, d.settings.Sending.DNSResolver
		domains := dnscheck.Domains{
			From: scout.Domain(m.SenderEmail), Return: scout.Domain(cmp.Or(m.BounceAddress, m.SenderEmail)),
		}
		if m.DKIMKeyFile != "" {
			domains.Signer = cmp.Or(m.DKIMDomain, domains.From)
		}
		switch {
		case domains.From == "":
			return "", warning("not checked, since there is no sender_email")
		case resolver.IsValid():
		case d.settings.Local, m.TestRelay == d.settings.Services.SMTPURL:
			return "not checked, since the relay is for tests", nil
		case dnscheck.IsReserved(domains.From):
			return "not checked, since " + domains.From + " is a domain for examples", nil
		}
		detail, err := check(ctx, dnscheck.New(resolver), domains)
		if errors.Is(err, dnscheck.ErrNoAnswer) {
			return "", warning("not checked: " + err.Error())
		}
		return detail, err
	}
}

func checkSPF(ctx context.Context, dns dnscheck.Checker, domains dnscheck.Domains) (string, error) {
	return dns.SPF(ctx, domains.Return)
}

func checkDMARC(ctx context.Context, dns dnscheck.Checker, domains dnscheck.Domains) (string, error) {
	return dns.DMARC(ctx, domains)
}

func (d *doctor) checkDKIM(ctx context.Context, dns dnscheck.Checker, domains dnscheck.Domains) (string, error) {
	if domains.Signer == "" {
		return "", warning("not checked, since there is no dkim_key_file; if the relay signs, check its key there")
	}
	composer, err := d.composer()
	if err != nil {
		return "", warning("not checked, since the sender's settings are wrong")
	}
	signed, err := composer.Renderer.SignedSample()
	if err != nil {
		return "", err
	}
	return dns.DKIM(ctx, signed)
}
