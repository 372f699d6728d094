package digest

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestThePlaceholdersThatRecruitersTypeBecomeTheName(t *testing.T) {
	for _, typed := range []string{
		"{name}", "{{name}}", "{{ .Name }}", "{{candidate.name}}", "${first_name}", "%NAME%", "[Name]", "<name>",
		"*|FNAME|*", "{氏名}", "｛お名前｝", "＜候補者名＞", "##氏名##", "【氏名】", "○○", "〇〇", "●●",
	} {
		assert.Equal(t, []string{"$1 {name}様へ"}, readMessage(typed+"様へ").lines("$1 {name}"), typed)
	}
	for _, kept := range []string{"{{.OptOutURL}}", "{company_name}", "【氏名】採用 花子", "○○業界", "100% name"} {
		assert.Equal(t, []string{kept}, readMessage(kept).lines("Ann"))
	}
}

func TestAMessageReadsWellWithoutAName(t *testing.T) {
	for typed, want := range map[string]string{
		"{name} 様\r\n\r\nはじめまして。":   "はじめまして。",
		"{name}様、はじめまして。":           "はじめまして。",
		"こんにちは、{name}さん。":           "こんにちは。",
		"ぜひ{name}様のご経験を":            "ぜひあなたのご経験を",
		"Dear Ms. {name},\nWelcome": "Hello,\nWelcome",
		"Hi {name}, we are hiring":  "Hi, we are hiring",
		"{name}, we are hiring":     "Hello, we are hiring",
		"We like {name}'s work":     "We like your work",
		"See you soon, {name}!":     "See you soon!",
		"A role for {name}.":        "A role for you.",
		"{name}":                    "",
	} {
		assert.Equal(t, want, strings.Join(readMessage(typed).lines(""), "\n"), typed)
	}
}

func contentFor(t *testing.T, options Options, locale scout.Locale, job scout.Job) Content {
	m := sampleMail(locale)
	m.Candidate.MinSalary, m.Offers = scout.Some[int64](20_000), []Offer{{Job: job}}
	content, err := newRenderer(t, options).Preview(m)
	require.NoError(t, err)
	return content
}

func TestAMessageKeepsItsLinesAndStaysText(t *testing.T) {
	for _, locale := range []scout.Locale{scout.Japanese, scout.English} {
		content := contentFor(t, Options{}, locale, scout.Job{Message: "{name}\n\n\n\n<b>A & B</b>\x00"})
		assert.Contains(t, content.Text, "\n見本 太郎\n\n<b>A & B</b>\n")
		assert.Contains(t, content.HTML, "見本 太郎<br>\n<br>\n&lt;b&gt;A &amp; B&lt;/b&gt;")
	}
}

func TestPayIsShownAsTheEmployerGaveIt(t *testing.T) {
	for _, c := range []struct {
		currency          scout.Currency
		period            scout.PayPeriod
		from, to          float64
		japanese, english string
	}{
		{"", scout.PerMonth, 240_000, 0, "給与: 月給24万円〜\n", "From ¥240,000 a month"},
		{"", scout.PerHour, 1_200, 1_350, "給与: 時給1,200円〜1,350円\n", "¥1,200–¥1,350 an hour"},
		{"", "", 1e8, 1.25e8, "年収: 1億円〜1億2,500万円\n", "¥100,000,000–¥125,000,000 a year"},
		{"", "", 99_990_000, 1.2e8, "年収: 9,999万円〜1億2,000万円\n", "¥99,990,000–¥120,000,000 a year"},
		{scout.Dollar, scout.PerHour, 17.33, 25, "時給$17.33〜$25\n", "$17.33–$25 an hour"},
	} {
		job := scout.Job{
			SalaryMin: scout.Some(c.period.Yearly(c.from)), SalaryMax: scout.Some(c.period.Yearly(c.to)),
			SalaryPeriod: c.period,
		}
		japanese := contentFor(t, Options{Currency: c.currency}, scout.Japanese, job).Text
		assert.Contains(t, japanese, c.japanese)
		assert.Equal(t, c.period == "", strings.Contains(japanese, "年収"))
		assert.Contains(t, contentFor(t, Options{Currency: c.currency}, scout.English, job).Text, c.english)
	}
}

func TestAnOverrideThatKnowsOnlyYearlyPayStaysTrue(t *testing.T) {
	phrase := `{{define "pay"}}{{template "pay-label"}}{{man .PayMin}}円{{end}}`
	options := Options{Templates: fstest.MapFS{"ja.tmpl": {Data: []byte(phrase)}}}
	job := scout.Job{SalaryMin: scout.Some(scout.PerMonth.Yearly(250_000)), SalaryPeriod: scout.PerMonth}
	assert.Contains(t, contentFor(t, options, scout.Japanese, job).Text, "給与: 年収300万円")
}
