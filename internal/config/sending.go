package config

import (
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// Sending holds the settings that mailbox providers ask of a sender.
type Sending struct {
	ReplyTo      string
	FeedbackID   string
	ExtraHeaders []string
	// DomainRates are in mails a second.
	DomainRates map[string]float64
	Reputation  scout.ReputationLimits
	// DNSResolver is not valid where the system's is meant.
	DNSResolver netip.AddrPort
}

func (s *Sending) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.ReplyTo, "reply-to", "", "address that replies go to (default: sender-email)")
	parsedVar(flags, &s.FeedbackID, "feedback-id", "scoutmail",
		"the sender's name in the header Feedback-ID, or none", parseFeedbackID)
	parsedVar(flags, &s.ExtraHeaders, "extra-headers", "",
		"more headers for every mail, such as 'X-SES-CONFIGURATION-SET: scouts', comma-separated", splitHeaders)
	parsedVar(flags, &s.DomainRates, "domain-rates", "",
		"most mails a second to some recipient domains, from all workers together, such as docomo.ne.jp=5",
		parseDomainRates)
	parsedVar(flags, &s.Reputation.Bounces, "max-bounce-rate", "4%",
		"rate of hard bounces at which a slot pauses; 0 never pauses", scout.ParseShare)
	parsedVar(flags, &s.Reputation.Complaints, "max-complaint-rate", "0.2%",
		"rate of complaints at which a slot pauses; 0 never pauses", scout.ParseShare)
	parsedVar(flags, &s.DNSResolver, "dns-resolver", "",
		"resolver that doctor asks for the sender's records, as IP or IP:PORT (default: the system's)", parseResolver)
	share(flags, "reply-to", "feedback-id", "extra-headers", "domain-rates", "max-bounce-rate", "max-complaint-rate")
}

// validate has nothing to add to the parsers. Package digest checks the headers, as it does the sender.
func (*Sending) validate() error { return nil }

func parseFeedbackID(text string) (string, error) {
	if strings.EqualFold(text, "none") {
		return "", nil
	}
	return text, nil
}

// nextHeader is a comma that starts another header. Any other comma is part of a value.
var nextHeader = regexp.MustCompile(`, *[A-Za-z][\w-]*:([^/]|$)`)

func splitHeaders(text string) (headers []string, _ error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	start := 0
	for _, comma := range nextHeader.FindAllStringIndex(text, -1) {
		headers = append(headers, strings.TrimSpace(text[start:comma[0]]))
		start = comma[0] + 1
	}
	return append(headers, strings.TrimSpace(text[start:])), nil
}

func parseDomainRates(text string) (map[string]float64, error) {
	items, _ := splitList(text)
	rates := make(map[string]float64, len(items))
	for _, item := range items {
		name, number, _ := strings.Cut(item, "=")
		email, nameErr := scout.ParseEmail("x@" + strings.TrimPrefix(strings.TrimSpace(name), "@"))
		rate, rateErr := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if nameErr != nil || rateErr != nil {
			return nil, fmt.Errorf("%q is not a domain and its mails a second, such as docomo.ne.jp=5; "+
				"in a TOML table, put the domain in quotes", item)
		}
		domain := scout.Domain(email)
		if rates[domain] != 0 {
			return nil, fmt.Errorf("%s has two rates", domain)
		}
		if err := within("the rate of "+domain, rate, 0.01, 1_000_000); err != nil {
			return nil, err
		}
		rates[domain] = rate
	}
	return rates, nil
}

const dnsPort = 53

func parseResolver(text string) (netip.AddrPort, error) {
	if ip, err := netip.ParseAddr(text); err == nil {
		return netip.AddrPortFrom(ip, dnsPort), nil
	}
	resolver, err := netip.ParseAddrPort(text)
	if err != nil && text != "" {
		return resolver, fmt.Errorf("%q is not an IP address, with or without a port", text)
	}
	return resolver, nil
}
