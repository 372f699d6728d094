package place

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// items reads a cell as an import does, which cuts it at every comma.
func items(cell string) []string {
	cut := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("|,、", r) })
	for i := range cut {
		cut[i] = strings.TrimSpace(cut[i])
	}
	return cut
}

func meet(a *Atlas, one, other string) bool { return a.Meet(items(one), items(other)) }

func TestPlacesAreReadAsPeopleWriteThem(t *testing.T) {
	a := NewAtlas(nil)
	for want, cells := range map[string][]string{
		"東京都": {
			"東京", " ＴＯＫＹＯ ", "JP-13", "13", "１３", "130001", "Tōkyō-to", "都内", "東京都内", "東京本社", "東京都（転勤なし）",
			"Tokyo, Japan", "東京 丸の内", "東京都(リモート可)", "東京都（島しょ部を含む）", "Tokyo (hybrid)", "【東京】",
			"勤務地：東京都", "東京都※転勤なし",
		},
		"北海道": {"1", "01", "Hokkaido", "北海道全域"},
		"京都府": {"京都", "Kyoto Prefecture"},
		"東京都渋谷区": {
			"渋谷区", "渋谷", "13113", "131130", "〒150-0043 東京都渋谷区道玄坂1-2-3 大阪ビル", "東京都 渋谷区", "東京都（渋谷区）",
			"本社（東京都渋谷区）", "Shibuya-ku, Tokyo, Japan", "Shibuya (Tokyo)", "渋谷駅", "東京渋谷",
		},
		"東京都港区":     {"港区", "東京都港区 三田", "東京都港区芝1-1"},
		"北海道札幌市中央区": {"札幌市中央区", "1101", "01101", "北海道 札幌市 中央区北1条", "Chuo-ku, Sapporo", "中央区（札幌市）"},
		"神奈川県横浜市":   {"横浜", "Yokohama", "Yokohama City", "Yokohama, Kanagawa", "横浜市内"},
		"大阪府大阪市":    {"大阪市", "Osaka City"},
		"大阪府大阪狭山市":  {"大阪狭山市"},
		"千葉県市川市":    {"市川市八幡"},
		"神奈川県茅ヶ崎市":  {"茅ケ崎市"},
		"神奈川県葉山町":   {"神奈川県三浦郡葉山町堀内", "三浦郡葉山町", "葉山町"},
		"神奈川県三浦郡":   {"三浦郡"},
		"広島県府中市":    {"広島県府中市", "府中市（広島県）"},
		"東京23区":     {"東京都23区", "東京都23区内", "都内23区", "東京２３区", "東京都（23区）"},
		"関東":        {"関東地方", "関東エリア", "Kanto", "関東一円"},
		"全国":        {"全国各地", "日本全国", "Japan", "全国（転勤あり）", "全国（東京、大阪など）", "全国（離島を除く）"},
		Remote:      {"リモート", "Remote", "完全在宅", "在宅勤務", "フルリモート可", "フルリモート（国内）"},
		Anywhere:    {"不問", "Anywhere"},

		"東京都府中市 広島県府中市":      {"府中市"},
		"東京都 神奈川県":           {"東京都／神奈川県", "東京・神奈川", "東京 神奈川", "13/14", "東京都および神奈川県", "Tokyo or Kanagawa", "東京と神奈川"},
		"東京都 大阪府":            {"Tokyo, Osaka", "全国（東京、大阪）"},
		"大阪府大阪市北区 大阪府大阪市中央区": {"大阪市北区・中央区", "大阪市北区、中央区", "大阪市（北区、中央区）"},
		"東京都 " + Remote:      {"東京都（フルリモート可）", "東京/フルリモート"},
		"東京23区外":             {"東京都（23区を除く）", "23区外"},
		"北関東 埼玉県 千葉県 神奈川県":   {"東京を除く関東", "関東（東京都以外）", "Kanto except Tokyo"},
		"portland, maine": {
			"Portland, ME", "portland,Maine", "Portland ME", "Portland, ME 04101", "Portland, ME, USA",
		},
		"new york, new york":   {"New York, NY"},
		"boston new york":      {"Boston, New York"},
		"ca ny":                {"CA, NY"},
		"日本橋":                  {"日本橋"},
		"フルリモート不可":             {"フルリモート不可"},
		"jp-48":                {"JP-48"},
		"united states":        {"USA"},
		"サン・フランシスコ":            {"サン・フランシスコ"},
		"austin, texas berlin": {"Austin, TX / Berlin"},
	} {
		for _, cell := range cells {
			assert.Equal(t, want, strings.Join(a.Keys(items(cell)), " "), cell)
		}
	}
}

func TestPlacesMeetIfEitherContainsTheOther(t *testing.T) {
	a := NewAtlas(nil)
	for _, pair := range [][2]string{
		{"東京都渋谷区", "東京23区"}, {"東京都渋谷区", "首都圏"}, {"八王子市", "多摩地域"}, {"横浜市西区", "横浜市"},
		{"葉山町", "三浦郡"}, {"三重県", "東海"}, {"三重県", "近畿"}, {"神戸", "関西"}, {"那覇市", "全国"}, {"府中市", "広島県"},
		{"大阪市", "東京以外"}, {"Portland, ME", "Portland"}, {"Portland, ME", "Maine"}, {"Portland, ME", "USA"},
		{"Berlin, Germany", "こだわらない"},
	} {
		assert.True(t, meet(a, pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{
		{"渋谷区", "新宿区"}, {"八王子市", "東京23区"}, {"東京都", "京都"}, {"茨城県", "首都圏"}, {"三重県", "関西"},
		{"東京都府中市", "広島県府中市"}, {"中央区", "大阪府"}, {"渋谷区", "東京以外"}, {"沖縄県", "全国（沖縄を除く）"},
		{"Portland, ME", "Portland, OR"}, {"San Diego, CA", "San Jose, CA"}, {"San Diego, CA", "CA"},
		{"Berlin, Germany", "Munich, Germany"}, {"Portland, ME", "全国"}, {"Tokyo, Japan", "Osaka, Japan"},
	} {
		assert.False(t, meet(a, pair[0], pair[1]), pair)
	}
}

func TestEveryBuiltInPlaceIsReadBackFromItsNames(t *testing.T) {
	a := NewAtlas(nil)
	require.Greater(t, len(japan().byKey), 1916+47)
	for key, area := range japan().byKey {
		assert.Equal(t, []string{key}, a.Keys([]string{key}))
		assert.False(t, hasJapanese(a.Names(key).English), key)
		if key != Remote && key != Anywhere {
			assert.True(t, area.within(japan().byKey[wholeCountry]), key)
		}
	}
}

func TestPlacesAreShownByName(t *testing.T) {
	a := NewAtlas(nil)
	for item, want := range map[string]Names{
		"13":           {"東京都", "Tokyo"},
		"27127":        {"大阪府大阪市北区", "Kita (Osaka City)"},
		"東京都渋谷区道玄坂1-2": {"東京都渋谷区道玄坂1-2", "Shibuya (Tokyo)"},
		"東京都／神奈川県":     {"東京都／神奈川県", "Tokyo / Kanagawa"},
		"南区":           {"南区", "Minami"},
		"Remote":       {"フルリモート", "Remote"},
		"東京以外":         {"東京以外", "All of Japan except Tokyo"},
		"Portland, ME": {"Portland, ME", "Portland, ME"},
	} {
		assert.Equal(t, want, a.Names(item))
	}
}

func TestAPlatformsLabelsExtendThePlaces(t *testing.T) {
	a := NewAtlas([]Label{
		{Code: "A1", Names: Names{"丸の内", "Marunouchi"}, Parent: "13101"},
		{Code: "1", Names: Names{Japanese: "大阪府"}, Parent: "west"},
		{Code: "2", Names: Names{Japanese: "中央区"}, Parent: "1"},
		{Code: "west", Names: Names{"西ブロック", "West block"}},
		{Code: "sg", Names: Names{"シンガポール", "Singapore"}, Parent: "abroad"},
		{Code: "abroad", Names: Names{"海外", "Abroad"}},
	})
	for _, pair := range [][2]string{
		{"A1", "関東"}, {"Marunouchi", "千代田区"}, {"1", "関西"}, {"west", "堺市"}, {"2", "大阪市"}, {"海外", "singapore"},
	} {
		assert.True(t, meet(a, pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{{"丸の内", "港区"}, {"1", "北海道"}, {"2", "東京都"}, {"sg", "全国"}} {
		assert.False(t, meet(a, pair[0], pair[1]), pair)
	}
	assert.Equal(t, Names{"丸の内", "Marunouchi"}, a.Names("a1"))
	assert.Equal(t, Names{"大阪府", "Osaka"}, a.Names("1"))
}

func TestAnyTextHasAKey(t *testing.T) {
	a, random := NewAtlas(nil), rand.New(rand.NewPCG(1, 0))
	parts := strings.Split("東京|都|中央区|府中市|(|)|（|・|/|,| |以外|を除く|全国|13|-|Tokyo|ME|USA|except |リモート|\xff|内", "|")
	for range 3000 {
		items := make([]string, 1+random.IntN(3))
		for i := range items {
			for range 1 + random.IntN(6) {
				items[i] += parts[random.IntN(len(parts))]
			}
		}
		require.NotEmpty(t, a.Keys(items), "%q", items)
	}
	// Reading these by trying every way would never end.
	for _, part := range []string{"東京 ", "(府中市", "北区 ", "東京(", "a・b,(", "x【a以外", "a,b・c(d)", "東京と"} {
		require.NotEmpty(t, a.Keys([]string{strings.Repeat(part, 60) + "x"}), part)
	}
}
