package place

// prefectures are in the order of their codes, 01 to 47.
var prefectures = [...]Names{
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

// Keys of the places that code refers to.
const (
	// Anywhere contains every place, known or not.
	Anywhere = "こだわらない"
	// Remote is work that is done wholly from home.
	Remote = "フルリモート"

	wholeCountry = "全国"
	tokyo        = "東京都"
	tokyoWards   = "東京23区"
	tokyoOutside = "東京23区外"
	tama         = "多摩地域"
)

// region is a place that has no code. Its members come before it in regions, and may be in other regions too.
type region struct {
	Names
	// members are separated by spaces, and spellings by commas.
	members, spellings string
}

var regions = []region{
	{Names{"東北", "Tohoku"}, "青森 岩手 宮城 秋田 山形 福島", ""},
	{Names{"北関東", "North Kanto"}, "茨城 栃木 群馬", "kita-kanto"},
	{Names{"首都圏", "Greater Tokyo"}, "埼玉 千葉 東京 神奈川", "南関東,東京圏,一都三県,1都3県,tokyo metropolitan area"},
	{Names{"関東", "Kanto"}, "北関東 首都圏", "一都六県,1都6県"},
	{Names{"甲信", "Koshin"}, "山梨 長野", ""},
	{Names{"信越", "Shinetsu"}, "新潟 長野", ""},
	{Names{"甲信越", "Koshinetsu"}, "甲信 信越", ""},
	{Names{"北陸", "Hokuriku"}, "富山 石川 福井", ""},
	{Names{"北信越", "Hokushinetsu"}, "北陸 信越", "北陸信越"},
	{Names{"関東甲信", "Kanto-Koshin"}, "関東 甲信", ""},
	{Names{"関東甲信越", "Kanto-Koshinetsu"}, "関東甲信 甲信越", ""},
	{Names{"中京", "Chukyo"}, "岐阜 愛知 三重", "東海三県,東海3県"},
	{Names{"東海", "Tokai"}, "中京 静岡", ""},
	{Names{"中部", "Chubu"}, "甲信越 北信越 東海", ""},
	{Names{"京阪神", "Keihanshin"}, "京都 大阪 兵庫", ""},
	{Names{"関西", "Kansai"}, "京阪神 滋賀 奈良 和歌山", "二府四県,2府4県"},
	{Names{"近畿", "Kinki"}, "関西 三重", ""},
	{Names{"山陰", "Sanin"}, "鳥取 島根", ""},
	{Names{"山陽", "Sanyo"}, "岡山 広島 山口", ""},
	{Names{"中国", "Chugoku"}, "山陰 山陽", ""},
	{Names{"四国", "Shikoku"}, "徳島 香川 愛媛 高知", ""},
	{Names{"中四国", "Chugoku-Shikoku"}, "中国 四国", "中国四国"},
	{Names{"九州", "Kyushu"}, "福岡 佐賀 長崎 熊本 大分 宮崎 鹿児島 沖縄", "九州沖縄"},
	{Names{"東日本", "East Japan"}, "北海道 東北 関東甲信越", "eastern japan"},
	{Names{"西日本", "West Japan"}, "近畿 中四国 九州", "western japan"},
	{Names{wholeCountry, "All of Japan"}, "東日本 中部 西日本", "日本,日本国,日本全国,国内,全都道府県,47都道府県,japan,jp"},
	{Names{Remote, "Remote"}, "", "フルリモート可,フルリモート可能,フルリモートok,フルリモートワーク,完全リモート,完全リモートワーク," +
		"リモート,リモートワーク,完全在宅,完全在宅ワーク,フル在宅,在宅,在宅ワーク,テレワーク,フルテレワーク," +
		"full remote,fully remote,100% remote,remote work,work from home,wfh"},
	{Names{Anywhere, "Anywhere"}, "", "こだわりなし,こだわり無し,不問,勤務地不問,問わない,問わず,どこでも,どこでも可,どこでもok," +
		"指定なし,特になし,希望なし,any,any location,no preference,worldwide"},
}

// partsOfTokyo lie between the prefecture and its municipalities.
var partsOfTokyo = []region{
	{Names: Names{tokyoWards, "Tokyo's 23 wards"}, spellings: "23区,都内23区,東京都23区,東京都内23区,東京二十三区,特別区,都区部," +
		"東京都区部,東京都区内,13100,tokyo 23 wards,tokyo 23-ku"},
	{Names: Names{tokyoOutside, "Tokyo outside the 23 wards"}, spellings: "23区外,23区以外,東京23区以外,東京都23区外," +
		"東京都23区以外,都下,東京都下"},
	{Names: Names{tama, "Tama area (Tokyo)"}, spellings: "多摩,多摩地区,多摩エリア,三多摩,東京市部,東京都市部"},
}
