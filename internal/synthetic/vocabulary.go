package synthetic

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// A compound keyword is a subject and an activity. No noun is in both lists or in a sentence frame.
var (
	subjects = strings.Fields(`資金 資産 債権 為替 融資 年金 原価 価格 製品 原料 燃料 金属 繊維 樹脂 塗料 飲料 家具 家電 機械 電池
		道路 港湾 空港 河川 森林 漁業 病院 学校 図書 新聞 放送 音楽 写真 言語 文書 統計 情報 設備 施設 都市
		交通 郵便 旅行 宿泊 気象 衛星 船舶 雑貨 水道 野菜`)
	activities = strings.Fields(`計画 点検 試験 診断 予測 制御 整備 構築 提案 審査 査定 測定 解析 監視 選定 配分 記録 更新 集計 指導`)
)

// A title is a field and a role, and stands for one occupation.
var (
	fields = strings.Fields(`ウェブ クラウド ネットワーク ゲーム ロボット メディア ホテル エネルギー`)
	roles  = strings.Fields(`エンジニア プランナー アナリスト マネージャー アドバイザー`)
)

// tools are skills that several occupations share.
var tools = strings.Fields(`Ansible Blender C C# C++ CATIA Dart Django Elixir Excel Flutter Git Go GraphQL Haskell
	Illustrator Java Jenkins Jira Kafka Laravel Looker MongoDB Nginx Oracle Perl Photoshop Python Rails Redis
	Revit SAS Snowflake Solr Spark SQL Unity`)

var (
	occupations = newSkew(len(fields)*len(roles), 0.6)
	industries  = newRanking(numbered("industry-", 25), 0.8)
	prefectures = newRanking(strings.Fields(`東京都 神奈川県 大阪府 愛知県 埼玉県 千葉県 兵庫県 福岡県 北海道 静岡県
		茨城県 広島県 京都府 宮城県 新潟県 長野県 岐阜県 群馬県 栃木県 岡山県 福島県 三重県 熊本県 鹿児島県 沖縄県
		滋賀県 山口県 奈良県 愛媛県 長崎県 青森県 岩手県 石川県 大分県 宮崎県 山形県 富山県 香川県 秋田県 和歌山県
		山梨県 佐賀県 福井県 徳島県 高知県 島根県 鳥取県`), 1.9)
)

// activityWindows are the values of scout_active_days.
var activityWindows = []int{30, 90, 180}

// trade is an occupation and the words of those who work in it.
type trade struct {
	label, title     string
	skills, keywords ranking
}

const (
	toolsPerTrade     = 8
	ownSkillsPerTrade = 70
	compoundsPerTrade = 60
	jargonPerTrade    = 960
)

func newTrades(r *rand.Rand) []trade {
	unused, compounds := inventedWords(r), pairs(subjects, activities)
	invent := func(n int) []string {
		words := unused[:n]
		unused = unused[n:]
		return words
	}
	trades := make([]trade, occupations.n)
	for i, title := range pairs(fields, roles) {
		skills := append(choose(r, tools, toolsPerTrade), invent(ownSkillsPerTrade)...)
		// Compounds are shared between trades, and make up half of each trade's commonest words.
		common := append(choose(r, compounds, compoundsPerTrade), invent(compoundsPerTrade)...)
		keywords := append(choose(r, common, len(common)), invent(jargonPerTrade-compoundsPerTrade)...)
		trades[i] = trade{"occupation-" + strconv.Itoa(i), title, newRanking(skills, 1), newRanking(keywords, 1)}
	}
	return trades
}

// inventedWords are of one length, so that none holds another, and end in q, which no stemmer strips.
func inventedWords(r *rand.Rand) []string {
	syllables := pairs(strings.Split("bdhjmnrstwz", ""), strings.Split("aeou", ""))
	words := pairs(pairs(syllables, syllables), syllables)
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:] + "q"
	}
	return choose(r, words, len(words))
}

func pairs(heads, tails []string) []string {
	joined := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}

// choose returns n different items in random order.
func choose(r *rand.Rand, items []string, n int) []string {
	chosen := make([]string, n)
	for i, at := range r.Perm(len(items))[:n] {
		chosen[i] = items[at]
	}
	return chosen
}

func numbered(prefix string, n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = prefix + strconv.Itoa(i)
	}
	return labels
}
