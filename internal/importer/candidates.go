package importer

import (
	"context"
	"errors"
	"strings"
	"time"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

type candidate = scout.Candidate

const (
	candidateIDAliases = "候補者ID 求職者ID 会員ID 会員番号 ユーザーID"
	emailAliases       = "email_address mail mail_address メール メールアドレス Eメール Eメールアドレス"
	companyIDAliases   = "employer_id 企業ID 会社ID 企業コード 会社コード"
)

var candidateSchema = schema[candidate]{
	keys: [][]string{{"id"}},
	about: func(c *candidate) scout.Subject {
		return scout.Subject{CandidateID: c.ID, Address: scout.Address(c.Email)}
	},
	suspect: suspectOfCandidate,
	status:  &candidateStatus,
	fields: []field[candidate]{
		{"id", "candidate_id " + candidateIDAliases, into(identity, func(c *candidate) *string { return &c.ID }, parseID)},
		{"email", emailAliases, into(words, func(c *candidate) *string { return &c.Email }, parseEmail)},
		{"name", "full_name 氏名 名前 お名前", into(words, func(c *candidate) *string { return &c.Name }, shortText)},
		{"locale", "言語 配信言語", into(words, func(c *candidate) *scout.Locale { return &c.Locale }, parseLocale)},
		{statusField, "", statusAccess[candidate]()},
		{"consented_at", "同意日 同意日時 配信同意日 配信同意日時", into(quantity, func(c *candidate) *time.Time { return &c.ConsentedAt }, parseConsent)},
		{"last_active_at", "last_login_at 最終ログイン 最終ログイン日 最終ログイン日時 最終活動日 最終活動日時 最終アクセス日",
			into(quantity, func(c *candidate) *time.Time { return &c.LastActiveAt }, parseTime)},
		{"title", "job_title 肩書 肩書き 役職 職名", into(words, func(c *candidate) *string { return &c.Title }, shortText)},
		{"resume", "résumé 職務経歴 職務経歴書 職務要約 職歴 経歴 レジュメ", into(words, func(c *candidate) *string { return &c.Resume }, longText)},
		{"occupations", "職種 経験職種", into(list, func(c *candidate) *[]string { return &c.Occupations }, parseLabels)},
		{"industries", "業種 業界 経験業種 経験業界", into(list, func(c *candidate) *[]string { return &c.Industries }, parseLabels)},
		{"skills", "スキル 保有スキル", into(list, func(c *candidate) *[]string { return &c.Skills }, parseLabels)},
		{"years", "years_of_experience experience_years 経験年数", into(quantity, func(c *candidate) *scout.Opt[float64] { return &c.Years }, yearsWith())},
		{"locations", "希望勤務地 勤務地", into(list, func(c *candidate) *[]string { return &c.Locations }, parsePlaces)},
		{"min_salary", "salary_min desired_salary 希望年収 最低年収 最低希望年収 希望最低年収 希望年収下限",
			into(money, func(c *candidate) *scout.Opt[int64] { return &c.MinSalary }, parseLeastPay)},
		{"company_id", "current_company_id 現職企業ID 在籍企業ID 勤務先ID " + companyIDAliases,
			into(words, func(c *candidate) *string { return &c.CompanyID }, parseCompanyID)},
		{"blocked_companies", "ブロック企業 ブロック企業ID 除外企業 除外企業ID NG企業 NG企業ID",
			into(list, func(c *candidate) *[]string { return &c.BlockedCompanies }, parseCompanies)},
	},
}

var languageNamed = oneOf("ja or en", map[string]scout.Locale{
	"ja": scout.Japanese, "jp": scout.Japanese, "japanese": scout.Japanese, "日本語": scout.Japanese,
	"en": scout.English, "english": scout.English, "英語": scout.English,
})

// parseLocale drops the region of ja-JP or en_US.
func parseLocale(in input) (scout.Locale, error) {
	if i := strings.IndexAny(in.Text, "-_"); i >= 0 {
		in.Text = in.Text[:i]
	}
	return languageNamed(in)
}

// clockSkew allows for a platform whose clock runs a little ahead of ours.
const clockSkew = time.Minute

func parseConsent(in input) (time.Time, error) {
	at, err := parseTime(in)
	if err == nil && time.Until(at) > clockSkew {
		err = errors.New("consent is dated in the future")
	}
	return at, err
}

func parseLeastPay(in input) (scout.Opt[int64], error) {
	pay, err := value.ParsePay(in.number(), in.unit)
	return pay.Low, err
}

func checkCandidate(c *candidate) error {
	if c.Email == "" {
		return required("email")
	}
	return nil
}

func importCandidates(ctx context.Context, s *session) error {
	return recordImport[candidate]{
		schema: &candidateSchema, check: checkCandidate, patch: s.db.Records.PatchCandidates, ids: s.db.Records.CandidateIDTable(),
		safeguard: holdCandidates, accepted: noteCandidates,
	}.load(ctx, s)
}

func noteCandidates(ctx context.Context, s *session, rows []*row[candidate]) error {
	var blocks []string
	for _, r := range rows {
		blocks = append(blocks, r.values.BlockedCompanies...)
	}
	if err := s.countUnmatched(ctx, blocks); err != nil {
		return err
	}
	return noteCorrections(ctx, s, rows)
}
