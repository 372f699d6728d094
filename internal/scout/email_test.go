package scout

import (
	"net/mail"
	"strings"
	"testing"
)

func TestRealAddressesPassAndParseOnceQuoted(t *testing.T) {
	for _, email := range []string{
		"a@example.com", "O'Neil+jobs@Mail.Example.co.jp", "ta..ro@docomo.ne.jp", "taro.@ezweb.ne.jp",
		".taro@docomo.ne.jp", "-_-/?@ezweb.ne.jp", "a@xn--r8jz45g.jp", "scout@localhost",
	} {
		if err := CheckEmail(email); err != nil {
			t.Errorf("%s: %v", email, err)
		}
		if parsed, err := mail.ParseAddress(QuoteEmail(email)); err != nil || parsed.Address != email {
			t.Errorf("%s came back as %v, %v", email, parsed, err)
		}
	}
	if got := Domain(" Taro@Example.COM "); got != "example.com" {
		t.Errorf("Domain = %q", got)
	}
}

func TestBadAddressesAreRefusedByCause(t *testing.T) {
	for email, cause := range map[string]string{
		"":                                   "empty",
		"taro":                               "no @",
		"taro@a@example.com":                 "more than one",
		"..@example.com":                     "no name",
		"taro@gmail":                         "no full domain",
		"taro@example..com":                  "malformed domain",
		"taro@-example.com":                  "malformed domain",
		"taro@example.com\r\nBcc: x":         "line break",
		"taro@example.com>":                  "bracket",
		"taro@example.com,b@example.com":     "separator",
		"taro＠example.com":                   "full-width",
		strings.Repeat("taro", 70) + "@a.jp": "longer",
	} {
		err := CheckEmail(email)
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "taro") {
			t.Errorf("%q: got %v, want %q and no address", email, err, cause)
		}
	}
}
