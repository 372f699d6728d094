package scout_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"scoutmail/internal/scout"
)

var wellFormedKeywords = map[string]string{
	" 　\n":           "",
	"Rust":           "rust",
	"法務　契約 AND 英語":   "法務 契約 英語",
	"a b OR c d":     "a (b OR c) d",
	"a AND b OR c":   "a (b OR c)",
	"(a b) OR c":     "(a b) OR c",
	"NOT a OR b":     "-a OR b",
	"a -(b OR c)":    "a -(b OR c)",
	"a NOT(b)":       "a -b",
	`-"Help   Desk"`: `-"help desk"`,
	"（Ａ　ＯＲ　ｂ）　－ｃ　−d":                "(a OR b) -c -d",
	"“data lake” ＂x y＂":             `"data lake" "x y"`,
	`to be or not "OR"`:             `to (be OR -"or")`,
	`e-commerce "-5" ORM`:           `e-commerce "-5" orm`,
	"Linux,Python， Go、":             "linux python go",
	"1,000 a,100":                   "1,000 a 100",
	"Java or Kotlin and Go not PHP": "(java OR kotlin) go -php",
	"経理or財務 簿記または会計 a|b ｜ c":        "(経理 OR 財務) (簿記 OR 会計) (a OR b OR c)",
	"or nurse and":                  `"or" nurse "and"`,
	`a "or" "b,c"`:                  `a "or" "b,c"`,
	"Oracle導入 Editor運用 導入Oracle":    "oracle導入 editor運用 導入oracle",
	"営業 ー不動産 ―(a b) ｰ保険 サーバー":       "営業 -不動産 -(a b) -保険 サーバー",
	"a ー b":                "a ー b",
	"M & A Go & Rust":      `"m & a" go rust`,
	"㈱見本":                  `"(株)見本"`,
	`title:x* ${y} {!z} \`: `title:x* ${y} {!z} \`,
}

var malformedKeywords = map[string]string{
	"a OR":     `"OR" at character 3 needs a keyword after it`,
	"OR a":     `"OR" at character 1 needs a keyword before it`,
	"a OR AND": `"AND" at character 6 needs a keyword before it`,
	"(a AND)":  `"AND" at character 4 needs a keyword after it`,
	"法務 NOT":   `"NOT" at character 4 needs a keyword after it`,
	"a - b":    `"-" at character 3 must be followed directly`,
	"a （b":     `"（" at character 3 is never closed`,
	"(":        `"(" at character 1 is never closed`,
	"a)":       `")" at character 2 closes no bracket`,
	")":        `")" at character 1 closes no bracket`,
	"a ()":     `"(" at character 3 needs a keyword after it`,
	`a "b`:     "the quote at character 3 is never closed",
	`a " "`:    "the phrase at character 3 is empty",
	" ,、":      "nothing but commas",
	"a\xff":    "not valid UTF-8",
}

func TestParseKeywords(t *testing.T) {
	for text, want := range wellFormedKeywords {
		if got, err := scout.ParseKeywords(text); err != nil || got.String() != want {
			t.Errorf("%q parsed as %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range malformedKeywords {
		if _, err := scout.ParseKeywords(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", text, err, want)
		}
	}
}

func TestKeywordLimits(t *testing.T) {
	for limit, ofSize := range map[int]func(int) string{
		scout.MaxKeywordsLength:    func(n int) string { return "語" + strings.Repeat("　", n-1) },
		scout.MaxKeywordTermLength: func(n int) string { return strings.Repeat("語", n) },
		scout.MaxKeywordTerms:      func(n int) string { return strings.Repeat("a ", n) },
		scout.MaxKeywordDepth: func(n int) string {
			return strings.Repeat("(", n-1) + "-a" + strings.Repeat(")", n-1)
		},
	} {
		if _, err := scout.ParseKeywords(ofSize(limit)); err != nil {
			t.Errorf("at the limit of %d: %v", limit, err)
		}
		if _, err := scout.ParseKeywords(ofSize(limit + 1)); err == nil {
			t.Errorf("past the limit of %d: accepted", limit)
		}
	}
}

func TestKeywordTermsAreDistinct(t *testing.T) {
	for text, want := range map[string][]string{"": nil, `Go (ＧＯ OR "a b") -c`: {"go", "a b", "c"}} {
		if keywords, err := scout.ParseKeywords(text); err != nil || !slices.Equal(keywords.Terms(), want) {
			t.Errorf("%q has terms %q, %v; want %q", text, keywords.Terms(), err, want)
		}
	}
}

func FuzzKeywordsSurviveRewriting(f *testing.F) {
	for _, seeds := range []map[string]string{wellFormedKeywords, malformedKeywords} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { wantToSurviveRewriting(t, text) })
}

func TestRandomKeywordsSurviveRewriting(t *testing.T) {
	pieces := strings.Split(`a/B/1/000/語/サ/ /　/,/、/ー/-/―/|/&/or/OR/and/not/または/(/)/"/㈱`, "/")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(9) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		wantToSurviveRewriting(t, text.String())
	}
}

func wantToSurviveRewriting(t *testing.T, text string) {
	first, err := scout.ParseKeywords(text)
	if err != nil {
		return
	}
	second, err := scout.ParseKeywords(first.String())
	if err != nil && strings.Contains(err.Error(), "deep") {
		return // String adds brackets
	}
	if err != nil || len(second.Terms()) > len(first.Terms()) || !sameShape(first, second) {
		t.Fatalf("%q became %q, then %q, %v", text, first, second, err)
	}
}

func TestStrictKeywordsTakeInformalOperatorsAsWritten(t *testing.T) {
	keywords, err := scout.ParseStrictKeywords("a,b or ーc")
	if want := []string{"a,b", "or", "ーc"}; err != nil || !slices.Equal(keywords.Terms(), want) {
		t.Errorf("got %q, %v; want %q", keywords.Terms(), err, want)
	}
}

func sameShape(a, b *scout.Keywords) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && slices.EqualFunc(a.Operands, b.Operands, sameShape)
}
