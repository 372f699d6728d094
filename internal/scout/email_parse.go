package scout

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
)

// maxWrittenEmailBytes leaves room for a display name around a full-width address.
const maxWrittenEmailBytes = 2000

var (
	// namedEmail has a display name, then an address in angle brackets.
	namedEmail    = regexp.MustCompile(`^((?:"(?:[^"\\]|\\.)*"|[^<>"])*)<([^<>]*)>$`)
	quotedText    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	emailComment  = regexp.MustCompile(` ?\([^()@]*\)$`)
	enclosedEmail = regexp.MustCompile(`^(?:'(.*)'|"([^"]*)")$`)
	quotedLocal   = regexp.MustCompile(`^"([^"]*)"@`)
	mailtoLink    = regexp.MustCompile(`(?i)^mailto: ?([^?]*)`)
	// strayWord is a word that has run into the end of an address, as in example.com様.
	strayWord = regexp.MustCompile(`\.[a-zA-Z]+[^[:ascii:]][^.]*$`)
	// typedHyphen is what a Japanese keyboard gives for a hyphen. After kana, the same mark is a long vowel.
	typedHyphen = regexp.MustCompile(`([[:ascii:]])[ー‐–−]`)
)

// ParseEmail returns the one address in text, bare and fit to be mailed, with its case kept. It reads what
// people and other systems write: a display name, full-width letters, mailto:, a quoted name before the @, a
// trailing dot and an international domain. Its errors never repeat the text.
func ParseEmail(text string) (string, error) {
	if CheckEmail(text) == nil {
		return text, nil
	}
	if len(text) > maxWrittenEmailBytes {
		return "", CheckEmail(text)
	}
	email, err := withoutDisplayName(narrowEmail(text))
	if err != nil {
		return "", err
	}
	email = enclosedEmail.ReplaceAllString(email, "$1$2")
	if link := mailtoLink.FindStringSubmatch(email); link != nil {
		if email, err = url.PathUnescape(link[1]); err != nil {
			return "", errors.New("the mailto: link is malformed")
		}
	}
	email = quotedLocal.ReplaceAllString(email, "$1@")
	if local, domain, found := strings.Cut(email, "@"); found {
		email = local + "@" + asciiDomain(strings.TrimSuffix(domain, "."))
	}
	if err := CheckEmail(email); err != nil {
		return "", err
	}
	return email, nil
}

// narrowEmail turns full-width characters into ASCII, and drops invisible marks and a list's trailing separator.
func narrowEmail(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case r == '。':
			return '.'
		}
		return r
	}, norm.NFKC.String(text))
	text = typedHyphen.ReplaceAllString(text, "$1-")
	return strings.TrimRight(strings.TrimSpace(text), ",;、 ")
}

func withoutDisplayName(text string) (string, error) {
	text = emailComment.ReplaceAllString(text, "")
	parts := namedEmail.FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	name := strings.Trim(quotedText.ReplaceAllString(parts[1], ""), "' ")
	email := strings.TrimSpace(parts[2])
	if strings.Contains(name, "@") && !strings.EqualFold(name, email) {
		return "", errors.New("there is more than one address; give one")
	}
	return email, nil
}

// asciiDomain spells an international domain as DNS does. It leaves a malformed one for CheckEmail to refuse.
func asciiDomain(domain string) string {
	if IsHostName(domain) || strayWord.MatchString(domain) {
		return domain
	}
	ascii, err := idna.Lookup.ToASCII(domain)
	if err != nil {
		return domain
	}
	return ascii
}
