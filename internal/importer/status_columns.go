package importer

import (
	"regexp"

	"scoutmail/internal/scout"
)

const (
	expectedFlag = "yes or no, or 1 or 0,"
	expectedStop = "yes or no, 1 or 0, or a date"
	codeAdvice   = " (if 1 and 0 mean yes and no, use --map 'COLUMN=is_active' or --map 'COLUMN=is_deleted')"

	deletedNames = "deleted is_deleted deleted_at deleted_on deleted_date deleted_flag deleted_flg delete_flag " +
		"delete_flg del_flag del_flg discarded_at 削除 削除済 削除済み 削除フラグ 削除日 削除日時 論理削除 論理削除フラグ "
	activeNames = "active is_active active_flag active_flg enabled is_enabled 有効 有効フラグ " +
		"published is_published publish_flag publish_flg public is_public visible is_visible 公開 公開フラグ 公開可否 "
	inactiveNames = "inactive is_inactive is_disabled disabled_at deactivated deactivated_at suspended is_suspended " +
		"suspended_at paused is_paused paused_at hidden is_hidden archived is_archived archived_at unpublished " +
		"is_unpublished 非公開 非公開フラグ 無効フラグ 停止フラグ "
	visibilityNames = "visibility publish_status 公開設定 公開状態 公開状況 公開ステータス 公開区分 "
)

// memberWords mean the same in any of a candidate's columns.
var memberWords = vocabulary{}.
	with(scout.StatusActive, "active subscribed optin optedin public published visible アクティブ 在籍 在会 入会 入会中 "+
		"会員 本会員 正会員 本登録 登録済 登録中 利用中 活動中 通常 正常 未退会 未削除 受け取る 受取る 受信 受信する 受信中 "+
		"受信可 受信希望 受け付ける 受付中 配信 配信する 配信中 配信可 配信希望 公開 公開中 公開する 全体公開 匿名公開").
	with(scout.StatusPaused, "paused inactive suspended dormant onhold pending unsubscribed optout optedout "+
		"donotcontact private hidden unpublished deactivated 休会 休会中 休止 休止中 休眠 停止 停止中 停止する 一時停止 "+
		"利用停止 凍結 仮登録 仮会員 受け取らない 受取らない 受信しない 受信拒否 受信停止 受信不可 受け付けない 拒否 拒否する "+
		"配信しない 配信停止 配信不可 配信不要 非公開 公開しない 非表示").
	with(scout.StatusWithdrawn, "withdrawn deleted cancelled canceled closed banned 退会 退会済 退会者 強制退会 "+
		"退会申請中 解約 解約済 削除 削除済")

var candidateStatus = statusRules[candidate]{
	wholeField: "email",
	get:        func(c *candidate) scout.Status { return c.Status },
	set:        func(c *candidate, status scout.Status) { c.Status = status },
	columns: statusColumns(
		&statusColumn{
			names: "status member_status membership_status account_status user_status candidate_status " +
				"ステータス 状態 会員ステータス 会員状態 会員状況 アカウント状態 アカウントステータス 登録状態 利用状況",
			read: memberWords.with(scout.StatusActive, "有効 enabled").
				with(scout.StatusPaused, "無効 disabled").read,
			expected: "active, paused or withdrawn" + codeAdvice,
			lifts:    lifting{always: anyStop},
		},
		&statusColumn{
			names: deletedNames + "withdrawn is_withdrawn withdrawn_at withdrawal_date withdrawal_flag withdraw_flag " +
				"withdraw_flg 退会 退会済 退会済み 退会フラグ 退会有無 退会日 退会日時 退会年月日 解約日",
			read:     stopFlag(memberWords, scout.StatusWithdrawn),
			expected: expectedStop,
			lifts:    lifting{always: withdrawal},
			blank:    lifting{ifWhole: withdrawal},
		},
		&statusColumn{
			names: "do_not_contact do_not_mail do_not_email dnc no_contact no_mail no_email no_scout opt_out " +
				"opted_out is_opted_out opted_out_at opt_out_flag email_opt_out mail_opt_out scout_opt_out " +
				"unsubscribe unsubscribed is_unsubscribed unsubscribed_at 配信停止 配信停止フラグ 配信停止日 配信停止日時 " +
				"配信拒否 配信拒否フラグ 配信不可 受信拒否 メール配信停止 メール拒否 スカウト停止 スカウト停止フラグ スカウト拒否 " +
				"スカウト拒否フラグ スカウト不可 スカウトNG 連絡不可 連絡NG オプトアウト",
			read:     stopFlag(memberWords, scout.StatusPaused),
			expected: expectedStop,
			lifts:    lifting{always: pause},
			blank:    lifting{ifWhole: pause},
		},
		&statusColumn{
			names: "opt_in opted_in email_opt_in mail_opt_in scout_opt_in subscribed is_subscribed contactable " +
				"scoutable scout_enabled scout_ok mail_ok accept_scout accepts_scouts allow_scout receive_scout " +
				"receive_scouts スカウト受信 スカウト受信可否 スカウト受信フラグ スカウト受信希望 スカウト可 スカウト可否 " +
				"スカウト希望 スカウト許可 スカウト受付 スカウトメール受信 スカウト配信 メール受信 メール受信可否 メール配信 " +
				"メール配信可否 配信可否 配信許可 配信希望 連絡可否 オプトイン",
			read:     permitFlag(memberWords).read,
			expected: expectedFlag,
			lifts:    lifting{always: pause},
		},
		&statusColumn{
			names: "scout_status subscription_status スカウト設定 スカウト受信設定 スカウトメール メール受信設定 " +
				"メール配信設定 受信設定 配信設定 配信ステータス 配信状態",
			read:     setting(memberWords).read,
			expected: "yes or no" + codeAdvice,
			lifts:    lifting{always: pause},
		},
		&statusColumn{
			names:    activeNames + "searchable is_searchable レジュメ公開 プロフィール公開",
			read:     permitFlag(memberWords).read,
			expected: expectedFlag,
			lifts:    lifting{ifWhole: pause},
		},
		&statusColumn{
			names:    inactiveNames + "private is_private banned is_banned banned_at 休会 休会フラグ 休会日 利用停止 利用停止フラグ",
			read:     stopFlag(memberWords, scout.StatusPaused),
			expected: expectedStop,
			lifts:    lifting{ifWhole: pause},
			blank:    lifting{ifWhole: pause},
		},
		&statusColumn{
			names:    visibilityNames + "profile_visibility レジュメ公開設定 プロフィール公開設定",
			read:     setting(memberWords).read,
			expected: "public or private" + codeAdvice,
			lifts:    lifting{ifWhole: pause},
		},
		&statusColumn{
			names:    "job_search_status job_seeking_status 転職意欲 転職意向 転職希望度 転職活動状況",
			read:     readIntent,
			expected: "words that say whether they are looking, such as 積極的 or 転職しない,",
			lifts:    lifting{ifWhole: pause},
		},
	),
}

var (
	notLooking = regexp.MustCompile(`(転職|希望)は?(しない|しません)|(考え|検討し|探し)て(い?ない|いません|おりません)|` +
		`(つもり|意欲|意思|意向|興味|予定|気)[はが]?(ない|なし|無|ありません)|転職(済|先?決定)|活動を?(終了|休止|停止)|` +
		`^(なし|無し?|no|none|false)$|^not(currently|actively)?(looking|interested|open|seeking|searching)`)
	negation = regexp.MustCompile(`な[いくし]|ません|無|^no|^un|^in`)
	looking  = regexp.MustCompile(`積極|すぐ|あれば|次第|情報収集|検討|以内|活動中|したい|考えて|興味|高い|低い|普通|いずれ|` +
		`^(高|中|低|あり|有り?|yes|true|high|medium|low)$|active|open|passive|casual|looking`)
)

// readIntent reads how keen someone is to change jobs. Only a plain no stops mail.
func readIntent(word string, _ input) (scout.Status, bool) {
	if notLooking.MatchString(word) {
		return scout.StatusPaused, true
	}
	if status, found := memberWords[word]; found {
		return status, true
	}
	return scout.StatusActive, looking.MatchString(word) && !negation.MatchString(word)
}

// jobWords mean the same in any of a job's columns.
var jobWords = vocabulary{}.
	with(scout.StatusActive, "open active published public live 募集中 掲載 掲載中 受付中 公開 公開中 公開済 公開する 未削除").
	with(scout.StatusPaused, "closed paused onhold inactive draft unpublished private hidden archived expired filled "+
		"deleted cancelled canceled suspended 募集終了 掲載終了 公開終了 受付終了 終了 非公開 未公開 公開しない 非掲載 未掲載 "+
		"下書き 停止 停止中 一時停止 募集停止 掲載停止 公開停止 休止 充足 締切 期限切れ クローズ 削除 削除済")

var jobStatus = statusRules[job]{
	wholeField: "title",
	get: func(j *job) scout.Status {
		if j.Closed {
			return scout.StatusPaused
		}
		return scout.StatusActive
	},
	set: func(j *job, status scout.Status) { j.Closed = status != scout.StatusActive },
	columns: statusColumns(
		&statusColumn{
			names: "status job_status ステータス 状態 募集状況 掲載状況 掲載状態 求人ステータス 募集ステータス 掲載ステータス",
			read: jobWords.with(scout.StatusActive, "有効 enabled").
				with(scout.StatusPaused, "無効 disabled").read,
			expected: "open or closed" + codeAdvice,
			lifts:    lifting{always: pause},
			blank:    lifting{always: pause},
		},
		&statusColumn{
			names:    activeNames + "open is_open 掲載 掲載中 掲載フラグ 掲載可否 募集中 募集フラグ 表示フラグ",
			read:     permitFlag(jobWords).read,
			expected: expectedFlag,
			lifts:    lifting{always: pause},
		},
		&statusColumn{
			names:    visibilityNames,
			read:     setting(jobWords).read,
			expected: "public or private" + codeAdvice,
			lifts:    lifting{always: pause},
		},
		&statusColumn{
			names:    "closed is_closed 募集終了 募集終了フラグ 掲載終了 掲載終了フラグ 終了フラグ",
			read:     stopFlag(jobWords, scout.StatusPaused),
			expected: expectedStop,
			lifts:    lifting{always: pause},
			blank:    lifting{ifWhole: pause},
		},
		&statusColumn{
			names: deletedNames + inactiveNames + "draft is_draft expired is_expired filled is_filled " +
				"下書き 下書きフラグ 掲載停止 掲載停止フラグ 募集停止 充足フラグ",
			read:     stopFlag(jobWords, scout.StatusPaused),
			expected: expectedStop,
			lifts:    lifting{ifWhole: pause},
			blank:    lifting{ifWhole: pause},
		},
	),
}
