package scout

import "time"

// This file lists the built-in fields of a candidate and of a job, and the conditions between them. A Catalogue adds a
// platform's own to them. Import, storage, matching, explanations, pages and exports all read that.

// Other names of the columns that several kinds of file have.
const (
	CandidateIDAliases = "候補者ID 求職者ID 会員ID 会員番号 ユーザーID"
	JobIDAliases       = "求人ID 求人番号 求人コード"
	CompanyIDAliases   = "employer_id 企業ID 会社ID 企業コード 会社コード"
	EmailAliases       = "email_address mail mail_address メール メールアドレス Eメール Eメールアドレス"

	DailyQuotaAliases   = "配信上限 送信上限 1日の配信上限 1日の送信上限"
	MonthlyQuotaAliases = "月間配信上限 月間送信上限 月間上限 月の配信上限 1か月の配信上限 月間通数 月間スカウト通数"
)

// QuotaUnits may follow a quota in a file.
var QuotaUnits = []string{"通", "件"}

const maxYears = 100

// CandidateFields are the fields of a candidate.
var CandidateFields = Fields[Candidate]{{
	Name: "id", Type: TypeID,
	Aliases: "candidate_id " + CandidateIDAliases,
	At:      TextAt[Candidate](func(c *Candidate) *string { return &c.ID }),
}, {
	Name: "email", Type: TypeEmail, Required: true, LimitsMail: true,
	Aliases: EmailAliases,
	At:      TextAt[Candidate](func(c *Candidate) *string { return &c.Email }),
}, {
	Name: "name", Type: TypeLine, Pruned: true,
	Aliases: "full_name 氏名 名前 お名前",
	At:      TextAt[Candidate](func(c *Candidate) *string { return &c.Name }),
}, {
	Name: "locale", Type: TypeLocale,
	Aliases: "言語 配信言語",
	At:      TextAt[Candidate](func(c *Candidate) *string { return (*string)(&c.Locale) }),
}, {
	Name: "status", Type: TypeStatus, LimitsMail: true,
	At: StatusAt[Candidate](func(c *Candidate) *Status { return &c.Status }),
}, {
	Name: "frequency", Type: TypeChoice, Choices: frequencyChoices, LimitsMail: true,
	Aliases: "mail_frequency email_frequency 配信頻度 受信頻度 メール頻度 メール配信頻度 希望配信頻度",
	At:      TextAt[Candidate](func(c *Candidate) *string { return (*string)(&c.Frequency) }),
}, {
	Name: "consented_at", Type: TypeConsent, LimitsMail: true,
	Aliases: "同意日 同意日時 配信同意日 配信同意日時",
	At:      TimeAt[Candidate](func(c *Candidate) *time.Time { return &c.ConsentedAt }),
}, {
	Name: "last_active_at", Type: TypeTime,
	Aliases: "last_login_at 最終ログイン 最終ログイン日 最終ログイン日時 最終活動日 最終活動日時 最終アクセス日",
	At:      TimeAt[Candidate](func(c *Candidate) *time.Time { return &c.LastActiveAt }),
}, {
	Name: "title", Type: TypeLine, Pruned: true,
	Aliases: "job_title 肩書 肩書き 役職 職名",
	At:      TextAt[Candidate](func(c *Candidate) *string { return &c.Title }),
}, {
	Name: "resume", Type: TypeLongText, Pruned: true,
	Aliases: "résumé 職務経歴 職務経歴書 職務要約 職歴 経歴 レジュメ",
	At:      TextAt[Candidate](func(c *Candidate) *string { return &c.Resume }),
}, {
	Name: "occupations", Type: TypeLabels, Pruned: true,
	Aliases: "職種 経験職種",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Occupations }),
}, {
	Name: "industries", Type: TypeLabels, Pruned: true,
	Aliases: "業種 業界 経験業種 経験業界",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Industries }),
}, {
	Name: "skills", Type: TypeLabels, Pruned: true,
	Aliases: "スキル 保有スキル",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Skills }),
}, {
	Name: "years", Type: TypeNumber,
	Max:     maxYears,
	Aliases: "years_of_experience experience_years 経験年数",
	At:      NumberAt[Candidate](func(c *Candidate) *Opt[float64] { return &c.Years }),
}, {
	Name: "locations", Type: TypePlaces, LimitsMail: true,
	Aliases: "希望勤務地 勤務地",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Locations }),
}, {
	Name: "min_salary", Type: TypePay, LimitsMail: true,
	Aliases: "salary_min desired_salary 希望年収 最低年収 最低希望年収 希望最低年収 希望年収下限",
	At:      PayAt[Candidate](func(c *Candidate) *Opt[int64] { return &c.MinSalary }),
}, {
	Name: "company_id", Type: TypeCompanyID, LimitsMail: true,
	Aliases: "current_company_id 現職企業ID 在籍企業ID 勤務先ID " + CompanyIDAliases,
	At:      TextAt[Candidate](func(c *Candidate) *string { return &c.CompanyID }),
}, {
	Name: "blocked_companies", Type: TypeCompanyIDs, LimitsMail: true,
	Aliases: "ブロック企業 ブロック企業ID 除外企業 除外企業ID NG企業 NG企業ID",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.BlockedCompanies }),
}, {
	Name: "wanted_occupations", Type: TypeLabels, Pruned: true,
	Aliases: "desired_occupations 希望職種",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Wanted.Occupations }),
}, {
	Name: "wanted_industries", Type: TypeLabels, Pruned: true,
	Aliases: "desired_industries 希望業種 希望業界",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Wanted.Industries }),
}, {
	Name: "accepted_occupations", Type: TypeLabels, LimitsMail: true,
	Aliases: "許容職種",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Accepted.Occupations }),
}, {
	Name: "accepted_industries", Type: TypeLabels, LimitsMail: true,
	Aliases: "許容業種 許容業界",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Accepted.Industries }),
}, {
	Name: "refused_occupations", Type: TypeLabels, LimitsMail: true,
	Aliases: "ng_occupations NG職種 除外職種 希望しない職種",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Refused.Occupations }),
}, {
	Name: "refused_industries", Type: TypeLabels, LimitsMail: true,
	Aliases: "ng_industries NG業種 NG業界 除外業種 除外業界 希望しない業種 希望しない業界",
	At:      ListAt[Candidate](func(c *Candidate) *[]string { return &c.Refused.Industries }),
}}

// JobFields are the fields of a job.
var JobFields = Fields[Job]{{
	Name: "id", Type: TypeID,
	Aliases: "job_id " + JobIDAliases,
	At:      TextAt[Job](func(j *Job) *string { return &j.ID }),
}, {
	Name: "company_id", Type: TypeCompanyID, Required: true,
	Aliases: CompanyIDAliases,
	At:      TextAt[Job](func(j *Job) *string { return &j.CompanyID }),
}, {
	Name: "company_name", Type: TypeLine,
	Aliases: "企業名 会社名 社名",
	At:      TextAt[Job](func(j *Job) *string { return &j.CompanyName }),
}, {
	Name: "title", Type: TypeLine, Required: true,
	Aliases: "job_title 求人名 求人タイトル タイトル 職種名 ポジション ポジション名",
	At:      TextAt[Job](func(j *Job) *string { return &j.Title }),
}, {
	Name: "description", Type: TypeLongText, Pruned: true,
	Aliases: "job_description 仕事内容 業務内容 職務内容 求人内容",
	At:      TextAt[Job](func(j *Job) *string { return &j.Description }),
}, {
	Name: "message", Type: TypeLongText, Max: MaxMessageLength, Pruned: true,
	Aliases: "scout_message recruiter_message メッセージ スカウト文 スカウト文面 スカウト本文 スカウトメッセージ",
	At:      TextAt[Job](func(j *Job) *string { return &j.Message }),
}, {
	Name: "url", Type: TypeURL,
	Aliases: "job_url 求人URL",
	At:      TextAt[Job](func(j *Job) *string { return &j.URL }),
}, {
	Name: "status", Type: TypeStatus, LimitsMail: true,
	At: ClosedAt[Job](func(j *Job) *bool { return &j.Closed }),
}, {
	Name: "closes_at", Type: TypeDeadline, LimitsMail: true,
	Aliases: "締切 締切日 応募締切 応募締切日 掲載終了日 募集終了日 公開終了日 expires_at",
	At:      TimeAt[Job](func(j *Job) *time.Time { return &j.ClosesAt }),
}, {
	Name: "locations", Type: TypePlaces, LimitsMail: true,
	Aliases: "勤務地",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Locations }),
}, {
	Name: "salary_min", Type: TypePay,
	Aliases: "min_salary 年収下限 下限年収 最低年収 想定年収下限",
	At:      PayAt[Job](func(j *Job) *Opt[int64] { return &j.SalaryMin }),
}, {
	Name: "salary_max", Type: TypePay, LimitsMail: true,
	Aliases: "max_salary 年収上限 上限年収 最高年収 想定年収上限",
	At:      PayAt[Job](func(j *Job) *Opt[int64] { return &j.SalaryMax }),
}, {
	Name: "salary_period", Type: TypeChoice, Choices: payPeriodChoices,
	Aliases: "pay_period salary_type 給与形態 給与区分 給与種別 賃金形態",
	At:      TextAt[Job](func(j *Job) *string { return (*string)(&j.SalaryPeriod) }),
}, {
	Name: "skills", Type: TypeLabels,
	Aliases: "preferred_skills スキル 歓迎スキル",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Skills }),
}, {
	Name: "occupations", Type: TypeLabels, LimitsMail: true,
	Aliases: "職種 募集職種",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Occupations }),
}, {
	Name: "industries", Type: TypeLabels, LimitsMail: true,
	Aliases: "業種 業界",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Industries }),
}, {
	Name: "preferred_occupations", Type: TypeLabels,
	Aliases: "歓迎職種",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Preferred.Occupations }),
}, {
	Name: "preferred_industries", Type: TypeLabels,
	Aliases: "歓迎業種 歓迎業界",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Preferred.Industries }),
}, {
	Name: "daily_quota", Type: TypeCount, LimitsMail: true,
	Max: MaxQuota, Units: QuotaUnits,
	Aliases: DailyQuotaAliases,
	At:      CountAt[Job](func(j *Job) *Opt[int] { return &j.DailyQuota }),
}, {
	Name: "monthly_quota", Type: TypeCount, LimitsMail: true,
	Max: MaxQuota, Units: QuotaUnits,
	Aliases: MonthlyQuotaAliases,
	At:      CountAt[Job](func(j *Job) *Opt[int] { return &j.MonthlyQuota }),
}, {
	Name: "boost", Type: TypeNumber, Max: MaxBoost,
	Aliases: "ブースト",
	At:      NumberAt[Job](func(j *Job) *Opt[float64] { return &j.Boost }),
}, {
	Name: "scout_occupations", Type: TypeLabels, LimitsMail: true,
	Aliases: "対象職種 スカウト職種 スカウト対象職種",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Scout.Occupations }),
}, {
	Name: "scout_industries", Type: TypeLabels, LimitsMail: true,
	Aliases: "対象業種 対象業界 スカウト業種 スカウト対象業種",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Scout.Industries }),
}, {
	Name: "scout_not_occupations", Type: TypeLabels, LimitsMail: true,
	Aliases: "対象外職種 除外職種",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.ScoutNot.Occupations }),
}, {
	Name: "scout_not_industries", Type: TypeLabels, LimitsMail: true,
	Aliases: "対象外業種 対象外業界 除外業種 除外業界",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.ScoutNot.Industries }),
}, {
	Name: "scout_skills", Type: TypeLabels, LimitsMail: true,
	Aliases: "required_skills 必須スキル スカウトスキル",
	At:      ListAt[Job](func(j *Job) *[]string { return &j.Scout.Skills }),
}, {
	Name: "scout_min_years", Type: TypeNumber, LimitsMail: true,
	Max:     maxYears,
	Aliases: "経験年数下限 最低経験年数 必要経験年数",
	At:      NumberAt[Job](func(j *Job) *Opt[float64] { return &j.Scout.MinYears }),
}, {
	Name: "scout_max_years", Type: TypeNumber, LimitsMail: true,
	Max:     maxYears,
	Aliases: "経験年数上限 最高経験年数",
	At:      NumberAt[Job](func(j *Job) *Opt[float64] { return &j.Scout.MaxYears }),
}, {
	Name: "scout_active_days", Type: TypeCount, LimitsMail: true,
	Max: 100_000, Units: []string{"日以内", "日", "days", "day"},
	Aliases: "最終ログイン日数 アクティブ日数",
	At:      CountAt[Job](func(j *Job) *Opt[int] { return &j.Scout.ActiveDays }),
}, {
	Name: "scout_keywords", Type: TypeKeywords, LimitsMail: true,
	Aliases: "キーワード 検索キーワード スカウトキーワード",
	At:      TextAt[Job](func(j *Job) *string { return &j.Scout.Keywords }),
}}

// FieldConditions are the conditions that a job can set, in the order in which they are applied and explained.
// Keywords cost the most to apply, so they stay last.
var FieldConditions = []*Condition{{
	Name: "locations", Kind: AnyOf, BlankPasses: true,
	Job: JobFields.Named("locations"), Candidate: CandidateFields.Named("locations"),
}, {
	Name: "salary_max", Kind: InRange, BlankPasses: true,
	Max: JobFields.Named("salary_max"), Candidate: CandidateFields.Named("min_salary"),
}, {
	Name: "scout_occupations", Kind: AnyOf,
	Job: JobFields.Named("scout_occupations"), Candidate: CandidateFields.Named("occupations"),
}, {
	Name: "scout_industries", Kind: AnyOf,
	Job: JobFields.Named("scout_industries"), Candidate: CandidateFields.Named("industries"),
}, {
	Name: "scout_skills", Kind: AllOf,
	Job: JobFields.Named("scout_skills"), Candidate: CandidateFields.Named("skills"),
}, {
	Name: "scout_years", Kind: InRange,
	Min: JobFields.Named("scout_min_years"), Max: JobFields.Named("scout_max_years"),
	Candidate: CandidateFields.Named("years"),
}, {
	Name: "scout_active_days", Kind: WithinDays,
	Job: JobFields.Named("scout_active_days"), Candidate: CandidateFields.Named("last_active_at"),
}, {
	Name: "scout_keywords", Kind: HasKeywords,
	Job: JobFields.Named("scout_keywords"),
}}
