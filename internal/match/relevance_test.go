package match_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

// smallMarket is a market that is written out by hand, and scored under the default settings unless they are changed.
type smallMarket struct {
	matchtest.Market
	run *scout.Run
}

func newSmallMarket() *smallMarket {
	run, _ := newRun()
	return &smallMarket{run: run}
}

func (w *smallMarket) candidate(c scout.Candidate) scout.CandidateNum {
	c.ID, c.ConsentedAt = fmt.Sprint("c", len(w.Candidates)), w.run.FrozenAt
	c.Email = c.ID + "@mail.example"
	w.Candidates = append(w.Candidates, c)
	return uint32(len(w.Candidates))
}

// open adds a job, and returns a scorer for the market as it then stands.
func (w *smallMarket) open(t testing.TB, job *scout.Job) *match.Scorer {
	job.ID, job.CompanyID = fmt.Sprint("j", len(w.Jobs)), "employer"
	w.Jobs = append(w.Jobs, *job)
	pool, _, err := w.Build(w.run)
	must(t, err)
	return match.NewScorer(pool, keywordSets(&w.Market, pool.Terms(job)))
}

// shares returns how much of one part each of the candidates earns for the job.
func (w *smallMarket) shares(
	t *testing.T, part func(match.Parts) scout.Score, job scout.Job, candidates ...scout.Candidate,
) (shares []float64) {
	var nums []scout.CandidateNum
	for _, c := range candidates {
		nums = append(nums, w.candidate(c))
	}
	scorer := w.open(t, &job)
	for _, num := range nums {
		got := scorer.Parts(&job, num)
		// The parts are rounded down to whole units.
		shares = append(shares, math.Round(1e4*float64(part(got.Parts))/float64(part(got.Most)))/1e4)
	}
	return shares
}

func titlePart(p match.Parts) scout.Score  { return p.Title }
func skillsPart(p match.Parts) scout.Score { return p.Skills }
func resumePart(p match.Parts) scout.Score { return p.Resume }

func titled(title string) scout.Candidate      { return scout.Candidate{Title: title} }
func skilled(skills ...string) scout.Candidate { return scout.Candidate{Skills: skills} }

func TestTitlesMeetAcrossSpellingsInflectionsAndCompounds(t *testing.T) {
	for _, c := range []struct {
		job, near, far string
		least          float64
	}{
		{"Kiln Operators", "ｋｉｌｎ operator", "Harbour Pilot", 1},
		{"Kiln Operator", "Operating (kilns)", "Harbour Pilot", 1},
		{"サーバーエンジニア", "ｻｰﾊﾞｴﾝｼﾞﾆｱ", "調理師", 1},
		{"プロジェクトマネージャー", "プロジェクト・マネジャー", "調理師", 1},
		{"データエンジニア", "データ エンジニア", "調理師", 1},
		{"k8s administrator", "Kubernetes Administrator", "Harbour Pilot", 1},
		{"機械学習エンジニア", "Machine Learning エンジニア", "調理師", 1},
		{"法人営業", "営業", "調理師", 0.4},
		{"Beekeeper", "Beekeepr", "Harbour Pilot", 0.3},
	} {
		got := newSmallMarket().shares(t, titlePart, scout.Job{Title: c.job}, titled(c.near), titled(c.far))
		if got[0] < c.least || got[1] != 0 {
			t.Errorf("%s earns %.3f from %s and %.3f from %s, want at least %v and 0",
				c.job, got[0], c.near, got[1], c.far, c.least)
		}
	}
}

func TestTitlesWithNoWordInCommonMeetThroughTheirHolders(t *testing.T) {
	trades := [][]string{{"Bookkeeper", "経理"}, {"Chef", "板前"}, {"Pilot", "操縦士"}, {"Welder", "溶接工"}}
	work := []string{"ledger payroll invoices", "knives broth menus", "radar runway altitude", "torch seams alloy"}
	for name, describe := range map[string]func(*scout.Candidate, string){
		"skills":      func(c *scout.Candidate, work string) { c.Skills = strings.Fields(work) },
		"occupations": func(c *scout.Candidate, work string) { c.Occupations = []string{work} },
		"resumes":     func(c *scout.Candidate, work string) { c.Resume = work },
		"nothing":     func(*scout.Candidate, string) {},
	} {
		w := newSmallMarket()
		for n := range 80 {
			c := titled(trades[n%4][n/4%2])
			describe(&c, work[n%4])
			w.candidate(c)
		}
		w.open(t, &scout.Job{Title: "Temp", Description: strings.Join(work, " ")})
		got := w.shares(t, titlePart, scout.Job{Title: "Chef"},
			titled("Chef"), titled("板前"), titled("操縦士"), titled("Welder"))
		if met := got[1] > 0.2 && got[1] < 0.7; got[0] != 1 || met != (name != "nothing") || got[2]+got[3] != 0 {
			t.Errorf("holders who share %s: the same title, the same trade and two others earn %.3f", name, got)
		}
	}
}

func TestSkillsEarnByHowCloseTheyAre(t *testing.T) {
	for _, c := range []struct {
		wanted string
		held   []string
		want   float64
	}{
		{"Ember.js", []string{"EmberJS"}, 1}, {"サーバー", []string{"サーバ"}, 1}, {"サーバー構築", []string{"サーバ構築"}, 1},
		{"Unit testing", []string{"unit tests", "Unit-Test"}, 1}, {"Golang", []string{"Go"}, 1},
		{"React", []string{"React Native"}, 0.5}, {"連結決算", []string{"決算"}, 0.5},
		{"Helm", []string{"Istio"}, 0.25}, {"Helm", []string{"Istio", "Envoy"}, 0.25},
		{"Helm", []string{"Istio", "Helm", "Helm charts"}, 1},
		{"Helm", []string{"Istio", "Helm charts"}, 0.5}, {"Helm", []string{"Typing"}, 0},
		{"Java", []string{"JavaScript"}, 0}, {"C", []string{"C++", "C#"}, 0}, {"ビル", []string{"ビール"}, 0},
		{"Risk management", []string{"Waste management"}, 0},
	} {
		w := newSmallMarket()
		for range 10 {
			w.candidate(skilled("Helm", "Istio", "Envoy", "Typing"))
			w.candidate(skilled("Baking", "Typing"))
			w.candidate(skilled("Rowing", "Typing"))
		}
		got := w.shares(t, skillsPart, scout.Job{Title: "x", Skills: []string{c.wanted}}, skilled(c.held...))
		if got[0] != c.want {
			t.Errorf("%q earn %v of %s, want %v", c.held, got[0], c.wanted, c.want)
		}
	}
}

func TestAMissingFieldScoresBetweenAGoodAndABadOne(t *testing.T) {
	w := newSmallMarket()
	job := scout.Job{
		Title: "Beekeeper", Description: "hives honey swarms", Skills: []string{"Grafting"}, Locations: []string{"長野県"},
		SalaryMax: scout.Some[int64](6_000_000), Scout: scout.Conditions{MinYears: scout.Some(2.0)},
	}
	good := w.candidate(scout.Candidate{
		Title: "Beekeeper", Resume: "hives honey swarms", Skills: []string{"Grafting"}, Locations: []string{"長野県"},
		MinSalary: scout.Some[int64](4_000_000), Years: scout.Some(7.0), LastActiveAt: w.run.FrozenAt,
	})
	bad := w.candidate(scout.Candidate{
		Title: "Pilot", Resume: "radar", Skills: []string{"Radio"},
		MinSalary: scout.Some[int64](9_000_000), Years: scout.Some(40.0),
		LastActiveAt: w.run.FrozenAt.AddDate(-1, 0, 0),
	})
	blank, scorer := w.candidate(scout.Candidate{}), w.open(t, &job)
	list := func(b match.Breakdown) (percents []scout.Score) {
		parts := func(p match.Parts) []scout.Score {
			return []scout.Score{p.Title, p.Skills, p.Resume, p.Experience, p.Salary, p.Activity, p.Location}
		}
		for n, most := range parts(b.Most) {
			percents = append(percents, (200*parts(b.Parts)[n]/most+1)/2)
		}
		return percents
	}
	high, middle, low := list(scorer.Parts(&job, good)), list(scorer.Parts(&job, blank)), list(scorer.Parts(&job, bad))
	for n := range high {
		// A place that does not fit makes a pair ineligible, so there is no bad one to score.
		if isLocation := n == len(high)-1; high[n] <= middle[n] || middle[n] <= low[n] && !isLocation {
			t.Errorf("part %d is %v if good, %v if missing and %v if bad", n, high[n], middle[n], low[n])
		}
	}
	bare := scout.Job{Title: "★"}
	if got := list(scorer.Parts(&bare, good)); !slices.Equal(got[:5], middle[:5]) {
		t.Errorf("a job that says nothing earns %v, want %v", got[:5], middle[:5])
	}
}

func TestAliasesApplyToConditionsAndScores(t *testing.T) {
	aliases, err := scout.ParseAliases("Apiarist, beekeeper\napiarist, 養蜂家\n都内, 東京都")
	must(t, err)
	holder := func(name string) scout.Candidate {
		names := []string{name}
		return scout.Candidate{Title: name, Resume: name, Skills: names, Occupations: names, Industries: names}
	}
	audience := func(change func(*scout.MatchSettings), job scout.Job, c scout.Candidate) int {
		w := newSmallMarket()
		change(&w.run.Settings)
		w.candidate(c)
		matches, err := w.open(t, &job).Matches(&job)
		must(t, err)
		return len(matches)
	}
	own := func(s *scout.MatchSettings) { s.Aliases, s.BuiltinAliases = aliases, false }
	builtin := func(*scout.MatchSettings) {}
	for _, names := range [][2]string{{"Beekeeper", "養蜂家"}, {"Kubernetes", "K8s"}} {
		with, without := own, builtin
		if names[0] == "Kubernetes" {
			with, without = builtin, own
		}
		wanted, c := names[:1], holder(names[1])
		all := []scout.Conditions{{Skills: wanted}, {Occupations: wanted}, {Industries: wanted}, {Keywords: names[0]}}
		for _, conditions := range all {
			if job := (scout.Job{Scout: conditions}); audience(with, job, c) != 1 || audience(without, job, c) != 0 {
				t.Errorf("%+v must find %s with the alias, and only with it", conditions, names[1])
			}
		}
		if audience(with, scout.Job{Scout: scout.Conditions{Keywords: "-" + names[0]}}, c) != 0 {
			t.Errorf("-%s lets %s through", names[0], names[1])
		}
		for _, part := range []func(match.Parts) scout.Score{titlePart, skillsPart, resumePart} {
			w := newSmallMarket()
			with(&w.run.Settings)
			job := scout.Job{Title: names[0], Description: names[0], Skills: wanted}
			got := w.shares(t, part, job, holder(names[0]), c)
			if got[0] != got[1] || got[0] < 0.5 {
				t.Errorf("%q earn %v", names, got)
			}
		}
	}
	if audience(own, scout.Job{Locations: []string{"東京都"}}, scout.Candidate{Locations: []string{"都内"}}) != 1 {
		t.Error("an alias of a place does not find it")
	}
	golang := scout.Job{Scout: scout.Conditions{Keywords: "golang"}}
	if audience(builtin, golang, scout.Candidate{Resume: "ready to go"}) != 0 {
		t.Error("an alias for labels was applied to prose")
	}
}

// variedMarket has titles and skills of made-up words, nearly every title a different one.
func variedMarket(jobs, candidates int) *smallMarket {
	random, w := rand.New(rand.NewPCG(1, 2)), newSmallMarket()
	alphabets := [][]rune{
		[]rune("abcdefghiklmnoprstu"),
		[]rune("アイウカキクサシスタテトナニマミラリルン"),
		[]rune("営業開発設計管理企画製造品質保守運用技術"),
	}
	words := make([]string, candidates/10+20)
	for n := range words {
		for range []int{7, 5, 2}[n%3] {
			words[n] += string(alphabets[n%3][random.IntN(len(alphabets[n%3]))])
		}
	}
	zipf := rand.NewZipf(random, 1.1, 8, uint64(len(words)-1))
	some := func(n int) (picked []string) {
		for range n {
			picked = append(picked, words[zipf.Uint64()])
		}
		return picked
	}
	title := func() string { return strings.Join(some(2), "") + " " + strings.Join(some(1+random.IntN(3)), " ") }
	compact := func() string { return strings.Join(some(2+random.IntN(3)), " ") }
	titles := make([]string, candidates/4+1)
	for n := range titles {
		titles[n] = []func() string{title, compact, compact, compact}[n%4]()
	}
	for n := range candidates {
		w.candidate(scout.Candidate{
			Title: titles[n%len(titles)], Skills: some(10), Occupations: some(1), Resume: strings.Join(some(30), " "),
		})
	}
	for n := range jobs {
		w.Jobs = append(w.Jobs, scout.Job{
			ID: fmt.Sprint("j", n), CompanyID: "employer",
			Title: compact(), Skills: some(6), Description: strings.Join(some(30), " "),
		})
	}
	return w
}

func TestWhatIsLearntDoesNotDependOnTheOrderOfInput(t *testing.T) {
	w := variedMarket(200, 2000)
	w.Candidates[0].Title, w.Jobs[0].Title = strings.Repeat("営業開発", 2000), strings.Repeat("アイウ a ", 1300)
	for n := range 1000 {
		w.Candidates[0].Skills = append(w.Candidates[0].Skills, w.Candidates[n].Skills[0]+fmt.Sprint(" ", n))
	}
	w.Jobs[0].Skills = w.Candidates[0].Skills
	other := matchtest.Market{Jobs: slices.Clone(w.Jobs), Candidates: slices.Clone(w.Candidates)}
	slices.Reverse(other.Jobs)
	slices.Reverse(other.Candidates)
	var scorers []*match.Scorer
	for _, m := range []*matchtest.Market{&w.Market, &other} {
		pool, _, err := m.Build(w.run)
		must(t, err)
		scorers = append(scorers, match.NewScorer(pool, nil))
	}
	// The second scorer meets other jobs in between, which must leave no trace.
	for j := range w.Jobs[:50] {
		for n := 0; n < len(w.Candidates); n += 40 {
			scorers[1].Parts(&w.Jobs[50+n%150], 1)
			x := scorers[0].Parts(&w.Jobs[j], uint32(n+1))
			y := scorers[1].Parts(&w.Jobs[j], uint32(len(w.Candidates)-n))
			if !reflect.DeepEqual(x, y) {
				t.Fatalf("job %d and candidate %d score %+v in one order and %+v in the other", j, n, x, y)
			}
		}
	}
	all := scorers[0].Parts(&w.Jobs[0], 1)
	if got, most := all.Skills, all.Most.Skills; got < most*97/100 {
		t.Errorf("all of a thousand skills earn %v of %v", got, most)
	}
}

// BenchmarkManyTitles times learning, and loading a job, where 70,000 jobs and 50,000 candidates' titles differ.
func BenchmarkManyTitles(b *testing.B) {
	w := variedMarket(70_000, 200_000)
	in, err := w.Input(w.run)
	must(b, err)
	var pool *match.Pool
	b.Run("build", func(b *testing.B) {
		for range b.N {
			pool, _, err = match.Build(in)
			must(b, err)
		}
	})
	b.Run("job", func(b *testing.B) {
		if pool == nil {
			b.Fatal("run the build benchmark too")
		}
		scorer := match.NewScorer(pool, nil)
		for n := 0; b.Loop(); n++ {
			scorer.Parts(&w.Jobs[n%len(w.Jobs)], 1)
		}
	})
}
