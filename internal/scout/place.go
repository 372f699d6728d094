package scout

import (
	"fmt"
	"strings"
)

type prefecture struct{ japanese, english string }

// prefectures are in the order of their ISO 3166-2 codes, JP-01 to JP-47.
var prefectures = [...]prefecture{
	{"北海道", "Hokkaido"}, {"青森県", "Aomori"}, {"岩手県", "Iwate"}, {"宮城県", "Miyagi"}, {"秋田県", "Akita"},
	{"山形県", "Yamagata"}, {"福島県", "Fukushima"}, {"茨城県", "Ibaraki"}, {"栃木県", "Tochigi"}, {"群馬県", "Gunma"},
	{"埼玉県", "Saitama"}, {"千葉県", "Chiba"}, {"東京都", "Tokyo"}, {"神奈川県", "Kanagawa"}, {"新潟県", "Niigata"},
	{"富山県", "Toyama"}, {"石川県", "Ishikawa"}, {"福井県", "Fukui"}, {"山梨県", "Yamanashi"}, {"長野県", "Nagano"},
	{"岐阜県", "Gifu"}, {"静岡県", "Shizuoka"}, {"愛知県", "Aichi"}, {"三重県", "Mie"}, {"滋賀県", "Shiga"},
	{"京都府", "Kyoto"}, {"大阪府", "Osaka"}, {"兵庫県", "Hyogo"}, {"奈良県", "Nara"}, {"和歌山県", "Wakayama"},
	{"鳥取県", "Tottori"}, {"島根県", "Shimane"}, {"岡山県", "Okayama"}, {"広島県", "Hiroshima"}, {"山口県", "Yamaguchi"},
	{"徳島県", "Tokushima"}, {"香川県", "Kagawa"}, {"愛媛県", "Ehime"}, {"高知県", "Kochi"}, {"福岡県", "Fukuoka"},
	{"佐賀県", "Saga"}, {"長崎県", "Nagasaki"}, {"熊本県", "Kumamoto"}, {"大分県", "Oita"}, {"宮崎県", "Miyazaki"},
	{"鹿児島県", "Kagoshima"}, {"沖縄県", "Okinawa"},
}

// prefectureNamed holds every folded spelling of every prefecture.
var prefectureNamed = func() map[string]*prefecture {
	suffixes := map[string]string{"都": "to", "府": "fu", "県": "ken"}
	named := map[string]*prefecture{}
	for i := range prefectures {
		p, english := &prefectures[i], Fold(prefectures[i].english)
		for _, name := range []string{p.japanese, english, english + " prefecture", fmt.Sprintf("jp-%02d", i+1)} {
			named[name] = p
		}
		for kanji, romaji := range suffixes {
			if short, found := strings.CutSuffix(p.japanese, kanji); found {
				named[short], named[english+"-"+romaji], named[english+" "+romaji] = p, p, p
			}
		}
	}
	return named
}()

func findPrefecture(folded string) *prefecture {
	return prefectureNamed[strings.ReplaceAll(folded, "ō", "o")]
}

// Place returns the form in which locations compare: one for all the names of a prefecture
// (東京, 東京都, Tokyo, JP-13), and the folded label for any other place.
func Place(label string) string {
	folded := Fold(label)
	if p := findPrefecture(folded); p != nil {
		return p.japanese
	}
	return folded
}

// PlaceName returns a prefecture's official name in a language, and any other label as it is.
func PlaceName(label string, locale Locale) string {
	switch p := findPrefecture(Fold(label)); {
	case p == nil:
		return label
	case locale == English:
		return p.english
	default:
		return p.japanese
	}
}
