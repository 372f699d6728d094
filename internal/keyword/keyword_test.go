package keyword_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/keyword"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func explain(term string, texts ...string) keyword.Term {
	return keyword.Explain(&scout.Keywords{Term: scout.Fold(term)}, texts).Terms[0]
}

func TestTermsFindWholeWords(t *testing.T) {
	for _, c := range cases {
		for i, text := range slices.Concat(c.finds, c.misses) {
			if got := explain(c.term, strings.Split(text, "|")...); got.Found != (i < len(c.finds)) {
				t.Errorf("%q %q in %q: %s", c.term, got.Words, text, got.Detail)
			}
		}
	}
}

// The cases in these files are model-written.
func TestKeywordsAsRecruitersWriteThem(t *testing.T) {
	for _, name := range []string{"testdata/keywords.tsv", "testdata/keywords-as-written.tsv"} {
		file, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, line := range strings.Split(strings.TrimSpace(string(file)), "\n")[1:] {
			if strings.Contains(line, "&amp;") {
				continue // HTML is for the importer to read, before a text is stored
			}
			cells := strings.Split(line, "\t")
			keywords, err := scout.ParseKeywords(cells[0])
			require.NoError(t, err)
			if got := keyword.Explain(keywords, cells[1:2]); got.Finds != (cells[2] == "yes") {
				t.Errorf("%s: %+v", line, got)
			}
		}
	}
}

func TestExplanationsNameTheCause(t *testing.T) {
	texts := []string{"東京都で法人の営業", "I took it over. JavaScript, APIs"}
	for term, want := range map[string]reason.Reason{
		"API":  {Code: reason.KeywordFound, Text: "over. JavaScript, [APIs]"},
		"京都":   {Code: reason.KeywordInsideWord, Name: "京都", Text: "[東京|都]で法人の営業"},
		"Java": {Code: reason.KeywordInsideWord, Name: "java", Text: "took it over. [JavaScript], APIs"},
		"IT":   {Code: reason.KeywordIsProse, Text: "I took [it] over. JavaScript"},
		"法人営業": {Code: reason.KeywordWordsApart},
		"法人税務": {Code: reason.KeywordAbsent, Name: "税務"},
		"*":    {Code: reason.KeywordHasNoWord},
	} {
		assert.Equal(t, want, explain(term, texts...).Detail, term)
	}
}

func TestRulesAreVersioned(t *testing.T) {
	sum := sha256.New()
	for _, c := range cases {
		fmt.Fprintln(sum, keyword.Phrases(scout.Fold(c.term)))
		for _, word := range slices.Concat(keyword.Lines(slices.Concat(c.finds, c.misses))...) {
			fmt.Fprintln(sum, word.Form, word.OtherForms)
		}
	}
	rules, _, _ := strings.Cut(keyword.Version(), ".")
	require.Equal(t, "4:8eb398c2", fmt.Sprintf("%s:%.4x", rules, sum.Sum(nil)),
		"if the rules changed, and not just the cases, raise rulesVersion; then update this value")
}

// wantSoundWords checks that no query syntax survives in a form, and that a line finds itself.
func wantSoundWords(t *testing.T, text string) {
	lines := keyword.Lines([]string{text})
	forms := slices.Concat(keyword.Phrases(text)...)
	for _, word := range slices.Concat(lines...) {
		forms = append(append(forms, word.Form), word.OtherForms...)
	}
	isSyntax := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !strings.ContainsRune(".+#&-'_!〇", r)
	}
	for _, form := range forms {
		if form == "" || len(form) > 255 || strings.ContainsFunc(form, isSyntax) {
			t.Fatalf("%q gives the form %q", text, form)
		}
	}
	if len(lines) == 1 {
		if got := keyword.Explain(&scout.Keywords{Term: text}, []string{text}); !got.Finds {
			t.Fatalf("%q does not find itself: %+v", text, got)
		}
	}
}

func TestRandomTextGivesSoundWords(t *testing.T) {
	pieces := []rune(`aCDisI13.,+#&-'"  \${}!*:/|。・ーヴァイェサバｶﾞ゛組み込一十第級京都のＡ㈱é` + "\u0301\u3099\u200b\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := make([]rune, random.IntN(12))
		for i := range text {
			if text[i] = pieces[random.IntN(len(pieces))]; random.IntN(20) == 0 {
				text[i] = random.Int32N(0x30000)
			}
		}
		wantSoundWords(t, string(text))
	}
}

func TestLongWordsStayApart(t *testing.T) {
	for _, letter := range []string{"é", "я", "ア", "ー", "1", "語"} {
		wantSoundWords(t, strings.Repeat(letter, 5000))
	}
	require.False(t, explain(strings.Repeat("я", 200), strings.Repeat("я", 201)).Found)
}

func FuzzTextGivesSoundWords(f *testing.F) {
	for _, c := range cases {
		f.Add(c.term + " " + strings.Join(c.finds, " "))
	}
	f.Fuzz(wantSoundWords)
}
