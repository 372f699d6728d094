package scout

import (
	"errors"
	"strings"
	"unicode"
)

const (
	maxEmailBytes = 254 // RFC 5321's limit on a path, less its brackets
	maxLabelBytes = 63
)

// CheckEmail reports why email cannot be mailed. It accepts the old docomo and au addresses
// with doubled or trailing dots. Its errors never repeat the address, so they may be logged.
func CheckEmail(email string) error {
	local, domain, found := strings.Cut(email, "@")
	switch {
	case email == "":
		return errors.New("the address is empty")
	case len(email) > maxEmailBytes:
		return errors.New("the address is longer than 254 bytes")
	case strings.ContainsFunc(email, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return errors.New("the address contains a space, line break or control character")
	case strings.ContainsFunc(email, func(r rune) bool { return r > unicode.MaxASCII }):
		return errors.New("the address contains a full-width or other non-ASCII character")
	case strings.ContainsAny(email, `"(),:;<>[\]`):
		return errors.New("the address contains a quote, bracket or separator; give one bare address")
	case !found:
		return errors.New("the address has no @")
	case strings.Contains(domain, "@"):
		return errors.New("the address has more than one @")
	case strings.Trim(local, ".") == "":
		return errors.New("the address has no name before the @")
	case !strings.Contains(domain, ".") && !strings.EqualFold(domain, "localhost"):
		return errors.New("the address has no full domain after the @")
	case !IsHostName(domain):
		return errors.New("the address has a malformed domain")
	}
	return nil
}

// IsHostName reports whether name is made of well-formed DNS labels.
func IsHostName(name string) bool {
	foreign := func(r rune) bool {
		return r != '-' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	}
	for label := range strings.SplitSeq(name, ".") {
		badLength := label == "" || len(label) > maxLabelBytes
		if badLength || strings.Trim(label, "-") != label || strings.ContainsFunc(label, foreign) {
			return false
		}
	}
	return true
}

// Address returns the form in which mail addresses compare. Mailboxes that differ only by case
// are taken for one, since mailing a person twice is worse than merging two.
func Address(email string) string {
	return strings.ToLower(strings.TrimSpace(email))
}

// Domain returns the part of an address after the @, in lower case, or "" if there is none.
func Domain(email string) string {
	_, domain, _ := strings.Cut(Address(email), "@")
	return domain
}

// QuoteEmail returns a checked address as headers and SMTP commands need it:
// a name with a leading, doubled or trailing dot is only legal in quotes.
func QuoteEmail(email string) string {
	local, domain, _ := strings.Cut(email, "@")
	if strings.Contains("."+local+".", "..") {
		return `"` + local + `"@` + domain
	}
	return email
}
