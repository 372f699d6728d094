package spelling_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/spelling"
)

var unified = map[string]string{
	"Ｊａｖａ™ ①ｶﾞｲﾄﾞ":            "Java* *ガイド",
	"Café re\u0301sume\u0301": "Cafe resume",
	"野村證券の店⻑、川﨑と髙橋":           "野村証券の店長、川崎と高橋",
	"葛\U000E0100飾\u200b区":     "葛飾区",
	"組み込みと問合せと障がい者":           "組込と問合と障害者",
	"生き物を扱い、人ごとに":             "生き物を扱い、人ごとに",
	"ヴァイオリンとウェブとメイル":          "バイオリンとウエブとメール",
	"ｺ-ﾙｾﾝﾀ-で、システム-A":         "コールセンターで、システム-A",
	"二級、第十二期、二十種、三十一号":        "2級、第12期、20種、31号",
	"三菱の一般職、統一種目、百二号":         "三菱の一般職、統一種目、百二号",
}

func TestUnify(t *testing.T) {
	for text, want := range unified {
		assert.Equal(t, want, spelling.Unify(text))
		assert.Equal(t, "第"+want, string(spelling.AppendUnified([]rune("第"), text)), "what was there is no context")
	}
}

func TestLongVowelsCountOnlyInShortWords(t *testing.T) {
	for word, want := range map[string]string{"ビール": "ビール", "コピー": "コピー", "サーバー": "サーバ", "マネージャー": "マネジャ"} {
		assert.Equal(t, want, spelling.Loanword(word))
	}
}

func FuzzUnifyGivesValidText(f *testing.F) {
	for text := range unified {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range spelling.AppendUnified(nil, text) {
			if !utf8.ValidRune(r) {
				t.Fatalf("%q gives %U", text, r)
			}
		}
	})
}
