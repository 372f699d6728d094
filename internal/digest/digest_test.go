package digest

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"scoutmail/internal/scout"
)

var sampleSender = Sender{
	Name: "サンプル転職", Email: "scout@example.com", PostalAddress: "東京都千代田区見本町1-2-3", Contact: "help@example.com",
}

func sampleMail(locale scout.Locale) Mail {
	job := scout.Job{
		ID: "j/1 &", CompanyName: "株式会社サンプル決済", Title: "バックエンドエンジニア（決済基盤）",
		Description: "決済APIの設計と運用をお任せします。\n週3日までリモート勤務ができます。",
		URL:         "https://jobs.example.com/1?from=a#top", Locations: []string{"東京都", "大阪府"},
		SalaryMin: scout.Some[int64](7_000_000), SalaryMax: scout.Some[int64](11_000_000),
		Skills: []string{"Go", "MySQL", "Rust"},
	}
	return Mail{
		Candidate: scout.Candidate{
			Email: "ta..ro.@docomo.ne.jp", Name: "見本 太郎", Locale: locale, Title: "バックエンドエンジニア",
			Skills: []string{"ｇｏ", "mysql"}, Locations: []string{"東京都"}, MinSalary: scout.Some[int64](6_500_000),
		},
		Date: 20544, Time: time.Date(2026, 4, 1, 8, 0, 0, 0, time.FixedZone("", 9*3600)),
		MessageID: "m1@example.com", OptOutURL: "https://mail.example.com/u/" + strings.Repeat("t", 150),
		Offers: []Offer{{Job: job, ScoutID: "s 1"}, {Job: job}, {Job: scout.Job{Title: "Analyst"}}},
	}
}

func newRenderer(tb testing.TB, opts Options) *Renderer {
	tb.Helper()
	opts.Sender = sampleSender
	r, err := New(opts)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// receive reads a message back with the standard library, which had no part in writing its structure.
func receive(raw []byte) (mail.Header, Content) {
	message := must(mail.ReadMessage(bytes.NewReader(raw)))
	_, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	parts := multipart.NewReader(message.Body, params["boundary"])
	next := func() string {
		part := must(parts.NextPart())
		var body io.Reader = part
		if part.Header.Get("Content-Transfer-Encoding") == "base64" {
			body = base64.NewDecoder(base64.StdEncoding, part)
		}
		return strings.ReplaceAll(string(must(io.ReadAll(body))), "\r\n", "\n")
	}
	subject := must(new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")))
	return message.Header, Content{Subject: subject, Text: next(), HTML: next()}
}

func TestBothPartsShowJobsAndFooterInTheCandidatesLanguage(t *testing.T) {
	r := newRenderer(t, Options{})
	for locale, words := range map[scout.Locale][]string{
		"":            {"見本 太郎 様", "東京都、大阪府", "700万円〜1,100万円", "Go、MySQLのスキル", "下限がご希望の650万円", "記載なし"},
		scout.English: {"Hello 見本 太郎,", "¥7,000,000–¥11,000,000 a year", "your skills in Go, MySQL", "Not stated"},
	} {
		m := sampleMail(locale)
		header, got := receive(must(r.Render(m)))
		job := m.Offers[0].Job
		for _, want := range append(words, job.CompanyName, job.Title, job.URL,
			sampleSender.Name, sampleSender.PostalAddress, sampleSender.Contact, m.OptOutURL) {
			if !strings.Contains(got.Text, want) || !strings.Contains(got.HTML, want) {
				t.Errorf("locale %q: a part lacks %q:\n%s", locale, want, got.Text)
			}
		}
		for name, want := range map[string]string{
			"Message-Id": "<m1@example.com>", "Date": "Wed, 01 Apr 2026 08:00:00 +0900", "Mime-Version": "1.0",
			"List-Unsubscribe": "<" + m.OptOutURL + ">", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
		} {
			if header.Get(name) != want {
				t.Errorf("%s = %q, want %q", name, header.Get(name), want)
			}
		}
		to := must(header.AddressList("To"))
		if *to[0] != (mail.Address{Name: m.Candidate.Name, Address: m.Candidate.Email}) {
			t.Errorf("To = %v", to)
		}
	}
}

func TestLongJapaneseSubjectRoundTrips(t *testing.T) {
	m := sampleMail(scout.Japanese)
	title := strings.Repeat("𠮷田研究所の　機械学習 エンジニア", 12)
	m.Offers[0].Job.Title = title
	if _, got := receive(must(newRenderer(t, Options{}).Render(m))); got.Subject != "【スカウト】株式会社サンプル決済："+title+" ほか2件" {
		t.Errorf("subject = %q", got.Subject)
	}
}

func TestAwkwardNamesRoundTrip(t *testing.T) {
	for _, name := range []string{`太郎\`, `Sample, "Al" <b@example.com>`, "見本 (太郎)", ""} {
		got := must(mail.ParseAddress(mailbox(name, "a.@example.com")))
		if got.Name != name || got.Address != "a.@example.com" {
			t.Errorf("%q came back as %v", name, got)
		}
	}
}

func TestImportedTextStaysText(t *testing.T) {
	r := newRenderer(t, Options{})
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\r\nBcc: b@example.com\r\n", "<script>", `"><img src=x>`, "=?utf-8?q?=0D=0A?=", "\r\n--" + boundary + "\r\n",
		"javascript:f()", "https://example.com/", "\x00\xff", "{{.}}", `\`, ", b@example.com", "a", " ",
		strings.Repeat("x", 1200), strings.Repeat("長", 500),
	}))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	plain, _ := receive(must(r.Render(sampleMail(scout.Japanese))))
	rapid.Check(t, func(t *rapid.T) {
		m := sampleMail(rapid.SampledFrom([]scout.Locale{scout.Japanese, scout.English}).Draw(t, "locale"))
		c, job := &m.Candidate, &m.Offers[0].Job
		fields := []*string{
			&c.Name, &c.Title, &job.Title, &job.CompanyName, &job.Description, &job.URL, &job.Locations[0],
		}
		for _, field := range fields {
			*field = text.Draw(t, "field")
		}
		c.Skills, job.Skills = job.Locations, job.Locations
		raw := must(r.Render(m))
		for line := range strings.SplitSeq(string(raw), "\r\n") {
			if len(line) > 998 || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Fatalf("unfit for SMTP: %q", line)
			}
		}
		header, got := receive(raw)
		if to := must(header.AddressList("To")); len(header) != len(plain) || len(to) != 1 || to[0].Address != c.Email {
			t.Fatalf("header = %v", header)
		}
		if want := must(r.Preview(m)); got != want {
			t.Fatalf("received %q, want %q", got, want)
		}
		safeLinks := strings.Count(got.HTML, `href="https://`) +
			strings.Count(got.HTML, `href="mailto:help@example.com?subject=`)
		if strings.Contains(got.HTML, "<script") || strings.Contains(got.HTML, "<img") ||
			strings.Count(got.HTML, `href="`) != safeLinks {
			t.Fatalf("markup got through: %s", got.HTML)
		}
	})
}

func TestJobLinks(t *testing.T) {
	for _, c := range []struct{ pattern, url, want string }{
		{"", "https://example.com/求人?q=a b", "https://example.com/%E6%B1%82%E4%BA%BA?q=a%20b"},
		{"", "JavaScript:f()", ""},
		{"", "https://jobs.example.com@example.net/", ""},
		{"https://example.com/{{.JobID}}?s={{.ScoutID}}", "", "https://example.com/j%2F1%20%26?s=s%201"},
		{
			"https://example.com/go?to={{.URL}}", "https://example.net/?a=1",
			"https://example.com/go?to=https%3A%2F%2Fexample.net%2F%3Fa%3D1",
		},
		{"https://example.com/go?to={{.URL}}", "javascript:f()", ""},
		{"{{.URL}}?s={{.ScoutID}}", "https://example.net/1", "https://example.net/1?s=s%201"},
		{"{{.URL}}?s={{.ScoutID}}", "https://example.net/?a=1#top", "https://example.net/?a=1&s=s%201#top"},
	} {
		offer := &Offer{Job: scout.Job{ID: "j/1 &"}, ScoutID: "s 1"}
		got := must(must(newLinker(c.pattern)).link(offer, webURL(c.url)))
		if got != c.want {
			t.Errorf("%q with %q = %q, want %q", c.pattern, c.url, got, c.want)
		}
	}
}

func TestReasonsAreTrue(t *testing.T) {
	pay, years := scout.Some[int64], scout.Some[float64]
	for name, c := range map[string]struct {
		candidate scout.Candidate
		job       scout.Job
		want      reason
	}{
		"nothing known": {want: reason{Kind: eligible}},
		"nothing shared": {
			scout.Candidate{
				Title: "CTO", Skills: []string{"C"}, MinSalary: pay(9), Years: years(2), Locations: []string{"京都"},
			},
			scout.Job{
				Title: "Director", Skills: []string{"C++"}, SalaryMin: pay(8), Locations: []string{"東京都"},
				Scout: scout.Conditions{MinYears: years(3)},
			},
			reason{Kind: eligible},
		},
		"a skill named twice": {
			scout.Candidate{Skills: []string{"go"}},
			scout.Job{Skills: []string{"GO"}, Scout: scout.Conditions{Skills: []string{"Go"}}},
			reason{Kind: sharedSkills, Labels: []string{"Go"}},
		},
		"a place within theirs": {
			scout.Candidate{Locations: []string{"関東"}}, scout.Job{Locations: []string{"大阪府", "13113"}},
			reason{Kind: sharedPlace, Labels: []string{"Shibuya (Tokyo)"}},
		},
		"title": {
			scout.Candidate{Title: "cto"}, scout.Job{Title: "Director / CTO候補"},
			reason{Kind: similarTitle, Labels: []string{"cto"}},
		},
		"another profession": {scout.Candidate{Title: "医師"}, scout.Job{Title: "歯科医師"}, reason{Kind: eligible}},
		"a wish in the title": {
			scout.Candidate{Wanted: scout.Categories{Occupations: []string{"経理"}}}, scout.Job{Title: "経理スタッフ"},
			reason{Kind: wantedWork, Labels: []string{"経理"}},
		},
		"a condition that earns nothing": {
			scout.Candidate{Industries: []string{"retail"}},
			scout.Job{Scout: scout.Conditions{Industries: []string{"retail"}}},
			reason{Kind: eligible},
		},
		"pay in range": {
			scout.Candidate{MinSalary: pay(9)}, scout.Job{SalaryMin: pay(8), SalaryMax: pay(9)},
			reason{Kind: payReaches, Pay: 9},
		},
		"years": {
			scout.Candidate{Years: years(3)}, scout.Job{Scout: scout.Conditions{MinYears: years(3)}},
			reason{Kind: enoughYears, Years: 3},
		},
	} {
		got := reasonsFor(scout.BuiltIn, &c.candidate, &c.job, scout.English)
		if !reflect.DeepEqual(got, []reason{c.want}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got := man(5_255_000); got != "5,255,000" {
		t.Errorf("pay was rounded to %s", got)
	}
}

func files(name, text string) fstest.MapFS { return fstest.MapFS{name: {Data: []byte(text)}} }

func TestOverrides(t *testing.T) {
	overrides := files("ja.tmpl", "\ufeff{{define \"heading\"}}本日の求人{{end}}\r\n")
	overrides["mail.txt"] = &fstest.MapFile{Data: []byte("{{.Name}}\r\n{{.Sender}} {{.OptOutURL}}")}
	got := must(newRenderer(t, Options{Templates: overrides}).Preview(sampleMail(scout.Japanese)))
	hasBothTexts := strings.Contains(got.HTML, "本日の求人") && strings.Contains(got.HTML, "おすすめの理由")
	if !hasBothTexts || !strings.HasPrefix(got.Text, "見本 太郎\n") {
		t.Errorf("got %+v", got)
	}
}

func TestBadOptionsAreRefusedByCause(t *testing.T) {
	for cause, spoil := range map[string]func(*Options){
		"sender's name, email, postal address, contact": func(o *Options) { o.Sender = Sender{} },
		"sender's postal address":                       func(o *Options) { o.Sender.PostalAddress = "　" },
		"no @":                                          func(o *Options) { o.Sender.Email = "scout" },
		"DKIM: the selector":                            func(o *Options) { o.DKIM.Domain = "example.com" },
		"PEM": func(o *Options) {
			o.DKIM = DKIM{Domain: "example.com", Selector: "s"}
		},
		"must start with http":     func(o *Options) { o.JobLink = "/jobs/{{.JobID}}" },
		"field Id":                 func(o *Options) { o.JobLink = "https://example.com/{{.Id}}" },
		"email.html is not one of": func(o *Options) { o.Templates = files("email.html", "") },
		"holds none":               func(o *Options) { o.Templates = fstest.MapFS{} },
		"not UTF-8": func(o *Options) {
			o.Templates = files("ja.tmpl", "\x8b\x81")
		},
		"mail.html must show {{.Sender.Name}}": func(o *Options) { o.Templates = files("mail.html", "<p>") },
		"field Age": func(o *Options) {
			o.Templates = files("en.tmpl", `{{define "intro"}}{{.Age}}{{end}}`)
		},
	} {
		opts := Options{Sender: sampleSender}
		spoil(&opts)
		if _, err := New(opts); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestBadMailsAreRefusedByCause(t *testing.T) {
	r := newRenderer(t, Options{})
	for cause, spoil := range map[string]func(*Mail){
		"no jobs":    func(m *Mail) { m.Offers = nil },
		"no time":    func(m *Mail) { m.Time = time.Time{} },
		"opt-out":    func(m *Mail) { m.OptOutURL = "" },
		"Message-ID": func(m *Mail) { m.MessageID += "\r\nBcc: b" },
		"recipient":  func(m *Mail) { m.Candidate.Email += "\r\nBcc: b" },
	} {
		m := sampleMail(scout.Japanese)
		spoil(&m)
		if _, err := r.Render(m); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestConcurrentRendersAgree(t *testing.T) {
	r := newRenderer(t, Options{})
	var group sync.WaitGroup
	messages := make([][]byte, 16)
	for i := range messages {
		group.Go(func() { messages[i] = must(r.Render(sampleMail(scout.Japanese))) })
	}
	group.Wait()
	if distinct := slices.CompactFunc(messages, bytes.Equal); len(distinct) != 1 {
		t.Errorf("%d different messages", len(distinct))
	}
}

func TestAJobWithoutAPageIsNoLink(t *testing.T) {
	offers := []Offer{{Job: scout.Job{URL: "https://jobs.example/1"}}, {}}
	require.Equal(t, 1, (&Renderer{links: must(newLinker(""))}).CountLinks(offers))
	require.Equal(t, 2, (&Renderer{links: must(newLinker("https://jobs.example/{{.JobID}}"))}).CountLinks(offers))
}
