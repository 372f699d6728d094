package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func list(text string) []string { return strings.Fields(text) }

// breakdown scores one more pair in the market.
func (w *smallMarket) breakdown(t *testing.T, job scout.Job, c scout.Candidate) match.Breakdown {
	num := w.candidate(c)
	return w.open(t, &job).Parts(&job, num)
}

// declare gives the market own fields, and a hierarchy of occupations.
func (w *smallMarket) declare(t *testing.T, fields []scout.Declaration, labels ...scout.Label) *smallMarket {
	for _, path := range list("food food/kitchen food/kitchen/baker food/kitchen/chef food/floor food/floor/waiter " +
		"sea sea/pilot sea/diver") {
		codes := append([]string{""}, strings.Split(path, "/")...)
		code, parent := codes[len(codes)-1], codes[len(codes)-2]
		labels = append(labels, scout.Label{Field: "occupations", Code: code, Name: code, NameEN: code, Parent: parent})
	}
	var err error
	w.Catalogue, err = scout.NewCatalogue(fields, labels)
	require.NoError(t, err)
	return w
}

func grade(fit scout.Fit) string {
	switch {
	case fit >= scout.GoodFit:
		return "good"
	case fit >= scout.FairFit:
		return "fair"
	case fit == scout.UnknownFit:
		return "unknown"
	}
	return "poor"
}

func TestTitlesAloneShowWhatSuitsAmongAFewRecords(t *testing.T) {
	for title, jobs := range map[string][2][]string{
		"経理":                {{"経理", "経理スタッフ", "【未経験歓迎】経理担当", "経理部 課長候補"}, {"未経験歓迎の不動産営業", "調理スタッフ"}},
		"看護師":               {{"訪問看護師", "看護スタッフ", "看護師（夜勤なし）"}, {"法人営業", "動物看護師", "調理師"}},
		"医師":                {{"医師", "内科医師", "外科医"}, {"歯科医師", "獣医師"}},
		"法人営業":              {{"営業", "海外営業", "法人営業マネージャー"}, {"法務", "看護師"}},
		"Registered Nurse":  {{"Staff Nurse", "ICU Nurse - Night Shift"}, {"Sales Manager", "Veterinary Nurse"}},
		"Senior Accountant": {{"Accountant", "Junior Tax Accountant"}, {"Senior Chef", "Account Executive"}},
		"Software Engineer": {
			{"Senior Software Developer", "Backend Developer", "Full-Stack Engineer (Payments)"},
			{"Civil Engineer", "Sales Engineer", "Software Sales Representative"},
		},
		"UX Designer":     {{"UX/UI Designer", "Product Designer"}, {"Interior Designer"}},
		"Line Cook":       {{"Prep Cook", "Sous Chef"}, {"Assembly Line Worker"}},
		"Social Worker":   {{"Clinical Social Worker"}, {"Social Media Manager"}},
		"RN":              {{"ICU Nurse - Nights"}, {"Nurse Recruiter", "Veterinary Nurse"}},
		"Webエンジニア":        {{"サーバーサイドエンジニア", "プログラマー"}, {"Webデザイナー", "セールスエンジニア"}},
		"機械設計":            {{"機械設計エンジニア"}, {"回路設計"}},
		"Product Manager": {{"Senior Product Manager", "Product Owner"}, {"Production Manager", "Product Designer"}},
		"Sales Manager":   {{"Sales Representative"}, {"Nurse Manager"}},
	} {
		for n, jobTitles := range jobs {
			for _, jobTitle := range jobTitles {
				fit := newSmallMarket().breakdown(t, scout.Job{Title: jobTitle}, titled(title)).Fit
				if suits := n == 0; fit >= scout.FairFit != suits {
					t.Errorf("%s has a fit of %d for %s", jobTitle, fit, title)
				}
				if n == 1 && match.ReadTitle(jobTitle).NamesWork(match.ReadTitle(title)) {
					t.Errorf("%s names the work of %s", jobTitle, title)
				}
			}
		}
	}
}

func TestSkillsDecideWhereTitlesAgreeOnlyInPart(t *testing.T) {
	person := scout.Candidate{Title: "Bus Driver", Skills: list("Timetables Ticketing")}
	for _, c := range []struct {
		title, skills string
		suits         bool
	}{
		{"Bus Conductor", "Ticketing", true},
		{"Bus Mechanic", "Welding", false},
		{"Taxi Driver", "Navigation", true},
	} {
		fit := newSmallMarket().breakdown(t, scout.Job{Title: c.title, Skills: list(c.skills)}, person).Fit
		require.Equal(t, c.suits, fit >= scout.FairFit, "%+v has a fit of %d", c, fit)
	}
}

func TestOneSharedSkillDoesNotJoinTitlesOfTwoFamilies(t *testing.T) {
	job := scout.Job{Title: "Sales Engineer", Skills: list("SQL Demos")}
	person := scout.Candidate{Title: "Software Engineer", Skills: list("SQL Rust")}
	require.Equal(t, "poor", grade(newSmallMarket().breakdown(t, job, person).Fit))
}

func TestOccupationsAndWishesDecideTheFit(t *testing.T) {
	for _, c := range []struct{ job, jobTitle, has, wants, title, want string }{
		{job: "baker", has: "baker", want: "good"},
		{job: "baker", has: "kitchen", want: "good"},
		{job: "kitchen", has: "baker", want: "fair"},
		{job: "baker", has: "chef", want: "fair"},
		{job: "baker", has: "waiter", want: "poor"},
		{job: "baker", has: "diver", want: "poor"},
		{job: "baker", has: "diver chef", want: "fair"},
		{job: "baker", has: "diver", wants: "food", want: "good"},
		{job: "baker", has: "diver", wants: "chef", want: "fair"},
		{job: "baker", has: "baker", wants: "chef", want: "fair"},
		{job: "baker", jobTitle: "Baker", has: "baker", wants: "diver", title: "Baker", want: "poor"},
		{jobTitle: "Baker", has: "baker", wants: "diver", title: "Baker", want: "poor"},
		{job: "pilot", jobTitle: "Pilot", has: "chef", title: "Pilot", want: "poor"},
		{jobTitle: "Night Baker", has: "baker", want: "good"},
		{jobTitle: "経理スタッフ", wants: "経理", title: "営業", want: "good"},
		{job: "Accounts", jobTitle: "経理", has: "finance", title: "経理", want: "fair"},
		{job: "baker", want: "unknown"},
	} {
		job := scout.Job{Title: c.jobTitle, Occupations: list(c.job)}
		person := scout.Candidate{Title: c.title, Occupations: list(c.has)}
		person.Wanted.Occupations = list(c.wants)
		got := newSmallMarket().declare(t, nil).breakdown(t, job, person)
		require.Equal(t, c.want, grade(got.Fit), "%+v has a fit of %d", c, got.Fit)
	}
}

func TestAJobWhoseTitleNamesRefusedWorkDoesNotSuit(t *testing.T) {
	for refused, want := range map[string]string{"baker": "poor", "chef": "good", "diver": "good"} {
		person := scout.Candidate{Title: "Baker", Refused: scout.Categories{Occupations: list(refused)}}
		got := newSmallMarket().declare(t, nil).breakdown(t, scout.Job{Title: "Night Baker"}, person)
		require.Equal(t, want, grade(got.Fit), refused)
	}
}

func TestAMissingOccupationIsInferredOnlyFromRecordsLikeIt(t *testing.T) {
	const boilerplate = " in a friendly team with good prospects"
	w := newSmallMarket().declare(t, nil)
	for range 10 {
		for occupation, work := range map[string][2]string{
			"baker": {"Boulanger", "dough ovens"}, "diver": {"Frogman", "wrecks tanks"},
		} {
			w.candidate(scout.Candidate{Title: work[0], Resume: work[1] + boilerplate, Occupations: list(occupation)})
		}
	}
	wantsBaker := scout.Candidate{Wanted: scout.Categories{Occupations: list("baker")}}
	got := w.breakdown(t, scout.Job{Title: "Boulanger", Description: "ovens" + boilerplate}, wantsBaker)
	require.Equal(t, scout.MaxFit, got.Fit)
	require.Equal(t, reason.JobOccupationInferred, got.Basis.Also.Code)
	for _, title := range list("Frogman Astronomer") {
		got = w.breakdown(t, scout.Job{Title: title, Description: boilerplate}, wantsBaker)
		require.Equal(t, "poor", grade(got.Fit), title)
	}

	baking := scout.Job{Title: "Opening", Occupations: list("baker")}
	got = w.breakdown(t, baking, scout.Candidate{Resume: "dough and ovens"})
	require.Equal(t, "good", grade(got.Fit))
	require.Equal(t, reason.ByInferredOccupation, got.Basis.Code)
	got = w.breakdown(t, baking, scout.Candidate{Title: "Nurse", Resume: "wards" + boilerplate})
	require.Equal(t, "poor", grade(got.Fit))
}

func TestOnlySpecificConditionsSingleSomeoneOut(t *testing.T) {
	licences := scout.Declaration{Name: "licences", Of: scout.OfCandidate, Type: scout.OwnLabel}
	w := newSmallMarket().declare(t, []scout.Declaration{licences})
	person := scout.Candidate{
		Title: "Frogman", Resume: "welding and meetings", Skills: list("Typing Sonar"), Occupations: list("diver chef"),
		Industries: list("ports"), Own: scout.OwnValues{}.With("licences", "car", "crane"),
	}
	for range 100 {
		w.candidate(scout.Candidate{
			Resume: "meetings", Skills: list("Typing"), Occupations: list("chef"),
			Own: scout.OwnValues{}.With("licences", "car"),
		})
	}
	num := w.candidate(person)
	person.Wanted.Occupations = list("pilot")
	leaving := w.candidate(person)
	scorer := w.open(t, &scout.Job{Description: "welding meetings"})
	fit := func(job scout.Job, num scout.CandidateNum) string {
		job.Title, job.Occupations = "Server", list("waiter")
		return grade(scorer.Parts(&job, num).Fit)
	}
	for want, all := range map[string][]scout.Conditions{
		"fair": {{Occupations: list("diver")}, {Skills: list("Sonar")}, {Keywords: "welding meetings -intern"}},
		"poor": {
			{}, {MinYears: scout.Some(3.0)}, {ActiveDays: scout.Some(7)}, {Industries: list("ports")},
			{Keywords: "-intern"}, {Keywords: "meetings"}, {Keywords: "welding OR meetings"},
			{Occupations: list("chef")}, {Skills: list("Typing")},
		},
	} {
		for _, conditions := range all {
			require.Equal(t, want, fit(scout.Job{Scout: conditions}, num), "%+v", conditions)
		}
	}
	require.Equal(t, "fair", fit(scout.Job{OwnRules: scout.OwnValues{}.With("scout_licences", "crane")}, num))
	require.Equal(t, "poor", fit(scout.Job{OwnRules: scout.OwnValues{}.With("scout_licences", "car")}, num))
	require.Equal(t, "poor", fit(scout.Job{Scout: scout.Conditions{Occupations: list("diver")}}, leaving))
}

func TestNothingLiftsWrongWorkAboveRightWork(t *testing.T) {
	nurse := scout.Candidate{Title: "Nurse", MinSalary: scout.Some[int64](5_000_000), Locations: list("東京都 大阪府")}
	for _, weights := range []scout.Weights{newSmallMarket().run.Settings.Weights, {Salary: 1, Location: 1}} {
		w := newSmallMarket()
		w.run.Settings.Weights = weights
		right := w.breakdown(t,
			scout.Job{Title: "Nurse", SalaryMax: scout.Some[int64](5_000_000), Locations: list("大阪府")}, nurse)
		wrong := w.breakdown(t, scout.Job{
			Title: "Sales", SalaryMax: scout.Some[int64](50_000_000), Locations: list("東京都"), Boost: scout.Some(100.0),
		}, nurse)
		require.Greater(t, right.Total(), wrong.Total())
		require.Zero(t, wrong.Boost)
	}
}

func TestABoostOnlyAddsItsOwnPart(t *testing.T) {
	w := newSmallMarket()
	num := w.candidate(titled("Nurse"))
	scorer := w.open(t, &scout.Job{Title: "Nurse"})
	plain := scorer.Parts(&w.Jobs[0], num)
	last := plain.Total()
	for _, boost := range []float64{0.5, 10, 100} {
		got := scorer.Parts(&scout.Job{Title: "Nurse", Boost: scout.Some(boost)}, num)
		require.Greater(t, got.Total(), last)
		require.LessOrEqual(t, got.Total(), scout.MaxScore)
		require.Equal(t, plain.Total(), got.Total()-got.Boost)
		require.Equal(t, plain.Fit, got.Fit)
		last = got.Total()
	}
}

func TestPayOrdersJobsForSomeoneWhoNamesNoMinimum(t *testing.T) {
	w := newSmallMarket()
	num := w.candidate(titled("Nurse"))
	var scorer *match.Scorer
	for _, pay := range []int64{4_000_000, 4_500_000, 5_000_000} {
		scorer = w.open(t, &scout.Job{Title: "Nurse", SalaryMin: scout.Some(pay)})
	}
	low, usual, high := scorer.Parts(&w.Jobs[0], num), scorer.Parts(&w.Jobs[1], num), scorer.Parts(&w.Jobs[2], num)
	require.Less(t, low.Salary, usual.Salary)
	require.Less(t, usual.Salary, high.Salary)
	require.InDelta(t, 0.5, usual.Salary.Float()/usual.Most.Salary.Float(), 0.001)
}

func TestPreferencesEarnTheShareThatIsMet(t *testing.T) {
	fields := []scout.Declaration{
		{Name: "remote", Of: scout.OfJob, Type: scout.OwnLabel},
		{Name: "english", Of: scout.OfCandidate, Type: scout.OwnLevel},
	}
	labels := []scout.Label{{Field: "remote", Code: "some"}, {Field: "remote", Code: "full", Parent: "some"}}
	for rank, code := range list("basic business native") {
		labels = append(labels, scout.Label{Field: "english", Code: code, Rank: scout.Some(float64(rank))})
	}
	for _, c := range []struct {
		remote, wanted, english, preferred string
		want                               float64
	}{
		{"", "", "", "", 0.5}, {"", "full", "basic", "", 0.5}, {"full", "", "", "basic", 0.5},
		{"full", "some", "", "", 1}, {"some", "full", "", "", 0}, {"none", "none full", "", "", 1},
		{"", "", "native", "business", 1}, {"", "", "basic", "business", 0},
		{"full", "full", "basic", "business", 0.5}, {"full", "full", "business", "business", 1},
	} {
		job := scout.Job{Own: scout.OwnValues{}.With("remote", list(c.remote)...)}
		job.Own = job.Own.With("preferred_english", list(c.preferred)...)
		person := scout.Candidate{Own: scout.OwnValues{}.With("wanted_remote", list(c.wanted)...)}
		person.Own = person.Own.With("english", list(c.english)...)
		w := newSmallMarket().declare(t, fields, labels...)
		got := w.shares(t, func(p match.Parts) scout.Score { return p.Preferences }, job, person)
		require.InDelta(t, c.want, got[0], 0.001, fmt.Sprint(c))
	}
}

func TestShortlistsStayExactWithWishesPreferencesAndBoosts(t *testing.T) {
	for seed := range uint64(3) {
		run, now := newRun()
		run.Settings.ChunkJobs, run.Settings.ShortlistSize = 30, 4
		g := matchtest.NewGenerator(seed, now)
		m := g.Market(100, 200)
		m.Catalogue = newSmallMarket().declare(t, nil).Catalogue
		some := func(labels string) []string { return list(strings.Split(labels, ",")[g.IntN(6)]) }
		const occupations, industries = "baker,chef diver,food,sales,,", "retail,bank,media bank,,,"
		for i := range m.Jobs {
			job := &m.Jobs[i]
			job.Occupations, job.Industries = some(occupations), some(industries)
			job.Preferred.Industries, job.Boost = some(industries), scout.Some(float64(g.IntN(2)*g.IntN(100)))
		}
		for i := range m.Candidates {
			m.Candidates[i].Wanted = scout.Categories{Occupations: some(occupations), Industries: some(industries)}
		}
		require.Greater(t, holdAgainstOracle(t, g, m, run), 1000)

		pool, _, err := m.Build(run)
		require.NoError(t, err)
		scorer := match.NewScorer(pool, nil)
		_, shortlists := matchAll(t, g, m, run)
		for num, shortlist := range shortlists {
			for n, offer := range shortlist {
				require.Equal(t, scorer.Parts(&m.Jobs[offer.Job-1], num).Fit, offer.Fit)
				followsPoor := n > 0 && shortlist[n-1].Fit < scout.FairFit
				require.False(t, followsPoor && offer.Fit >= scout.FairFit, "%v", shortlist)
			}
		}
	}
}
