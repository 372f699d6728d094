package value_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"scoutmail/internal/importer/value"
)

var pages = map[string]string{
	"<p><strong>About us</strong><br>We buy &amp; sell&nbsp;tools.</p>": "About us\nWe buy & sell tools.",
	"Sample &amp; Co. &#x682A;&#24335;":                                 "Sample & Co. 株式",
	"<ul>\n  <li>Go</li>\n  <li>Java</li>\n</ul><p>Next":                "Go\nJava\n\nNext",
	"<table><tr><td>給与</td><td>500万円</td></tr></table>":                 "給与 500万円",
	"一行目<BR>\n二行目<br /><br/>三行目":                                        "一行目\n二行目\n\n三行目",
	"<b>Ko</b>tlin\nScala":                                              "Kotlin\nScala",
	`<style>p{color:red}</style><!-- <b>x</b> --><a href="?a>b">Go</a>`: "Go",
	"&lt;p&gt;R&amp;amp;D&lt;/p&gt;":                                    "R&D",
	"<p>Use &lt;div&gt;</p>":                                            "Use <div>",
	"<応募資格><br>List<String>, Pair<A>":                                   "<応募資格>\nList<String>, Pair<A>",
	"<p>a<b and c>d, R&D &copy=1":                                       "a<b and c>d, R&D &copy=1",
	"<script> の対策<br>XSS <!-- 注":                                        "<script> の対策\nXSS <!-- 注",
}

var plainTexts = []string{
	"a < b", "a<b and c>d", "R&D", "AT&T; Q&A;", "List<String>", "Map<K, V>", "List<Object>", "<応募資格>\n  3年以上",
	"Taro <taro@example.com>", "https://example.com/?a=1&copy=2&notes;", "I know <div> and <table>", "<3", "(>_<)",
}

func TestPlainText(t *testing.T) {
	for page, want := range pages {
		require.Equal(t, want, value.PlainText(page))
	}
	for _, text := range plainTexts {
		require.Equal(t, text, value.PlainText(text))
	}
}

func TestNormalize(t *testing.T) {
	for _, text := range []string{"データ 分析", "Résumé", "Nguyễn", "한국", "ｶﾞ　①㈱"} {
		require.Equal(t, text, value.Normalize(strings.ReplaceAll(norm.NFD.String(text), " ", "\u00A0")))
	}
	require.Equal(t, "\uFA19田 ガ", value.Normalize("\uFA19田\u202Fカ\u3099"), "a name keeps its kanji")
}

func checkText(t *testing.T, text string) {
	if !utf8.ValidString(text) {
		return // Such a row is rejected before its cells are read.
	}
	plain := value.PlainText(text)
	require.True(t, utf8.ValidString(plain), text)
	if !strings.ContainsAny(text, "<&") {
		require.Equal(t, text, plain)
	}
	normal := value.Normalize(text)
	require.Equal(t, norm.NFKC.String(text), norm.NFKC.String(normal))
	require.Equal(t, normal, value.Normalize(normal))
}

func FuzzText(f *testing.F) {
	fuzz(f, append(slices.Sorted(maps.Keys(pages)), "カ\u3099\u00A0e\u0301\uFA19"), checkText)
}

// fuzz checks the samples, and in an ordinary test also a fixed set of splices of them.
func fuzz(f *testing.F, samples []string, check func(*testing.T, string)) {
	random := rand.New(rand.NewPCG(1, 2))
	piece := func() string {
		sample := []rune(samples[random.IntN(len(samples))])
		start := random.IntN(len(sample)+1) * random.IntN(2)
		return string(sample[start : start+random.IntN(len(sample)-start+1)])
	}
	for _, sample := range samples {
		f.Add(sample)
	}
	for range 300 {
		f.Add(piece() + piece())
	}
	f.Fuzz(check)
}
