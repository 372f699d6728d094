package dnscheck

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// maxSPFLookups is how many terms may need a lookup before receivers give up (RFC 7208, section 4.6.4).
const maxSPFLookups = 10

var (
	spfRecord = regexp.MustCompile(`(?i)^v=spf1( |$)`)
	// spfTerm splits a term into its qualifier, its name, the sign after the name, and its value.
	spfTerm = regexp.MustCompile(`^([-+~?]?)([a-z][\w.-]*)(?:([:=/])(.+))?$`)
)

// SPF checks that a domain's record can be evaluated, and lets some servers send but not all. Only the relay knows
// the addresses that it sends from, so whether they are among those servers is not checked.
func (c Checker) SPF(ctx context.Context, domain string) (string, error) {
	walk := spfWalk{Checker: c}
	record, err := walk.visit(ctx, domain)
	switch {
	case err != nil:
		return "", err
	case !walk.allowsSome:
		return "", fmt.Errorf("the SPF record of %s lets no server send: add your relay", domain)
	}
	return fmt.Sprintf("%s has %q; check that this covers your relay", domain, record), nil
}

// spfWalk reads a record and those that it refers to. The limit on lookups also ends a loop.
type spfWalk struct {
	Checker
	lookups    int
	allowsSome bool
}

func (w *spfWalk) visit(ctx context.Context, domain string) (string, error) {
	record, err := w.record(ctx, domain, spfRecord)
	if err != nil {
		return "", err
	}
	if record == "" {
		return "", fmt.Errorf("%s has no SPF record", domain)
	}
	terms := strings.Fields(strings.ToLower(record))[1:]
	isAll := func(term string) bool { return strings.TrimLeft(term, "+-~?") == "all" }
	// Receivers read nothing after "all", and ignore a redirect before it.
	if all := slices.IndexFunc(terms, isAll); all >= 0 {
		terms = slices.DeleteFunc(terms[:all+1], func(term string) bool { return strings.HasPrefix(term, "redirect=") })
	}
	for _, term := range terms {
		if err := w.check(ctx, term); err != nil {
			return "", fmt.Errorf("%s, %q: %w", domain, term, err)
		}
	}
	return record, nil
}

var (
	errBadTerm     = errors.New("this is not a term of SPF")
	errAllowsAll   = errors.New("this lets anyone send as the domain; use ~all or -all")
	errManyLookups = fmt.Errorf("the record needs more than %d lookups, so receivers give up", maxSPFLookups)
)

func (w *spfWalk) check(ctx context.Context, term string) error {
	parts := spfTerm.FindStringSubmatch(term)
	if parts == nil {
		return errBadTerm
	}
	passes, kind, value := parts[1] == "" || parts[1] == "+", parts[2]+parts[3], parts[4]
	switch kind {
	case "all":
		if passes {
			return errAllowsAll
		}
		return nil
	case "ip4:", "ip6:":
		if !isNetwork(value) {
			return errBadTerm
		}
	case "a", "a:", "a/", "mx", "mx:", "mx/", "ptr", "ptr:", "exists:", "include:", "redirect=":
		if w.lookups++; w.lookups > maxSPFLookups {
			return errManyLookups
		}
		// A name with a macro differs from mail to mail, so it cannot be followed.
		if (kind == "include:" || kind == "redirect=") && !strings.Contains(value, "%") {
			before := w.allowsSome
			_, err := w.visit(ctx, value)
			w.allowsSome = before || passes && w.allowsSome
			return err
		}
	default:
		// Receivers ignore a modifier that they do not know.
		if parts[3] == "=" {
			return nil
		}
		return errBadTerm
	}
	w.allowsSome = w.allowsSome || passes
	return nil
}

func isNetwork(text string) bool {
	_, notAddress := netip.ParseAddr(text)
	_, notPrefix := netip.ParsePrefix(text)
	return notAddress == nil || notPrefix == nil
}
