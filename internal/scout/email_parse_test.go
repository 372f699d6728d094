package scout

import (
	"slices"
	"strings"
	"testing"
)

var writtenEmails = map[string]string{
	"Taro@Example.com":                       "Taro@Example.com",
	"o'taro+jobs@example.com":                "o'taro+jobs@example.com",
	"Taro Mihon <taro@example.com>":          "taro@example.com",
	`"Mihon, Taro <HR>" <taro@example.com>;`: "taro@example.com",
	"taro@example.com <taro@example.com>":    "taro@example.com",
	"見本 太郎（営業）＜ｔａｒｏ＠ｅｘａｍｐｌｅ．ｃｏｍ＞": "taro@example.com",
	"<ta..ro.@example.com>":                    "ta..ro.@example.com",
	"taro@example.com (Taro)":                  "taro@example.com",
	"'taro@example.com'":                       "taro@example.com",
	"　taro\u200b@example。com. ":                "taro@example.com",
	"ｔａーｒｏ＠ｅｘーａｍｐｌｅ．ｃｏｍ":                       "ta-ro@ex-ample.com",
	`"ta..ro."@example.com`:                    "ta..ro.@example.com",
	"MAILTO:taro%2Bjobs@example.com?subject=x": "taro+jobs@example.com",
	"Taro <mailto:taro@example.com>":           "taro@example.com",
	"taro@例え.jp":                               "taro@xn--r8jz45g.jp",
	"taro@例え.テスト":                              "taro@xn--r8jz45g.xn--zckzah",

	"taro@example.com, jiro@example.com":               "",
	"taro@example.com, Jiro <jiro@example.com>":        "",
	"Taro <taro@example.com>, Jiro <jiro@example.com>": "",
	"taro@example.com (jiro@example.com)":              "",
	"mailto:taro@example.com%0D%0ABcc:x":               "",
	"taro@example.com\r\nBcc: x":                       "",
	"taro@example.com様":                                "",
	"太郎taro@example.com":                               "",
	"taro@example..com":                                "",
	"Taro <taro>":                                      "",
}

func TestParseEmail(t *testing.T) {
	for text, want := range writtenEmails {
		got, err := ParseEmail(text)
		if got != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), "taro") {
			t.Errorf("%q is %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzParseEmail(f *testing.F) {
	for text := range writtenEmails {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if email, err := ParseEmail(text); err == nil && CheckEmail(email) != nil {
			t.Errorf("%q became %q, which cannot be mailed", text, email)
		}
	})
}

func TestAnAllowlistReadsAddressesAsRecordsDo(t *testing.T) {
	list, err := ParseAllowlist([]string{"Taro <Taro@mail.example>", "＠例え.jp", "staff.example."})
	if want := (Allowlist{"@staff.example", "@xn--r8jz45g.jp", "taro@mail.example"}); !slices.Equal(list, want) {
		t.Errorf("got %q, %v", list, err)
	}
}
