package importer

import (
	"context"
	"errors"
	"net/url"
	"time"

	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

type job = scout.Job

const (
	jobIDAliases  = "求人ID 求人番号 求人コード"
	maxQuota      = 1_000_000_000
	maxActiveDays = 100_000
)

var jobSchema = schema[job]{
	keys:    [][]string{{"id"}},
	suspect: suspectOfJob,
	status:  &jobStatus,
	fields: []field[job]{
		{"id", "job_id " + jobIDAliases, into(identity, func(j *job) *string { return &j.ID }, parseID)},
		{"company_id", companyIDAliases, into(reference, func(j *job) *string { return &j.CompanyID }, parseCompanyID)},
		{"company_name", "企業名 会社名 社名", into(words, func(j *job) *string { return &j.CompanyName }, shortText)},
		{"title", "job_title 求人名 求人タイトル タイトル 職種名 ポジション ポジション名", into(words, func(j *job) *string { return &j.Title }, shortText)},
		{"description", "job_description 仕事内容 業務内容 職務内容 求人内容", into(words, func(j *job) *string { return &j.Description }, longText)},
		{"url", "job_url 求人URL", into(words, func(j *job) *string { return &j.URL }, parseURL)},
		{statusField, "", statusAccess[job]()},
		{"closes_at", "締切 締切日 応募締切 応募締切日 掲載終了日 募集終了日 公開終了日 expires_at",
			into(quantity, func(j *job) *time.Time { return &j.ClosesAt }, parseDeadline)},
		{"locations", "勤務地", into(list, func(j *job) *[]string { return &j.Locations }, parsePlaces)},
		{"salary_min", "min_salary 年収下限 下限年収 最低年収 想定年収下限", salary(true, false)},
		{"salary_max", "max_salary 年収上限 上限年収 最高年収 想定年収上限", salary(false, true)},
		{"salary", "salary_range 年収 想定年収", salary(true, true)},
		{"skills", "preferred_skills スキル 歓迎スキル", into(list, func(j *job) *[]string { return &j.Skills }, parseLabels)},
		{"daily_quota", "配信上限 送信上限 1日の配信上限 1日の送信上限", into(quantity, func(j *job) *scout.Opt[int] { return &j.DailyQuota }, countWith(maxQuota, "通", "件"))},
		{"scout_occupations", "対象職種 スカウト職種 スカウト対象職種", into(list, func(j *job) *[]string { return &j.Scout.Occupations }, parseLabels)},
		{"scout_industries", "対象業種 対象業界 スカウト業種 スカウト対象業種", into(list, func(j *job) *[]string { return &j.Scout.Industries }, parseLabels)},
		{"scout_skills", "required_skills 必須スキル スカウトスキル", into(list, func(j *job) *[]string { return &j.Scout.Skills }, parseLabels)},
		{"scout_min_years", "経験年数下限 最低経験年数 必要経験年数",
			into(quantity, func(j *job) *scout.Opt[float64] { return &j.Scout.MinYears }, yearsWith("年以上", "+ years", "+"))},
		{"scout_max_years", "経験年数上限 最高経験年数",
			into(quantity, func(j *job) *scout.Opt[float64] { return &j.Scout.MaxYears }, yearsWith("年以下", "年以内", "年まで"))},
		{"scout_active_days", "最終ログイン日数 アクティブ日数",
			into(quantity, func(j *job) *scout.Opt[int] { return &j.Scout.ActiveDays }, countWith(maxActiveDays, "日以内", "日", "days", "day"))},
		{"scout_keywords", "キーワード 検索キーワード スカウトキーワード", into(words, func(j *job) *string { return &j.Scout.Keywords }, parseKeywords)},
	},
}

func parseURL(in input) (string, error) {
	if link, err := url.Parse(in.Text); err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return "", errors.New("expected a link that starts with https:// or http://")
	}
	return shortText(in)
}

func parseDeadline(in input) (time.Time, error) {
	m, err := parseMoment(in)
	return m.End(), err
}

func parseKeywords(in input) (string, error) {
	_, err := scout.ParseKeywords(in.Text)
	return in.Text, err
}

// salary is a column for the lowest pay, the highest or both. A range in any of them gives both its ends.
func salary(low, high bool) access[job] {
	return access[job]{
		shape: money,
		read: func(j *job, in input) error {
			pay, err := value.ParsePay(in.number(), in.unit)
			if err != nil {
				return err
			}
			isRange := pay.Low != pay.High
			if (low || isRange) && !settle(&j.SalaryMin, pay.Low) || (high || isRange) && !settle(&j.SalaryMax, pay.High) {
				return errors.New("it disagrees with another salary column")
			}
			return nil
		},
		copy: func(to, from *job) {
			if low || from.SalaryMin.Valid {
				to.SalaryMin = from.SalaryMin
			}
			if high || from.SalaryMax.Valid {
				to.SalaryMax = from.SalaryMax
			}
		},
	}
}

// settle gives an end of the range its amount, and reports whether that agrees with any it had.
func settle(end *scout.Opt[int64], amount scout.Opt[int64]) bool {
	if !end.Valid {
		*end = amount
	}
	return !amount.Valid || *end == amount
}

func checkJob(j *job) error {
	switch c := &j.Scout; {
	case j.CompanyID == "":
		return required("company_id")
	case j.Title == "":
		return required("title")
	case j.SalaryMax.Valid && j.SalaryMin.V > j.SalaryMax.V:
		return errors.New("salary_min: it is above salary_max")
	case c.MaxYears.Valid && c.MinYears.V > c.MaxYears.V:
		return errors.New("scout_min_years: it is above scout_max_years")
	}
	return nil
}

func importJobs(ctx context.Context, s *session) error {
	return recordImport[job]{schema: &jobSchema, check: checkJob, patch: s.db.Records.PatchJobs, ids: s.db.Records.JobIDTable(), safeguard: stopJobs}.load(ctx, s)
}
