package solr

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

// In these cases, "|" parts the items of a document's text.
var analysisCases = []struct {
	term          string
	finds, misses []string
}{
	{"C++", []string{"C/C++の実務", "Modern C++17", "Ｃ＋＋", "C++とRust", "in C++."}, []string{"C and C#", "C+Lua"}},
	{"C++17", []string{"c++17で実装"}, []string{"C++14", "C++ 17年"}},
	{"C", []string{"C/C++", "C言語の講師", "C99", "C+Lua", "C-based"}, []string{"C++", "C♯", "Objective-C", "B2C", "CSS"}},
	{"C#", []string{"C♯の保守", "C#.NET", "Unity(C#)", "C#10", "Unity-C#"}, []string{"F#", "C 言語"}},
	{"F#", []string{"F#とOCaml"}, []string{"F", "C#"}},
	{"Objective-C", []string{"Swift/Objective-C"}, []string{"objective: C"}},
	{".NET", []string{"ASP.NET Core", "C#.NET", ".NET8", "．ＮＥＴ"},
		[]string{"Net income", "Sales grew. Net fell.", "internet"}},
	{"net", []string{"Net income"}, []string{"on .NET", "VBと.NETの保守"}},
	{"ASP.NET", []string{"asp.net5"}, []string{"VB.NET", "ASP"}},
	{"Vue.js", []string{"Vue.jsで実装", "Vue.js3"}, []string{"Vue", "Next.js"}},
	{"Vue", []string{"Vue3", "Vue.js"}, []string{"Vuex"}},
	{"Vue3", []string{"vue3.4"}, []string{"Vue2", "Vue30"}},
	{"Java", []string{"I wrote Java.", "Java8", "1.Java 2.Go", "保守しました．Javaも", "Java&Go", "Java+Spring", "Java-based",
		"Java's"}, []string{"JavaScript", "Javanese"}},
	{"Go", []string{"We chose Go.", "Go言語", "Go1.22", "#go"}, []string{"MongoDB", "going"}},
	{"Python3", []string{"Python3.11", "python3.x"}, []string{"Python2.7", "Python 3年"}},
	{"Python3.11", []string{"Python3.11.2"}, []string{"Python3.1", "Python3"}},
	{"Python開発", []string{"Python3開発", "Python 開発"}, []string{"Python、開発"}},
	{"HTML", []string{"HTML5/CSS3"}, []string{"XHTML"}},
	{"S3", []string{"AWS(EC2,S3)"}, []string{"S", "S30", "CSS3"}},
	{"EC2", []string{"EC2の移行"}, []string{"ECサイト2件"}},
	{"3", []string{"3年"}, []string{"S3", "3D", "3.5", "13"}},
	{"Oracle", []string{"Oracle19c"}, nil},
	{"Word", []string{"Word2019"}, []string{"word2vec"}},
	{"Security+", []string{"CompTIA Security+"}, []string{"security"}},
	{"security", []string{"CompTIA Security+"}, nil},
	{"M&A", []string{"Ｍ＆Ａの仲介"}, []string{"Q&A", "M A"}},
	{"R", []string{"Python/R"}, []string{"R&D"}},
	{"D", nil, []string{"I’d lead"}},
	{"TCP/IP", []string{"TCP/IPの知識"}, []string{"TCP", "IP/TCP"}},
	{"full-stack", []string{"Full stack", "full‐stack"}, []string{"full - stack"}},
	{"manage", nil, []string{"manager", "managed"}},
	{"IT", []string{"IT部門"}, []string{"item"}},
	{"café", []string{"CAFÉ"}, []string{"caf"}},
	{"개발", []string{"웹 개발"}, []string{"개발자"}},
	{"data lake", []string{"a Data  Lake"},
		[]string{"data. Lake", "data, lake", "data\nlake", "data|lake", "data in lake", "lake data"}},
	{"ユーザー", []string{"ユーザの声", "ﾕｰｻﾞｰ調査", "ユーザーサポート", "エンドユーザー", "ユーザテスト"}, nil},
	{"ユーザ", []string{"ユーザーの声", "ユーザーインタビュー"}, nil},
	{"コンピューター", []string{"コンピュータの販売", "コンピュータサイエンス"}, nil},
	{"インターフェース", []string{"インタフェース設計", "インターフェイス", "ユーザーインターフェース"}, nil},
	{"ビル", []string{"ビルの管理"}, []string{"ビールの販売", "ビルド"}},
	{"サーバー", []string{"Webサーバ構築", "サーバサイド", "サーバーサイド", "メールサーバー", "ウェブサーバー"}, []string{"オブザーバー"}},
	{"エンジニア", []string{"インフラエンジニア", "バックエンドエンジニア", "フロントエンドエンジニア", "データエンジニア", "アプリエンジニア", "クラウドエンジニア"},
		[]string{"エンジン"}},
	{"バックエンド", []string{"バックエンドエンジニア", "バックエンドの刷新"}, nil},
	{"フロントエンド", []string{"フロントエンドエンジニア"}, nil},
	{"インフラ", []string{"インフラエンジニア", "クラウドインフラ"}, nil},
	{"クラウド", []string{"クラウドサービス", "クラウドエンジニア", "クラウドインフラ"}, nil},
	{"データ", []string{"データサイエンティスト", "ビッグデータ", "データ分析"}, nil},
	{"アプリ", []string{"スマホアプリ", "ネイティブアプリの開発", "アプリエンジニア"}, []string{"アプリケーション"}},
	{"リーダー", []string{"チームリーダー", "プロジェクトリーダ"}, []string{"リーダーシップ", "ブリーダー"}},
	{"ゲーム", []string{"ソーシャルゲーム", "ゲームプランナー"}, nil},
	{"ライター", []string{"コピーライター"}, []string{"タイプライター"}},
	{"Scala", []string{"Scala™", "①Scala②Rust", "Scala¹"}, nil},
	{"セールス", []string{"インサイドセールス", "リテールセールス"}, nil},
	{"マーケティング", []string{"デジタルマーケティング", "Webマーケティング"}, nil},
	{"プロダクトマネージャー", []string{"プロダクト・マネジャー", "プロダクト マネージャ", "シニアプロダクトマネージャー"}, []string{"プロダクト、マネージャー"}},
	{"京都", []string{"京都府に在住", "京都支店"}, []string{"東京都港区", "東京都"}},
	{"法人営業", []string{"大手の法人営業部"}, []string{"医療法人。営業", "医療法人、営業", "医療法人・営業", "医療法人　営業", "医療法人\n営業", "医療法人|営業"}},
	{"看護", []string{"看護師として", "訪問看護"}, nil},
	{"会計", []string{"管理会計", "公認会計士の会計監査"}, []string{"展示会計画"}},
	{"簿記2級", []string{"日商簿記２級"}, []string{"簿記3級"}},
	{"葛飾", []string{"葛\U000E0100飾区"}, nil},
	{"*", nil, []string{"anything *"}},
	{"jav*", nil, []string{"java"}},
	{"${user.home}", []string{"${user.home}"}, []string{"root"}},
	{`x' must='*:*'} {!lucene v=$q}\`, nil, []string{"x"}},
	{strings.Repeat("é", 200), []string{strings.Repeat("é", 200)}, []string{strings.Repeat("é", 201)}},
}

func TestTermsMatchWholeWords(t *testing.T) {
	client := newCollection(t, 1)
	var documents []Document
	var terms []string
	for _, c := range analysisCases {
		terms = append(terms, c.term)
		for _, text := range append(c.finds, c.misses...) {
			documents = append(documents, document(uint32(len(documents)), 2, strings.Split(text, "|")...))
		}
	}
	expect := fill(t, client, documents)
	for _, changedAfter := range []int64{0, 1} {
		sets, err := client.Search(t.Context(), terms, changedAfter, expect)
		must(t, err)
		var num uint32
		for i, c := range analysisCases {
			for j, text := range append(c.finds, c.misses...) {
				if got := sets[i].Contains(num); got != (j < len(c.finds)) {
					t.Errorf("after revision %d, %q finds %q: %t", changedAfter, c.term, text, got)
				}
				num++
			}
		}
	}
}

func TestAnalysisRulesAreVersioned(t *testing.T) {
	sum := sha256.New()
	for _, c := range analysisCases {
		fmt.Fprintln(sum, analyzeTerm(c.term), analyzeText(c.finds), analyzeText(c.misses))
	}
	if got, want := fmt.Sprintf("%s:%.4x", analysisRules, sum.Sum(nil)), "2:4b6d06e5"; got != want {
		t.Errorf("got %s, want %s: if the rules changed, and not just the cases, "+
			"raise analysisRules; then update this value", got, want)
	}
}

func awkwardText() *rapid.Generator[string] {
	return rapid.StringOf(rapid.OneOf(rapid.RuneFrom([]rune(`ac13.+#&-'" \${}!*:/。・ーサバ京都の`)), rapid.Rune()))
}

func TestAnalysisLeavesNoSyntax(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		for _, r := range analyzeTerm(text) + strings.Join(analyzeText([]string{text}), "") {
			if !unicode.IsLetter(r) && !strings.ContainsRune(" 。〇", r) {
				t.Fatalf("%q survives", r)
			}
		}
	})
}

func TestAnyTextFindsItself(t *testing.T) {
	client := newCollection(t, 1)
	var documents []Document
	var terms []string
	for seed := range 500 {
		text := strings.Join(strings.FieldsFunc(awkwardText().Example(seed), isLineBreak), " ")
		terms, documents = append(terms, text), append(documents, document(uint32(seed), 1, text))
	}
	sets, err := client.Search(t.Context(), terms, 0, fill(t, client, documents))
	must(t, err)
	for i, term := range terms {
		if hasWords := analyzeTerm(term) != ""; sets[i].ContainsInt(i) != hasWords || !hasWords && !sets[i].IsEmpty() {
			t.Errorf("%q, which is document %d, finds %v", term, i, sets[i])
		}
	}
}
